"""A run from start to end: claim its folder, check the data, train, and score the saved model."""

import json
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from lightning import Callback

from dartlit.common.atomic import write_atomically
from dartlit.common.run_progress import RunProgress
from dartlit.inference.detector import Detector
from dartlit.reports.results import Figures, evaluate, figures_of
from dartlit.reports.totals import write_totals
from dartlit.training.data.set_sampler import shares_of
from dartlit.training.data.taught_set import TaughtSet
from dartlit.training.distributed.hardware import choose_hardware
from dartlit.training.distributed.launch import launch
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.claim import claim
from dartlit.training.runs.first_net import first_net, try_out
from dartlit.training.runs.fit import fit, is_distributed
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.model_record import fitted_to, record_figures
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.provenance import record_start

logger = logging.getLogger(__name__)


def run(plan: Plan, resuming: bool = False, callbacks: Sequence[Callback] = ()) -> dict[str, Figures]:
    """Returns what `metrics.json` holds, and nothing on any rank but the first."""
    ranks = Ranks.from_environment()
    if ranks.total > 1:
        trainer = plan.config["trainer"] | {"devices": ranks.on_this_node, "num_nodes": ranks.nodes}
        plan = replace(plan, config=plan.config | {"trainer": trainer})
    with ExitStack() as stack:
        if ranks.rank == 0:
            stack.enter_context(claim(plan.folder, plan.config, resuming))
        else:
            logging.getLogger("dartlit").setLevel(logging.ERROR)
        # Under torchrun, each rank was given a folder of its own.
        folder = RunFolder(Path(ranks.from_rank_zero(str(plan.folder.path))))
        return _train_and_score(replace(plan, folder=folder), ranks, callbacks)


def _train_and_score(plan: Plan, ranks: Ranks, callbacks: Sequence[Callback]) -> dict[str, Figures]:
    hardware = choose_hardware(plan.trainer.options, ranks)
    # A model that does not fit should not wait for the data's check.
    net = plan.model.family.build_net() if plan.folder.last_checkpoint.exists() else first_net(plan)
    try_out(plan, net)
    source, board = plan.data.source, plan.model.manifest.board
    if isinstance(source, TaughtSet):
        splits, images = source.load_into(
            plan.folder.lessons,
            board,
            [type(plan.model.family)],
            lambda done: RunProgress("labelling", done).write(plan.folder.progress),
        )
    else:
        splits, images = source.load(board)
    plan = fitted_to(plan, splits.train)
    if ranks.rank == 0:
        record_start(plan.folder, splits, plan.seed, hardware)
        # Those of a finished run that is given more epochs would soon describe another model.
        plan.folder.metrics.unlink(missing_ok=True)
        plan.folder.totals.unlink(missing_ok=True)
        logger.info("%d training, %d validation and %d test images", *map(len, splits))
        if len(shares := shares_of(splits.train)) > 1:
            logger.info("Drawing %s", ", ".join(f"{share:.0%} from {name}" for name, share in shares.items()))
        if not splits.val:
            logger.info("No row that a person labelled can validate, so the last epoch is kept, unmeasured")
        processes = hardware.devices * hardware.num_nodes
        logger.info("%s has %s weights", type(net).__name__, f"{sum(p.numel() for p in net.parameters()):,}")
        logger.info("Training on %d × %s (%s) in %s", processes, *hardware[:2], plan.folder.path)

    work = partial(fit, plan, hardware, splits, images, callbacks)
    if hardware.devices > ranks.on_this_node or (is_distributed(plan, hardware) and not ranks.launched):
        launch(work, hardware.devices)
    else:
        work()
    if ranks.rank > 0:
        return {}

    model = Detector.load(plan.folder.model, own=[type(plan.model.family)], device=hardware.accelerator)
    judged = {"val": splits.val, "test": splits.test}
    results = {name: evaluate(model, rows, images) for name, rows in judged.items() if rows}
    figures = {name: figures_of(scored) for name, scored in results.items()}
    record_figures(plan.folder.model, figures)
    if splits.val:
        write_totals(plan.folder.totals, results)
    write_atomically(plan.folder.metrics, (json.dumps(figures, indent=2) + "\n").encode())
    return figures
