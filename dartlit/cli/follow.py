"""`dartlit follow`."""

import argparse
import json
import logging
from contextlib import nullcontext
from pathlib import Path

from dartlit.cli.model_flags import add_scoring_flags, open_scoring_model
from dartlit.common.outputs import Outputs
from dartlit.domain.warnings import why_unscorable
from dartlit.errors import DartlitError
from dartlit.inference.follow.drawing import draw_cameras
from dartlit.inference.follow.events import Event, ThrowEvent
from dartlit.inference.follow.sources import Sources
from dartlit.inference.follow.tracker import Tracker
from dartlit.media.recording import is_our_video, recording

logger = logging.getLogger(__name__)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "dartlit follow", description="Reports the throws and takeouts of a game."
    )
    add = parser.add_argument
    add(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a video, a camera or a folder of stills, for each camera",
    )
    add("--json", action="store_true", help="print one line of JSON an event")
    add(
        "--video",
        type=Path,
        metavar="OUT.mp4",
        help="write the recording with the board and the scores drawn",
    )
    add_scoring_flags(parser)
    options = parser.parse_intermixed_args(arguments)
    if options.video and options.video.suffix.lower() != ".mp4":
        parser.error("--video must end in .mp4")
    return options


class _Printer:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._throws: list[ThrowEvent] = []
        self.caption = ""
        # For each camera that has found the board, why it cannot score, if it cannot.
        self.boards: dict[int, str | None] = {}

    def show(self, event: Event) -> None:
        if self._as_json:
            print(json.dumps(event), flush=True)
        if event["event"] == "throw":
            self._throws.append(event)
            darts = " ".join(f"{throw['segment']:>3}" for throw in self._throws)
            self.caption = (
                f"visit {event['visit']:<3} {darts:11}  total {sum(throw['value'] for throw in self._throws)}"
            )
        elif event["event"] == "takeout":
            self.end_visit()
        elif event["event"] == "fall":
            if not self._as_json:
                logger.info("Dart %d of visit %d has fallen out", event["dart"], event["visit"])
        else:
            again = " again" * (event["camera"] in self.boards)
            self.boards[event["camera"]] = why_unscorable(event["warnings"])
            if not self._as_json:
                warnings = "".join(f" [{code}]" for code in event["warnings"])
                logger.info("Camera %d has found the board%s%s", event["camera"], again, warnings)

    def end_visit(self) -> None:
        if self._throws and not self._as_json:
            print(self.caption, flush=True)
        self._throws = []


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    sources = Sources(options.sources)
    if options.video:
        Outputs([*options.sources, options.model, *options.code]).claim(options.video, is_our_video)
    tracker, printer = Tracker(open_scoring_model(options), len(options.sources)), _Printer(options.json)
    latest: list[object] = [None] * len(options.sources)
    with recording(options.video) if options.video else nullcontext() as recorder:
        try:
            for frames, when in sources:
                for event in tracker.feed(frames, when):
                    printer.show(event)
                latest = [old if new is None else new for old, new in zip(latest, frames, strict=True)]
                if recorder and any(frame is not None for frame in frames):
                    seconds = when["frame"] if when["time"] is None else when["time"]
                    recorder.add(draw_cameras(tracker, latest, printer.caption), seconds)
        finally:
            printer.end_visit()
        if not printer.boards:
            raise DartlitError("no board was found")
    for camera, cause in printer.boards.items():
        if cause:
            raise DartlitError(f"camera {camera} scored nothing, because {cause}")
    return int(sources.failures > 0)
