"""`dartlit sweep`."""

import argparse
import shlex
from collections import Counter
from functools import partial
from pathlib import Path

import optuna
import yaml
from omegaconf import OmegaConf
from optuna.trial import TrialState
from pydantic import ValidationError

from dartlit.cli.config.overrides import changes_results, compose_config, config_folder
from dartlit.cli.config.planning import plan_run, resolve
from dartlit.cli.config.runs import saved_config, train_in
from dartlit.cli.flags import whole_number
from dartlit.errors import DartlitError, UsageError
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.dashboard import show_failed_start
from dartlit.training.runs.folder import RunFolder
from dartlit.training.sweeps.pruning import Pruning
from dartlit.training.sweeps.space import Space, as_overrides
from dartlit.training.sweeps.study import Search, open_study, sqlite_url


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "dartlit sweep", description="Searches for the best validation PCS. Run it again to carry on."
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="OVERRIDE", help="as for train; they hold for every trial")
    add("--space", default="default", metavar="NAME|FILE", help="a name in conf/sweep/, or a YAML file")
    add("--trials", type=whole_number(1), help="how many the study should have in all (default: the space's)")
    add("--study", metavar="NAME", help="default: the space's name")
    add("--output", type=Path, metavar="DIR", help="holds the trials' runs (default: runs/sweeps/STUDY)")
    add("--storage", metavar="URL", help="an SQLAlchemy URL (default: SQLite, in DIR/study.db)")
    return parser.parse_intermixed_args(arguments)


def _read_space(name: str) -> Space:
    built_in = {path.stem: path for path in (config_folder() / "sweep").glob("*.yaml")}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise UsageError(f"--space {name} is neither a file nor one of: {', '.join(sorted(built_in))}")
    try:
        with path.open("rb") as file:
            return Space.model_validate(OmegaConf.to_container(OmegaConf.load(file)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from error


def _check_before_any_trial(space: Space, overrides: list[str], output: Path) -> None:
    """A mistake that every trial would meet gets one message, and uses up no trial."""
    if Ranks.from_environment().total > 1:
        raise UsageError(
            "a sweep does not run under torchrun: use trainer.devices, and one sweep on each machine"
        )
    compose_config([*overrides, *as_overrides(space.propose([]) or {})])
    plan = plan_run(resolve(compose_config(overrides)), output)
    plan.source.load(plan.manifest.board)


def _train_trial(overrides: list[str], trial: optuna.Trial, path: Path) -> float:
    folder, pruning = RunFolder(path), Pruning(trial)
    pruning.raise_if_pruned()
    overrides = [*overrides, *as_overrides(trial.params)]
    resuming = folder.config.exists() and trial.user_attrs.get("started", False)
    trial.set_user_attr("started", True)
    try:
        if resuming:
            values = saved_config(
                folder, [override for override in overrides if not changes_results(override)]
            )
        else:
            values = {**resolve(compose_config(overrides)), "overrides": overrides}
        figures = train_in(path, values, resuming, [pruning])
    except DartlitError:
        show_failed_start(path, trial.params)
        raise
    pruning.raise_if_pruned()
    return figures["val"]["pcs"]


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = _read_space(options.space)
    name = options.study or Path(options.space).stem
    output = (options.output or Path("runs", "sweeps", name)).absolute()
    _check_before_any_trial(space, options.overrides, output)
    output.mkdir(parents=True, exist_ok=True)
    storage = options.storage or sqlite_url(output / "study.db")
    study = open_study(storage, name, space, list(filter(changes_results, options.overrides)))
    Search(study, space, output).run(options.trials or space.trials, partial(_train_trial, options.overrides))

    states = Counter(trial.state for trial in study.trials)
    print(f"Trials: {', '.join(f'{count} {state.name.lower()}' for state, count in states.items())}")
    if not states[TrialState.COMPLETE]:
        raise DartlitError(f"no trial of the study {name} has run to its end")
    best = study.best_trial
    print(f"Best: trial {best.number}, with a validation PCS of {best.value:.1f}. Its overrides:")
    print(shlex.join([*options.overrides, *as_overrides(best.params)]))
    return 0
