"""Follows a recording, and says how its events differ from the true ones."""

from collections.abc import Iterable, Sequence

from dartlit.domain.event_errors import IN_SECONDS, IN_STILLS, EventError, Happening, Tally, tally
from dartlit.domain.metrics import wilson_interval
from dartlit.inference.detector import Detector
from dartlit.inference.follow.sources import Step
from dartlit.inference.follow.tracker import Tracker


def judge_following(model: Detector, steps: Iterable[Step], cameras: int, true: Sequence[Happening]) -> Tally:
    tracker, events, of_stills = Tracker(model, cameras), [], False
    for frames, when in steps:
        events += tracker.feed(frames, when)
        of_stills = when["time"] is None
    found = []
    for event in events:
        at = event["frame"] if event["time"] is None else event["time"]
        if event["event"] == "throw":
            found.append(Happening("throw", at, event["segment"]))
        elif event["event"] == "takeout":
            found.append(Happening("takeout", at))
    return tally(true, found, IN_STILLS if of_stills else IN_SECONDS)


def following_figures(counted: Tally) -> dict[str, object]:
    return {
        "events": len(counted.true),
        **{str(fault): count for fault, count in counted.faults.items()},
        "events_wrong": _percent(counted.events_wrong, len(counted.true)),
        "segments_right": _percent(counted.segments_right, counted.segments),
        "errors": [
            {"fault": fault, "true": true and true._asdict(), "found": found and found._asdict()}
            for fault, true, found in counted.errors
        ],
    }


def describe_following(counted: Tally) -> str:
    faults, events = counted.faults, len(counted.true)
    wrong = ", ".join(f"{faults[fault]} {fault}" for fault in ("missed", "invented", "late"))
    text = f"{events} events: {wrong}" + (f" ({_percent(counted.events_wrong, events)}%)" if events else "")
    if not counted.segments:
        return text
    right, (low, high) = counted.segments_right, wilson_interval(counted.segments_right, counted.segments)
    share = f"{_percent(right, counted.segments)}%, 95% interval {low:.0f} to {high:.0f}"
    return f"{text}. Segments right: {right} of {counted.segments} ({share})"


def describe_error(error: EventError, unit: str) -> str:
    def told(event: Happening | None) -> str:
        return (
            f"{' '.join(filter(None, (event.kind, event.segment)))} at {unit.format(event.at)}"
            if event
            else "-"
        )

    return f"{error.fault.replace('_', ' '):14} true: {told(error.true):28} found: {told(error.found)}"


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None
