"""Teaches the starter a home's board. Commands do it, so `play` needs no torch and outlives a crash."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from dartlit.common.run_progress import PROGRESS_FILE, RunProgress
from dartlit.data.datasets.stored_set import LABELS
from dartlit.data.labels.json_file import write_labels
from dartlit.data.labels.rows import Row
from dartlit.data.labels.tally import counted
from dartlit.domain.board import Board
from dartlit.play.games.records import Picture
from dartlit.play.home import PHOTOS
from dartlit.play.learning.work import Step, Work

LEAST_PICTURES = 10
WORKSPACE = "unfinished"
# With the usual share of the time that each takes.
STAGES = {"starting": 3, "labelling": 22, "training": 55, "exporting": 8}


def why_not(rows: Sequence[Row]) -> str | None:
    if find_spec("lightning") is None:
        return "Training needs the full install, with torch. Copy this home to a machine that has it."
    if len(rows) < LEAST_PICTURES:
        missing = counted(LEAST_PICTURES - len(rows), "more dart")
        return f"It takes {LEAST_PICTURES} labelled pictures. Play {missing}."
    if len({row.split for row in rows}) < 2:
        return "It takes pictures of more visits, so that some can be kept back to judge it."
    return None


@contextmanager
def workspace_in(models: Path) -> Iterator[Path]:
    try:
        yield models / WORKSPACE
    finally:
        shutil.rmtree(models / WORKSPACE, ignore_errors=True)


class Finetuning(NamedTuple):
    photos: Path
    rows: Mapping[Picture, Row]  # those to train on
    other_sets: Sequence[Path]
    board: Board
    overrides: Sequence[str] = ()

    def run(self, work: Work, workspace: Path) -> Path:
        """Returns a folder in `workspace` that holds `model.safetensors` and `model.onnx`."""
        self._copy_pictures(work, workspace / PHOTOS)
        # Relative names spare Hydra whatever the home is called.
        roots = [PHOTOS, *(Path(os.path.relpath(root, workspace)).as_posix() for root in self.other_sets)]
        radii = [f"board.{key}={radius}" for key, radius in asdict(self.board).items()]
        data = f"data.root={json.dumps(roots)}", "data.write_labels=false", "data.val_images=0"
        work.step = lambda: Step(*RunProgress.read(workspace / "run" / PROGRESS_FILE))
        work.run(
            workspace, "train", "experiment=self_train", *data, *radii, *self.overrides, "hydra.run.dir=run"
        )
        work.reach("exporting")
        work.run(workspace, "export", "run/model.safetensors", "--output", "made/model.onnx")
        return (workspace / "run/model.safetensors").replace(workspace / "made/model.safetensors").parent

    def _copy_pictures(self, work: Work, folder: Path) -> None:
        """As the teacher wants them: a folder for each camera, and one name for each moment.

        Only a player's labels go along. The teacher knows better than the model that scored the rest.
        """
        checked = []
        for picture, row in self.rows.items():
            work.reach("starting")
            copy = replace(row, folder=f"camera-{picture.camera + 1}", name=f"{picture.moment}.jpg")
            (folder / copy.folder).mkdir(parents=True, exist_ok=True)
            try:
                shutil.copyfile(self.photos / row.path, folder / copy.path)
            except FileNotFoundError:  # the limit has deleted it meanwhile
                continue
            checked += [copy] * row.is_checked
        if checked:
            write_labels(folder / LABELS, checked)
