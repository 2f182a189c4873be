"""What the page is told of a session."""

from dataclasses import asdict
from typing import TypeAlias

from dartlit.domain.games.moves import Add, Dart, Move, Pass
from dartlit.domain.games.segments import SEGMENTS
from dartlit.domain.games.standing import three_dart_average
from dartlit.play.cameras.inputs import title_of
from dartlit.play.games.game import Game
from dartlit.play.learning.attempt import why_not
from dartlit.play.session import Session

View: TypeAlias = dict[str, object]

# A dart is doubtful this near a wire, or under this confidence.
_NEAR_WIRE_MM, _UNSURE = 1.5, 0.3
_MOST_VISITS = 100


def state_of(session: Session) -> View:
    game = session.store.game
    return {
        "game": game and game_view(game, _MOST_VISITS),
        "radii": session.models.in_use.manifest.board.radii_mm,
        "setup": _setup_view(session),
        "learning": _learning_view(session),
        "troubles": [own for own in (session.store.trouble, session.pictures.trouble) if own],
    }


def game_view(game: Game, most_visits: int) -> View:
    standing = game.standing
    players = [
        {
            "name": name,
            "score": standing.leg.scores[player],
            "marks": list(standing.leg.marks[player].items()),
            "legs": standing.legs_won[player],
            "average": three_dart_average([own for own in standing.visits if own.player == player]),
        }
        for player, name in enumerate(game.players)
    ]
    visits = [
        {
            "index": index,
            "player": played.player,
            "leg": played.leg,
            "score": played.score,
            **played.result._asdict(),
            "darts": [_dart_view(dart) for dart in game.visits[index].darts],
        }
        for index, played in list(enumerate(standing.visits))[-most_visits:]
    ]
    return {
        "id": game.id,
        "title": game.title,
        "started": game.started,
        "rules": asdict(game.rules),
        "players": players,
        "visits": visits,
        "winner": standing.winner,
        "darts_left": standing.darts_left,
        "checkout": standing.checkout,
        "moves": len(game.moves),
        "last_move": _name_of(game.moves[-1]) if game.moves else None,
    }


def _dart_view(dart: Dart) -> View:
    seen = None if dart.checked else dart.seen
    return {
        "id": dart.id,
        "segment": dart.segment,
        "value": SEGMENTS[dart.segment].value,
        "board_mm": dart.board_mm,
        "seen_mm": dart.seen and dart.seen.board_mm,
        "moment": dart.placed and dart.placed.moment,
        "bounced": dart.bounced,
        "doubtful": bool(seen and (seen.wire_mm < _NEAR_WIRE_MM or seen.confidence < _UNSURE)),
        "runner_up": seen and seen.runner_up,
    }


def _name_of(move: Move) -> str:
    if isinstance(move, Add):
        return "dart"
    return "turn" if isinstance(move, Pass) else "correction"


def _setup_view(session: Session) -> View:
    rig = session.rig
    cameras = [
        {
            "id": key,
            "title": title_of(rig.inputs.names[camera]),
            "trouble": rig.inputs.trouble(camera),
            "has_board": rig.has_board(camera),
            "has_twenty": session.has_twenty(camera),
            "advice": [advice._asdict() for advice in rig.advice[camera]],
        }
        for camera, key in enumerate(session.cameras)
        if rig
    ]
    offered = [{"id": key, "title": title} for key, title in session.offered().items()]
    return {"cameras": cameras, "offered": offered, "ended": bool(rig and rig.inputs.ended)}


def _learning_view(session: Session) -> View:
    models, settings, rows = session.models, session.store.settings, list(session.pictures.rows.values())
    attempt, trials = models.attempt, {trial.name: asdict(trial) for trial in settings.trials}
    running = attempt.finetuning if attempt and attempt.is_running else None
    return {
        "labelled": len(rows),
        "corrected": sum(not row.is_model_labelled for row in rows),
        "pictures": len(session.store.pictures),
        "megabytes": round(session.pictures.megabytes, 1),
        "keep_pictures": settings.keep_pictures,
        "most_megabytes": settings.most_megabytes,
        "why_not": why_not(rows),
        "training": running and dict(zip(("stage", "progress"), running.progress, strict=True)),
        "error": attempt and attempt.error,
        "in_use": models.name,
        "models": [{"name": name, "trial": trials.get(name)} for name in models.paths()],
    }
