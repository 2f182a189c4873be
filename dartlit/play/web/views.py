"""What the page is told of a session."""

from dataclasses import asdict

from dartlit.domain.orientation import is_mirrored
from dartlit.play.cameras.inputs import title_of
from dartlit.play.cameras.rig import Rig
from dartlit.play.learning.attempt import why_not
from dartlit.play.session import Session
from dartlit.play.web.game_views import View, game_view

_MOST_VISITS = 100


def state_of(session: Session) -> View:
    game, error = session.referee.current, session.store.write_error
    unsaved = error and f"The game is not being saved ({error}). It will be, once that is mended."
    return {
        "game": game and game_view(game, _MOST_VISITS),
        "radii": session.board.radii_mm,
        "setup": _setup_view(session),
        "learning": _learning_view(session),
        "problems": list(filter(None, (unsaved, session.photos.problem))),
    }


def _setup_view(session: Session) -> View:
    rig = session.rig
    return {
        "cameras": [
            {"id": key, **_camera_view(rig, camera)} for camera, key in enumerate(session.cameras) if rig
        ],
        "offered": [{"id": key, "title": title} for key, title in session.offered().items()],
        "ended": bool(rig and rig.has_ended),
        "board": session.store.settings.board,
        "is_board_given": session.models.in_use.board is not None,
        "is_demo": session.referee.is_demo,
    }


def _camera_view(rig: Rig, camera: int) -> View:
    board = rig.board(camera)
    return {
        "title": title_of(rig.inputs.names[camera]),
        "problem": rig.inputs.problem(camera),
        "has_board": board is not None,
        "is_mirrored": board is not None and is_mirrored(board.calibration_px),
        "has_twenty": camera in rig.twenties,
        "advice": [advice._asdict() for advice in rig.advisers[camera].advice],
    }


def _learning_view(session: Session) -> View:
    models, settings, photos = session.models, session.store.settings, session.photos
    attempt, trials = models.attempt, {trial.name: asdict(trial) for trial in settings.trials}
    running = attempt.finetuning if attempt and attempt.is_running else None
    return {
        "labelled": len(photos.rows),
        "corrected": len(photos.corrected & photos.rows.keys()),
        "pictures": len(session.store.pictures),
        "megabytes": round(photos.file_bytes / 1e6, 1),
        "keep_pictures": settings.keep_pictures,
        "most_megabytes": settings.most_megabytes,
        "why_not": why_not(list(photos.rows.values())),
        "training": running and dict(zip(("stage", "progress"), running.progress, strict=True)),
        "error": attempt and attempt.error,
        "in_use": models.name,
        "models": [{"name": name, "trial": trials.get(name)} for name in models.paths()],
    }
