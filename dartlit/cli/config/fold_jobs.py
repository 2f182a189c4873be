"""The runs of a cross-validation, as a Hydra grid, so that any of its launchers can run them."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dartlit.cli.config.jobs import run_jobs
from dartlit.cli.config.overrides import changes_results, quote, quote_paths
from dartlit.cli.config.planning import plan_new_run
from dartlit.common.nested import Section, flatten
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.labels.folds import FoldUnit
from dartlit.errors import UsageError
from dartlit.training.runs.folder import RunFolder
from dartlit.training.runs.plan import Plan
from dartlit.training.runs.run import run
from dartlit.training.runs.stored_config import read_config

_SET_HERE = ("data.fold", "data.folds", "data.fold_by", "hydra.run.dir", "hydra.sweep.dir", "resume")


@dataclass(frozen=True)
class FoldGrid:
    overrides: list[str]  # of every run
    unit: FoldUnit
    folds: int
    seeds: range
    output: Path

    @classmethod
    def plan(
        cls, overrides: Sequence[str], unit: FoldUnit | None, folds: int | None, seeds: int, output: Path
    ) -> Self:
        """A mistake that every run would meet gets one message."""
        keys = [override.lstrip("+").partition("=")[0] for override in overrides]
        if taken := [key for key in keys if key in _SET_HERE]:
            raise UsageError(f"crossval sets {taken[0]} itself: use --by, --folds and --output")
        plan = plan_new_run(overrides, output)
        if not isinstance(source := plan.data.source, PhotoSet):
            raise UsageError("crossval needs labelled photos: add data=photos data.root=DIR")
        unit = unit or ("set" if len(source.roots) > 1 and not folds else "visit")
        if unit == "set" and (folds or len(source.roots) < 2):
            raise UsageError(
                '--by set makes a fold of each of several sets, as in "data.root=[a,b]", and takes no --folds'
            )
        folds = len(source.roots) if unit == "set" else folds or source.folds
        shared = [
            quote_paths(override) for override, key in zip(overrides, keys, strict=True) if key != "seed"
        ]
        shared += [f"data.fold_by={unit}", f"data.folds={folds}"]
        grid = cls(shared, unit, folds, range(plan.seed, plan.seed + seeds), output.absolute())
        grid._require_same_settings(plan_new_run(shared, output).config)
        return grid

    @property
    def runs(self) -> list[list[RunFolder]]:
        """Each seed's folds."""
        return [
            [RunFolder(self.output / f"fold{fold}_seed{seed}") for fold in range(self.folds)]
            for seed in self.seeds
        ]

    def run(self) -> None:
        if all(run.metrics.exists() for folds in self.runs for run in folds):
            return
        first = plan_new_run([*self.overrides, "data.fold=0"], self.output)
        first.data.source.load(first.model.manifest.board)  # Bad data should not cost a job for each run.
        axes = {"seed": self.seeds, "data.fold": range(self.folds)}
        swept = [f"{key}={','.join(map(str, values))}" for key, values in axes.items()]
        places = [
            f"hydra.sweep.dir={quote(str(self.output))}",
            "hydra.sweep.subdir=fold${data.fold}_seed${seed}",
        ]
        # Standard output is for the table.
        with redirect_stdout(sys.stderr):
            run_jobs(["--multirun", *self.overrides, *swept, *places], _finish)

    def _require_same_settings(self, config: Section) -> None:
        wanted = _settings(config)
        for folder in map(RunFolder, sorted(self.output.glob("fold*_seed*"))):
            stored = _settings(read_config(folder)) if folder.config.exists() else wanted
            if differing := [key for key in sorted(wanted | stored) if wanted.get(key) != stored.get(key)]:
                raise UsageError(
                    f"{folder.path} was trained with another {differing[0]}, so its figures cannot be pooled "
                    "with these. Use another --output"
                )


def _settings(config: Section) -> Section:
    """The sets may have moved, but their names must be the same."""
    settings = {key: value for key, value in flatten(config).items() if changes_results(key)}
    roots = config["data"].get("root")
    names = [Path(str(root)).name for root in (roots if isinstance(roots, list) else [roots])]
    return settings | {"data.root": names, "seed": None, "data.fold": None, "overrides": None}


def _finish(plan: Plan, resuming: bool) -> None:
    """A function of a module, since a launcher may send it to another machine."""
    if not plan.folder.metrics.exists():
        run(plan, plan.folder.config.exists())
