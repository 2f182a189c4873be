"""What the cameras report, put into the game and its pictures."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dartlit.domain.orientation import Turn
from dartlit.inference.follow.events import Event
from dartlit.play.cameras.earlier_darts import Scored
from dartlit.play.cameras.rig import Settled
from dartlit.play.games.records import Picture, Twenty, points_of

if TYPE_CHECKING:
    from dartlit.play.session import Session


class CameraScoring:
    """The listener of one `Rig`."""

    def __init__(self, session: "Session", names: list[str], recording: str | None = None) -> None:
        """`names` are those that the cameras' twenties are stored under, and `recording` is a fingerprint."""
        self._session, self._names, self.recording = session, names, recording
        self._referee, self._pictures = session.referee, session.pictures
        game = self._referee.current
        self.scored_frames = dict(game.recordings).get(recording, 0) if game and recording else 0
        # The id of each dart that the cameras have reported since the last takeout.
        self._in_board: list[int] = []
        # Those of them that have since fallen out. Only a player can tell that from a dart pulled early.
        self.fallen: list[int] = []

    def open_visit(self) -> Scored | None:
        """The darts that cameras saw in the visit that is being thrown, which may have been pulled since."""
        if (game := self._referee.current) is None:
            return None
        places = [dart.board_mm or dart.seen.board_mm for dart in game.visits[-1].darts if dart.seen]
        pictures = self._pictures.of_visit(game, len(game.visits) - 1)
        crops = (self._pictures.crop_of(last) for last in pictures if last.moment == pictures[-1].moment)
        return Scored(places, list(filter(None, crops))) if places else None

    def take_picture(self, settled: Settled, asked_for: bool = False) -> None:
        # The record still has a fallen dart in the board, and its picture does not.
        settled = settled._replace(may_hold_other_darts=True) if self.fallen else settled
        self._pictures.add(self._referee.game, settled, tuple(self._in_board), asked_for)

    def on_events(self, events: list[Event], settled: Settled, frames: int) -> None:
        if frames <= self.scored_frames:
            return
        with self._session.changing():
            self._session.coach.see_throw()
            for event in events:
                self._session.store.events.add(event)
                if event["event"] == "takeout":
                    self._in_board, self.fallen = [], []
                    self._referee.see_takeout()
                elif event["event"] == "fall":
                    self.fallen += self._in_board[event["dart"] - 1 : event["dart"]]
                elif event["event"] == "throw":
                    self._in_board.append(self._referee.see_throw(event))
            kinds = {event["event"] for event in events}
            if self.recording and self._referee.current and kinds != {"board"}:
                self._referee.mark_scored(self.recording, frames)
            if "throw" in kinds:
                self.take_picture(settled)

    def on_earlier_darts_pulled(self) -> None:
        with self._session.changing():
            self._referee.see_takeout()

    def on_began_empty(self) -> None:
        with self._session.changing():
            for picture in self._pictures_of([] if self.fallen else self._visits_in_board()):
                self._pictures.amend(replace(picture, may_hold_other_darts=False))

    def on_turn(self, turn: Turn) -> None:
        """The darts in the board have not moved, so their scores change and their pixels do not."""
        with self._session.changing():
            visits = self._visits_in_board()
            if len(self._names) > 1:
                # Their places mix this camera's wrong view with the others', so they can label nothing.
                for picture in self._pictures_of(visits):
                    self._pictures.amend(replace(picture, may_hold_other_darts=True))
                self._in_board = []
            elif visits:
                for picture in self._pictures_of(visits):
                    straight = picture.lens.straighten(np.array(picture.calibration))
                    points = points_of(picture.lens.bend(turn.of(straight)))
                    self._pictures.amend(replace(picture, calibration=points))
                self._referee.turn_darts(visits, turn, self._session.board)

    def on_twenty(self, camera: int, twenty: Twenty | None) -> None:
        with self._session.changing():
            twenties = dict(self._session.store.settings.twenties) | {self._names[camera]: twenty}
            self._session.store.change(twenties=tuple(pair for pair in twenties.items() if pair[1]))

    def _visits_in_board(self) -> list[int]:
        darts = self._referee.game.darts if self._in_board else {}
        return sorted({darts[dart][0] for dart in self._in_board if dart in darts})

    def _pictures_of(self, visits: list[int]) -> set[Picture]:
        return {picture for visit in visits for picture in self._pictures.of_visit(self._referee.game, visit)}
