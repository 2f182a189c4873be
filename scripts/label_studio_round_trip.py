"""Proves prelabel, a real Label Studio server, convert and training on uncropped, rotated photos."""

import io
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import ExifTags, Image

from dartlit.data.labels.json_file import read_labels
from dartlit.data.synthetic.scene import draw_row, invent_rows
from dartlit.domain.arrays import Floats
from dartlit.domain.board import STANDARD_BOARD
from dartlit.label_studio import Server, export, open_project, serving

SIDE, CORNER, FRAME = 700, np.array([520, 180]), np.array([1600, 1000])
# What a camera stores, for each EXIF orientation that is to undo it.
STORED = {1: 0, 3: 180, 6: 90, 8: 270}
DRAGGED_TO = {"x": 50.0, "y": 55.0}


def dartlit(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "dartlit", *map(str, arguments)], check=True)


def take_photos(folder: Path) -> dict[str, Floats]:
    """Each file's true calibration points."""
    folder.mkdir()
    truths = {}
    for row, (orientation, degrees) in zip(
        invent_rows("test", 4, 0, STANDARD_BOARD), STORED.items(), strict=True
    ):
        wall, exif = Image.new("RGB", tuple(FRAME), (110, 100, 90)), Image.Exif()
        wall.paste(Image.fromarray(draw_row(row, SIDE, 0, STANDARD_BOARD)), tuple(CORNER))
        exif[ExifTags.Base.Orientation] = orientation
        name = f"turned #{orientation} é+.JPG"
        wall.rotate(degrees, expand=True).save(folder / name, quality=95, exif=exif)
        truths[name] = (np.array(row.calibration) * SIDE + CORNER) / FRAME
    return truths


def correct(server: Server, project: int) -> tuple[str, str]:
    """Adds a dart in one task and submits another as it is, as the editor would. Gives their names."""
    changed, unchanged, *_ = tasks = json.loads(export(server, project))
    for task in tasks:
        assert Image.open(io.BytesIO(server.fetch(task["data"]["image"]))).size == tuple(FRAME)
    for task in (changed, unchanged):
        result = server.call(f"/api/predictions?task={task['id']}")[0]["result"]
        if task is changed:
            dart = result[0] | {
                "id": "new",
                "value": {**DRAGGED_TO, "width": 0.3, "keypointlabels": ["dart"]},
            }
            result = [*result[:4], dart]
        server.call(f"/api/tasks/{task['id']}/annotations", {"result": result})
    return changed["data"]["photo_name"], unchanged["data"]["photo_name"]


def main() -> None:
    with TemporaryDirectory() as scratch:
        photos, tasks = Path(scratch, "photos").resolve(), Path(scratch, "tasks").resolve()
        truths = take_photos(photos)
        dartlit("prelabel", photos, "--output", tasks)
        with serving(tasks) as server:
            project = open_project(server, tasks)
            changed, unchanged = correct(server, project)
            for form in ("JSON", "JSON_MIN"):
                (tasks / f"{form}.json").write_bytes(export(server, project, form))
            version = server.call("/api/version")["release"]
        for form in ("JSON_MIN", "JSON"):
            dartlit("convert", tasks / f"{form}.json", "--output", photos / "labels.json")
            rows = {row.path: row for row in read_labels(photos / "labels.json")[0]}
            assert [name for name, row in rows.items() if not row.is_model_labelled] == [changed]
            assert rows[changed].tips == ((0.5, 0.55),)
            assert "unchanged" in str(rows[unchanged].labelled_by)
        worst = max(
            np.abs((np.array(rows[name].calibration) - truth) * FRAME).max() for name, truth in truths.items()
        )
        assert worst < 3, f"a calibration point came back {worst:.1f} px from its place"
        brief = ["data.epoch_images=6", "trainer.max_epochs=1", f"hydra.run.dir={scratch}/run"]
        dartlit("train", "experiment=finetune", f"data.root={photos}", *brief)
        assert json.loads(Path(scratch, "run", "metrics.json").read_bytes())["val"]["boards_found"] == 100
    print(f"The round trip through Label Studio {version} holds: the points are within {worst:.1f} px")


if __name__ == "__main__":
    main()
