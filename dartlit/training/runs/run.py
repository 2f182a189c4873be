"""A run from start to end: check the data, train, and score the saved model."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from lightning import Callback

from dartlit.common.atomic import write_atomically
from dartlit.data.labels.rows import Row
from dartlit.domain.framing import Box, ring_box
from dartlit.inference.detector import Detector
from dartlit.reports.results import Figures, evaluate, figures_of
from dartlit.training.distributed.hardware import choose_hardware
from dartlit.training.distributed.launch import launch
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.fit import first_weights, fit
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.provenance import record_start

logger = logging.getLogger(__name__)


def run(plan: Plan, callbacks: Sequence[Callback] = ()) -> dict[str, Figures]:
    """Returns what `metrics.json` holds, and nothing on any rank but the first."""
    ranks = Ranks.from_environment()
    hardware = choose_hardware(plan.trainer, ranks)
    if plan.init and not plan.folder.last_checkpoint.exists():
        first_weights(plan)  # a model that does not fit should not wait for the data's check
    splits, images = plan.source.load(plan.manifest.board)
    plan = _fitted_to(plan, splits.train)
    if ranks.rank == 0:
        record_start(plan.folder, splits, plan.seed, hardware)
        # Those of a finished run that is given more epochs would soon describe another model.
        plan.folder.metrics.unlink(missing_ok=True)
        logger.info("%d training, %d validation and %d test images", *map(len, splits))
        processes = hardware.devices * hardware.num_nodes
        logger.info("Training on %d × %s (%s) in %s", processes, *hardware[:2], plan.folder.path)

    work = partial(fit, plan, hardware, splits, images, callbacks)
    if hardware.devices > ranks.on_this_node:
        launch(work, hardware.devices)
    else:
        work()
    if ranks.rank > 0:
        return {}

    model = Detector.load(plan.folder.model)
    judged = {"val": splits.val, "test": splits.test}
    figures = {name: figures_of(evaluate(model, rows, images)) for name, rows in judged.items() if rows}
    write_atomically(plan.folder.metrics, (json.dumps(figures, indent=2) + "\n").encode())
    return figures


def _fitted_to(plan: Plan, rows: Sequence[Row]) -> Plan:
    """With what the model should know of how the board lies in the training images."""
    sample = (row.calibration_xy for row in rows[:: 1 + len(rows) // 1000])
    boards = [points for points in sample if points is not None]
    if not boards:
        return plan
    family = plan.family.fitted_to(boards)
    framing = Box(*np.median([ring_box(points) for points in boards], axis=0).round(4).tolist())
    manifest = plan.manifest.model_copy(update={"framing": framing, "architecture": family.model_dump()})
    return replace(plan, family=family, manifest=manifest)
