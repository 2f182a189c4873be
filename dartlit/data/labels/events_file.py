"""The true events of a recording: a JSON list, as `dartlit render --game` writes it."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from dartlit.data.labels.label_file import Number, Stored, parse, read_json
from dartlit.domain.event_errors import Happening
from dartlit.domain.games.segments import SEGMENTS
from dartlit.errors import DartlitError

MOST_EVENTS = 5000


class _StoredEvent(Stored):
    event: str
    time: Number | None = None
    frame: Annotated[int, Field(ge=0)] | None = None
    segment: str | None = None

    @field_validator("segment", mode="before")
    @classmethod
    def _as_we_write_it(cls, segment: object) -> str | None:
        written = "" if segment is None else str(segment).strip().upper().removeprefix("S")
        if written and written not in SEGMENTS:
            raise ValueError(f"{segment!r} is no segment: expected one such as 20, D20, T20, B, DB or 0")
        return written or None


def read_events(path: Path, of_stills: bool) -> list[Happening]:
    """Stills go by their `frame`, and videos by their `time`."""
    document, key, events = read_json(path), "frame" if of_stills else "time", []
    if not isinstance(document, list) or len(document) > MOST_EVENTS:
        raise DartlitError(f"{path} must hold a list of up to {MOST_EVENTS:,} events")
    for number, fields in enumerate(document, 1):
        try:
            stored = parse(_StoredEvent, fields)
            kind = stored.event.strip().lower()
            if kind not in ("throw", "takeout", "board", "fall"):
                raise ValueError(f"expected a throw or a takeout, got {stored.event!r}")
            if getattr(stored, key) is None:
                raise ValueError(f"{key} is missing")
        except ValueError as error:
            raise DartlitError(f"{path}, event {number}: {error}") from error
        if kind == "throw":
            events.append(Happening("throw", getattr(stored, key), stored.segment))
        elif kind == "takeout":
            events.append(Happening("takeout", getattr(stored, key)))
    return events
