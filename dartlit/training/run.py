"""A run from start to end: check the data, train, and score the saved model."""

import json
import logging

from dartlit.atomic import write_atomically
from dartlit.evaluation.results import Figures, evaluate, figures_of
from dartlit.nets.backend import TorchBackend
from dartlit.training.fit import fit
from dartlit.training.plan import Plan

logger = logging.getLogger(__name__)


def run(plan: Plan) -> dict[str, Figures]:
    splits, images = plan.source.load(plan.manifest.board)
    logger.info("%d training, %d validation and %d test images", *map(len, splits))
    logger.info("The run is in %s", plan.folder.path)
    fit(plan, splits, images)
    model = TorchBackend(plan.folder.model)
    judged = {"val": splits.val, "test": splits.test}
    figures = {name: figures_of(evaluate(model, rows, images)) for name, rows in judged.items() if rows}
    write_atomically(plan.folder.metrics, (json.dumps(figures, indent=2) + "\n").encode())
    return figures
