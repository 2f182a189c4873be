"""`dartlit evaluate`."""

import argparse
import json
from pathlib import Path

from dartlit.datasets.image_folder import ImageFolder
from dartlit.domain.comparison import compare
from dartlit.errors import DartlitError, UsageError
from dartlit.evaluation.csv_file import write_csv
from dartlit.evaluation.page import write_page
from dartlit.evaluation.results import Evaluation, evaluate, figures_of
from dartlit.evaluation.text import describe, describe_comparison
from dartlit.labels.json_file import read_labels
from dartlit.labels.rows import Row, report_bad_rows
from dartlit.labels.splits import VAL_FRACTION, check_folders_exist, rows_with_totals, split_rows
from dartlit.nets.backend import TorchBackend


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit evaluate", description="Measures a model against labels.")
    add = parser.add_argument
    add("--model", type=Path, action="extend", nargs="+", required=True, help="name two to compare them")
    add("--labels", type=Path, required=True, metavar="FILE")
    add("--images", type=Path, metavar="DIR", help="where the image folders are (default: beside the labels)")
    add("--crop", action="store_true", help="cut each row's bbox out of its image")
    subset = parser.add_mutually_exclusive_group()
    subset.add_argument("--folders", metavar="A,B", help="only these folders")
    subset.add_argument(
        "--split", choices=["train", "val", "test"], help="only this split, as training makes it"
    )
    add("--on-bad", choices=["error", "skip"], default="error", help="what to do about bad rows")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--csv", type=Path, metavar="FILE", help="write a line for each image")
    add("--html", type=Path, metavar="FILE", help="write a page with the errors and the worst photos")
    options = parser.parse_args(arguments)
    if len(options.model) > 2:
        parser.error("give one model, or two to compare")
    files = [path.resolve() for path in (options.labels, *options.model)]
    for output in filter(None, (options.csv, options.html)):
        if output.resolve() in files:
            raise UsageError(f"writing {output} would overwrite another file of this command")
        files.append(output.resolve())
    return options


def _choose_rows(options: argparse.Namespace, images: ImageFolder) -> list[Row]:
    rows, bad = read_labels(options.labels)
    if options.folders:
        folders = [name.strip().rstrip("/") for name in options.folders.split(",")]
        check_folders_exist(folders, rows)
        rows = [row for row in rows if row.folder in folders]
        bad = [row for row in bad if row.path is None or row.path.rpartition("/")[0] in folders]
    rows, bad_images = images.check(rows)
    report_bad_rows(options.labels, bad + bad_images, options.on_bad, "--on-bad skip")
    if options.split:
        rows = getattr(split_rows(rows, {}, VAL_FRACTION), options.split)
    rows = rows_with_totals(rows)
    if not rows:
        raise DartlitError(f"{options.labels} has no {options.split or 'usable'} row to evaluate")
    return rows


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    models = [TorchBackend(path) for path in options.model]
    images = ImageFolder(options.images or options.labels.parent, options.crop)
    rows = _choose_rows(options, images)
    evaluations = [
        Evaluation(str(path), model.manifest.board, evaluate(model, rows, images))
        for path, model in zip(options.model, models, strict=True)
    ]
    figures = [figures_of(evaluation.results) for evaluation in evaluations]
    comparison = None
    if len(evaluations) == 1:
        print(json.dumps(figures[0]) if options.json else describe(figures[0]))
    else:
        comparison = compare(
            *([result.outcome for result in evaluation.results] for evaluation in evaluations)
        )
        named = list(zip(map(str, options.model), figures, strict=True))
        if options.json:
            print(
                json.dumps(
                    {"models": [{"model": name, **own} for name, own in named], "comparison": comparison}
                )
            )
        else:
            print(
                *(f"{name}\n{describe(own)}" for name, own in named),
                describe_comparison(comparison),
                sep="\n\n",
            )
    if options.csv:
        write_csv(options.csv, evaluations)
    if options.html:
        write_page(options.html, evaluations, comparison, images)
    return 0
