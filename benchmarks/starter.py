"""Every figure that the starter is judged by, for any model. The real sets lie under $DARTLIT_TEST_DATA.

Choose among trials by `darts`, which takes about three minutes. All parts take about half an hour.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import against_yolo
import field
import following
import rendered_games
from real_sets import VAL_FOLDERS, Line, percent, root_of, rows_with_visits

from dartlit import Scorer
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.synthetic.lifelike.scene import draw_row, invent_rows
from dartlit.inference.detector import Detector
from dartlit.reports.results import Result, evaluate, metrics_of

SCENES = 1000
# No recipe trains or validates on this seed.
SCENE_SEED = 1000


def _pcs(results: list[Result]) -> str:
    right = sum(not outcome.score_error for _, outcome in results)
    return percent(right, len(results), metrics_of(results)["pcs_interval"])


def _darts_right(results: list[Result]) -> str:
    outcomes, metrics = [outcome for _, outcome in results], metrics_of(results)
    right = sum(outcome.darts_right for outcome in outcomes)
    judged = sum(outcome.darts_judged for outcome in outcomes)
    found = sum(len(outcome.matches) for outcome in outcomes if outcome.board_found)
    labelled = sum(len(outcome.labelled) for outcome in outcomes)
    causes = f"{labelled - found} missed, {judged - labelled} invented, {found - right} across a wire"
    share = percent(right, judged, metrics["darts_right_interval"])
    return f"{share}: {causes}; median error {metrics['tip_error_mm']} mm"


def darts(model: Detector) -> Iterator[Line]:
    pooled = []
    for name, folders in VAL_FOLDERS.items():
        rows = [row for row in rows_with_visits(name) if row.calibration_xy is not None]
        results = evaluate(model, rows, ImageFolder(root_of(name)))
        yield f"PCS on `{name}`", _pcs([each for each in results if each.row.folder in folders.split(",")])
        pooled += results
    yield "Darts right, in all photos of the three sets", _darts_right(pooled)
    board = model.manifest.board
    rows = invent_rows("test", SCENES, SCENE_SEED, board, trebles_p=0.2, rigs_p=0.15, groups_p=0.2)
    results = evaluate(model, rows, LifelikeImages(draw_row, SCENE_SEED, board))
    yield f"Darts right, in {SCENES:,} rendered scenes", _darts_right(results)


PARTS: dict[str, Callable[[Detector], Iterator[Line]]] = {
    "darts": darts,
    "photos": lambda model: field.lines(Scorer(model)),
    "recordings": following.lines,
    "games": rendered_games.lines,
    "speed": against_yolo.lines,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, default="starter")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--threads", type=int, default=against_yolo.THREADS)
    options = parser.parse_args()
    model = Detector.load(options.model, options.threads)
    print(f"| Figure | `{options.model}` |\n| --- | --- |")
    for part in options.only:
        for title, figure in PARTS[part](model):
            print(f"| {title} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
