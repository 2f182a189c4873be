"""`dartlit sweep`."""

import argparse
import shlex
from collections import Counter
from functools import partial
from pathlib import Path

import optuna
from optuna.trial import TrialState

from dartlit.cli.config.overrides import changes_results, compose_config
from dartlit.cli.config.planning import plan_new_run
from dartlit.cli.config.resuming import plan_resume
from dartlit.cli.config.spaces import read_space
from dartlit.cli.flags import whole_number
from dartlit.errors import DartlitError, UsageError
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.dashboard import show_failed_start
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.run import run
from dartlit.training.sweeps.objective import Objective, check_metric
from dartlit.training.sweeps.space import PCS, Space, as_overrides
from dartlit.training.sweeps.study import Search, open_study, sqlite_url


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "dartlit sweep", description="Searches for the best settings. Run it again to carry on."
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="OVERRIDE", help="as for train; they hold for every trial")
    add("--space", default="default", metavar="NAME|FILE", help="a name in conf/sweep/, or a YAML file")
    add("--trials", type=whole_number(1), help="how many the study should have in all (default: the space's)")
    add("--metric", metavar="NAME", help="any logged metric, such as val/loss (default: val/pcs)")
    add("--direction", choices=["maximize", "minimize"], help="which way --metric is better")
    add("--seed", type=whole_number(0), help="of the search, so that it can be repeated")
    add("--study", metavar="NAME", help="default: the space's name")
    add("--output", type=Path, metavar="DIR", help="holds the trials' runs (default: runs/sweeps/STUDY)")
    add("--storage", metavar="URL", help="an SQLAlchemy URL (default: SQLite, in DIR/study.db)")
    return parser.parse_intermixed_args(arguments)


def _check_before_any_trial(space: Space, overrides: list[str], output: Path) -> None:
    """A mistake that every trial would meet gets one message, and uses up no trial."""
    if Ranks.from_environment().total > 1:
        raise UsageError(
            "a sweep does not run under torchrun: use trainer.devices, and one sweep on each machine"
        )
    compose_config([*overrides, *as_overrides(space.propose([]) or {})])
    plan = plan_new_run(overrides, output)
    check_metric(space.metric, plan)
    if not plan.data.source.load(plan.model.manifest.board)[0].val:
        raise DartlitError("a sweep needs validation rows that a person labelled, and this set has none")


def _train_trial(overrides: list[str], metric: str, trial: optuna.Trial, path: Path) -> float:
    folder, objective = RunFolder(path), Objective(trial, metric)
    objective.raise_if_pruned()
    overrides = [*overrides, *as_overrides(trial.params)]
    resuming = folder.config.exists() and trial.user_attrs.get("started", False)
    trial.set_user_attr("started", True)
    try:
        plan = plan_new_run(overrides, path)
        if resuming:
            machine = [override for override in overrides if not changes_results(override)]
            plan = plan_resume(folder, machine, asked=plan.config)
        figures = run(plan, resuming, [objective])
    except DartlitError:
        show_failed_start(path, trial.params)
        raise
    objective.raise_if_pruned()
    return objective.value(figures["val"], folder, plan.trainer.keep)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    flags = {
        key: vars(options)[key] for key in ("metric", "direction", "seed") if vars(options)[key] is not None
    }
    space = read_space(options.space, flags, options.overrides)
    name = options.study or Path(options.space).stem
    output = (options.output or Path("runs", "sweeps", name)).absolute()
    _check_before_any_trial(space, options.overrides, output)
    output.mkdir(parents=True, exist_ok=True)
    storage = options.storage or sqlite_url(output / "study.db")
    study = open_study(storage, name, space, list(filter(changes_results, options.overrides)))
    train = partial(_train_trial, options.overrides, space.metric)
    Search(study, space, output).run(options.trials or space.trials, train)

    states = Counter(trial.state for trial in study.trials)
    print(f"Trials: {', '.join(f'{count} {state.name.lower()}' for state, count in states.items())}")
    if not states[TrialState.COMPLETE]:
        raise DartlitError(f"no trial of the study {name} has run to its end")
    best = study.best_trial
    reached = (
        f"a validation PCS of {best.value:.1f}" if space.metric == PCS else f"{space.metric} {best.value:.4g}"
    )
    print(f"Best: trial {best.number}, with {reached}. Its overrides:")
    print(shlex.join([*options.overrides, *as_overrides(best.params)]))
    return 0
