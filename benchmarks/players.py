"""An evening of `dartlit play`, with a set's photos for a camera and its labels for the player's eyes."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.games.moves import Add, Correct, Dart, Move, Place, Remove
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.outcomes import match_tips
from dartlit.inference.detector import Detector
from dartlit.inference.follow.crops import crops_of
from dartlit.inference.follow.tracker import Tracker
from dartlit.play.cameras.rig import Settled
from dartlit.play.games.records import Trial
from dartlit.play.session import Session


class Player:
    """Corrects that share of the wrong darts, by a tap on the tip. One that is let pass stays so."""

    def __init__(self, session: Session, share: float, seed: int) -> None:
        self._session, self._share, self._rng = session, share, np.random.default_rng(seed)
        self._passed_mm = np.empty((0, 2))

    def check(self, true_mm: Floats, settled: Settled) -> None:
        session = self._session
        if session.referee.current is None:
            return
        game = session.referee.game
        darts, visit = game.visits[-1].darts, len(game.visits) - 1
        self._passed_mm = self._passed_mm[: 0 if len(true_mm) <= 1 else None]
        scored_mm = np.reshape([dart.board_mm or () for dart in darts], (-1, 2))
        matches = dict(match_tips(true_mm, scored_mm))
        for index in sorted(set(range(len(darts))) - set(matches.values()), reverse=True):
            self._perhaps(scored_mm[index], Remove(darts[index].id))
        for index, (x, y) in enumerate(true_mm.tolist()):
            segment = STANDARD_BOARD.score_at(x, y).segment
            if index in matches:
                if (dart := darts[matches[index]]).segment != segment and not dart.checked:
                    self._perhaps(true_mm[index], Correct(dart.id, segment, Place((x, y), dart.id)))
            elif self._notices(true_mm[index]):
                place = Place((x, y), session.store.settings.last_id + 1)
                session.scoring.take_picture(settled, asked_for=True)
                dart = Dart(session.store.new_id(), segment, placed=place, checked=True)
                session.referee.correct(Add(visit, 0, dart), confirmed=True)

    def _perhaps(self, place_mm: Floats, move: Move) -> None:
        if self._notices(place_mm):
            self._session.referee.correct(move, confirmed=True)

    def _notices(self, place_mm: Floats) -> bool:
        if match_tips(place_mm[None], self._passed_mm, 4):
            return False
        self._passed_mm = np.vstack([self._passed_mm, place_mm])
        return self._rng.random() < self._share


def play(session: Session, root: Path, rows: Sequence[Row], share: float, seed: int) -> None:
    tracker, player = Tracker(session.model, 1), Player(session, share, seed)
    for number, row in enumerate(rows):
        events = tracker.feed([root / row.path], {"frame": number, "time": None})
        settled = Settled(crops_of(state := tracker.state()), state.darts)
        session.scoring.on_events(events, settled, number + 1)
        if row.calibration_xy is not None:
            with session.changing():
                player.check(
                    project(fit_image_to_board(row.calibration_xy, STANDARD_BOARD), row.tips_xy), settled
                )


def play_and_improve(
    home: Path, root: Path, rows: Sequence[Row], share: float, seed: int
) -> tuple[Trial, Path]:
    """Returns what Improve found, and the model that is in use after it."""
    home.mkdir(parents=True, exist_ok=True)
    with closing(Session(home, [], Detector.load)) as session:
        if not any(trial.figures for trial in session.store.settings.trials):
            if not session.store.games:
                play(session, root, rows, share, seed)
            session.coach.overrides = [f"seed={seed}"]
            with session.changing():
                session.coach.improve()
            while session.coach.running:
                time.sleep(1)
            if session.coach.attempt and session.coach.attempt.error:
                raise SystemExit(session.coach.attempt.error)
        return session.store.settings.trials[-1], session.models.paths()[session.models.name]
