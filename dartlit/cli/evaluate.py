"""`dartlit evaluate`."""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from dartlit.cli.flags import share, whole_number
from dartlit.cli.labelled import add_fairness_flags, add_label_flags, choose_rows, fair_rows
from dartlit.cli.model_flags import add_model_flags, open_model
from dartlit.common.outputs import Outputs, never
from dartlit.data.labels.sequences import successive
from dartlit.errors import DartlitError
from dartlit.inference.backends import is_export, model_files
from dartlit.inference.detector import Detector
from dartlit.reports.csv_file import is_our_csv, write_csv
from dartlit.reports.results import Evaluation, compare_results, evaluate, figures_of
from dartlit.reports.text import describe, describe_comparison
from dartlit.reports.threshold_curves import describe_curves, trace_curves

_THRESHOLDS = {
    "dart_confidence": share,
    "calibration_confidence": share,
    "nms_iou": share,
    "max_darts": whole_number(1),
}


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
    add("--curves", action="store_true", help="also give the figures at each threshold and confidence")
    add_model_flags(parser)
    add = parser.add_argument_group("thresholds (default: the model's own)").add_argument
    for name, kind in _THRESHOLDS.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar="X")
    add("--save", type=Path, metavar="FILE.safetensors", help="write a copy of the model that has them")
    options = parser.parse_args(arguments)
    if len(options.model) > 2:
        parser.error("give one model, or two to compare")
    if options.uncropped and options.crop:
        parser.error("--uncropped and --crop contradict each other")
    if options.save and (
        options.model[1:] or is_export(options.model[0]) or options.save.suffix != ".safetensors"
    ):
        parser.error("--save copies one .safetensors model to another, which you can then export")
    return options


def _claim_outputs(options: argparse.Namespace, photos: Iterable[Path]) -> None:
    models = [file for model in options.model for file in model_files(model)]
    outputs = Outputs([*options.labels, *models, *options.code, *photos])
    if options.save:
        outputs.claim(options.save, never)
    if options.csv:
        outputs.claim(options.csv, is_our_csv)
    if options.html:
        # On demand: a light install has no Jinja.
        from dartlit.reports.pages import is_page

        outputs.claim(options.html, is_page)


def _open(path: Path, options: argparse.Namespace) -> Detector:
    model = open_model(path, options)
    chosen = {name: value for name in _THRESHOLDS if (value := getattr(options, name))}
    return model.with_selection(replace(model.manifest.selection, **chosen))


def _save_copy(source: Path, model: Detector, target: Path) -> None:
    from dartlit.models.model_file import (
        read_weights,
        save_weights,
    )  # On demand: a light install has no torch.

    weights, manifest = read_weights(source)
    if manifest.selection != model.manifest.selection:  # Its run's figures were of the old thresholds.
        manifest = manifest.model_copy(update={"selection": model.manifest.selection, "figures": {}})
    save_weights(target, weights, manifest)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    models = [_open(path, options) for path in options.model]
    rows, others, images = choose_rows(options)
    _claim_outputs(options, map(images.file_of, rows + others))
    rows = fair_rows(rows, [model.manifest for model in models], options)
    if options.pairs and not successive(rows):
        raise DartlitError("--pairs needs a folder with two labelled boards, and the chosen rows have none")
    evaluations, curves, reports, texts = [], [], [], []
    for path, model in zip(options.model, models, strict=True):
        results = evaluate(model, rows, images, options.uncropped, options.pairs)
        evaluations.append(Evaluation(str(path), model.manifest.board, results))
        if options.curves or options.html:
            curves.append(trace_curves(model, rows, images, options.uncropped, options.pairs))
        figures = figures_of(results)
        reports.append({**figures, "curves": curves[-1]} if options.curves else {**figures})
        texts.append(describe(figures) + (f"\n\n{describe_curves(curves[-1])}" if options.curves else ""))
    comparison = compare_results(evaluations[0].results, evaluations[1].results) if models[1:] else None
    report: dict[str, Any] = reports[0]
    if comparison:
        named = [
            {"model": str(path), **figures} for path, figures in zip(options.model, reports, strict=True)
        ]
        report = {"models": named, "comparison": comparison}
        texts = [*map("{}\n{}".format, options.model, texts), describe_comparison(comparison)]
    print(json.dumps(report) if options.json else "\n\n".join(texts))
    if options.save:
        _save_copy(options.model[0], models[0], options.save)
    if options.csv:
        write_csv(options.csv, evaluations)
    if options.html:
        from dartlit.reports.evaluation_page import write_page

        write_page(options.html, evaluations, curves, comparison, images)
    return 0
