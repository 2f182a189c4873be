"""`dartlit info`."""

import argparse
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from dartlit.cli.exits import starting_up
from dartlit.common.terminal import one_line
from dartlit.errors import DartlitError
from dartlit.inference.backends import is_export, model_files, open_backend
from dartlit.models.manifest import Manifest
from dartlit.models.starter import EXPORT, is_starter
from dartlit.reports.results import Figures
from dartlit.reports.text import headline

# Of batch norms, which are stored and not learnt.
_STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("dartlit info", description="Shows what a model file holds.")
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model, an export, or starter")
    parser.add_argument("--json", action="store_true", help="print it as JSON")
    return parser.parse_args(arguments)


def _read(path: Path) -> tuple[Manifest, int | None]:
    """With the number of weights, which an export does not tell. No family's code is needed."""
    if is_export(path):
        return open_backend(path, 1, (), None).manifest, None
    from dartlit.models.model_file import read_weights  # On demand: a light install has no torch.

    weights, manifest = read_weights(path)
    return manifest, sum(tensor.numel() for name, tensor in weights.items() if not name.endswith(_STATISTICS))


def _pairs(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def _lines(manifest: Manifest, weights: int | None, megabytes: float) -> Iterator[tuple[str, str]]:
    settings = dict(manifest.architecture)
    yield (
        "Family",
        f"{settings.pop('name', '')}{f' ({manifest.code})' * bool(manifest.code)}: {_pairs(settings)}",
    )
    yield "Size", f"{megabytes:.2f} MB" + (f", {weights:,} weights" if weights else "")
    yield "Input", f"{manifest.input.size} px{', and the picture before' * manifest.input.before}"
    yield "Thresholds", _pairs(asdict(manifest.selection))
    yield "Board", _pairs(asdict(manifest.board))
    yield (
        "Trained on",
        ", ".join(f"{name} ({count} images)" for name, count in manifest.sets.items()) or "not recorded",
    )
    if manifest.origin:
        yield "Origin", manifest.origin
    for split, figures in cast(dict[str, Figures], manifest.figures).items():
        yield f"Its run's {split}", headline(figures)
        for name, part in figures.get("sets", {}).items():
            yield f"  on {name}", headline(part)


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    path = EXPORT if is_starter(options.model) else options.model
    with starting_up():  # imports the model's runtime
        manifest, weights = _read(path)
    size = sum(file.stat().st_size for file in model_files(path))
    if options.json:
        stated = manifest.model_dump(mode="json", exclude={"trained_on"})
        print(json.dumps({"sets": {}, "figures": {}, **stated, "bytes": size, "weights": weights}))
    else:
        try:
            lines = list(_lines(manifest, weights, size / 1e6))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise DartlitError(f"{path} has damaged figures in its manifest: --json shows them") from error
        for title, text in lines:
            print(f"{one_line(title):15} {one_line(text)}")
    return 0
