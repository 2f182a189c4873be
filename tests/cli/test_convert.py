import json
import os
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from dartlit import score_darts
from dartlit.data.labels.json_file import read_labels, write_labels
from tests.other_tools import coco_boxes, cvat, label_studio, labelme, put_photos, random_set, roboflow_yolo
from tests.running import SAMPLE_MODEL, dartlit


def segments(labels):
    return [score_darts(row.calibration_xy, row.tips_xy) for row in read_labels(labels)[0]]


def renamed(folder, changes):
    rows, images, names = random_set(0)
    images = {key: [(changes.get(name, name), x, y) for name, x, y in own] for key, own in images.items()}
    roboflow_yolo(folder, images, [changes.get(name, name) for name in names])
    return [row.calibration for row in rows]


def convert(source, output, *options):
    return dartlit("convert", source, "--output", output, *options)


@pytest.mark.parametrize(("form", "name"), [("yolo", "set"), ("coco", "coco.json")])
def test_a_round_trip_changes_no_score_of_the_benchmark(real_data, benchmark_rows, tmp_path, form, name):
    outside = [row for row in benchmark_rows if np.abs(row.keypoints.xy - 0.5).max() > 0.5]
    rows = [replace(row, name=f"{row.id}.jpg") for row in {*benchmark_rows[::10], *outside}]
    write_labels(tmp_path / "labels.json", rows)
    assert convert(tmp_path / "labels.json", tmp_path / name, "--to", form) == 0
    assert convert(tmp_path / name, tmp_path / "back.json") == 0
    assert segments(tmp_path / "back.json") == segments(tmp_path / "labels.json")


def test_a_set_that_went_through_yolo_evaluates_as_before(rendered, tmp_path, capsys):
    assert convert(rendered / "labels.json", tmp_path / "set" / "data.yaml") == 0
    assert convert(tmp_path / "set", tmp_path / "elsewhere" / "labels.json") == 0
    assert "16 train, 7 val" in capsys.readouterr().out
    figures = []
    for folder in (rendered, tmp_path / "elsewhere"):
        dartlit(
            "evaluate",
            "--model",
            SAMPLE_MODEL,
            "--labels",
            folder / "labels.json",
            "--split",
            "val",
            "--json",
        )
        figures.append(json.loads(capsys.readouterr().out))
    assert [(own["images"], own["mase"]) for own in figures] == [(7, figures[0]["mase"])] * 2


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"cal4": "cal2", "cal2": "cal3", "cal3": "cal4"}, "crossed"),
        ({"cal3": "cal4", "cal4": "cal3"}, "mirrored"),
    ],
)
def test_lying_names_are_refused_with_the_mapping_that_fits(tmp_path, capsys, changes, fault):
    truth = renamed(tmp_path, changes)
    assert convert(tmp_path, tmp_path / "out.json") == 1
    message = capsys.readouterr().err
    assert f"{fault} in 6 of 6 images" in message
    assert not (tmp_path / "out.json").exists()
    assert convert(tmp_path, tmp_path / "out.json", *shlex.split(re.search("--map.*", message)[0])) == 0
    assert [row.calibration for row in read_labels(tmp_path / "out.json")[0]] == truth
    assert convert(tmp_path, tmp_path / "out.json", "--trust-names") == (fault == "crossed")


def test_a_board_on_its_head_gets_a_warning(tmp_path, capsys):
    renamed(tmp_path, {"cal1": "cal2", "cal2": "cal1", "cal3": "cal4", "cal4": "cal3"})
    assert convert(tmp_path, tmp_path / "out.json") == 0
    assert "--map cal1=bottom --map cal2=top" in capsys.readouterr().err


def test_unknown_classes_are_reported_and_can_be_mapped(tmp_path, capsys):
    renamed(tmp_path, {"dart": "Pfeil", "cal1": "oben"})
    assert convert(tmp_path, tmp_path / "out.json") == 1
    assert "'oben' (6 marks)" in capsys.readouterr().err
    assert convert(tmp_path, tmp_path / "out.json", "--map", "Pfeil=dart,oben=cal1") == 0
    assert convert(tmp_path, tmp_path / "out.json", "--map", "Pfeil=arrow") == 2

    rows, images, names = random_set(2)
    images["000000.jpg"].append(("9", 0.2, 0.2))
    assert convert(roboflow_yolo(tmp_path, images, [*names, "9", "15"]), tmp_path / "out.json") == 0
    assert "unknown classes: '9' (1 marks), '15' (0 marks)" in capsys.readouterr().err
    assert len(read_labels(tmp_path / "out.json")[0][0].tips) == len(rows[0].tips)


def test_it_never_overwrites_its_source(tmp_path):
    source = coco_boxes(tmp_path, *random_set(0)[1:])
    before = source.read_bytes()
    (tmp_path / "link.json").symlink_to(source)
    assert [convert(tmp_path, source), convert(source, tmp_path / "link.json")] == [2, 2]
    assert convert(source, source.parent, "--to", "yolo") == 1
    assert (source.read_bytes(), list(source.parent.iterdir())) == (before, [source])


def test_a_broken_image_leaves_no_half_set(rendered, tmp_path):
    shutil.copytree(rendered, tmp_path / "set")
    (tmp_path / "set/val/000006.jpg").write_bytes(b"")
    assert convert(tmp_path / "set", tmp_path / "out", "--to", "yolo") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_a_photo_on_both_sides_of_the_split_ends_on_one(rendered, tmp_path, capsys):
    assert convert(rendered, tmp_path / "set", "--to", "yolo") == 0
    assert "moved" not in capsys.readouterr().err
    darker = Image.open(tmp_path / "set/train/images/000003.jpg").point(lambda level: 0.9 * level)
    darker.resize((416, 416)).save(tmp_path / "set/val/images/copy.jpg", quality=60)
    shutil.copy(tmp_path / "set/train/labels/000003.txt", tmp_path / "set/val/labels/copy.txt")
    assert convert(tmp_path / "set", tmp_path / "labels.json") == 0
    assert "17 train, 7 val" in capsys.readouterr().out
    assert dartlit("check", tmp_path, "--json", "--html", tmp_path / "check.html") == 1
    assert [finding["kind"] for finding in json.loads(capsys.readouterr().out)["findings"]] == ["duplicate"]


def test_every_row_finds_its_image_from_the_outputs_folder(rendered, tmp_path, capsys):
    output = tmp_path / "all/labels.json"
    for name in "ab":
        shutil.copytree(rendered, tmp_path / name)
        assert convert(tmp_path / name / "labels.json", output, *["--merge"] * (name == "b")) == 0
    assert len({(output.parent / row.path).resolve(strict=True) for row in read_labels(output)[0]}) == 46
    assert convert(tmp_path / "a", tmp_path / "coco/a.json", "--to", "coco") == 0
    images = json.loads((tmp_path / "coco/a.json").read_bytes())["images"]
    assert [(tmp_path / "coco" / image["file_name"]).is_file() for image in images] == [True] * 23
    evaluate = ["evaluate", "--model", SAMPLE_MODEL, "--labels", output, "--folders"]
    assert [dartlit(*evaluate, "val"), dartlit(*evaluate, "b/val")] == [1, 0]
    assert "may be any of ../a/val, ../b/val" in capsys.readouterr().err


def test_merging_brings_old_rows_along_from_where_their_images_are(rendered, tmp_path):
    shutil.copy(rendered / "labels.json", tmp_path)
    assert convert(rendered, tmp_path / "labels.json", "--merge", "--images", rendered) == 0
    assert [(tmp_path / row.path).is_file() for row in read_labels(tmp_path / "labels.json")[0]] == [
        True
    ] * 23


@pytest.mark.parametrize("write", [coco_boxes, cvat, roboflow_yolo, labelme, label_studio])
def test_a_photo_that_awaits_its_labels_is_not_taken_for_one_without_a_board(rendered, tmp_path, write):
    _, images, names = random_set(0)
    source = write(tmp_path, images | {"waiting.jpg": [], "wall.jpg": []}, names)
    put_photos(tmp_path / "photos", [*images, "wall.jpg"])
    Image.open(rendered / "val/000001.jpg").resize((640, 480)).save(tmp_path / "photos/waiting.jpg")

    def empty(*flags):
        assert convert(source, tmp_path / "out.json", "--images", tmp_path / "photos", *flags) == 0
        return [row.name for row in read_labels(tmp_path / "out.json")[0] if row.is_empty]

    # COCO and CVAT list every photo, whether or not anybody has looked at it.
    assert empty() == ["wall.jpg"] * (write not in (coco_boxes, cvat))
    assert empty("--on-empty", "keep") == ["waiting.jpg", "wall.jpg"]


def test_a_yolo_image_with_no_label_file_is_left_out(tmp_path, capsys):
    _, images, names = random_set(0)
    put_photos(tmp_path / "train/images", [*images, "new.jpg"])
    assert convert(roboflow_yolo(tmp_path, images, names), tmp_path / "out.json") == 0
    assert len(read_labels(tmp_path / "out.json")[0]) == 6
    assert "images that are not labelled yet (1)" in capsys.readouterr().err


def test_labels_made_on_an_unrotated_photo_are_refused(tmp_path, capsys):
    source = coco_boxes(tmp_path, *random_set(0)[1:])
    Image.new("RGB", (480, 640)).save(source.parent / "000001.jpg")
    assert convert(source, tmp_path / "out.json") == 1
    assert "ignored its EXIF rotation" in capsys.readouterr().err


def test_crop_moves_the_points_onto_the_original(tmp_path):
    Image.new("RGB", (400, 200)).save(tmp_path / "a.png")
    xy = [[0.44, 0.13], [0.56, 0.87], [0.13, 0.56], [0.87, 0.44], [0.5, 0.25]]
    row = {"img_folder": "", "img_name": "a.png", "bbox": [50, 150, 200, 300], "xy": xy}
    (tmp_path / "labels.json").write_text(json.dumps([row]))
    assert convert(tmp_path / "labels.json", tmp_path / "coco.json", "--to", "coco", "--crop") == 0
    assert json.loads((tmp_path / "coco.json").read_bytes())["annotations"][4]["bbox"] == [245, 72.5, 10, 5]


def test_it_says_what_it_read_and_left_out(tmp_path, capsys):
    rows, images, names = random_set(0)
    images["000000.jpg"].append(("flight", 0.2, 0.2))
    images |= {"wall.jpg": [], "pixels.jpg": [("dart", 400, 300)]}
    source = roboflow_yolo(tmp_path, images, [*names, "flight"])
    assert convert(source, tmp_path / "out.json", "--on-bad", "skip") == 0
    darts = sum(len(row.tips) for row in rows)
    assert (
        f"Read 7 images (6 boards, {darts} darts, 1 with no board) from {source}\n"
        "  Left out: marks of the class 'flight' (1)\n  Left out: bad rows (1)\n"
    ) in capsys.readouterr().err


def test_nothing_or_nearly_nothing_is_refused(tmp_path, capsys):
    _, images, names = random_set(0)
    empty, output = {f"wall{index}.jpg": [] for index in range(60)}, tmp_path / "out.json"
    assert convert(roboflow_yolo(tmp_path, empty, names), output, "--on-empty", "keep") == 1
    assert "no label holds a point" in capsys.readouterr().err
    assert convert(source := roboflow_yolo(tmp_path, images, names), output) == 1
    assert ("only 6 of 66 images" in capsys.readouterr().err, output.exists()) == (True, False)
    for choice, count in (("skip", 6), ("keep", 66)):
        assert (convert(source, output, "--on-empty", choice), len(read_labels(output)[0])) == (0, count)
    roboflow_yolo(tmp_path, dict.fromkeys(empty, (("dart", 400, 300),)), names)
    assert convert(source, output, "--on-bad", "skip", "--on-empty", "keep") == 1


def test_images_are_found_from_an_output_folder_that_is_new(tmp_path):
    _, images, names = random_set(0)
    put_photos(tmp_path / "train/images", images)
    assert convert(roboflow_yolo(tmp_path, images, names), tmp_path / "new/set", "--to", "yolo") == 0
    assert len(list((tmp_path / "new/set").rglob("*.jpg"))) == 6


def test_a_name_that_is_not_utf_8(tmp_path):
    _, images, names = random_set(0)
    images = {os.fsdecode(b"caf\xe9.jpg"): images["000000.jpg"]}
    put_photos(tmp_path / "train/images", images)
    assert convert(roboflow_yolo(tmp_path, images, names), tmp_path / "out.json") == 0
    assert (tmp_path / read_labels(tmp_path / "out.json")[0][0].path).is_file()
