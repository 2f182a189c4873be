import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from dartlit.data.datasets.image_folder import ImageFolder
from dartlit.data.datasets.photos import PhotoSet
from dartlit.data.datasets.visits import find_groups
from dartlit.data.labels.json_file import read_labels, write_labels
from dartlit.data.labels.splits import grouped, split_rows
from dartlit.domain.board import STANDARD_BOARD
from dartlit.errors import DartlitError
from tests.running import dartlit
from tests.scenes import CLEAR_ROW


def visits(count, darts=3):
    """Rows of one folder that show one dart more each, until the board is cleared."""
    rows = []
    for visit in range(count):
        tips = tuple((0.3 + 0.04 * visit, 0.4 + 0.1 * dart) for dart in range(darts))
        for thrown in range(1, darts + 1):
            name = f"img{len(rows)}.jpg"
            rows.append(replace(CLEAR_ROW, id=name, name=name, tips=tips[:thrown]))
    return rows


def numbers(rows):
    return sorted(int(row.name[3:-4]) for row in rows)


def split(rows, fraction=0.2):
    return split_rows(rows, {}, fraction, find_groups(rows, {}))


@pytest.mark.parametrize(("fraction", "first"), [(0.01, 18), (0.2, 18), (0.25, 15), (0.99, 3)])
def test_the_block_begins_with_a_visit(fraction, first):
    splits = split(visits(7), fraction)
    assert (numbers(splits.train), numbers(splits.val)) == (list(range(first)), list(range(first, 21)))


def test_a_stated_split_that_parts_a_visit_is_mended_and_a_named_folder_is_not():
    rows = visits(3)
    rows[3], rows[8] = replace(rows[3], split="val"), replace(rows[8], split="test")
    assert list(map(numbers, split(rows))) == [[0, 1, 2, 6, 7, 8], [3, 4, 5], []]
    rows[1] = replace(rows[1], folder="kept")
    splits = split_rows(rows, {"kept": "val"}, 0.2, {row.path: "one" for row in rows})
    assert numbers(splits.val) == [1]


def test_the_block_holds_a_persons_labels():
    rows = [replace(row, labelled_by="model-labelled") for row in visits(4)]
    assert split(rows).val == []
    rows[4] = replace(rows[4], labelled_by=None)
    assert numbers(split(rows).val) == [3, 4, 5]


def test_the_real_visits_are_found_from_their_labels_and_pictures(real_data):
    root = real_data / "photos/faceon"
    rows = [row for row in read_labels(root / "labels.json")[0] if row.folder == "d1_03_31_2020"]
    rows, _, thumbnails = ImageFolder(root).check_with_thumbnails(rows)
    counts = [[len(row.tips) for row in group] for group in grouped(rows, find_groups(rows, thumbnails))]
    assert all(group == sorted(set(group)) for group in counts)
    assert len(counts) == sum(len(row.tips) <= 1 for row in rows)


@pytest.fixture
def with_a_copy(rendered, tmp_path):
    """A set with no stated split, whose last photo is a darker and smaller copy of its fourth."""
    root = shutil.copytree(rendered, tmp_path / "set")
    rows = [replace(row, split=None) for row in read_labels(root / "labels.json")[0]]
    original = next(row for row in rows if row.path == "train/000003.jpg")
    darker = Image.open(root / original.path).point(lambda level: 0.9 * level)
    darker.resize((416, 416)).save(root / "val/copy.jpg", quality=60)
    write_labels(root / "labels.json", [*rows, replace(original, id="copy", folder="val", name="copy.jpg")])
    return root


def test_a_near_copy_stays_out_of_the_block(with_a_copy):
    for trusted in (False, True):
        splits, _ = PhotoSet(with_a_copy, trust_split=trusted).load(STANDARD_BOARD)
        assert (len(splits.val), "copy" in [row.id for row in splits.val]) == (5, trusted)


def test_a_set_of_one_visit_cannot_be_split(rendered, tmp_path):
    rows = visits(1)
    for row in rows:
        shutil.copy(rendered / "val/000001.jpg", tmp_path / row.name)
    write_labels(tmp_path / "labels.json", rows)
    with pytest.raises(DartlitError, match="needs photos of other darts"):
        PhotoSet(tmp_path).load(STANDARD_BOARD)


def test_check_sees_a_visit_that_a_moving_camera_shows_on_both_sides(rendered, tmp_path, capsys):
    rows = visits(1, darts=2)
    for number, row in enumerate(rows):
        shutil.copy(rendered / f"val/00000{number}.jpg", tmp_path / row.name)
    write_labels(tmp_path / "labels.json", [rows[0], replace(rows[1], split="val")])
    dartlit("check", tmp_path, "--json", "--html", tmp_path / "check.html")
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [finding["image"] for finding in findings if finding["kind"] == "leak"] == ["img1.jpg"]
