"""Single photos of other people's boards, under $DARTLIT_TEST_DATA, scored as `predict` scores them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from real_sets import VAL_FOLDERS, Line, field_root, percent, root_of

from dartlit import Scorer, score_darts
from dartlit.common.natural_order import natural_key
from dartlit.data.labels.json_file import read_labels
from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.homography import fit_image_to_board, project
from dartlit.domain.outcomes import match_tips
from dartlit.media.files import media_in

# The labels of `evening` often stop a few pixels short of the point.
EVENING_MM = 15.0
# A photo, the picture before it if any, and the segments of the darts that it adds.
Case = tuple[Path, Path | None, Sequence[str]]


def rig(field: Path, with_before: bool) -> Iterator[Case]:
    for name, dart in json.loads((field / "rig/darts.json").read_bytes()).items():
        for camera in ("cam0", "cam1", "cam2"):
            before = field / f"rig/empty_{camera}.jpg" if with_before else None
            yield field / "rig" / camera / name, before, [dart["segment"]]


def single(field: Path) -> Iterator[Case]:
    for name, segments in json.loads((field / "single/scores.json").read_bytes()).items():
        yield field / "single" / name, None, segments


def throws(root: Path) -> Iterator[Case]:
    """The second and third dart of each visit: no photo shows the board before the first."""
    rows = [row for row in read_labels(root / "labels.json")[0] if row.folder == VAL_FOLDERS["faceon"]]
    for earlier, row in pairwise(sorted(rows, key=lambda row: natural_key(row.name))):
        if len(row.tips) == len(earlier.tips) + 1:
            # Each photo was clicked afresh, so the new tip is the one farthest from any old one.
            new = max(row.tips_xy, key=lambda tip: min(((earlier.tips_xy - tip) ** 2).sum(axis=1), default=0))
            yield (
                root / row.path,
                root / earlier.path,
                [score_darts(np.array(row.calibration), [new])[0].segment],
            )


def segments(scorer: Scorer, cases: Iterable[Case]) -> str:
    """The share of photos with every segment right, and what is wrong with the rest."""
    outcomes = Counter[str]()
    for photo, before, wanted in cases:
        record = scorer.score(photo, before)
        found = [dart["segment"] for dart in record["darts"]]
        if record["calibration"] is None:
            outcomes["no board"] += 1
        elif sorted(found) == sorted(wanted):
            outcomes["right"] += 1
        else:
            outcomes[("missed", "misplaced", "invented")[1 + np.sign(len(found) - len(wanted))]] += 1
    photos, right = outcomes.total(), outcomes.pop("right", 0)
    errors = ", ".join(f"{count} {cause}" for cause, count in outcomes.most_common())
    return f"{percent(right, photos)}: {errors or 'no error'}"


def evening(
    scorer: Scorer, root: Path, only: Collection[str] | None = None, within_mm: float = EVENING_MM
) -> str:
    labelled = found = invented = 0
    for name, tips in json.loads((root / "tips.json").read_bytes()).items():
        if tips is None or not (only is None or name in only):
            continue
        record, labelled = scorer.score(root / name), labelled + len(tips)
        if record["calibration"] is not None:
            to_board = fit_image_to_board(np.array(record["calibration"]), STANDARD_BOARD)
            true, seen = (np.reshape(xy, (-1, 2)) for xy in (tips, [dart["xy"] for dart in record["darts"]]))
            matches = len(match_tips(project(to_board, true), project(to_board, seen), within_mm))
            found, invented = found + matches, invented + len(seen) - matches
    return f"{percent(found, labelled)}; {invented} invented"


def counted(scorer: Scorer, root: Path) -> str:
    counts = json.loads((root / "darts.json").read_bytes())
    right = sum(len(scorer.score(root / name)["darts"]) == count for name, count in counts.items())
    return f"{right} of {len(counts)}"


def unsteady(scorer: Scorer, photos: Sequence[Path]) -> str:
    def saved_again(photo: Path) -> bytes:
        pixels = np.asarray(cv2.imread(str(photo)))[3:, 3:]
        return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    changed = sum(scorer.score(file)["total"] != scorer.score(saved_again(file))["total"] for file in photos)
    return percent(changed, len(photos))


def lines(scorer: Scorer) -> Iterator[Line]:
    field = field_root()
    yield "`single`: segments right", segments(scorer, single(field))
    yield "`rig`, from one photo", segments(scorer, rig(field, with_before=False))
    yield "`rig`, with the empty board before", segments(scorer, rig(field, with_before=True))
    yield "`faceon`, with the photo before", segments(scorer, throws(root_of("faceon")))
    yield "`evening`: darts found", evening(scorer, field / "evening")
    # Many of its labels lie on the barrel's nose, which is a point's length from the tip.
    yield (
        f"The same, within {2 * EVENING_MM:.0f} mm",
        evening(scorer, field / "evening", within_mm=2 * EVENING_MM),
    )
    empty = [len(scorer.score(photo)["darts"]) for photo in media_in(field / "empty")]
    yield "`empty`: photos with an invented dart", f"{np.count_nonzero(empty)} of {len(empty)}"
    yield "`soft`: the number of darts is right", counted(scorer, field / "soft")
    photos = [photo for name in VAL_FOLDERS for photo in media_in(root_of(name))]
    yield "Totals that change when a photo is cut by three pixels and saved again", unsteady(scorer, photos)
