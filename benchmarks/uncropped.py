"""PCS of the scorer on labelled crops, and on each pasted into a wide JPEG at a quarter of its width."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dartlit import Scorer, score_darts
from dartlit.cli.labelled import add_label_flags, choose_rows
from dartlit.media.encode import encode_image
from dartlit.media.resize import stretch

SIDE, WIDTH, HEIGHT = 800, 3200, 1800


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    add_label_flags(parser, required=True)
    options = parser.parse_args()
    scorer, (rows, _, images) = Scorer.load(options.model), choose_rows(options)
    rng = np.random.default_rng(0)
    totals = [sum(score.value for score in score_darts(np.array(row.calibration), row.tips)) for row in rows]
    found: dict[str, list[int | None]] = {"cropped": [], "pasted": []}
    with TemporaryDirectory() as scratch:
        for row in rows:
            crop = images.read(row, SIDE)
            wide = stretch(rng.integers(256, size=(24, 24, 3), dtype=np.uint8), WIDTH)[:HEIGHT]
            x, y = rng.integers([WIDTH - SIDE, HEIGHT - SIDE])
            wide[y : y + SIDE, x : x + SIDE] = crop
            Path(scratch, "wide.jpg").write_bytes(encode_image(wide))
            found["cropped"].append(scorer.score(images.file_of(row))["total"])
            found["pasted"].append(scorer.score(Path(scratch, "wide.jpg"))["total"])
    for name, predicted in found.items():
        right = sum((total or 0) == wanted for total, wanted in zip(predicted, totals, strict=True))
        print(f"{name}: PCS {100 * right / len(rows):.1f}, {predicted.count(None)} of {len(rows)} no_board")


if __name__ == "__main__":
    main()
