"""Moves and their consequences, in the words that players read."""

from itertools import zip_longest

from dartlit.domain.games.game import Game
from dartlit.domain.games.moves import Add, Advance, Assign, Correct, Move, Pass, Remove, Total, Transfer
from dartlit.domain.games.segments import MISS

_SEGMENT_NAMES = {"DB": "Bull", "B": "25", MISS: "Miss"}


def name_of_move(move: Move, game: Game) -> str:
    """To follow "Undo" or "Redo"."""
    match move:
        case Add():
            return _name_of_dart(move.dart.segment, move.dart.bounced)
        case Correct():
            return f"change to {_name_of_dart(move.segment, move.bounced)}"
        case Remove():
            return "removal"
        case Advance():
            return "reordering"
        case Transfer():
            return f"dart to {game.players[move.player]}"
        case Assign():
            return f"visit to {game.players[move.player]}"
        case Total():
            return f"total of {move.points}"
        case Pass():
            return "pass"


def _name_of_dart(segment: str, bounced: bool) -> str:
    return "bounce-out" if bounced else _SEGMENT_NAMES.get(segment, segment)


def consequences(before: Game, after: Game) -> list[str]:
    """What a change does to the legs that are over, and through them to the scores. Usually nothing."""
    old_wins, new_wins = _wins(before), _wins(after)
    latest = max((index for index, visit in enumerate(after.visits) if visit.is_thrown), default=0)
    # A win in the visit that is being thrown is not yet settled, and a new one rewrites nothing after it.
    settled = [win for win in old_wins if win[0] < len(before.visits) - 1]
    if new_wins[: len(settled)] == settled and all(index >= latest for index, _ in new_wins[len(settled) :]):
        return []
    lines = []
    for leg, (old, new) in enumerate(zip_longest(old_wins, new_wins), 1):
        if old and new and old != new and old[1] == new[1]:
            lines.append(f"{old[1]} would win leg {leg} {'sooner' if new < old else 'later'}.")
        elif old != new:
            lines.append(_change_of_winner(f"leg {leg}", old and old[1], new and new[1]))
    if (winners := [_winner(before), _winner(after)])[0] != winners[1]:
        lines.append(_change_of_winner("the game", *winners))
    scores = zip(before.players, before.standing.leg.scores, after.standing.leg.scores, strict=True)
    return lines + [f"{name} would be on {new}, not {old}." for name, old, new in scores if old != new]


def _wins(game: Game) -> list[tuple[int, str]]:
    """For each leg that is over, the visit that won it and its player."""
    visits = enumerate(game.standing.visits)
    return [(index, game.players[played.player]) for index, played in visits if played.result.won]


def _winner(game: Game) -> str | None:
    return None if game.standing.winner is None else game.players[game.standing.winner]


def _change_of_winner(what: str, old: str | None, new: str | None) -> str:
    if new is None:
        return f"{old} would no longer have won {what}."
    return f"{new} would have won {what}{f', not {old}' if old else ''}."
