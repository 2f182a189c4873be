import os

import pytest

from dartlit.errors import DartlitError
from tests.other_tools import assert_same_points, put_photos, random_set, read, yolo_beside

ROWS, IMAGES, NAMES = random_set(0)


def make_set(folder, images="images/train", labels="labels/train", train="images/train"):
    yolo_beside(folder, IMAGES, NAMES, inside=labels).unlink()
    put_photos(folder / images, IMAGES)
    (folder / "data.yaml").write_text(f"train: {train}\nnames: {NAMES}")
    return folder / "data.yaml"


@pytest.mark.parametrize(
    ("images", "labels", "train"),
    [
        ("images/train", "Labels/train", "images/train"),
        ("Images/Train", "labels/train", "images/train"),
        ("train", "train/labels", "train"),
        ("train/photos", "train/boxes", "train"),
        ("images/train", "images/train", "images/train"),
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".TXT"])
def test_layouts(tmp_path, images, labels, train, suffix):
    source = make_set(tmp_path, images, labels, train)
    for label in list(tmp_path.rglob("*.txt")):
        label.rename(label.with_suffix(suffix))
    assert_same_points(found := read(source), ROWS)
    assert ({row.folder for row in found.rows}, found.left_out) == ({images}, {})


@pytest.mark.parametrize("start", ["data/", "./", "/home/other/set/", "C:\\set\\"])
@pytest.mark.parametrize("with_images", [True, False])
def test_a_list_whose_paths_start_elsewhere(tmp_path, start, with_images):
    source = make_set(tmp_path, "images/train" if with_images else "elsewhere", train="train.txt")
    (tmp_path / "train.txt").write_text("\n".join(f"{start}images/train/{name}" for name in IMAGES))
    assert_same_points(found := read(source), ROWS)
    assert {row.folder for row in found.rows} == {"images/train"}


def test_what_a_list_and_the_files_do_not_share_is_reported(tmp_path):
    source = make_set(tmp_path, train="train.txt")
    (tmp_path / "train.txt").write_text("images/train/000000.jpg\nimages/train/gone.jpg")
    found = read(source)
    assert (len(found.rows), [row.id for row in found.bad]) == (1, ["images/train/gone.jpg"])
    assert found.left_out == {"label files that no image of the set takes": 5}


def test_cvats_yolo_1_1_without_images(tmp_path):
    yolo_beside(tmp_path, IMAGES, NAMES, "obj.names", "obj_Validation_data")
    names = [name.replace(".jpg", ".PNG") for name in IMAGES]
    (tmp_path / "Validation.txt").write_text("\n".join(f"data/obj_Validation_data/{name}" for name in names))
    (tmp_path / "notes.txt").write_text("3 sets of darts")
    assert_same_points(found := read(tmp_path), ROWS, names)
    assert {row.split for row in found.rows} == {"val"}


def test_makesense(tmp_path):
    yolo_beside(tmp_path, IMAGES, NAMES)
    put_photos(tmp_path, [*IMAGES, "000000.scored.jpg"])
    assert_same_points(read(tmp_path), ROWS)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(tmp_path, encoding):
    source = yolo_beside(tmp_path, IMAGES, NAMES)
    (tmp_path / "000001.txt").write_text((tmp_path / "000001.txt").read_text(), encoding)
    (bad,) = read(source).bad
    assert all(words in bad.cause for words in ("000001.txt", "Save it as UTF-8", "UTF-16"))
    source.write_text(source.read_text(), encoding)
    with pytest.raises(DartlitError, match=r"labels\.txt.*Save it as UTF-8"):
        read(source)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("nowhere")])
def test_a_label_that_cannot_be_read_is_no_empty_image(tmp_path, make):
    source = make_set(tmp_path)
    (tmp_path / "labels/train/000001.txt").unlink()
    make(tmp_path / "labels/train/000001.txt")
    found = read(source)
    assert len(found.rows) == 5
    assert {"000001.txt" in str(row) for row in found.bad} == {True}


def test_linked_folders_keep_their_names(tmp_path):
    source = make_set(tmp_path / "set", "../drive/a", "../drive/b", "images")
    for name, target in (("images", "a"), ("labels", "b")):
        (tmp_path / "set" / name).mkdir()
        (tmp_path / "set" / name / "monday").symlink_to(tmp_path / "drive" / target)
    assert_same_points(found := read(source), ROWS)
    assert {row.folder for row in found.rows} == {"images/monday"}
