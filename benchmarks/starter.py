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
from real_sets import VAL_FOLDERS, Line, percent, root_of

from dartlit import Scorer
from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.rendered import LifelikeImages
from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.lifelike.scene import draw_row, invent_rows
from dartlit.domain.metrics import summarise
from dartlit.domain.outcomes import Outcome
from dartlit.inference.detector import Detector
from dartlit.reports.results import evaluate

SCENES = 1000
# No recipe trains or validates on this seed.
SCENE_SEED = 1000


def _darts_right(outcomes: list[Outcome]) -> str:
    right = sum(outcome.darts_right for outcome in outcomes)
    judged = sum(outcome.darts_judged for outcome in outcomes)
    found = sum(len(outcome.matches) for outcome in outcomes if outcome.board_found)
    labelled = sum(len(outcome.labelled) for outcome in outcomes)
    causes = f"{labelled - found} missed, {judged - labelled} invented, {found - right} across a wire"
    return f"{percent(right, judged)}: {causes}; median error {summarise(outcomes)['tip_error_mm']} mm"


def darts(model: Detector) -> Iterator[Line]:
    pooled = []
    for name, folders in VAL_FOLDERS.items():
        rows = [
            row for row in read_labels(root_of(name) / "labels.json")[0] if row.calibration_xy is not None
        ]
        results = evaluate(model, rows, ImageFolder(root_of(name)))
        held_out = [outcome for row, outcome in results if row.folder in folders.split(",")]
        yield f"PCS on `{name}`", percent(sum(not outcome.score_error for outcome in held_out), len(held_out))
        pooled += [outcome for _, outcome in results]
    yield "Darts right, in all photos of the three sets", _darts_right(pooled)
    board = model.manifest.board
    rows = invent_rows("test", SCENES, SCENE_SEED, board, trebles_p=0.2, rigs_p=0.15, groups_p=0.2)
    results = evaluate(model, rows, LifelikeImages(draw_row, SCENE_SEED, board))
    yield f"Darts right, in {SCENES:,} rendered scenes", _darts_right([outcome for _, outcome in results])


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
