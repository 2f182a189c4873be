from dataclasses import replace

import pytest

from dartlit.data.labels.rows import Row
from dartlit.data.labels.splits import assign_folders, split_rows
from dartlit.errors import DartlitError, UsageError


def row(folder, number, split=None):
    return Row(f"{folder}{number}", folder, f"img{number}.jpg", ((1, 1),) * 4, (), split=split)


def ids(splits):
    return [" ".join(member.id for member in rows) for rows in splits]


ROWS = [row("a", 1, "val"), row("b", 1, "train"), row("c", 1, "test"), row("d", 1)]


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ({}, ["b1 d1", "a1", "c1"]),
        ({"b": "val"}, ["a1 d1", "b1", "c1"]),
        ({"b": "val", "d": "test"}, ["a1 c1", "b1", "d1"]),
        ({"d": "train"}, ["d1", "a1", "c1"]),
    ],
)
def test_folders_come_before_the_rows_own_split(named, expected):
    assert ids(split_rows(ROWS, named, 0.2)) == expected


def test_a_block_is_contiguous_in_natural_order():
    rows = sorted((row("a", number) for number in range(1, 11)), key=lambda member: member.name)
    assert ids(split_rows(rows, {}, 0.3))[1] == "a10 a8 a9"


def test_a_block_never_interleaves_folders():
    rows = [row(folder, number) for number in range(5) for folder in "ab"]
    assert ids(split_rows(rows, {}, 0.3))[1] == "b2 b3 b4"


def test_a_row_that_has_no_total_trains_but_is_not_scored():
    partial = [replace(member, calibration=(None, *member.calibration[1:])) for member in ROWS[:2]]
    assert ids(split_rows([*partial, row("e", 1, "val")], {}, 0.2)) == ["b1", "e1", ""]


def test_mistakes():
    with pytest.raises(UsageError, match="a is named for two splits: val and test"):
        assign_folders({"val": ["a"], "test": ["b", "a"]})
    with pytest.raises(DartlitError, match=r"folder z\. The folders are: a, b, c, d"):
        split_rows(ROWS, {"z": "val"}, 0.2)
