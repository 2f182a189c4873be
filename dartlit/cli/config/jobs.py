"""The runs that a command line asks for: one, a grid of them, or one to carry on."""

import os
import platform
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig

from dartlit.cli.config.overrides import config_folder, explain, parse_override, quote_paths
from dartlit.cli.config.planning import plan_composed
from dartlit.cli.config.resuming import plan_resume
from dartlit.cli.exits import report
from dartlit.errors import DartlitError, UsageError
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.plan import Plan


def is_grid(arguments: list[str]) -> bool:
    return bool({"-m", "--multirun"} & set(arguments))


def run_jobs(arguments: list[str], train: Callable[[Plan, bool], None]) -> int:
    """Calls `train` with each job's plan, and whether it resumes. Returns the exit status."""
    try:
        if any(argument.startswith("resume=") and argument != "resume=null" for argument in arguments):
            train(_run_to_resume(arguments), True)
            return 0
        return _start(arguments, train)
    except HydraException as error:
        raise explain(error) from error
    except yaml.YAMLError as error:  # of a file under --config-dir
        raise UsageError(f"a config file is not valid YAML: {error}") from error


def _start(arguments: list[str], train: Callable[[Plan, bool], None]) -> int:
    statuses, caller = [0], (platform.node(), os.getpid())

    @hydra.main(str(config_folder()), "config", version_base="1.3")
    def job(config: DictConfig) -> None:
        settings = HydraConfig.get()
        folder = Path(settings.runtime.output_dir)
        # Caught here, so that one bad job of a grid is reported at once and the others still run.
        try:
            train(plan_composed(config, settings.overrides.task, folder), False)
        except DartlitError as error:
            if caller != (platform.node(), os.getpid()):
                raise  # A launcher runs the job elsewhere, and brings its error back.
            statuses.append(report(error))
        finally:
            # Hydra makes the folder before the job, and on every rank.
            with suppress(OSError):
                folder.rmdir()

    # Hydra reads its arguments from sys.argv, and prints its own errors unless this is set.
    sys.argv = ["dartlit train", *(quote_paths(argument, is_grid(arguments)) for argument in arguments)]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    job()
    return max(statuses)


def _run_to_resume(arguments: list[str]) -> Plan:
    folders, overrides = set(), []
    for argument in arguments:
        if argument.startswith(("resume=", "hydra.run.dir=")):
            folders.add(Path(str(parse_override(argument)[1])).expanduser().resolve())
        else:
            overrides.append(argument)
    if len(folders) > 1:
        raise UsageError(
            "a resumed run stays in its folder: leave out hydra.run.dir, or copy the folder first"
        )
    return plan_resume(RunFolder(folders.pop()), overrides)
