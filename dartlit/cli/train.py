"""`dartlit train` and `python -m dartlit.train`."""

import logging
import os
import shlex
from functools import partial
from pathlib import Path

from dartlit.cli.config.contenders import read_run
from dartlit.cli.config.jobs import is_grid, run_jobs
from dartlit.common.terminal import one_line
from dartlit.errors import UsageError
from dartlit.reports.standings import rank_groups
from dartlit.reports.standings_table import describe_table, lines_of
from dartlit.reports.text import headline
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.run import run

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> int:
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1 and Ranks.from_environment().total == 1:
        raise UsageError("these SLURM tasks would each train alone: have srun start torchrun, once a node")
    finished: list[Path] = []
    status = run_jobs(arguments, partial(_train, finished))
    if finished and is_grid(arguments):
        runs = [read_run(RunFolder(folder), "val") for folder in finished]
        print(f"\n{describe_table(lines_of(rank_groups(runs)))}")
        print(f"For a page with their curves: dartlit compare {shlex.quote(os.path.commonpath(finished))}")
    return status


def _train(finished: list[Path], plan: Plan, resuming: bool) -> None:
    folder = plan.folder.path
    try:
        figures = run(plan, resuming)
    except SystemExit:
        logger.warning("\nStopped. To carry on: python -m dartlit.train resume=%s", shlex.quote(str(folder)))
        raise
    for split, metrics in figures.items():
        for name, part in metrics.get("sets", {}).items():
            print(f"{split} of {one_line(name)}: {headline(part)}")
        print(f"{split}: {headline(metrics)}")
    if Ranks.from_environment().rank == 0:
        print(f"model: {plan.folder.model}")
    if "val" in figures:
        finished.append(folder)
