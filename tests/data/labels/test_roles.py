"""Which marks are tips: poses, absent keypoints and outlines."""

import json

import pytest

from dartlit.errors import DartlitError
from tests import other_tools
from tests.other_tools import random_set, read

CORNERS = [(0.44, 0.13), (0.56, 0.87), (0.13, 0.56), (0.87, 0.44)]


def yolo(folder, corner, darts, more=""):
    """Two images, with `corner` formatted for each calibration point."""
    lines = [f"{kind} {corner.format(x=x, y=y)}" for kind, (x, y) in enumerate(CORNERS, 1)]
    for name, own in zip("ab", darts, strict=True):
        (folder / f"{name}.txt").write_text("\n".join(lines + own))
    (folder / "data.yaml").write_text(f"names: [dart, cal1, cal2, cal3, cal4, tip]\n{more}")
    return folder


def tips(source, **mapping):
    found = read(source, mapping=mapping)
    assert found.bad == []
    return [row.tips for row in found.rows]


@pytest.mark.parametrize("outline", ["0 0.6 0.4 0.2 0.08", "0 0.5 0.4 0.6 0.36 0.7 0.38 0.7 0.44"])
def test_the_outline_of_a_dart_is_not_its_tip(tmp_path, outline):
    source = yolo(tmp_path, "{x} {y} 0.02 0.02", [[outline, "5 0.5 0.4 0.02 0.02"]] * 2)
    with pytest.raises(DartlitError, match="centre of a whole dart is not its tip"):
        read(source)
    assert tips(source, dart="ignore") == [((0.5, 0.4),)] * 2
    found = read(yolo(tmp_path, "{x} {y} 0.02 0.02", [[outline], ["0 0.5 0.4 0.04 0.04"] * 2]))
    assert ([row.name for row in found.rows], [row.id for row in found.bad]) == (["b.jpg"], ["a.jpg"])


def test_large_boxes_that_were_made_from_points_are_tips(tmp_path):
    assert tips(yolo(tmp_path, "{x} {y} 0.15 0.15", [["0 0.5 0.4 0.15 0.15"], []])) == [((0.5, 0.4),), ()]


def test_poses_that_are_read_as_polygons_are_refused(tmp_path):
    with pytest.raises(DartlitError, match="no calibration point"):
        read(yolo(tmp_path, "{x} {y} 0.02 0.02 {x} {y}", [[], []]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "coco.json",
            '{"categories": [{"id": 1, "name": "dart"}], "annotations": [{"image_id": 1, "category_id": 1, '
            '"bbox": [50, 40, 20, 5]}], "images": [{"id": 1, "file_name": "a", "width": 99, "height": 99}]}',
        ),
        (
            "cvat.xml",
            '<annotations><image name="a" width="100" height="100">'
            '<ellipse label="dart" cx="60" cy="40" rx="10" ry="2"/></image></annotations>',
        ),
        (
            "studio.json",
            '[{"img": "a.jpg", "b": [{"x": 50, "y": 40, "width": 20, "height": 5, '
            '"rectanglelabels": ["dart"]}]}]',
        ),
        (
            "labelme.json",
            '{"shapes": [{"label": "dart", "points": [[50, 40], [70, 38], [70, 44]]}], '
            '"imagePath": "a.jpg", "imageWidth": 100, "imageHeight": 100}',
        ),
    ],
)
def test_outlines_in_other_formats(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(DartlitError, match="centre of a whole dart is not its tip"):
        read(tmp_path / name)


def test_a_pose_of_tip_and_flight_is_one_dart(tmp_path):
    darts = [["0 0.6 0.4 0.2 0.1 0.5 0.4 2 0.7 0.45 2"], []]
    source = yolo(tmp_path, "{x} {y} 0.02 0.02 {x} {y} 2 0 0 0", darts, "kpt_shape: [2, 3]")
    with pytest.raises(DartlitError, match=r"a dart has one tip.\n.*--map dart:1=dart"):
        read(source)
    for mapping in ({"dart:1": "dart"}, {"dart:2": "ignore"}):
        assert tips(source, **mapping) == [((0.5, 0.4),), ()]
    yolo(
        tmp_path,
        "{x} {y} 0.02 0.02 {x} {y} 2 0 0 0",
        darts,
        "kpt_shape: [2, 3]\nkpt_names: {0: [tip, flight]}",
    )
    assert tips(source) == [((0.5, 0.4),), ()]


def test_cvats_pairs_of_points_are_poses(tmp_path):
    corners = "".join(f'<points label="cal{n}" points="{x},{y}"/>' for n, (x, y) in enumerate(CORNERS, 1))
    darts = '<points label="dart" points="0.5,0.4;0.7,0.4"/><points label="dart" points="0.3,0.2;0.5,0.2"/>'
    source = tmp_path / "a.xml"
    source.write_text(
        f'<annotations><image name="a" width="1" height="1">{corners}{darts}</image></annotations>'
    )
    with pytest.raises(DartlitError, match="a dart has one tip"):
        read(source)
    assert tips(source, **{"dart:1": "dart"}) == [((0.5, 0.4), (0.3, 0.2))]


@pytest.mark.parametrize(("absent", "flag"), [("-1 -1", ""), ("-0.001 0.5", ""), ("-0.01 -0.01", " 2")])
def test_an_absent_keypoint_is_no_dart(tmp_path, absent, flag):
    darts = [[f"0 0.5 0.5 0.1 0.1 {point}{flag}"] for point in (absent, "0.5 0.4")]
    source = yolo(tmp_path, "{x} {y} 0.1 0.1 {x} {y}" + flag, darts, f"kpt_shape: [1, {2 + bool(flag)}]")
    assert tips(source) == [(), ((0.5, 0.4),)]


@pytest.mark.parametrize("absent", [[-1, -1, 1], [5, 5, -1]])
def test_an_absent_keypoint_of_coco(tmp_path, absent):
    rows, images, names = random_set(0)
    source = other_tools.coco_keypoints(tmp_path, images, names)
    source.write_text(json.dumps(json.loads(source.read_bytes())).replace("[0, 0, 0]", str(absent)))
    other_tools.assert_same_points(read(source), rows)


def test_a_declared_class_does_not_hide_darts_of_another_name(tmp_path):
    _, images, names = random_set(0)
    renamed = {
        key: [(name.replace("dart", "Pfeil"), x, y) for name, x, y in own] for key, own in images.items()
    }
    with pytest.raises(DartlitError, match=r"(?s)no class stands for dart.*--map Pfeil=dart"):
        read(other_tools.roboflow_yolo(tmp_path, renamed, [*names, "Pfeil"]))
