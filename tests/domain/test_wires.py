import numpy as np
import pytest

from dartlit.domain.board import STANDARD_BOARD, polar_to_board
from dartlit.domain.wires import nearest_wire


@pytest.mark.parametrize(
    ("xy", "distance", "across"),
    [
        ((0.7, -102.1), 4.7, "20"),
        ((0, 0), 6.35, "B"),
        ((2.3, -14.7), 1.02, "20"),  # beside where a wire would run, if the bull had any
        ((-7, -50), 0.91, "5"),
        ((0, 169), 1, "0"),
        ((28.2, -177.8), 10.02, "D1"),
    ],
)
def test_examples(xy, distance, across):
    wire = nearest_wire(STANDARD_BOARD, *xy)
    assert (wire.distance_mm, wire.across.segment) == (pytest.approx(distance, abs=0.01), across)


def test_the_score_holds_up_to_that_distance_and_changes_just_beyond():
    def scores_around(xy, reach):
        return {STANDARD_BOARD.score_at(*point) for point in xy + polar_to_board(reach, np.arange(360))}

    rng = np.random.default_rng(0)
    for xy in polar_to_board(rng.uniform(0, 190, 200), rng.uniform(0, 360, 200)):
        wire = nearest_wire(STANDARD_BOARD, *xy)
        assert scores_around(xy, 0.99 * wire.distance_mm) == {STANDARD_BOARD.score_at(*xy)}
        assert wire.across in scores_around(xy, 1.01 * wire.distance_mm)
        assert wire.across.value != STANDARD_BOARD.score_at(*xy).value
