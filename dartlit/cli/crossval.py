"""`dartlit crossval`."""

import argparse
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from dartlit.cli.config.fold_jobs import FoldGrid
from dartlit.cli.flags import whole_number
from dartlit.common.outputs import Outputs
from dartlit.data.labels.folds import FoldUnit
from dartlit.errors import DartlitError, UsageError
from dartlit.reports.standings import scores_by_set, scores_of
from dartlit.reports.standings_table import TABLE_FORMATS, Line, describe_table, is_our_table, write_table
from dartlit.reports.totals import read_totals
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.folder import RunFolder


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "dartlit crossval", description="Cross-validates a recipe. Run it again to carry on."
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="OVERRIDE", help="as for train, and hydra/launcher=NAME")
    add("--by", choices=get_args(FoldUnit), help="what is left out (default: set among several, else visit)")
    add("--folds", type=whole_number(2), metavar="K", help="of folders or visits (default: 5)")
    add("--seeds", type=whole_number(1), default=3, metavar="N", help="how many, from seed on (default: 3)")
    add("--output", type=Path, default=Path("runs", "crossval"), metavar="DIR", help="default: runs/crossval")
    add("--json", action="store_true", help="print the table as JSON")
    return parser.parse_intermixed_args(arguments)


def _table(name: str, runs: Sequence[Sequence[RunFolder]], by_set: bool) -> list[Line]:
    """`runs` holds each seed's folds. Every image is in one of them, so they pool to one measurement."""
    totals = [[read_totals(run.totals, "test") for run in folds] for folds in runs]
    pooled = [sorted(image for fold in folds for image in fold) for folds in totals]
    parts = {"": scores_of(pooled), **scores_by_set(pooled)}
    if not by_set:
        parts |= {f"fold {fold}": scores_of(seeds) for fold, seeds in enumerate(zip(*totals, strict=True))}
    return [Line(name, part, len(runs), scores) for part, scores in parts.items()]


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    if Ranks.from_environment().total > 1:
        raise UsageError("crossval does not run under torchrun: use trainer.devices, or a launcher")
    grid = FoldGrid.plan(options.overrides, options.by, options.folds, options.seeds, options.output)
    outputs = Outputs()
    tables = [outputs.claim(options.output / f"table{suffix}", is_our_table) for suffix in TABLE_FORMATS]
    grid.run()
    if unfinished := [str(run.path) for folds in grid.runs for run in folds if not run.metrics.exists()]:
        raise DartlitError(
            f"there is no table, because these runs have not finished: {shlex.join(unfinished)}"
        )
    lines = _table(str(options.output), grid.runs, grid.unit == "set")
    for table in tables:
        write_table(table, lines)
    if options.json:
        print(json.dumps({**lines[0].scores, "parts": {line.part: line.scores for line in lines[1:]}}))
    else:
        print(f"{describe_table(lines)}\nTables: {', '.join(map(str, tables))}")
    return 0
