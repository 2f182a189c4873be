from dataclasses import replace

import pytest

from dartlit.data.labels.folds import hold_out
from dartlit.data.labels.rows import SetFacts
from dartlit.data.labels.splits import Splits
from dartlit.errors import DartlitError
from tests.scenes import CLEAR_ROW


def folder(set_name, name, visits):
    path = f"{set_name}/{name}"
    return [
        replace(
            CLEAR_ROW,
            folder=path,
            name=f"{number}.jpg",
            visit=f"{path}/{number // 3}",
            of_set=SetFacts(set_name),
        )
        for number in range(3 * visits)
    ]


PARTS = [
    Splits(folder("b", "one", 4) + folder("b", "two", 2), folder("b", "val", 2), folder("b", "test", 1)),
    Splits(folder("a", "one", 4), [], []),
]


@pytest.mark.parametrize(
    ("unit", "sizes"), [("set", [24, 12]), ("folder", [18, 18]), ("visit", [9, 9, 9, 9])]
)
def test_every_row_is_tested_once_and_never_beside_its_visit(unit, sizes):
    folds = [hold_out(PARTS, unit, len(sizes), fold, 0.2) for fold in range(len(sizes))]
    assert sorted(len(fold.test) for fold in folds) == sorted(sizes)
    every_row = sorted(row.path for part in PARTS for row in part.train + part.val)
    assert sorted(row.path for fold in folds for row in fold.test) == every_row
    for fold in folds:
        assert sorted(row.path for split in fold for row in split) == every_row
        assert sum(len({row.visit for row in split}) for split in fold) == 12
        assert (bool(fold.val), "b/val" in {row.folder for row in fold.train}) == (True, False)


def test_there_must_be_enough_to_go_round():
    with pytest.raises(DartlitError, match=r"5 folds need as many folders.* there are 4"):
        hold_out(PARTS, "folder", 5, 0, 0.2)
