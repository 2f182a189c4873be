"""Past games, each player's figures, and every dart as CSV."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dartlit.domain.games.moves import Dart
from dartlit.domain.games.segments import SEGMENTS
from dartlit.domain.games.standing import Played, three_dart_average
from dartlit.play.games.game import Game
from dartlit.reports.csv_file import as_text, csv_bytes

_MOST_GAMES, _MOST_HITS = 200, 2000
_COLUMNS = "game started kind player leg visit dart segment value counted bust x_mm y_mm scored_by"


class _Thrown(NamedTuple):
    game: Game
    visit: int
    played: Played
    darts: list[Dart]


def history_of(games: Sequence[Game]) -> dict[str, object]:
    games = [game for game in games if game.moves]
    visits = defaultdict(list)
    for visit in _visits_in(games):
        visits[visit.game.players[visit.played.player]].append(visit)
    return {
        "games": [
            {
                "id": game.id,
                "title": game.title,
                "started": game.started,
                "players": game.players,
                "winner": game.standing.winner,
            }
            for game in games[: -_MOST_GAMES - 1 : -1]
        ],
        "players": [_player_view(name, own) for name, own in sorted(visits.items())],
    }


def _player_view(name: str, visits: Sequence[_Thrown]) -> dict[str, object]:
    games = {visit.game.id: visit.game for visit in visits}.values()
    kinds = defaultdict(list)
    for visit in visits:
        kinds[visit.game.rules.kind].append(visit.played)
    darts = [dart for visit in visits for dart in visit.darts[: visit.played.result.counted]]
    return {
        "name": name,
        "games": len(games),
        "won": sum(game.standing.winner == game.players.index(name) for game in games),
        "darts": len(darts),
        "averages": {kind: three_dart_average(played) for kind, played in kinds.items()},
        "hits": [dart.board_mm for dart in darts if dart.board_mm][-_MOST_HITS:],
    }


def darts_csv(games: Sequence[Game]) -> bytes:
    lines: list[Sequence[object]] = [_COLUMNS.split()]
    for game, visit, played, darts in _visits_in(games):
        facts = game.id, game.started, game.title, as_text(game.players[played.player]), played.leg + 1
        for index, dart in enumerate(darts):
            counted, scored_by = int(index < played.result.counted), "player" if dart.checked else "camera"
            score = dart.segment, SEGMENTS[dart.segment].value, counted, int(played.result.bust)
            lines.append((*facts, visit + 1, index + 1, *score, *(dart.board_mm or ("", "")), scored_by))
    return csv_bytes(lines)


def _visits_in(games: Sequence[Game]) -> Iterator[_Thrown]:
    for game in games:
        for index, (played, visit) in enumerate(zip(game.standing.visits, game.visits, strict=True)):
            if visit.player is not None:
                yield _Thrown(game, index, played, visit.darts)
