"""How often the turn is right on the real sets, and what the reader makes of less and less of the ring."""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from real_sets import VAL_FOLDERS, root_of

from dartlit import Scorer, score_darts
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Floats, Pixels
from dartlit.domain.board import SECTOR_DEGREES, SECTORS, STANDARD_BOARD, polar_to_board
from dartlit.domain.homography import fit_homography, project
from dartlit.domain.orientation import Turn, degrees_on_board, is_mirrored, twenty_degrees
from dartlit.domain.selection import Prediction
from dartlit.inference.orient import orient
from dartlit.inference.record import Record
from dartlit.media.read import read_image

VERDICTS = ("right", "unread", "wrong", "no board")


def labelled(name: str, every: int) -> Iterator[tuple[Row, Pixels, Floats]]:
    for row in read_labels(root_of(name) / "labels.json")[0][::every]:
        if row.calibration_xy is not None:
            yield row, read_image(root_of(name) / row.path).pixels, row.calibration_xy


def verdict(record: Record, is_right: bool) -> str:
    if record["calibration"] is None:
        return "no board"
    return "unread" if "numerals_unread" in record["warnings"] else "right" if is_right else "wrong"


def points_at(record: Record, degrees: float, mirrored: bool) -> bool:
    if record["calibration"] is None:
        return False
    found = np.array(record["calibration"])
    return is_mirrored(found) == mirrored and abs(degrees_on_board(found, degrees)) < SECTOR_DEGREES / 2


def score_turned(
    scorer: Scorer, pixels: Pixels, twenty: float, rng: np.random.Generator
) -> tuple[Record, str]:
    """`twenty` is the direction of the 20 before the photo is mirrored and turned."""
    degrees, mirrored = rng.uniform(0, 360), bool(rng.integers(2))
    image = Image.fromarray(pixels[:, ::-1] if mirrored else pixels).rotate(
        -degrees, Image.Resampling.BICUBIC
    )
    record = scorer.score(image)
    return record, verdict(record, points_at(record, degrees + (-twenty if mirrored else twenty), mirrored))


def show(title: str, verdicts: Counter[str], more: str = "") -> None:
    counts = " | ".join(str(verdicts[name]) for name in VERDICTS)
    print(f"| {title} | {verdicts.total()} | {counts} | {more} |", flush=True)


def turned_photos(scorer: Scorer, name: str, every: int, rng: np.random.Generator) -> None:
    verdicts, totals = Counter[str](), []
    for row, pixels, calibration in labelled(name, every):
        record, said = score_turned(scorer, pixels, twenty_degrees(calibration * pixels.shape[1::-1]), rng)
        verdicts[said] += 1
        if row.folder in VAL_FOLDERS[name].split(","):
            totals.append(record["total"] == sum(score.value for score in score_darts(calibration, row.tips)))
    show(f"{name}, turned", verdicts, f"PCS {100 * np.mean(totals):.1f} on {len(totals)} validation photos")


def rig(scorer: Scorer, folder: Path, every: int) -> None:
    """The cameras are fixed, so a photo's turn is right if most labelled tips get their sector by it."""
    darts = json.loads((folder / "darts.json").read_bytes())
    sectors = [dart["segment"].lstrip("DT") for dart in darts.values()]
    verdicts, segments = Counter[str](), 0
    for camera in sorted(folder.glob("cam*")):
        tips = [dart[camera.name] for dart in darts.values()]
        for name in list(darts)[::every]:
            record = scorer.score(camera / name)
            scores = score_darts(record["calibration"], tips) if record["calibration"] else []
            same = sum(
                score.segment.lstrip("DT") == sector for score, sector in zip(scores, sectors, strict=False)
            )
            verdicts[verdict(record, same > len(tips) / 2)] += 1
            segments += [dart["segment"] for dart in record["darts"][:1]] == [darts[name]["segment"]]
    show("rig", verdicts, f"the surest dart has the right segment in {segments}")


def unlabelled(scorer: Scorer, folder: Path, every: int, rng: np.random.Generator) -> list[str]:
    """Turning a photo must turn its answer. The answers themselves are to be checked by eye."""
    verdicts, directions = Counter[str](), []
    for file in sorted(folder.glob("*.jpg"))[::every]:
        record = scorer.score(file)
        if record["calibration"] is None or "numerals_unread" in record["warnings"]:
            verdicts[verdict(record, False)] += 1
            continue
        twenty = twenty_degrees(np.array(record["calibration"]))
        # On a square around the bull, so that turning it does not take the board out of the picture.
        points = np.array(record["calibration"])
        bull = project(fit_homography(STANDARD_BOARD.calibration_mm, points), np.zeros(2))
        reach = 1.6 * np.linalg.norm(points - bull, axis=1).max()
        square = Image.fromarray(read_image(file).pixels).crop((*(bull - reach), *(bull + reach)))
        verdicts[score_turned(scorer, np.asarray(square.resize((1000, 1000))), twenty, rng)[1]] += 1
        directions.append(f"{file.name} {twenty:.0f}°")
    show(f"{folder.name}, turned", verdicts)
    return directions


def painted_over(every: int, rng: np.random.Generator) -> None:
    """The reader alone, given the labelled board at a wrong turn, with one arc of the ring left."""
    verdicts = {left: Counter[str]() for left in (10, 5, 3, 0)}
    for name in VAL_FOLDERS:
        for _, pixels, calibration in labelled(name, every):
            board_to_px = fit_homography(STANDARD_BOARD.calibration_mm, calibration * pixels.shape[1::-1])
            for left, counts in verdicts.items():
                hidden = SECTOR_DEGREES * (
                    rng.integers(len(SECTORS)) + np.linspace(left, len(SECTORS), 90) - 0.5
                )
                band = np.vstack([polar_to_board(174, hidden), polar_to_board(250, hidden[::-1])])
                outline = project(board_to_px, band).round().astype(np.int32)
                image = cv2.fillPoly(pixels.copy(), [outline], rng.integers(60, size=3).tolist())
                fitted = Turn(2 * int(rng.integers(1, 10)), bool(rng.integers(2))).of(calibration)
                seen = orient(Prediction(fitted, np.empty((0, 2)), np.empty(0)), image)
                is_right = np.allclose(np.array(seen.calibration), calibration, atol=1e-4)
                counts["unread" if seen.warnings else "right" if is_right else "wrong"] += 1
    for left, counts in verdicts.items():
        show(f"{left} numerals left", counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="starter")
    parser.add_argument("--every", type=int, default=1, help="take every Nth photo of the large sets")
    options = parser.parse_args()
    scorer, rng, raw = Scorer.load(options.model, threads=1), np.random.default_rng(0), root_of("raw")
    field = raw.parents[1] / "field"
    print("| | Photos | " + " | ".join(VERDICTS) + " | |\n" + "| --- " * 7 + "|")
    for name in VAL_FOLDERS:
        turned_photos(scorer, name, options.every, rng)
    rig(scorer, field / "rig", options.every)
    unlabelled(scorer, field / "single", options.every, rng)
    directions = unlabelled(scorer, field / "empty", 1, rng) + unlabelled(scorer, raw, 1, rng)
    painted_over(options.every, rng)
    print("\nThe 20, clockwise from up: " + ", ".join(directions))


if __name__ == "__main__":
    main()
