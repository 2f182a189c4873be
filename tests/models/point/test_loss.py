import math

import pytest
import torch

from dartlit.models.point.coder import BULL, LANDMARK_OFFSET, NEARNESS, TIP, TIP_OFFSET, VoteCoder
from dartlit.models.point.loss import VoteLoss


def terms_of(loss, raw, wanted):
    return {name: term.item() for name, term in loss([raw], [wanted], VoteCoder(32)).items()}


def sure_of_nothing():
    raw = torch.zeros(1, 8, 4, 4)
    raw[:, NEARNESS] = -50
    return raw, torch.zeros_like(raw)


def test_each_term_by_hand():
    raw, wanted = sure_of_nothing()
    wanted[0, TIP, 1, 1:3], raw[0, TIP, 1, 1:3] = 1, 0
    wanted[0, TIP_OFFSET, 1, 1] = torch.tensor([0.5, -0.25])
    wanted[0, BULL, 3, 3], raw[0, BULL, 3, 3] = 1, 0
    wanted[0, LANDMARK_OFFSET, 3, 3] = torch.tensor([0.1, 0.1])
    assert terms_of(VoteLoss(nearness=2, offset=3, calibration=0.5), raw, wanted) == pytest.approx(
        {
            "tip_nearness": 2 * math.log(2),
            "tip_offset": 3 * 0.75 / 2,
            "landmark_nearness": 0.5 * 2 * math.log(2),
            "landmark_offset": 0.5 * 3 * 0.2,
        }
    )


def test_the_votes_of_far_cells_are_free():
    raw, wanted = sure_of_nothing()
    raw[:, NEARNESS.stop :] = 9
    assert sum(terms_of(VoteLoss(), raw, wanted).values()) == pytest.approx(0, abs=1e-9)


def test_a_false_alarm_costs_more_than_a_miss_that_is_as_unsure():
    raw, wanted = sure_of_nothing()
    raw[0, TIP, 0, 0] = 0
    alarm = terms_of(VoteLoss(), raw, wanted)["tip_nearness"]
    wanted[0, TIP, 0, 0] = 1
    assert alarm == pytest.approx(3 * terms_of(VoteLoss(), raw, wanted)["tip_nearness"])
