"""`follow` on the real recordings under $DARTLIT_TEST_DATA, and its speed and memory at 1080p."""

import argparse
import json
import resource
import time
from collections.abc import Iterator
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median
from typing import get_args

import av
import cv2
import numpy as np
from real_sets import VAL_FOLDERS, Line, field_root, root_of

from dartlit import Follower, Scorer, score_darts
from dartlit.common.natural_order import natural_key
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.film.camera import FilmCamera
from dartlit.data.synthetic.film.script import Script
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.event_errors import Happening, Kind, Tally
from dartlit.inference.detector import Detector
from dartlit.inference.follow.sources import Sources, Step
from dartlit.reports.following import describe_following, judge_following

RATE = 30


def videos(model: Detector, field: Path) -> Tally:
    total = Tally()
    for name, truth in json.loads((field / "videos/events.json").read_bytes()).items():
        true = [Happening(kind, at) for kind in get_args(Kind) for at in truth[f"{kind}s"]]
        total += judge_following(model, Sources([str(field / "videos" / name)]), 1, true)
    return total


def stills(model: Detector, root: Path) -> Tally:
    rows = [row for row in read_labels(root / "labels.json")[0] if row.folder == VAL_FOLDERS["faceon"]]
    rows.sort(key=lambda row: natural_key(row.name))
    true = []
    for still, (earlier, row) in enumerate(pairwise([rows[0], *rows])):
        if still and len(row.tips) == 1:
            true.append(Happening("takeout", still))
        # Each photo was clicked afresh, so the new tip is the one farthest from any old one.
        new = max(row.tips_xy, key=lambda tip: np.linalg.norm(earlier.tips_xy - tip, axis=1).min())
        true.append(Happening("throw", still, score_darts(np.array(row.calibration), [new])[0].segment))
    return judge_following(model, Sources([str(root / VAL_FOLDERS["faceon"])]), 1, true)


def rig(model: Detector, root: Path, cameras: tuple[int, ...]) -> Tally:
    """The empty board comes before and after each dart."""
    empty = [root / f"empty_cam{camera}.jpg" for camera in cameras]
    pictures, true = [empty], []
    for name, dart in json.loads((root / "darts.json").read_bytes()).items():
        true += [Happening("throw", len(pictures), dart["segment"]), Happening("takeout", len(pictures) + 1)]
        pictures += [[root / f"cam{camera}" / name for camera in cameras], empty]
    steps = (Step(files, {"frame": still, "time": None}) for still, files in enumerate(pictures))
    return judge_following(model, steps, len(cameras), true)


def lines(model: Detector) -> Iterator[Line]:
    yield "`videos`", describe_following(videos(model, field_root()))
    yield "`faceon` as stills", describe_following(stills(model, root_of("faceon")))
    yield "`rig` as stills, three cameras", describe_following(rig(model, field_root() / "rig", (0, 1, 2)))
    alone = sum((rig(model, field_root() / "rig", (camera,)) for camera in range(3)), Tally())
    yield "`rig` as stills, each camera alone", describe_following(alone)


def _full_hd(visits: int) -> Iterator[tuple[av.VideoFrame, bool]]:
    """Each frame, and whether it is the first still one after a throw."""
    script = Script(visits, 0, STANDARD_BOARD, RATE, calm=True)
    camera = FilmCamera(script, 0, 1080, STANDARD_BOARD)
    for moment, event in script:
        wide = cv2.copyMakeBorder(camera.shoot(moment), 0, 0, 420, 420, cv2.BORDER_REPLICATE)
        yield (
            av.VideoFrame.from_ndarray(np.asarray(wide, np.uint8)).reformat(format="yuv420p"),
            bool(event and "segment" in event),
        )


def speed(scorer: Scorer) -> None:
    follower, idle, delays, stood = Follower(scorer), [], [], 0
    for index, (frame, stands) in enumerate(_full_hd(4)):
        stood, start = index if stands else stood, time.perf_counter()
        events = follower.feed(frame, time=index / RATE)
        work = time.perf_counter() - start
        if not events:
            idle.append(work)
        elif events[-1]["event"] == "throw":
            delays.append((index - stood) / RATE + work)
    print(f"A frame with no event: {1000 * median(idle):.2f} ms, the median of {len(idle)}")
    print(f"From still to the event: {median(delays):.2f} s, and {max(delays):.2f} at most, of {len(delays)}")


def memory(scorer: Scorer, hours: float) -> None:
    """One visit over and over, at five frames a second, with a wait of a minute after each."""
    frames = [frame for frame, _ in islice(_full_hd(1), 0, None, RATE // 5)]
    follower, throws, count = Follower(scorer), 0, round(hours * 3600 * 5)
    for index, frame in enumerate(islice(cycle(frames + frames[-1:] * 300), count)):
        throws += sum(event["event"] == "throw" for event in follower.feed(frame, time=index / 5))
        if (index + 1) % (count // 4) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"After {index / 300:.0f} minutes and {throws} throws, the peak is {peak:.0f} MB", flush=True
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "memory"])
    parser.add_argument("model", nargs="?", default="starter")
    options = parser.parse_args()
    scorer = Scorer.load(options.model)
    if options.part == "speed":
        speed(scorer)
    else:
        memory(scorer, hours=2)


if __name__ == "__main__":
    main()
