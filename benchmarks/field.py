"""Other people's rigs, under $DARTLIT_TEST_DATA/field: the share of photos with every segment right.

Also `faceon`'s validation photos as throws, each with the photo before it. About three minutes.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from real_sets import VAL_FOLDERS, root_of

from dartlit import Scorer, score_darts
from dartlit.common.natural_order import natural_key
from dartlit.data.labels.json_file import read_labels
from dartlit.domain.metrics import wilson_interval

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


def show(title: str, scorer: Scorer, cases: Iterable[Case]) -> None:
    outcomes = Counter[str]()
    for photo, before, wanted in cases:
        record = scorer.score(photo, before)
        found = [dart["segment"] for dart in record["darts"]]
        if record["status"] != "ok":
            outcomes["no board"] += 1
        elif sorted(found) == sorted(wanted):
            outcomes["right"] += 1
        else:
            outcomes[
                "missed"
                if len(found) < len(wanted)
                else "invented"
                if len(found) > len(wanted)
                else "misplaced"
            ] += 1
    photos, right = outcomes.total(), outcomes.pop("right", 0)
    low, high = wilson_interval(right, photos)
    errors = ", ".join(f"{count} {cause}" for cause, count in outcomes.most_common())
    share = f"{100 * right / photos:.0f} ({low:.0f} to {high:.0f})"
    print(f"| {title} | {right} of {photos} | {share} | {errors} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="starter")
    parser.add_argument("--only", nargs="+", metavar="SET", help="the rows that start with one of these")
    options = parser.parse_args()
    scorer, field = Scorer.load(options.model), root_of("faceon").parents[1] / "field"
    sets: dict[str, Iterable[Case]] = {
        "rig, one photo": rig(field, with_before=False),
        "rig, with the empty board before": rig(field, with_before=True),
        "single": single(field),
        "empty": [(photo, None, []) for photo in sorted((field / "empty").iterdir())],
        "faceon, with the photo before": throws(root_of("faceon")),
    }
    print("| Set | Right | Percent (95% interval) | Wrong photos |\n| --- | --- | --- | --- |")
    for title, cases in sets.items():
        if title.startswith(tuple(options.only or [""])):
            show(title, scorer, cases)


if __name__ == "__main__":
    main()
