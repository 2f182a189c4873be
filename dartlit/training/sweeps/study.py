"""A stored study, which several processes may share and any of them may leave at any moment."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import optuna
from filelock import BaseFileLock, FileLock, Timeout
from optuna.trial import TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from dartlit.errors import DartlitError, UsageError
from dartlit.training.runs.folder import LOCK_WAIT_SECONDS
from dartlit.training.sweeps.space import PCS, Space, as_overrides

STUDY_FORMAT_VERSION = 1

logger = logging.getLogger(__name__)


def sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


def open_study(storage: str, name: str, space: Space, overrides: Sequence[str]) -> optuna.Study:
    """`overrides` are those that change results. Trials made under others could not be compared."""
    try:
        study = optuna.create_study(
            storage=storage,
            study_name=name,
            direction=space.direction,
            pruner=space.pruner(),
            load_if_exists=True,
        )
    except (SQLAlchemyError, ImportError, RuntimeError, ValueError) as error:
        raise DartlitError(f"cannot open the study's storage: {str(error).splitlines()[0]}") from error
    ours = {
        "format_version": STUDY_FORMAT_VERSION,
        "overrides": sorted(overrides),
        "parameters": space.model_dump(exclude_defaults=True)["parameters"],
        "metric": space.metric,
        "direction": space.direction,
    }
    stored = study.user_attrs.get("dartlit")
    if stored is None and not study.trials:
        study.set_user_attr("dartlit", stored := ours)
    if stored is None or stored["format_version"] != STUDY_FORMAT_VERSION:
        raise DartlitError(f"the study {name} was made by a newer dartlit, or by another program")
    # A study that states neither is from before there was a choice.
    stored = {"metric": PCS, "direction": "maximize", **stored}
    for key in ("overrides", "parameters", "metric", "direction"):
        if stored[key] != ours[key]:
            raise UsageError(
                f"the study {name} was started with other {key}: {stored[key]}. "
                "Repeat those, or start another with --study NAME"
            )
    return study


class Search:
    def __init__(self, study: optuna.Study, space: Space, output: Path) -> None:
        self._study, self._space, self._output = study, space, output

    def run(self, trials: int, train: Callable[[optuna.Trial, Path], float]) -> None:
        """Finishes interrupted trials, then adds new ones until the study has `trials` of them."""
        for trial in self._claim_trials(trials):
            logger.info("\nTrial %d: %s", trial.number, " ".join(as_overrides(trial.params)))
            try:
                value = train(trial, self._folder(trial.number))
            except optuna.TrialPruned as pruned:
                logger.info("Trial %d was pruned %s", trial.number, pruned)
                self._study.tell(trial, state=TrialState.PRUNED)
            except Exception as error:  # whatever ends one trial must not end the search
                logger.warning("Trial %d failed: %s", trial.number, error)
                trial.set_user_attr("error", str(error))
                self._study.tell(trial, state=TrialState.FAIL)
            else:
                logger.info("Trial %d reached %s %.4g", trial.number, self._space.metric, value)
                self._study.tell(trial, value)

    def _folder(self, number: int) -> Path:
        return self._output / f"trial_{number:03d}"

    def _claim_trials(self, trials: int) -> Iterator[optuna.Trial]:
        """A trial's lock is held while it runs, so a running trial with a free lock was interrupted.

        One with no folder here belongs to another machine.
        """
        for stored in self._study.get_trials(states=[TrialState.RUNNING]):
            if self._folder(stored.number).is_dir():
                with suppress(Timeout), self._lock(stored.number):
                    if self._study.trials[stored.number].state == TrialState.RUNNING:
                        yield optuna.Trial(self._study, stored._trial_id)
        self._output.mkdir(parents=True, exist_ok=True)
        while True:
            # Two processes on one file system must not both take the last place, or the same point.
            with FileLock(self._output / ".study.lock"):
                trial = self._ask(trials)
                if trial is None:
                    return
                self._folder(trial.number).mkdir(exist_ok=True)
                held = self._lock(trial.number).acquire()
            with held:
                yield trial

    def _lock(self, number: int) -> BaseFileLock:
        return FileLock(self._folder(number) / ".trial.lock", timeout=LOCK_WAIT_SECONDS)

    def _ask(self, trials: int) -> optuna.Trial | None:
        stored = self._study.trials
        started = [trial for trial in stored if trial.state != TrialState.WAITING]
        if len(started) >= trials:
            return None
        if len(started) == len(stored):
            point = self._space.propose(started)
            if point is None:
                logger.info("Every point of the space has been tried")
                return None
            self._study.enqueue_trial(point)
        return self._study.ask(self._space.distributions)
