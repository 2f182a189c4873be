"""Sets as other tools write them, following each tool's own description of its format."""

import json
from xml.sax.saxutils import quoteattr

import numpy as np
from PIL import Image

from dartlit.curation.sources import Reading, read_source
from dartlit.data.synthetic.scene import invent_rows
from dartlit.domain.board import STANDARD_BOARD

WIDTH, HEIGHT = 640, 480
# In the order of `Keypoints.classes`.
NAMINGS = [
    ["dart", "cal1", "cal2", "cal3", "cal4"],
    ["Dart", "cal_top", "cal_bottom", "cal-left", "Cal Right"],
    ["dart", "20", "3", "11", "6"],
]


def random_set(seed):
    """Rows, and each one's marks, named and shuffled by the seed."""
    rng = np.random.default_rng(seed)
    rows, names = invent_rows("train", 6, seed, STANDARD_BOARD), NAMINGS[seed % len(NAMINGS)]
    images = {}
    for row in rows:
        marks = [
            (names[kind], x, y) for (x, y), kind in zip(*(own.tolist() for own in row.keypoints), strict=True)
        ]
        images[row.name] = [marks[index] for index in rng.permutation(len(marks))]
    return rows, images, rng.permutation(names).tolist()


def _save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def _yolo(folder, images, config, line):
    for name, marks in images.items():
        _save(
            folder / "train/labels" / name.replace(".jpg", ".txt"), "\n".join(line(*mark) for mark in marks)
        )
    return _save(folder / "data.yaml", config)


def roboflow_yolo(folder, images, names):
    config = (
        f"train: ../train/images\nval: ../valid/images\n\nnc: {len(names)}\nnames: [{', '.join(names)}]\n"
    )
    return _yolo(folder, images, config, lambda name, x, y: f"{names.index(name)} {x} {y} 0.025 0.025")


def yolo_pose(folder, images, names):
    listing = "".join(f"  {index}: {name}\n" for index, name in enumerate(names))
    config = f"path: /on/another/machine\ntrain: train/images\nkpt_shape: [1, 3]\nnames:\n{listing}"
    return _yolo(folder, images, config, lambda name, x, y: f"{names.index(name)} 0.5 0.5 0.9 0.9 {x} {y} 2")


def yolo_polygons(folder, images, names):
    def line(name, x, y):
        return f"{names.index(name)} {x - 0.01} {y} {x} {y - 0.01} {x + 0.01} {y + 0.01}"

    return _yolo(folder, images, f"train: [train/images]\nnames: {names}", line)


def yolo_beside(folder, images, names, name_file="labels.txt", inside=""):
    """makesense's export, and with obj.names and obj_train_data, CVAT's YOLO 1.1."""
    for name, marks in images.items():
        lines = [f"{names.index(kind)} {x} {y} 0.025 0.025\n" for kind, x, y in marks]
        _save(folder / inside / name.replace(".jpg", ".txt"), "".join(lines))
    return _save(folder / name_file, "\n".join(names))


def _coco(folder, images, categories, annotate):
    document = {"categories": categories, "images": [], "annotations": []}
    for index, (name, marks) in enumerate(images.items()):
        document["images"].append({"id": index + 7, "file_name": name, "width": WIDTH, "height": HEIGHT})
        in_pixels = [(kind, x * WIDTH, y * HEIGHT) for kind, x, y in marks]
        document["annotations"] += [{"image_id": index + 7, **own} for own in annotate(in_pixels)]
    return _save(folder / "train/_annotations.coco.json", json.dumps(document, indent=1))


def coco_boxes(folder, images, names):
    categories = [{"id": 3 * index, "name": name} for index, name in enumerate(["project", *names])]

    def annotate(marks):
        return [
            {"category_id": 3 * names.index(name) + 3, "bbox": [x - 4, y - 6, 8, 12]} for name, x, y in marks
        ]

    return _coco(folder, images, categories, annotate)


def coco_keypoints(folder, images, names):
    corners = [name for name in names if name.lower() != "dart"]
    categories = [
        {"id": 1, "name": "board", "keypoints": corners},
        {"id": 2, "name": "dart", "keypoints": ["p"]},
    ]

    def annotate(marks):
        points = {name: [x, y, 2] for name, x, y in marks}
        board = {"category_id": 1, "keypoints": [value for name in corners for value in points[name]]}
        darts = [[x, y, 1] for name, x, y in marks if name not in corners] + [[0, 0, 0]]
        return [board, *({"category_id": 2, "bbox": [0, 0, 9, 9], "keypoints": dart} for dart in darts)]

    return _coco(folder, images, categories, annotate)


def _cvat_shape(index, name, x, y):
    x, y, label = x * WIDTH, y * HEIGHT, quoteattr(name)
    if index % 2:
        return f'<box label={label} occluded="0" xtl="{x - 3}" ytl="{y - 3}" xbr="{x + 3}" ybr="{y + 3}"/>'
    return f'<points label={label} source="manual" occluded="0" points="{x},{y}"/>'


def cvat(folder, images, names):
    labels = "".join(f"<label><name>{name}</name></label>" for name in names)
    lines = ['<?xml version="1.0" encoding="utf-8"?>', "<annotations>", "<version>1.1</version>"]
    lines.append(f"<meta><task><labels>{labels}</labels></task></meta>")
    for index, (name, marks) in enumerate(images.items()):
        lines.append(f'<image id="{index}" name="{name}" subset="Train" width="{WIDTH}" height="{HEIGHT}">')
        lines += [*(_cvat_shape(place, *mark) for place, mark in enumerate(marks)), "</image>"]
    return _save(folder / "annotations.xml", "\n".join([*lines, "</annotations>"]))


def _studio_value(index, name, x, y):
    if index % 2:
        return {"x": 100 * x - 1, "y": 100 * y - 2, "width": 2, "height": 4, "rectanglelabels": [name]}
    return {"x": 100 * x, "y": 100 * y, "width": 0.4, "keypointlabels": [name]}


def label_studio(folder, images, names):
    tasks = [
        {
            "id": index,
            "data": {"image": f"/data/local-files/?d={name}"},
            "annotations": [
                {"result": [{"value": _studio_value(place, *mark)} for place, mark in enumerate(marks)]},
                {"result": [], "was_cancelled": True},
            ],
        }
        for index, (name, marks) in enumerate(images.items())
    ]
    return _save(folder / "project.json", json.dumps(tasks, indent=1))


def label_studio_min(folder, images, names):
    tasks = [
        {"img": f"/data/upload/3/{name}", "kp": [_studio_value(0, *mark) for mark in marks]}
        for name, marks in images.items()
    ]
    return _save(folder / "project.json", json.dumps(tasks, indent=1))


def labelme(folder, images, names):
    def shape(index, name, x, y):
        x, y = x * WIDTH, y * HEIGHT
        kinds = {
            "point": [[x, y]],
            "rectangle": [[x + 3, y + 3], [x - 3, y - 3]],
            "circle": [[x, y], [x + 2, y]],
        }
        kind = list(kinds)[index % 3]
        return {"label": name, "points": kinds[kind], "group_id": None, "shape_type": kind}

    for name, marks in images.items():
        shapes = [shape(index, *mark) for index, mark in enumerate(marks)]
        document = {"shapes": shapes, "imagePath": name, "imageHeight": HEIGHT, "imageWidth": WIDTH}
        _save(folder / "day" / name.replace(".jpg", ".json"), json.dumps(document, indent=2))
    return folder


WRITERS = [
    roboflow_yolo,
    yolo_pose,
    yolo_polygons,
    coco_boxes,
    coco_keypoints,
    cvat,
    label_studio,
    label_studio_min,
    labelme,
]


def put_photos(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        Image.new("RGB", (WIDTH // 10, HEIGHT // 10)).save(folder / name, "PNG")


def read(source, **options):
    return read_source(source, Reading(**options), source if source.is_dir() else source.parent)


def assert_same_points(found, rows, names=None):
    assert (found.bad, [row.name for row in found.rows]) == ([], names or [row.name for row in rows])
    for theirs, row in zip(found.rows, rows, strict=True):
        expected = [*row.calibration, *sorted(row.tips)]
        np.testing.assert_allclose([*theirs.calibration, *sorted(theirs.tips)], expected, atol=1e-9)
