"""What the page is told of games."""

from dataclasses import asdict
from itertools import islice
from typing import TypeAlias

from dartlit.domain.board import Board
from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Dart
from dartlit.domain.games.segments import SEGMENTS
from dartlit.domain.games.standing import three_dart_average
from dartlit.domain.games.statistics import Tally, statistics_of, tallies_of
from dartlit.domain.games.wording import name_of_move
from dartlit.play.games.records import Picture
from dartlit.play.session import Session

View: TypeAlias = dict[str, object]

# A dart is doubtful this near a wire, or under this confidence.
_NEAR_WIRE_MM, _UNSURE = 1.5, 0.3


def game_view(game: Game, most_visits: int) -> View:
    standing = game.standing
    players = [
        {
            "name": name,
            "score": standing.leg.scores[player],
            "marks": list(standing.leg.marks[player].items()),
            "legs": standing.legs_won[player],
            "sets": standing.sets_won[player],
            "average": three_dart_average([played for played in standing.visits if played.player == player]),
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
            "total": (total := game.visits[index].total) and total.points,
        }
        for index, played in list(enumerate(standing.visits))[-most_visits:]
    ]
    return {
        "id": game.id,
        "title": game.title,
        "started": game.started,
        "rules": asdict(game.rules),
        "takes_totals": game.rules.takes_totals,
        "players": players,
        "visits": visits,
        "winner": standing.winner,
        "darts_left": standing.darts_left,
        "checkout": standing.checkout,
        "moves": len(game.moves),
        "last_move": game.moves[-1].move if game.moves else None,
        "undo": name_of_move(game.moves[game.undo_position], game) if game.moves else None,
        "redo": name_of_move(game.undone[-1][1], game) if game.undone else None,
    }


def past_game_view(game: Game) -> View:
    statistics = list(map(_statistics_view, game.players, tallies_of(game)))
    return game_view(game, len(game.visits)) | {"statistics": statistics}


def history_view(session: Session, most_games: int) -> View:
    games = list(
        islice((game for game in reversed(session.store.games.values()) if game.moves), most_games + 1)
    )
    return {
        "games": [
            {"id": game.id, "title": game.title, "started": game.started, "players": game.players}
            | {"winner": game.standing.winner, "is_unfinished": game.is_unfinished}
            for game in games[:most_games]
        ],
        "has_more": len(games) > most_games,
        "players": [_statistics_view(name, tally) for name, tally in session.history.players().items()],
    }


def picture_view(picture: Picture, usual: Board) -> View:
    distortion, middle, reach = picture.lens
    lens = {"distortion": distortion, "middle": (middle.real, middle.imag), "reach": (reach.real, reach.imag)}
    return asdict(picture) | {"radii": (picture.board or usual).radii_mm, "lens": lens}


def _statistics_view(name: str, tally: Tally) -> View:
    return {"name": name, **asdict(statistics_of(tally.counts)), "hits": tally.hits}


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
