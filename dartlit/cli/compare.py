"""`dartlit compare`."""

import argparse
import json
import logging
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from dartlit.cli.config.contenders import read_model, read_run, split_of_run
from dartlit.cli.labelled import add_fairness_flags, add_label_flags, choose_rows, fair_rows
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.common.natural_order import natural_key
from dartlit.common.outputs import Outputs
from dartlit.data.datasets.source import Images
from dartlit.data.labels.rows import Row
from dartlit.errors import DartlitError, UsageError
from dartlit.inference.detector import Detector
from dartlit.reports.pages import is_page
from dartlit.reports.results import evaluate
from dartlit.reports.standings import Contender, rank_groups
from dartlit.reports.standings_page import write_standings_page
from dartlit.reports.standings_table import TABLE_FORMATS, describe_table, is_our_table, lines_of, write_table
from dartlit.reports.totals import totals_of
from dartlit.training.runs.folder import RunFolder

logger = logging.getLogger(__name__)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit compare", description="Sets runs and models side by side.")
    add = parser.add_argument
    add("paths", type=Path, nargs="+", metavar="RUN_OR_MODEL", help="or a folder of runs, as a grid leaves")
    add("--html", type=Path, default=Path("compare.html"), metavar="FILE", help="default: compare.html")
    add(
        "--table",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="write it as .csv, .md or .tex",
    )
    add("--json", action="store_true", help="print the table as JSON")
    add_model_flags(parser)
    images = parser.add_argument_group("the images (default: each run's own validation split)")
    add_label_flags(images, required=False)
    add_fairness_flags(images)
    options = parser.parse_intermixed_args(arguments)
    if not options.labels and (options.folders or options.images or options.crop or options.split == "train"):
        parser.error("--folders, --images, --crop and --split train need --labels")
    if any(table.suffix.lower() not in TABLE_FORMATS for table in options.table):
        parser.error(f"--table must end in one of {', '.join(TABLE_FORMATS)}")
    return options


def _finished(path: Path) -> Iterator[Path]:
    """A model, a run, or the runs in a folder."""
    if not path.is_dir():
        yield path
        return
    inside = sorted(path.iterdir(), key=lambda child: natural_key(child.name))
    runs = [
        run
        for run in ([path] if RunFolder(path).config.is_file() else inside)
        if RunFolder(run).config.is_file()
    ]
    if not runs:
        raise DartlitError(f"{path} is not a run, and holds none")
    for run in runs:
        if RunFolder(run).metrics.is_file():
            yield run
        else:
            logger.warning("Leaving out %s, which has not finished", run)


def _contenders(paths: list[Path], options: argparse.Namespace) -> Iterator[Contender]:
    split, first_run = options.split or "val", next(filter(Path.is_dir, paths), None)

    @cache
    def model_at(path: Path) -> Detector:
        return open_model(RunFolder(path).model if path.is_dir() else path, options)

    @cache
    def images_of(run: Path | None) -> tuple[list[Row], Images]:
        if run:
            return split_of_run(RunFolder(run), split)
        if not options.labels:
            raise UsageError("models alone have no images to be judged on: add --labels FILE")
        rows, _, images = choose_rows(options)
        return fair_rows(rows, [model_at(path).manifest for path in paths], options), images

    for path in paths:
        run = RunFolder(path) if path.is_dir() else None
        if run and run.totals.is_file() and not options.labels:
            yield read_run(run, split)
            continue
        model = model_at(path)
        rows, images = images_of(None if options.labels else path if run else first_run)
        if not (run or options.labels):
            rows = fair_rows(rows, [model.manifest], options)
        totals = totals_of(evaluate(model, rows, images))
        yield read_run(run, split, totals) if run else read_model(path, model, totals)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    paths: dict[Path, Path] = {}
    for path in (found for named in options.paths for found in _finished(named)):
        paths.setdefault(path.resolve(), path)
    if not paths:
        raise DartlitError("no run has finished")
    outputs = Outputs([*(options.labels or []), *options.code, *paths])
    outputs.claim(options.html, is_page)
    for table in options.table:
        outputs.claim(table, is_our_table)
    standings = rank_groups(list(_contenders(list(paths.values()), options)))
    lines = lines_of(standings)
    print(json.dumps(standings) if options.json else f"{describe_table(lines)}\nPage: {options.html}")
    for table in options.table:
        write_table(table, lines)
    write_standings_page(options.html, standings)
    return 0
