from collections import Counter
from dataclasses import replace

import pytest

from dartlit.data.labels.rows import SetFacts
from dartlit.training.data.set_sampler import SetSampler
from tests.scenes import CLEAR_ROW


def rows(weights=(None, None)):
    big, small = (
        replace(CLEAR_ROW, of_set=SetFacts(name, weight=weight))
        for name, weight in zip("ab", weights, strict=True)
    )
    return [big] * 990 + [small] * 10


def draws(sampler, epoch=0):
    sampler.set_epoch(epoch)
    return list(sampler)


@pytest.mark.parametrize(("weights", "small"), [((None, None), 51), ((1, 1), 100), ((9, 1), 20)])
def test_a_set_gets_its_share_and_each_of_its_rows_in_turn(weights, small):
    drawn = Counter(draw.row_index for draw in draws(SetSampler(rows(weights), 200, 0)))
    assert sum(drawn[index] for index in range(990, 1000)) == small
    assert {drawn[index] for index in range(990, 1000)} <= {small // 10, small // 10 + 1}
    assert max(drawn[index] for index in range(990)) == 1


def test_a_draw_depends_on_neither_the_ranks_nor_the_epochs_before():
    unbroken = SetSampler(rows(), 700, 3)
    *_, third = (draws(unbroken, epoch) for epoch in range(3))
    shares = [draws(SetSampler(rows(), 700, 3, rank, 2), 2) for rank in (0, 1)]
    assert shares == [third[0::2], third[1::2]]
    assert [draw.row_index for draw in third] != [
        draw.row_index for draw in draws(SetSampler(rows(), 700, 4), 2)
    ]
