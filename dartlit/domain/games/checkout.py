"""A way to finish a leg of X01."""

from functools import cache

from dartlit.domain.games.segments import BULL, MISS, SEGMENTS

# Those that halve most often come first: a miss into the single then leaves another double.
_DOUBLES = (16, 20, 8, 12, 18, 10, 4, 14, 6, 2, 19, 17, 15, 13, 11, 9, 7, 5, 3, 1, BULL)
# How hard a dart is, by its multiplier. Players set up with trebles, which they practise, before doubles.
_EFFORT = {1: 0, 3: 4, 2: 7}
_BULL_EFFORT = 6


@cache
def checkout(remaining: int, darts: int, double_out: bool) -> tuple[str, ...]:
    """The easiest of the shortest ways, or nothing where `darts` cannot do it."""
    ways = (_ways(remaining, count, double_out) for count in range(1, darts + 1))
    return min(next(filter(None, ways), [()]), key=lambda way: _effort(way, double_out))


def _ways(remaining: int, count: int, double_out: bool) -> list[tuple[str, ...]]:
    if count == 1:
        return [
            (name,)
            for name, segment in SEGMENTS.items()
            if segment.value == remaining and name != MISS and (segment.multiplier == 2 or not double_out)
        ]
    return [
        (name, *rest)
        for name, segment in SEGMENTS.items()
        if 0 < segment.value < remaining
        for rest in _ways(remaining - segment.value, count - 1, double_out)
    ]


def _effort(way: tuple[str, ...], double_out: bool) -> tuple[float, list[int]]:
    segments = [SEGMENTS[name] for name in way]
    finish = _DOUBLES.index(segments.pop().number) / 4 if double_out and segments else 0
    effort = sum(_EFFORT[own.multiplier] + _BULL_EFFORT * (own.number == BULL) for own in segments)
    # The first treble is a high one: that is where a player aims anyway.
    odd_treble = sum(20 - own.number for own in segments[:1] if own.multiplier == 3) / 4
    return finish + effort + odd_treble, [-own.value for own in segments]
