"""The real photo sets under $DARTLIT_TEST_DATA, and dartlit run on them as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, TypeAlias

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.visits import with_visits
from dartlit.data.labels.json_file import read_labels
from dartlit.data.labels.rows import Row
from dartlit.domain.metrics import wilson_interval

# A line of a table: what was measured, and the figure.
Line: TypeAlias = tuple[str, str]

VAL_FOLDERS = {
    "faceon": "d1_03_31_2020",
    "cabinet": "utrecht_01_07_2023_2",
    "toy": "utrecht_07_09_2024_2,utrecht_07_11_2024",
}
# A quarter of the fine-tuning recipe, for tables of many runs.
SHORT = ("trainer.max_epochs=1",)


def root_of(name: str) -> Path:
    if not os.environ.get("DARTLIT_TEST_DATA"):
        raise SystemExit("set DARTLIT_TEST_DATA to the folder that holds photos/")
    return Path(os.environ["DARTLIT_TEST_DATA"], "photos", name)


def rows_with_visits(name: str) -> list[Row]:
    """So that intervals and tests count a visit as one draw, as `dartlit evaluate` does."""
    rows = read_labels(root_of(name) / "labels.json")[0]
    rows, _, thumbnails = ImageFolder(root_of(name)).check_with_thumbnails(rows)
    return with_visits(rows, thumbnails)


def field_root() -> Path:
    return root_of("faceon").parents[1] / "field"


def percent(part: int, whole: int, interval: list[float] | None = None) -> str:
    """With its 95% interval, which by default is that of independent trials."""
    low, high = interval or wilson_interval(part, whole)
    return f"{100 * part / whole:.1f} ({low:.0f} to {high:.0f}), {part} of {whole}"


def dartlit(*arguments: object) -> str:
    command = [sys.executable, "-m", "dartlit", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def evaluate(model: object, name: str) -> dict[str, Any]:
    rows = ["--labels", root_of(name) / "labels.json", "--folders", VAL_FOLDERS[name]]
    return dict(json.loads(dartlit("evaluate", "--model", model, *rows, "--json")))


def data_overrides(name: str) -> list[str]:
    return [f"data.root={root_of(name)}", f"data.val_folders=[{VAL_FOLDERS[name]}]"]


def finetune(name: str, run: Path, *overrides: str) -> dict[str, Any]:
    """The validation figures. A finished run is read, and a broken one carried on."""
    if not (run / "metrics.json").exists():
        start = ["experiment=finetune", *data_overrides(name), *overrides, f"hydra.run.dir={run}"]
        dartlit("train", *([f"resume={run}"] if (run / "config.yaml").exists() else start))
    return dict(json.loads((run / "metrics.json").read_bytes())["val"])


def show(title: str, figures: dict[str, Any]) -> None:
    low, high = figures["pcs_interval"]
    rest = " | ".join(
        f"{figures[key] or 0:.1f}" for key in ("boards_found", "tip_precision", "tip_recall", "tip_error_mm")
    )
    print(f"| {title} | {figures['pcs']:.1f} ({low:.0f} to {high:.0f}) | {rest} |", flush=True)


def show_header() -> None:
    print("| | PCS (95% interval) | Boards found | Tip precision | Tip recall | Tip error, mm |")
    print("| --- " * 6 + "|")
