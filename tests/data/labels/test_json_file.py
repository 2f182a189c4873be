import json

import pytest

from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.rows import Crop, Row
from dartlit.errors import DartlitError
from tests.running import SAMPLES

SAMPLE = SAMPLES / "labels.json"
TEXT = SAMPLE.read_text("utf-8")
POINTS = [[0.44, 0.13], [0.56, 0.87], [0.13, 0.56], [0.87, 0.44]]
GOOD = {"img_folder": "a", "img_name": "b.jpg", "xy": POINTS}


def read(tmp_path, content):
    path = tmp_path / "labels.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(path)


def test_the_stored_sample_opens_whole():
    rows, bad = read_labels(SAMPLE)
    assert ([row.path for row in rows], bad) == (["day 1/img10.jpg", "day 1/img2.jpg", "día 2/img2.jpg"], [])
    assert rows[0].tips == ((0.5, 0.275), (1.02, 0.5))
    calibration = ((0.44, 0.13), None, (0.13, 0.56), (0.87, 0.44))
    assert rows[2] == Row(
        "2", "día 2", "img2.jpg", calibration, ((0.5, 0.5),), Crop(10, 790, 20, 780), "val", "model"
    )
    assert rows[2].keypoints.classes.tolist() == [1, 3, 4, 0]


def test_writing_changes_nothing(tmp_path):
    write_labels(tmp_path / "copy.json", read_labels(SAMPLE)[0])
    assert read_labels(tmp_path / "copy.json") == read_labels(SAMPLE)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n\r\n"),
        TEXT.replace("day 1", r".\\day 1\\"),
        TEXT.replace('"bbox"', '"note": {"by": [1]}, "bbox"'),
        TEXT.replace("[0, 0]", "null"),
        TEXT.replace("[0, 0]", "[-1, -1]"),
        TEXT.replace('"val"', '"Validation"'),
        json.dumps(list(json.loads(TEXT).values())),
    ],
    ids=["bom", "utf-16", "crlf", "backslashes", "extra-keys", "null", "minus-one", "split-spelling", "list"],
)
def test_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == read_labels(SAMPLE)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (GOOD | {"xy": POINTS[:3]}, "only 3"),
        (GOOD | {"xy": [*POINTS, [400, 300]]}, "xy[4] is [400.0, 300.0]: points are fractions"),
        (GOOD | {"xy": [*POINTS, [float("nan"), 0.5]]}, "xy[4][0] is nan"),
        (GOOD | {"xy": [*POINTS, ["0.5", 0.5]]}, "xy[4][0] is '0.5'"),
        (GOOD | {"xy": [*POINTS, [0.5]]}, "xy[4][1] is missing"),
        (GOOD | {"xy": [POINTS[index] for index in (0, 3, 1, 2)]}, "crossed"),
        (GOOD | {"split": "holdout"}, "split is 'holdout'"),
        ({"img_folder": "a", "xy": POINTS}, "img_name is missing"),
        (GOOD | {"img_name": "a\0.jpg"}, "NUL"),
        (GOOD | {"img_name": ""}, "names no file"),
        ([1, 2], "expected an object"),
        (GOOD | {"img_name": "good.jpg"}, "row 0 already labels this image"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_kept(tmp_path, row, cause):
    rows, [bad] = read(tmp_path, json.dumps({"0": GOOD | {"img_name": "good.jpg"}, "7": row}))
    assert (len(rows), bad.id) == (1, "7")
    assert cause in bad.cause


def test_no_points_are_an_image_with_no_board(tmp_path):
    assert read(tmp_path, json.dumps([GOOD | {"xy": []}])) == ([Row("0", "a", "b.jpg", (None,) * 4, ())], [])


def test_a_repeated_key_hides_no_row(tmp_path):
    assert read(tmp_path, TEXT.replace('"1":', '"0":'))[1][0].cause == "its id is repeated"
    assert read(tmp_path, TEXT.replace('"labelled_by"', '"xy"'))[1][0].cause == "the key 'xy' is repeated"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        (TEXT[:200], "line 3"),
        ("{}", "no rows"),
        ("3", "object of rows"),
        ("[" * 10**6, "JSON"),
    ],
    ids=["empty", "cut-off", "no-rows", "number", "bottomless"],
)
def test_a_bad_file(tmp_path, content, cause):
    with pytest.raises(DartlitError, match=cause):
        read(tmp_path, content)
