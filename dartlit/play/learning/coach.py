"""Decides when to try for a better model, and has that give way to play."""

import threading
import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from dartlit.play.games.records import STARTER_NAME, Picture
from dartlit.play.learning.attempt import Attempt
from dartlit.play.learning.evidence import PicturedVisit, is_same_view, of_current_view, visits_to_judge
from dartlit.play.learning.finetuning import Finetuning, why_not
from dartlit.play.refusals import RefusedError

if TYPE_CHECKING:
    from dartlit.play.session import Session

# It trains by itself after this many new throws, and later once they are this share of those before.
_NEW_THROWS, _NEW_SHARE = 72, 0.25
# After a camera has moved, the starter is tried again on this many, and whenever they have doubled.
_THROWS_TO_REVIEW = 18


class Coach:
    """Its methods are called under the session's lock, but for `cancel` and `close`."""

    # Nobody is throwing after this long.
    idle_seconds = 60.0
    overrides: Sequence[str] = ()

    def __init__(self, session: "Session") -> None:
        self._session, self._store = session, session.store
        self.attempt: Attempt | None = None
        self.gives_way, self._thrown_at = False, time.monotonic()
        # An attempt that has failed, or was cancelled, is not begun again on the same pictures.
        self._tried_at, self._reviewed_at = self._store.settings.tried_at, self._store.settings.reviewed_at
        self._closed, self._watch = threading.Event(), threading.Thread(target=self._keep_watch, daemon=True)

    @property
    def running(self) -> Attempt | None:
        return self.attempt if self.attempt and self.attempt.is_running else None

    @property
    def throws_to_wait(self) -> int:
        """Until it trains by itself."""
        moments = {self._store.pictures[number].moment for number in self._session.photos.rows}
        new = sum(moment > self._tried_at for moment in moments)
        return max(0, max(_NEW_THROWS, round(_NEW_SHARE * (len(moments) - new))) - new)

    def start(self) -> None:
        self._watch.start()

    def close(self) -> None:
        self._closed.set()
        if self._watch.is_alive():
            self._watch.join()
        self.cancel()

    def cancel(self) -> None:
        if self.attempt:
            self.attempt.cancel()

    def see_throw(self) -> None:
        self._thrown_at = time.monotonic()
        if self.running and self.gives_way:
            self.running.work.hold()

    def improve(self) -> None:
        """As a player asks for it: at once, and also while darts are thrown."""
        if self.running and self.gives_way:
            self.running.work.release()
        elif self.running:
            raise RefusedError("It is training already.")
        else:
            self._train()
        self.gives_way = False

    def _keep_watch(self) -> None:
        version = None
        while not self._closed.wait(min(1.0, self.idle_seconds)):
            with self._session.lock:
                if time.monotonic() - self._thrown_at < self.idle_seconds:
                    continue
                if self.running:
                    self.running.work.release()
                elif self._store.settings.improves_itself and version != self._session.version:
                    version, self.gives_way = self._session.version, True
                    self._begin_what_is_due()

    def _begin_what_is_due(self) -> None:
        if not (self.throws_to_wait or why_not(list(self._session.photos.rows.values()))):
            self._train()
        elif self._has_moved_since_the_switch():
            self._reviewed_at = self._store.settings.last_id
            self.attempt = Attempt(self._session, self._visits(since=self._store.settings.tried_at), None)

    def _train(self) -> None:
        session, photos = self._session, self._session.photos
        photos.sync()
        if cause := why_not(list(photos.rows.values())):
            raise RefusedError(cause)
        rows = {
            self._store.pictures[number]: row for number, row in photos.rows.items() if row.split == "train"
        }
        board = session.models.in_use.manifest.board
        self._tried_at = self._reviewed_at = self._store.settings.last_id
        finetuning = Finetuning(photos.folder, rows, session.sets.folders(), board, self.overrides)
        self.attempt = Attempt(session, self._visits(self._tried_at, but=rows), finetuning)

    def _has_moved_since_the_switch(self) -> bool:
        settings, pictures = self._store.settings, self._pictures()
        if self._session.models.name == STARTER_NAME or not settings.switches:
            return False
        then = {own.camera: own for own in pictures if own.moment <= settings.switches[-1].moment}
        moved = [own for own in of_current_view(pictures) if not is_same_view(own, then.get(own.camera, own))]
        moments = {own.moment for own in moved if own.moment > settings.tried_at}
        reviewed = sum(moment <= self._reviewed_at for moment in moments)
        return len(moments) >= max(_THROWS_TO_REVIEW, 2 * reviewed)

    def _pictures(self) -> list[Picture]:
        return [picture for picture in self._store.pictures.values() if not picture.is_missing]

    def _visits(self, since: int, but: Collection[Picture] = ()) -> list[PicturedVisit]:
        """Of the pictures that no model was trained on: those kept back, and those taken `since`."""
        pictures = of_current_view(self._pictures())
        unseen = [own for own in pictures if (own.split == "val" or own.moment > since) and own not in but]
        return visits_to_judge(unseen, self._store.games)
