"""A search space, as `conf/sweep/` states it."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

# Tries at a point that no trial has had, before the space counts as used up.
_GUIDED_TRIES, _RANDOM_TRIES = 5, 500
PCS = "val/pcs"


class Dimension(BaseModel):
    """Either `choices`, or `low` to `high`: whole numbers where both are whole."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    choices: list[bool | int | float | str | None] | None = Field(None, min_length=1)
    low: int | float | None = None
    high: int | float | None = None
    log: bool = False
    step: int | float | None = None

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        self.distribution()
        return self

    def distribution(self) -> BaseDistribution:
        if self.choices is not None and self.low is None and self.high is None:
            return CategoricalDistribution(self.choices)
        if self.choices is not None or self.low is None or self.high is None:
            raise ValueError("give either choices, or low and high")
        if isinstance(self.low, int) and isinstance(self.high, int) and not isinstance(self.step, float):
            return IntDistribution(self.low, self.high, self.log, self.step or 1)
        return FloatDistribution(self.low, self.high, self.log, self.step)


class Space(BaseModel):
    model_config = ConfigDict(extra="forbid")

    parameters: dict[str, Dimension] = Field(min_length=1)
    # Leaves out the parameters that a run's config lacks, so that one space serves every family.
    skip_missing: bool = False
    metric: str = PCS
    direction: Literal["maximize", "minimize"] | None = None
    seed: NonNegativeInt | None = None
    trials: PositiveInt = 20
    prune: bool = True
    prune_after_trials: NonNegativeInt = 4
    prune_after_epochs: NonNegativeInt = 2

    @property
    def distributions(self) -> dict[str, BaseDistribution]:
        return {key: dimension.distribution() for key, dimension in self.parameters.items()}

    def pruner(self) -> optuna.pruners.BasePruner:
        if not self.prune:
            return optuna.pruners.NopPruner()
        return optuna.pruners.MedianPruner(self.prune_after_trials, self.prune_after_epochs)

    def propose(self, trials: list[optuna.trial.FrozenTrial]) -> dict[str, Any] | None:
        """A point that none of the trials has had, or None where there is no such point.

        Optuna's samplers repeat points of a discrete space, so they are asked in a scratch study.
        Their seed changes with the number of trials, or a resumed study would replay it.
        """
        tried = [trial.params for trial in trials]
        seed = int(
            np.random.default_rng(None if self.seed is None else [self.seed, len(trials)]).integers(2**31)
        )
        guided, blind = (
            optuna.samplers.TPESampler(n_startup_trials=5, seed=seed),
            optuna.samplers.RandomSampler(seed),
        )
        for sampler, tries in ((guided, _GUIDED_TRIES), (blind, _RANDOM_TRIES)):
            scratch = optuna.create_study(direction=self.direction, sampler=sampler)
            scratch.add_trials(trial for trial in trials if trial.state.is_finished())
            for _ in range(tries):
                if (point := scratch.ask(self.distributions).params) not in tried:
                    return point
        return None


def as_overrides(point: Mapping[str, Any]) -> list[str]:
    return [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in point.items()]
