"""The way to finish a leg of X01 with the best chance at ordinary scatter, counting where misses land."""

from functools import cache

import numpy as np

from dartlit.domain.arrays import Floats
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, STANDARD_BOARD, polar_to_board
from dartlit.domain.games.segments import BULL, MISS, SEGMENTS, Out, can_finish, finishes, least_left
from dartlit.domain.visits import DARTS_A_VISIT

# The standard deviation of a throw along each axis. It makes a three-dart average of about 65.
_SCATTER_MM = 16.0
# What a finish in the next visit is worth, as the opponent throws first. It favours doubles that halve.
_NEXT_VISIT = 0.2
_NAMES = list(SEGMENTS)
_STEP_MM, _STEP_DEGREES = 1.0, 2.0


def checkout(remaining: int, darts: int, out: Out) -> tuple[str, ...]:
    """What to aim at while each dart hits, or nothing where `darts` cannot finish."""
    if not can_finish(remaining, darts, out):
        return ()
    aim = _best_aim(remaining, darts, out, _NEXT_VISIT)[1]
    return (aim, *checkout(remaining - SEGMENTS[aim].value, darts - 1, out))


@cache
def _best_aim(remaining: int, darts: int, out: Out, next_visit: float) -> tuple[float, str]:
    """With the chance of finishing, wherever the dart lands."""
    chances = np.array([_chance_after(name, remaining, darts, out, next_visit) for name in _NAMES])
    return max((float(_landings(aim) @ chances), aim) for aim in _aims(remaining, darts, out))


def _aims(remaining: int, darts: int, out: Out) -> list[str]:
    """Those of a shortest way. Nobody sets up with a double or the bull where anything else will do."""
    aims = [name for name in _NAMES if name != MISS]
    fewest = next((count for count in range(1, darts + 1) if can_finish(remaining, count, out)), None)
    finishing = [aim for aim in aims if SEGMENTS[aim].value == remaining and finishes(SEGMENTS[aim], out)]
    if fewest:
        # A finish with one dart may be split in two, as 50 is.
        then = max(fewest, min(darts, 2)) - 1
        aims = [aim for aim in aims if can_finish(remaining - SEGMENTS[aim].value, then, out)]
    usual = [aim for aim in aims if SEGMENTS[aim].multiplier != 2 and SEGMENTS[aim].number != BULL]
    return finishing + (usual or aims)


def _chance_after(hit: str, remaining: int, darts: int, out: Out, next_visit: float) -> float:
    left = remaining - SEGMENTS[hit].value
    if left == 0 and finishes(SEGMENTS[hit], out):
        return 1.0
    if left < least_left(out):
        left, darts = remaining, 1
    if darts > 1:
        return _best_aim(left, darts - 1, out, next_visit)[0]
    return next_visit and next_visit * _best_aim(left, DARTS_A_VISIT, out, 0.0)[0]


@cache
def _landings(aim: str) -> Floats:
    """For each segment, the chance that a dart which is aimed at the middle of `aim` lands in it."""
    places, areas, segments = _cells()
    density = np.exp(-np.square(places - _middle_of(aim)).sum(axis=1) / (2 * _SCATTER_MM**2))
    chances = np.bincount(segments.astype(int), density * areas / (2 * np.pi * _SCATTER_MM**2), len(_NAMES))
    chances[_NAMES.index(MISS)] = max(0, 1 - chances.sum())
    return np.asarray(chances, float)


def _middle_of(name: str) -> Floats:
    (number, multiplier), radii = SEGMENTS[name], STANDARD_BOARD.radii_mm
    if number == BULL:
        return polar_to_board(np.mean(radii[:2]) if multiplier == 1 else 0, 0)
    # A single is aimed at in its large bed.
    inner = {3: 2, 1: 3, 2: 4}[multiplier]
    return polar_to_board(np.mean(radii[inner : inner + 2]), SECTORS.index(number) * SECTOR_DEGREES)


@cache
def _cells() -> tuple[Floats, Floats, Floats]:
    """The board in small cells: the middle and the area of each, and its segment's place in `SEGMENTS`."""
    radii = np.arange(_STEP_MM / 2, STANDARD_BOARD.double_outer_mm, _STEP_MM)
    degrees = np.arange(0, 360, _STEP_DEGREES)
    places = polar_to_board(radii[:, None], degrees).reshape(-1, 2)
    areas = np.repeat(radii * _STEP_MM * np.radians(_STEP_DEGREES), len(degrees))
    segments = [_NAMES.index(STANDARD_BOARD.score_at(x, y).segment) for x, y in places.tolist()]
    return places, areas, np.array(segments, float)
