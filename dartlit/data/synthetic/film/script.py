"""What happens in each frame of a game, and when each event can first be known. It draws nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from dartlit.data.synthetic.lifelike.throws import crowd, random_tips
from dartlit.domain.arrays import Floats
from dartlit.domain.board import Board
from dartlit.domain.visits import DARTS_A_VISIT

_SHORT_VISIT, _GROUPS, _KNOCKS_ANOTHER, _ONE_AT_A_TIME, _NO_HAND = 0.15, 0.4, 0.15, 0.3, 0.15
_DISTURBED = 0.3


@dataclass(frozen=True)
class Moment:
    # For each dart in the board, how far it has been knocked from its own lean.
    darts: Mapping[int, float] = field(default_factory=dict)
    flying: int | None = None
    # The dart that a hand reaches for, and how far it has come, from 0 to 1.
    hand: tuple[int, float] | None = None
    # Which passer-by's shadow, and how far it has crossed.
    shadow: tuple[int, float] | None = None
    light: tuple[float, float, float] = (1.0, 1.0, 1.0)
    defocus: float = 0.0
    # Of the first camera: right and down in shares of the picture, and its turn in degrees.
    pose: tuple[float, float, float] = (0.0, 0.0, 0.0)
    shake: float = 0.0


class Shot(NamedTuple):
    moment: Moment
    event: dict[str, object] | None = None


class Script:
    def __init__(self, visits: int, seed: int, board: Board, rate: int = 15, calm: bool = False) -> None:
        """A `calm` game has no change of light, shadow, shake or knock to the camera."""
        self.seed, self.rate, self._board, self._calm = seed, rate, board, calm
        rng = np.random.default_rng([seed, 0])
        sets = [random_tips(rng, DARTS_A_VISIT, board, 0.2) for _ in range(visits)]
        self.tips_mm: Floats = np.array([crowd(own, rng) if rng.random() < _GROUPS else own for own in sets])

    def __iter__(self) -> Iterator[Shot]:
        rng = np.random.default_rng([self.seed, 1])
        self._now = Moment()
        yield from self._wait(1.0)
        for visit, tips in enumerate(self.tips_mm):
            count, total = rng.integers(1, DARTS_A_VISIT) if rng.random() < _SHORT_VISIT else DARTS_A_VISIT, 0
            for dart, tip in enumerate(tips[:count].round(2).tolist()):
                score = self._board.score_at(*tip)
                total += score.value
                yield from self._throw(DARTS_A_VISIT * visit + dart, rng)
                facts = {"visit": visit + 1, "dart": dart + 1, **score._asdict(), "board_mm": tip}
                yield Shot(self._now, {"event": "throw", **facts})
                yield from self._pause(rng)
            yield from self._take_out(rng)
            yield Shot(self._now, {"event": "takeout", "visit": visit + 1, "total": total})
            yield from self._pause(rng)

    def _steps(self, seconds: float) -> list[float]:
        """From above 0 to 1."""
        return [float(step) for step in np.linspace(0, 1, max(1, round(seconds * self.rate)) + 1)[1:]]

    def _wait(self, seconds: float) -> Iterator[Shot]:
        return (Shot(self._now) for _ in self._steps(seconds))

    def _throw(self, dart: int, rng: np.random.Generator) -> Iterator[Shot]:
        yield Shot(replace(self._now, flying=dart))
        darts = dict(self._now.darts)
        if darts and rng.random() < _KNOCKS_ANOTHER:
            darts[max(darts)] += 1
        for count, step in enumerate(self._steps(rng.uniform(0.05, 0.25))):
            yield Shot(replace(self._now, darts=darts | {dart: (-1) ** count * (1.2 - step)}))
        self._now = replace(self._now, darts=darts | {dart: 0.0})

    def _take_out(self, rng: np.random.Generator) -> Iterator[Shot]:
        singly, unseen = rng.random() < _ONE_AT_A_TIME, rng.random() < _NO_HAND
        while self._now.darts:
            dart = max(self._now.darts)
            reach = [] if unseen else self._steps(0.3)
            for step in reach + [1.0] * (0 if unseen else round(rng.uniform(0, 0.6) * self.rate)):
                yield Shot(replace(self._now, hand=(dart, step)))
            left = {own: knock for own, knock in self._now.darts.items() if singly and own != dart}
            self._now = replace(self._now, darts=left)
            for step in reach[-2::-1]:
                yield Shot(replace(self._now, hand=(dart, step)))
            if left:
                yield from self._wait(0.5)

    def _pause(self, rng: np.random.Generator) -> Iterator[Shot]:
        yield from self._wait(rng.uniform(0.7, 1.1))
        if not self._calm and rng.random() < _DISTURBED:
            kinds = (
                self._relight,
                self._flicker,
                self._refocus,
                self._pass_by,
                self._shake,
                self._knock,
                self._sag,
            )
            yield from kinds[rng.integers(len(kinds))](rng)
            yield from self._wait(rng.uniform(0.1, 0.8))

    def _relight(self, rng: np.random.Generator) -> Iterator[Shot]:
        """At once as by a switch, or slowly as by auto-exposure."""
        old, new = np.array(self._now.light), rng.uniform(0.6, 1.25) * rng.uniform(0.9, 1.1, 3)
        for step in self._steps(rng.choice([0, 0.8])):
            self._now = replace(self._now, light=tuple((old + step * (new - old)).tolist()))
            yield Shot(self._now)

    def _flicker(self, rng: np.random.Generator) -> Iterator[Shot]:
        for _ in self._steps(0.8):
            yield Shot(
                replace(self._now, light=tuple((rng.uniform(0.75, 1.1) * np.array(self._now.light)).tolist()))
            )

    def _refocus(self, rng: np.random.Generator) -> Iterator[Shot]:
        most = rng.uniform(0.002, 0.008)
        return (Shot(replace(self._now, defocus=most * min(1, 3 - 3 * step))) for step in self._steps(0.7))

    def _pass_by(self, rng: np.random.Generator) -> Iterator[Shot]:
        """Some stop on their way."""
        who, steps = int(rng.integers(2**31)), self._steps(0.8)
        stop = int(rng.integers(len(steps)))
        steps[stop:stop] = [steps[stop]] * round(rng.choice([0, 0.6]) * self.rate)
        return (Shot(replace(self._now, shadow=(who, step))) for step in steps)

    def _shake(self, rng: np.random.Generator) -> Iterator[Shot]:
        return (
            Shot(replace(self._now, shake=rng.normal(0, 0.006) * (1 - step))) for step in self._steps(0.6)
        )

    def _knock(self, rng: np.random.Generator) -> Iterator[Shot]:
        pose = rng.choice([0.2, 1.0]) * rng.uniform(-1, 1, 3) * (0.04, 0.04, 5)
        self._now = replace(self._now, pose=tuple(pose.tolist()))
        return self._shake(rng)

    def _sag(self, rng: np.random.Generator) -> Iterator[Shot]:
        for _ in (steps := self._steps(0.4)) if self._now.darts else ():
            darts = dict(self._now.darts)
            darts[min(darts)] += 2 / len(steps)
            self._now = replace(self._now, darts=darts)
            yield Shot(self._now)
