import numpy as np
import pytest
from scipy.stats import binomtest

from dartlit.domain.board import STANDARD_BOARD
from dartlit.domain.comparison import compare, sign_flip_p
from dartlit.domain.metrics import share_interval, summarise, wilson_interval
from dartlit.domain.outcomes import judge
from dartlit.domain.selection import Prediction

POINTS = STANDARD_BOARD.calibration_mm
SINGLE_20, TREBLE_20, SINGLE_3 = [0, -96], [0, -99], [0, 50]


def outcome(labelled, predicted, found=POINTS, truth=POINTS):
    tips = [np.array(points, dtype=float).reshape(-1, 2) for points in (labelled, predicted)]
    return judge(Prediction(found, tips[1], np.ones(len(predicted))), truth, tips[0], STANDARD_BOARD)


RIGHT = outcome([SINGLE_20, SINGLE_3], [SINGLE_3, [1, -96]])
WRONG = outcome([SINGLE_20], [TREBLE_20])


@pytest.mark.parametrize(
    ("judged", "cause", "error"),
    [
        (RIGHT, None, 0),
        (WRONG, "tip_across_wire", 40),
        (outcome([SINGLE_20], [SINGLE_20], found=None), "board_not_found", 20),
        (outcome([], [], found=None), "board_not_found", 0),
        (outcome([SINGLE_20, [1, -96]], [SINGLE_20]), "dart_missed", 20),
        (outcome([SINGLE_20], [SINGLE_20, SINGLE_3]), "dart_invented", 3),
        (outcome([], [SINGLE_3], truth=None), "board_invented", 3),
        (outcome([], [], found=None, truth=None), None, 0),
    ],
)
def test_causes(judged, cause, error):
    assert (judged.cause, judged.score_error) == (cause, error)


def test_figures():
    cancelling = outcome([TREBLE_20], [[0, -50], [0, -60], [0, -70]])
    figures = summarise([RIGHT, WRONG, cancelling, outcome([SINGLE_3], [], found=None)])
    assert (figures["images"], figures["pcs"], figures["segments_right"]) == (4, 50, 25)
    assert (figures["mase"], figures["boards_found"]) == (43 / 4, 75)
    assert (figures["tip_precision"], figures["tip_recall"], figures["tip_error_mm"]) == (50, 60, 1)
    assert sum(figures["causes"].values()) == 3


@pytest.mark.parametrize(
    ("judged", "right", "darts"),
    [
        (RIGHT, 2, 2),
        (WRONG, 0, 1),
        (outcome([SINGLE_20, SINGLE_3], [SINGLE_20]), 1, 2),
        (outcome([SINGLE_20], [SINGLE_20, SINGLE_3]), 1, 2),
        # The right segment, but too far away to be that dart.
        (outcome([SINGLE_20], [[0, -50]]), 0, 2),
        (outcome([SINGLE_20], [SINGLE_20, SINGLE_3], found=None), 0, 1),
        (outcome([], [SINGLE_3], truth=None), 0, 1),
    ],
)
def test_darts_right_counts_the_labelled_darts_and_the_invented_ones(judged, right, darts):
    figures = summarise([judged])
    assert figures["darts_right"] == 100 * right / darts
    low, high = figures["darts_right_interval"]
    assert low <= wilson_interval(right, darts)[0] < wilson_interval(right, darts)[1] <= high


def test_empty_boards_give_a_pcs_and_no_darts_right():
    figures = summarise([outcome([], [])])
    assert (figures["pcs"], figures["darts_right"], figures["darts_right_interval"]) == (100, None, None)


def test_a_misplaced_board_is_a_calibration_error_and_no_tip_error():
    figures = summarise([outcome([SINGLE_20], [SINGLE_20], found=POINTS + np.array([0, 2]))])
    assert (figures["calibration_error_mm"], figures["tip_error_mm"], figures["pcs"]) == (2, 0, 0)


@pytest.mark.parametrize(("right", "images"), [(0, 10), (29, 53), (53, 53), (1894, 2000)])
def test_interval_agrees_with_scipy(right, images):
    expected = binomtest(right, images).proportion_ci(method="wilson")
    alone = share_interval([1] * right + [0] * (images - right), [1] * images, None)
    assert alone == wilson_interval(right, images) == pytest.approx(100 * np.array(expected), abs=0.006)


@pytest.mark.parametrize("right", [0, 3, 10])
def test_photographing_each_visit_three_times_makes_no_figure_surer(right):
    first, second = [WRONG] * 10, [RIGHT] * right + [WRONG] * (10 - right)
    visits = list("abcdefghij") * 3
    once, thrice = summarise(second), summarise(second * 3, visits)
    for key in ("pcs_interval", "darts_right_interval"):
        assert thrice[key] == once[key]
    once, thrice = compare(first, second), compare(first * 3, second * 3, visits)
    for key in ("pcs_difference_interval", "p_value"):
        assert thrice[key] == once[key]


def test_the_interval_holds_the_truth_where_a_wrong_dart_spoils_the_rest_of_its_visit():
    rng, visits = np.random.default_rng(0), np.repeat(np.arange(20), 3).astype(str)
    truth, held = 100 * np.mean([0.8, 0.8**2, 0.8**3]), {"visits": 0, "photos": 0}
    for _ in range(1000):
        right = np.cumprod(rng.random((20, 3)) < 0.8, axis=1).ravel()
        for name, draws in (("visits", visits), ("photos", None)):
            low, high = share_interval(right, [1] * 60, draws)
            held[name] += low <= truth <= high
    assert held["photos"] < 870 < 930 < held["visits"] < 975


@pytest.mark.parametrize(("first", "second"), [(0, 1), (3, 3), (2, 12), (1500, 1400)])
def test_mcnemar_agrees_with_scipy(first, second):
    assert sign_flip_p([-1] * first + [1] * second + [0] * 5) == pytest.approx(
        binomtest(first, first + second).pvalue
    )


def test_comparison():
    clear = compare([WRONG] * 8 + [RIGHT] * 12, [RIGHT] * 20)
    assert (clear["pcs_difference"], clear["only_second_right"], clear["significant"]) == (40, 8, True)
    assert 0 < clear["pcs_difference_interval"][0] < 40 < clear["pcs_difference_interval"][1]
    same = compare([RIGHT, WRONG], [RIGHT, WRONG])
    assert (same["p_value"], same["significant"]) == (1, False)
