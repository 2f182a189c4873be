"""What the page is told of a session."""

from dataclasses import asdict

from dartlit.domain.orientation import is_mirrored
from dartlit.play.cameras.inputs import title_of
from dartlit.play.cameras.rig import Rig
from dartlit.play.games.records import Trial
from dartlit.play.learning.brought import MOST_FILE_BYTES
from dartlit.play.learning.corrections import over_time
from dartlit.play.learning.finetuning import why_not
from dartlit.play.learning.verdict import LEAST_DARTS
from dartlit.play.session import Session
from dartlit.play.web.game_views import View, game_view

_MOST_VISITS = 100


def state_of(session: Session) -> View:
    game, error = session.referee.current, session.store.write_error
    unsaved = error and f"The game is not being saved ({error}). It will be, once that is mended."
    return {
        "game": game and game_view(game, _MOST_VISITS),
        "fallen": session.scoring.fallen,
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
    coach, trials = session.coach, {trial.name: _trial_view(trial) for trial in settings.trials}
    brought = {own.name: own._asdict() for own in settings.brought_models}
    return {
        "labelled": len(photos.rows),
        "corrected": len(photos.corrected & photos.rows.keys()),
        "pictures": len(session.store.pictures),
        "megabytes": round(photos.file_bytes / 1e6, 1),
        "keep_pictures": settings.keep_pictures,
        "most_megabytes": settings.most_megabytes,
        "why_not": why_not(list(photos.rows.values())),
        "improves_itself": settings.improves_itself,
        "throws_to_wait": coach.throws_to_wait,
        "training": coach.running and coach.running.work.progress()._asdict(),
        "error": coach.attempt and coach.attempt.error,
        "sets": [own._asdict() for own in session.sets.sets],
        "most_file_bytes": MOST_FILE_BYTES,
        "in_use": models.name,
        "models": [
            {"name": name, "trial": trials.get(name), "brought": brought.get(name)} for name in models.paths()
        ],
    }


def _trial_view(trial: Trial) -> View:
    is_thin = any(own.kind == "darts" and own.number < LEAST_DARTS for own in trial.figures)
    return asdict(trial) | {"figures": [own._asdict() for own in trial.figures], "has_too_few": is_thin}


def corrections_view(session: Session) -> View:
    switches = session.store.settings.switches
    stretches, counts = over_time(session.store.games.values(), switches)
    return {
        "stretches": [stretch._asdict() for stretch in stretches],
        "switches": [own._asdict() | {"darts": count} for own, count in zip(switches, counts, strict=True)],
    }
