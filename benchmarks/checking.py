"""Measures `dartlit check` on sets of the given numbers of rows: by default 16,050, and ten times that.

The photos are the hard case for finding twins: one board from one fixed camera, in visits of three darts that
crowd the treble 20. The last fifth is validation. One visit in thirty leaks into it, as a second JPEG of a
photo, or as its last photo.
"""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Row
from dartlit.data.synthetic.scene import draw_row
from dartlit.domain.board import STANDARD_BOARD

SIDE = 128
EMPTY = Row("", "", "", ((0.44, 0.13), (0.56, 0.87), (0.13, 0.56), (0.87, 0.44)), ())


def write_set(root: Path, count: int, seed: int = 0) -> list[set[str]]:
    """Returns the photos of each leak."""
    rng, board = np.random.default_rng(seed), draw_row(EMPTY, SIDE, seed, STANDARD_BOARD)
    rows: list[Row] = []
    leaks = []
    for visit in range(count // 3):
        photo, folder = cv2.convertScaleAbs(board, alpha=rng.uniform(0.8, 1)), str(visit // 300)
        (root / folder).mkdir(exist_ok=True)
        is_val = visit >= 0.8 * count / 3
        leaks_a_copy, leaks_a_dart = (not is_val and visit % 60 == own for own in (0, 30))
        tips: list[tuple[float, float]] = []
        for throw in range(3):
            if not (leaks_a_copy and throw == 2):
                tip = rng.normal((0.5, 0.28), 0.04) if rng.random() < 0.5 else rng.uniform(0.25, 0.75, 2)
                tail = tip + 0.08 * np.array([np.cos(turn := rng.uniform(0, 2 * np.pi)), np.sin(turn)])
                start, end = (SIDE * np.array([tip, tail])).astype(int).tolist()
                cv2.line(photo, start, end, rng.integers(256, size=3).tolist(), 2)
                tips.append((tip[0], tip[1]))
            name = f"{visit}_{throw}.jpg"
            cv2.imwrite(str(root / folder / name), photo, [cv2.IMWRITE_JPEG_QUALITY, 90 + throw])
            is_leak = throw == 2 and (leaks_a_copy or leaks_a_dart)
            row = replace(EMPTY, id=name, folder=folder, name=name, tips=tuple(tips))
            rows.append(replace(row, split="val" if is_val or is_leak else "train"))
            leaks += [{own.path for own in rows[-3:]}] * is_leak
    write_labels(root / "labels.json", rows)
    return leaks


def main() -> None:
    for count in map(int, sys.argv[1:] or ["16050", "160500"]):
        with TemporaryDirectory() as scratch:
            page, leaks = Path(scratch, "check.html"), write_set(Path(scratch), count)
            command = [sys.executable, "-m", "dartlit", "check", scratch, "--json", "--html", str(page)]
            process = subprocess.Popen(command, stdout=subprocess.PIPE)
            assert process.stdout
            findings = json.load(process.stdout)["findings"]
            usage = os.wait4(process.pid, 0)[2]
            named = {finding["image"] for finding in findings if finding["kind"] == "leak"}
            seconds = usage.ru_utime + usage.ru_stime
            print(
                f"{count} rows: {seconds:.0f} CPU s, {usage.ru_maxrss / 2**20:.2f} GiB, "
                f"a page of {page.stat().st_size / 1e6:.1f} MB, {len(findings)} findings, "
                f"{sum(bool(own & named) for own in leaks)} of {len(leaks)} planted leaks",
                flush=True,
            )


if __name__ == "__main__":
    main()
