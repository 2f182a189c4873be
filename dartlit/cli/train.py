"""`dartlit train` and `python -m dartlit.train`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from dartlit.atomic import write_atomically
from dartlit.cli.exits import report
from dartlit.cli.overrides import config_folder, explain, quote_paths
from dartlit.cli.planning import plan_run, resolve
from dartlit.errors import DartlitError, UsageError
from dartlit.training.run import run


def main(arguments: list[str]) -> int:
    statuses = [0]

    @hydra.main(str(config_folder()), "config", version_base="1.3")
    def job(config: DictConfig) -> None:
        folder = Path(HydraConfig.get().runtime.output_dir)
        try:
            _train(config, folder)
        except DartlitError as error:
            statuses.append(report(error))
        finally:
            with suppress(OSError):
                folder.rmdir()

    multirun = bool({"-m", "--multirun"} & set(arguments))
    argv = ["dartlit train", *(quote_paths(argument, multirun) for argument in arguments)]
    with mock.patch.object(sys, "argv", argv), mock.patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
        try:
            job()
        except HydraException as error:
            raise explain(error) from error
    return max(statuses)


def _train(config: DictConfig, folder: Path) -> None:
    values = resolve(config)
    plan = plan_run(values, folder)
    write_atomically(plan.folder.config, OmegaConf.to_yaml(values).encode())
    print(run(plan))
