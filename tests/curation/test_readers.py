import json
import os
import pickle
import re

import numpy as np
import pytest

from dartlit.curation.sources import Reading, read_source
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.label_file import MOST_BYTES
from dartlit.errors import DartlitError
from tests import other_tools
from tests.other_tools import WRITERS, random_set
from tests.running import SAMPLES


def ours(folder, images, names):
    write_labels(folder / "labels.json", random_set(0)[0])
    return folder / "labels.json"


def a_pickle(folder, images, names):
    (folder / "labels.pkl").write_bytes((SAMPLES / "pandas_objects.pkl").read_bytes())
    return folder / "labels.pkl"


def read(source, **options):
    return read_source(source, Reading(**options), source if source.is_dir() else source.parent)


def assert_same_points(found, rows):
    assert (found.bad, [row.name for row in found.rows]) == ([], [row.name for row in rows])
    for theirs, row in zip(found.rows, rows, strict=True):
        expected = [*row.calibration, *sorted(row.tips)]
        np.testing.assert_allclose([*theirs.calibration, *sorted(theirs.tips)], expected, atol=1e-9)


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


def test_a_pickle_runs_nothing(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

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
