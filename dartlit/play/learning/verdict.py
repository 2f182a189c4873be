"""Whether one model is better than another at a home's board, on evidence that is not their own word.

A corrected dart is right with the segment that the player gave it. Another is right if the model finds it
again in the later pictures and in other cameras. A rendered dart's place is known.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from dartlit.domain.comparison import sign_flip_p
from dartlit.play.games.records import Versus
from dartlit.play.learning.evidence import Arrival

LEAST_DARTS = 12
_CHANCE = 0.05


class Mark(NamedTuple):
    """What a model made of one picture's new darts."""

    visit: int
    arrival: Arrival
    segments: list[str]
    is_consistent: bool


@dataclass
class Sheet:
    real: list[Mark] = field(default_factory=list)
    # For each scene, the rendered darts that the model got right, less those that it invented.
    rendered: list[int] = field(default_factory=list)
    rendered_darts: int = 0


class Verdict(NamedTuple):
    figures: tuple[Versus, ...]
    is_better: bool


def compare(old: Sheet, new: Sheet, players_correct: bool) -> Verdict:
    """The new one must win on the real darts. Rendered ones can only help to put that beyond chance."""
    rights = [_rights(*marks, players_correct) for marks in zip(old.real, new.real, strict=True)]
    # Several cameras see each dart.
    darts = sum({mark.arrival.picture.moment: mark.arrival.darts for mark in old.real}.values())
    sightings = sum(mark.arrival.darts for mark in old.real)
    figures = (
        Versus("darts", darts, *(_percent(sum(both[side] for both in rights), sightings) for side in (0, 1))),
        Versus(
            "rendered",
            old.rendered_darts,
            *(_percent(sum(own.rendered), own.rendered_darts) for own in (old, new)),
        ),
    )
    gains, visits = (
        [is_right - was_right for was_right, is_right in rights],
        [str(mark.visit) for mark in old.real],
    )
    if darts < LEAST_DARTS or sum(gains) <= 0:
        return Verdict(figures, False)
    more = [after - before for before, after in zip(old.rendered, new.rendered, strict=True)]
    scenes = [f"scene {number}" for number in range(len(more))]
    together = sign_flip_p(gains + more, visits + scenes) if sum(more) > 0 else 1
    return Verdict(figures, min(together, sign_flip_p(gains, visits)) < _CHANCE)


def _rights(old: Mark, new: Mark, players_correct: bool) -> tuple[int, int]:
    _, stated, is_corrected = old.arrival
    # Where players do correct, a dart that they left stands. That can only count against the new model.
    is_stated = is_corrected or (players_correct and old.is_consistent and old.segments == stated)
    count = _as_stated if is_stated else _found_again
    return count(old), count(new)


def _as_stated(mark: Mark) -> int:
    stated, seen = Counter(mark.arrival.segments), Counter(mark.segments)
    return max(0, mark.arrival.darts - max((stated - seen).total(), (seen - stated).total()))


def _found_again(mark: Mark) -> int:
    return min(mark.arrival.darts, len(mark.segments)) if mark.is_consistent else 0


def _percent(count: int, total: int) -> float:
    return round(100 * max(0, count) / max(1, total), 1)
