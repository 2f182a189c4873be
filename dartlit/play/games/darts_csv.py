"""Every dart of every game, for a spreadsheet."""

from collections.abc import Iterable, Iterator, Sequence

from dartlit.domain.games.game import Game
from dartlit.domain.games.segments import SEGMENTS
from dartlit.reports.csv_file import as_text, csv_bytes

_COLUMNS = "game started kind player leg visit dart segment value counted bust x_mm y_mm scored_by"


def darts_csv(games: Iterable[Game]) -> bytes:
    return csv_bytes([_COLUMNS.split(), *(line for game in games for line in _lines_of(game))])


def _lines_of(game: Game) -> Iterator[Sequence[object]]:
    for number, (played, visit) in enumerate(zip(game.standing.visits, game.visits, strict=True), 1):
        facts = (
            game.id,
            game.started,
            game.title,
            as_text(game.players[played.player]),
            played.leg + 1,
            number,
        )
        counted, bust = played.result.counted, int(played.result.bust)
        if visit.total:
            yield *facts, "", "", visit.total.points, int(counted > 0), bust, "", "", "player"
        for position, dart in enumerate(visit.darts, 1):
            score = dart.segment, SEGMENTS[dart.segment].value, int(position <= counted), bust
            yield (
                *facts,
                position,
                *score,
                *(dart.board_mm or ("", "")),
                "player" if dart.checked else "camera",
            )
