"""A follower's throws and takeouts, held against the true ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, TypeAlias

Kind: TypeAlias = Literal["throw", "takeout"]
Fault: TypeAlias = Literal["missed", "invented", "late", "wrong_segment"]
FAULTS: tuple[Fault, ...] = ("missed", "invented", "late", "wrong_segment")


class Happening(NamedTuple):
    kind: Kind
    at: float  # in seconds, or the number of a still
    segment: str | None = None


class Tolerance(NamedTuple):
    """How far from its true moment an event is on time, and how long after it is still that event."""

    on_time: float
    late: float


IN_SECONDS, IN_STILLS = Tolerance(1.0, 6.0), Tolerance(0, 1)


class EventError(NamedTuple):
    fault: Fault
    true: Happening | None
    found: Happening | None


@dataclass(frozen=True)
class Tally:
    """Tallies of several recordings add up."""

    true: list[Happening] = field(default_factory=list)
    errors: list[EventError] = field(default_factory=list)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.true + other.true, self.errors + other.errors)

    @property
    def faults(self) -> dict[Fault, int]:
        counts = Counter(error.fault for error in self.errors)
        return {fault: counts[fault] for fault in FAULTS}

    @property
    def events_wrong(self) -> int:
        return len(self.errors) - self.faults["wrong_segment"]

    @property
    def segments(self) -> int:
        """The throws whose true segment is known."""
        return sum(true.segment is not None for true in self.true)

    @property
    def segments_right(self) -> int:
        lost = (error.true for error in self.errors if error.fault in ("missed", "wrong_segment"))
        return self.segments - sum(bool(true and true.segment) for true in lost)


def tally(true: Sequence[Happening], found: Sequence[Happening], tolerance: Tolerance) -> Tally:
    """Events that are on time are paired first: the nearest, and of those, the ones whose segments agree."""
    pairs = [
        (
            max(abs(seen.at - real.at), tolerance.on_time),
            seen.segment != real.segment,
            abs(seen.at - real.at),
            i,
            j,
        )
        for i, real in enumerate(true)
        for j, seen in enumerate(found)
        if real.kind == seen.kind and -tolerance.on_time <= seen.at - real.at <= tolerance.late
    ]
    partners: dict[int, int] = {}
    taken = set[int]()
    for *_, i, j in sorted(pairs):
        if i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    errors = [EventError("missed", real, None) for i, real in enumerate(true) if i not in partners]
    errors += [EventError("invented", None, seen) for j, seen in enumerate(found) if j not in taken]
    for real, seen in ((true[i], found[j]) for i, j in partners.items()):
        if seen.at - real.at > tolerance.on_time:
            errors.append(EventError("late", real, seen))
        if real.segment not in (None, seen.segment):
            errors.append(EventError("wrong_segment", real, seen))
    return Tally(list(true), sorted(errors, key=lambda error: next(filter(None, error[1:])).at))
