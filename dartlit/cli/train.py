"""`dartlit train` and `python -m dartlit.train`."""

import logging
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig

from dartlit.cli.config.overrides import config_folder, explain, quote_paths
from dartlit.cli.config.planning import Section, resolve
from dartlit.cli.config.runs import saved_config, train_in
from dartlit.cli.exits import report
from dartlit.errors import DartlitError, UsageError
from dartlit.reports.text import headline
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.folder import RunFolder

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> int:
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1 and Ranks.from_environment().total == 1:
        raise UsageError("these SLURM tasks would each train alone: have srun start torchrun, once a node")
    try:
        if any(argument.startswith("resume=") and argument != "resume=null" for argument in arguments):
            _resume(arguments)
            return 0
        return _start(arguments)
    except HydraException as error:
        raise explain(error) from error


def _start(arguments: list[str]) -> int:
    statuses = [0]

    @hydra.main(str(config_folder()), "config", version_base="1.3")
    def job(config: DictConfig) -> None:
        settings = HydraConfig.get()
        folder = Path(settings.runtime.output_dir)
        # Caught here, so that one bad job of a grid is reported at once and the others still run.
        try:
            _train(folder, {**resolve(config), "overrides": list(settings.overrides.task)})
        except DartlitError as error:
            statuses.append(report(error))
        finally:
            # Hydra makes the folder before the job, and on every rank.
            with suppress(OSError):
                folder.rmdir()

    multirun = bool({"-m", "--multirun"} & set(arguments))
    # Hydra reads its arguments from sys.argv, and prints its own errors unless this is set.
    sys.argv = ["dartlit train", *(quote_paths(argument, multirun) for argument in arguments)]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    job()
    return max(statuses)


def _resume(arguments: list[str]) -> None:
    folders, overrides = set(), []
    for argument in arguments:
        if argument.startswith(("resume=", "hydra.run.dir=")):
            path = OverridesParser.create().parse_override(quote_paths(argument)).value()
            folders.add(Path(str(path)).expanduser().resolve())
        else:
            overrides.append(argument)
    if len(folders) > 1:
        raise UsageError(
            "a resumed run stays in its folder: leave out hydra.run.dir, or copy the folder first"
        )
    folder = folders.pop()
    _train(folder, saved_config(RunFolder(folder), overrides), resuming=True)


def _train(folder: Path, values: Section, resuming: bool = False) -> None:
    try:
        figures = train_in(folder, values, resuming)
    except SystemExit:
        logger.warning("\nStopped. To carry on: python -m dartlit.train resume=%s", shlex.quote(str(folder)))
        raise
    for split, metrics in figures.items():
        print(f"{split}: {headline(metrics)}")
    if figures:
        print(f"model: {RunFolder(folder).model}")
