import json
import os
import pickle
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.label_file import MOST_BYTES
from dartlit.errors import DartlitError
from tests import other_tools
from tests.other_tools import WRITERS, assert_same_points, random_set, read
from tests.running import SAMPLES


def ours(folder, images, names):
    write_labels(folder / "labels.json", random_set(0)[0])
    return folder / "labels.json"


def a_pickle(folder, images, names):
    (folder / "labels.pkl").write_bytes((SAMPLES / "pandas_objects.pkl").read_bytes())
    return folder / "labels.pkl"


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("seed", range(6))
def test_any_names_in_any_order_give_the_same_points(tmp_path, write, seed):
    rows, images, names = random_set(seed)
    assert_same_points(read(write(tmp_path, images, names)), rows)
    assert_same_points(read(tmp_path), rows)


@pytest.mark.parametrize("write", WRITERS)
def test_as_windows_saves_it(tmp_path, write):
    rows, images, names = random_set(1)
    write(tmp_path, images, names)
    for file in files_in(tmp_path):
        file.write_bytes((file.read_text("utf-8") + "\n").replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert_same_points(read(tmp_path), rows)


@pytest.mark.parametrize("write", [*WRITERS, ours, a_pickle])
def test_damage_gives_a_message_or_finite_points(tmp_path, write):
    source, rng = write(tmp_path, *random_set(0)[1:]), np.random.default_rng(0)
    junk = [b"", b"NaN", b"null", b"[]", b"{}", b'"', b"-1", b"1e999", b"\xff", b"\0", b"true", b"0"]
    files, complaints = files_in(tmp_path), 0
    for _ in range(150):
        file = files[rng.integers(len(files))]
        whole = file.read_bytes()
        words = list(re.finditer(rb'"[^"]*"|[\w.]+|.', whole, re.DOTALL))
        start, end = words[rng.integers(len(words))].span()
        file.write_bytes(whole[:start] + junk[rng.integers(len(junk))] + whole[end:])
        try:
            found = read(source)
            assert all(np.isfinite(row.keypoints.xy).all() for row in found.rows)
            complaints += bool(found.bad)
        except DartlitError:
            complaints += 1
        file.write_bytes(whole)
    assert complaints > 20


def test_a_pickle_that_asks_for_gigabytes_is_refused(tmp_path):
    (tmp_path / "labels.pkl").write_bytes(b"\x80\x02Nr\x00\x00\x00\x10.")
    with pytest.raises(DartlitError, match="damaged at byte 3"):
        read(tmp_path / "labels.pkl")


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(("x", "cause"), [(400, "pixels"), (float("nan"), "nan")])
def test_a_bad_point_names_its_row_and_cause(tmp_path, write, x, cause):
    _, images, names = random_set(0)
    images["000002.jpg"].append(("dart", x, 0.5))
    found = read(write(tmp_path, images, names))
    assert len(found.rows) == 5
    assert re.search(f"000002.*{cause}", str(found.bad[0]), re.IGNORECASE)


@pytest.mark.parametrize(
    ("write", "key"), [(other_tools.coco_boxes, '"bbox"'), (other_tools.label_studio, '"keypointlabels"')]
)
def test_a_repeated_key_is_named(tmp_path, write, key):
    source = write(tmp_path, *random_set(0)[1:])
    source.write_text(source.read_text().replace(key, f"{key}: [], {key}", 1))
    assert re.search("000000.jpg.*is repeated", str(read(source).bad[0]))


@pytest.mark.parametrize("name", ["a.json", "a.xml", "a.yaml", "a.pkl"])
def test_a_huge_file_is_refused_unread(tmp_path, name):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, MOST_BYTES + 1)
    with pytest.raises(DartlitError, match="over 128 MB"):
        read(tmp_path / name)


def test_the_benchmarks_pickle(real_data, benchmark_rows):
    found = read(real_data / "deepdarts" / "labels.pkl")
    assert [(row.id, row.path, row.crop) for row in found.rows] == [
        (row.id, row.path, row.crop) for row in benchmark_rows
    ]
    points = (np.vstack([row.keypoints.xy for row in rows]) for rows in (found.rows, benchmark_rows))
    np.testing.assert_allclose(*points, atol=1e-6)


@pytest.mark.parametrize("text", ["objects", "strings", "arrow"])
def test_a_pickle_of_pandas_3(text):
    rows, sample = read(SAMPLES / f"pandas_{text}.pkl").rows, read_labels(SAMPLES / "labels.json")[0]
    assert [(row.path, row.calibration, row.tips) for row in rows] == [
        (row.path, row.calibration, row.tips) for row in sample
    ]


@pytest.mark.parametrize(("name", "folder"), [("monday.pkl", "monday"), ("labels.pkl", "")])
def test_a_pickle_of_deepdarts_labelling_tool(tmp_path, name, folder):
    """From pandas 1.3.5. It has no folder column, and a row that is not labelled yet."""
    (tmp_path / name).write_bytes((SAMPLES / "pandas_13.pkl").read_bytes())
    found = read(tmp_path / name)
    assert [(row.folder, row.name, row.tips, row.crop) for row in found.rows] == [
        (folder, "IMG_0.JPG", (), (10, 790, 20, 780)),
        (folder, "IMG_3.JPG", ((0.5, 0.275),), (10, 790, 20, 780)),
    ]
    assert (found.bad, found.left_out.total()) == ([], 1)


@pytest.mark.parametrize("call", [os.mkdir, partial(os.mkdir, mode=0o700)])
def test_a_pickle_runs_nothing(tmp_path, call):
    class MakesAFolder:
        def __reduce__(self):
            return call, (str(tmp_path / "made"),)

    (tmp_path / "labels.pkl").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(DartlitError, match="mkdir, which is not allowed"):
        read(tmp_path / "labels.pkl")
    assert not (tmp_path / "made").exists()


def test_roboflows_folder_is_the_one_beside_the_file(tmp_path):
    other_tools.roboflow_yolo(tmp_path, *random_set(3)[1:])
    rows, images, names = random_set(0)
    found = read(other_tools.roboflow_yolo(tmp_path / "inner", images, names))
    assert_same_points(found, rows)
    assert {row.split for row in found.rows} == {"train"}


def test_a_skeleton_and_a_track_of_cvat(tmp_path):
    corners = {"top": "44,13", "bottom": "56,87", "left": "13,56", "right": "87,44"}
    points = "".join(f'<points label="{name}" outside="0" points="{at}"/>' for name, at in corners.items())
    (tmp_path / "a.xml").write_text(
        "<annotations><meta><task><original_size><width>100</width><height>100</height></original_size></task>"
        f'</meta><track label="board"><skeleton frame="4">{points}</skeleton></track><track label="dart">'
        '<points frame="4" points="50,30;20,40"/></track><track label="dart">'
        '<points frame="4" outside="1" points="60,60"/></track></annotations>'
    )
    (row,) = read(tmp_path / "a.xml").rows
    assert (row.name, row.calibration[2], row.tips) == (
        "frame_000004.PNG",
        (0.13, 0.56),
        ((0.5, 0.3), (0.2, 0.4)),
    )


def test_predictions_that_no_person_changed_are_model_labelled(tmp_path):
    source = other_tools.label_studio(tmp_path, *random_set(0)[1:])
    tasks = json.loads(source.read_bytes())
    for task in tasks[:3]:
        task["predictions"] = [{"result": list(task["annotations"][0]["result"])}]
    tasks[0]["annotations"] = []
    tasks[2]["annotations"][0]["result"].pop()
    tasks[3]["annotations"].pop(0)
    source.write_text(json.dumps(tasks))
    assert [row.is_model_labelled for row in read(source).rows] == [True, True, False, False, False]


@pytest.mark.parametrize("name", ["a.json", "a.xml", "a.yaml", "a.pkl", "classes.txt"])
def test_a_pipe_is_not_waited_for(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(DartlitError, match="a pipe that nothing writes to"):
        read(tmp_path / name)


def test_a_pipe_with_a_writer_is_read():
    reader, writer = os.pipe()
    os.write(writer, (SAMPLES / "labels.json").read_bytes())
    os.close(writer)
    assert read_labels(Path(f"/dev/fd/{reader}")) == read_labels(SAMPLES / "labels.json")
    os.close(reader)


@pytest.mark.parametrize("write", [other_tools.coco_boxes, other_tools.label_studio, other_tools.labelme])
def test_a_nul_in_a_name_spoils_only_its_row(tmp_path, write):
    source = write(tmp_path, *random_set(0)[1:])
    for file in files_in(tmp_path):
        file.write_text(file.read_text().replace("000002.jpg", "00\\u000002.jpg"))
    found = read(source, images=tmp_path)
    assert (len(found.rows), ["NUL" in row.cause for row in found.bad]) == (5, [True])


def test_cvats_frames_that_end_the_tracks_are_left_out(tmp_path):
    corners = {"top": "44,13", "bottom": "56,87", "left": "13,56", "right": "87,44", "dart": "50,30"}
    tracks = "".join(
        f'<track label="{name}"><points frame="4" outside="0" points="{at}"/>'
        f'<points frame="5" outside="1" points="{at}"/></track>'
        for name, at in corners.items()
    )
    size = "<original_size><width>100</width><height>100</height></original_size>"
    (tmp_path / "a.xml").write_text(f"<annotations><meta><task>{size}</task></meta>{tracks}</annotations>")
    found = read(tmp_path / "a.xml")
    assert [row.name for row in found.rows] == ["frame_000004.PNG"]
    assert found.left_out == {"frames whose shapes are all outside": 1}


def test_the_newest_annotation_of_a_json_min_task_holds(tmp_path):
    rows, images, names = random_set(0)
    source = other_tools.label_studio_min(tmp_path, images, names)
    tasks = [
        task | {"id": index, "updated_at": "2025-02"}
        for index, task in enumerate(json.loads(source.read_bytes()))
    ]
    older = [tasks[index] | {"kp": tasks[5]["kp"], "updated_at": "2025-01"} for index in (0, 1)]
    source.write_text(json.dumps([older[0], *tasks, older[1]]))
    assert_same_points(found := read(source), rows)
    assert found.left_out.total() == 2

    darts = next(task for task in tasks if len(task["kp"]) > 4)
    source.write_text(json.dumps([darts | {"again": darts["kp"]}]))
    assert "two annotations" in read(source).bad[0].cause


@pytest.mark.parametrize("write", [other_tools.label_studio, other_tools.label_studio_min])
def test_label_studios_size_shows_an_ignored_rotation(tmp_path, write):
    source = write(tmp_path, *random_set(0)[1:])
    stated = '"original_width": 640, "original_height": 480,'
    key = '"value"' if write is other_tools.label_studio else '"x"'
    source.write_text(source.read_text().replace(key, stated + key))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (64, 48)).save(tmp_path / "000001.jpg", exif=exif)
    Image.new("RGB", (64, 48)).save(tmp_path / "000002.jpg")
    (bad,) = read(source).bad
    assert re.search("000001.jpg.*ignored its EXIF rotation", str(bad))


def test_labelme_leaves_out_the_photos_that_have_no_file(tmp_path):
    rows, images, names = random_set(0)
    other_tools.labelme(tmp_path, images, names)
    other_tools.put_photos(tmp_path / "day", [*images, "new.jpg"])
    (tmp_path / "labels.txt").write_text("__ignore__\n" + "\n".join(names))
    assert_same_points(found := read(tmp_path), rows)
    assert (found.rows[0].folder, found.left_out) == ("day", {"images that are not labelled yet": 1})


@pytest.mark.parametrize(
    ("write", "pattern", "replacement"),
    [
        (other_tools.coco_boxes, r"\d+\.\d{3,}", r'"\g<0>"'),
        (other_tools.label_studio, '"dart"', r'"\\uff44\\uff41\\uff52\\uff54"'),
        (other_tools.labelme, '"point"', '"Point "'),
    ],
    ids=["quoted-numbers", "full-width-letters", "shape-in-capitals"],
)
def test_other_spellings(tmp_path, write, pattern, replacement):
    rows, images, names = random_set(0)
    write(tmp_path, images, names)
    for file in files_in(tmp_path):
        file.write_text(re.sub(pattern, replacement, file.read_text()))
    assert_same_points(read(tmp_path), rows)
