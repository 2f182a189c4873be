"""`dartlit evaluate`."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from dartlit.cli.labelled import add_fairness_flags, add_label_flags, choose_rows, fair_rows
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.common.outputs import Outputs
from dartlit.data.labels.sequences import successive
from dartlit.domain.comparison import compare
from dartlit.errors import DartlitError
from dartlit.inference.backends import model_files
from dartlit.reports.csv_file import is_our_csv, write_csv
from dartlit.reports.results import Evaluation, evaluate, figures_of
from dartlit.reports.text import describe, describe_comparison


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit evaluate", description="Measures a model against labels.")
    add = parser.add_argument
    add("--model", type=Path, action="extend", nargs="+", required=True, help="name two to compare them")
    add_label_flags(parser, required=True)
    add_fairness_flags(parser)
    add("--uncropped", action="store_true", help="search every image for its board, as predict does")
    add("--pairs", action="store_true", help="judge the darts that each image adds to the one before it")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--csv", type=Path, metavar="FILE", help="write a line for each image")
    add("--html", type=Path, metavar="FILE", help="write a page with the errors and the worst photos")
    add_model_flags(parser)
    options = parser.parse_args(arguments)
    if len(options.model) > 2:
        parser.error("give one model, or two to compare")
    if options.uncropped and options.crop:
        parser.error("--uncropped and --crop contradict each other")
    return options


def _claim_outputs(options: argparse.Namespace, photos: Iterable[Path]) -> None:
    models = [file for model in options.model for file in model_files(model)]
    outputs = Outputs([options.labels, *models, *options.code, *photos])
    if options.csv:
        outputs.claim(options.csv, is_our_csv)
    if options.html:
        # On demand: a light install has no Jinja.
        from dartlit.reports.pages import is_page

        outputs.claim(options.html, is_page)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    models = [open_model(path, options) for path in options.model]
    rows, others, images = choose_rows(options)
    if options.pairs and not successive(rows):
        raise DartlitError(f"--pairs needs a folder with two labelled boards, and {options.labels} has none")
    _claim_outputs(options, (images.root / row.path for row in rows + others))
    rows = fair_rows(rows, [model.manifest for model in models], options)
    evaluations = [
        Evaluation(
            str(path), model.manifest.board, evaluate(model, rows, images, options.uncropped, options.pairs)
        )
        for path, model in zip(options.model, models, strict=True)
    ]
    figures = [figures_of(evaluation.results) for evaluation in evaluations]
    comparison = None
    if len(evaluations) == 1:
        print(json.dumps(figures[0]) if options.json else describe(figures[0]))
    else:
        comparison = compare(*([result.outcome for result in own.results] for own in evaluations))
        named = list(zip(map(str, options.model), figures, strict=True))
        as_json = {"models": [{"model": name, **own} for name, own in named], "comparison": comparison}
        as_text = [*(f"{name}\n{describe(own)}" for name, own in named), describe_comparison(comparison)]
        print(json.dumps(as_json) if options.json else "\n\n".join(as_text))
    if options.csv:
        write_csv(options.csv, evaluations)
    if options.html:
        from dartlit.reports.evaluation_page import write_page

        write_page(options.html, evaluations, comparison, images)
    return 0
