"""Each rule that stands between the net's answers and an observation."""

import numpy as np
import pytest

from dartlit.data.synthetic.film.script import Moment
from dartlit.domain.detections import Detections
from dartlit.domain.projection import Projection
from dartlit.domain.visits import Throw
from dartlit.inference.changes import Changes
from dartlit.inference.difference import SIDE
from dartlit.inference.follow.bare import BareBoard
from dartlit.inference.follow.standing import Standing
from tests.games import darts, film_camera
from tests.scenes import CLEAR_ROW

PROJECTION = Projection(CLEAR_ROW.calibration_xy)
OLD, BESIDE, FAR, FURTHER = (0.5, 0.3), (0.505, 0.305), (0.6, 0.6), (0.3, 0.6)
THROWN, KNOCKED, PULLED, STILL = 0.9, 0.0, -0.9, None


def tips(confidences):
    return Detections.of_darts(
        np.reshape(list(confidences), (-1, 2)), np.array(list(confidences.values()), float)
    )


def observe(growth, came=(), present=(), went=(), differing=(OLD, FAR) * 100, left=None):
    """With one known dart. It gives the tips that are believed, and whether that dart stands."""
    changes = Changes(
        *(tips(dict(own)) for own in (came, present, went)), np.zeros((1, 1)), np.reshape(differing, (-1, 2))
    )
    known = Throw(1, 1, 1, PROJECTION.to_board(np.array(OLD)), 0.9, [])
    seen = Standing(0).observe(changes, growth, left, PROJECTION, [known], 0.45)
    believed = [tuple(PROJECTION.to_image(tip.xy_mm).round(3)) for tip in seen.tips if tip.evidence >= 1]
    return believed, seen.standing.get(1)


@pytest.mark.parametrize(
    ("growth", "said", "believed"),
    [
        pytest.param(THROWN, {"came": {BESIDE: 0.35}}, [BESIDE], id="an unsure tip where the picture grew"),
        pytest.param(THROWN, {"came": {FAR: 0.35}, "differing": [FAR] * 20}, [], id="but only by a speck"),
        pytest.param(KNOCKED, {"came": {BESIDE: 0.7}}, [], id="a dart that sags"),
        pytest.param(THROWN, {"came": {BESIDE: 0.9, FAR: 0.95}}, [FAR], id="a throw that knocks a dart"),
        pytest.param(THROWN, {"came": {FAR: 0.95, FURTHER: 0.6}}, [FAR], id="one lands at a time"),
        pytest.param(STILL, {"came": {FAR: 0.95, FURTHER: 0.6}}, [FAR, FURTHER], id="but not in stills"),
        pytest.param(THROWN, {"came": {FAR: 0.1}, "present": {FAR: 0.9}}, [FAR], id="surely there"),
        pytest.param(THROWN, {"came": {OLD: 0.1}, "present": {OLD: 0.9}}, [], id="surely there before"),
        pytest.param(THROWN, {"came": {FAR: 0.9}, "differing": []}, [], id="nothing differs"),
    ],
)
def test_which_tips_are_throws(growth, said, believed):
    assert observe(growth, **said)[0] == believed


@pytest.mark.parametrize(
    ("growth", "said", "stands"),
    [
        pytest.param(KNOCKED, {"went": {BESIDE: 0.9}}, False, id="went"),
        pytest.param(KNOCKED, {"went": {BESIDE: 0.6}, "present": {OLD: 0.9}}, True, id="only moved"),
        pytest.param(THROWN, {"came": {FAR: 0.9}}, None, id="hidden by a throw"),
        pytest.param(PULLED, {}, False, id="unseen in a takeout"),
        pytest.param(PULLED, {"differing": [FAR]}, None, id="another is pulled"),
        pytest.param(
            PULLED, {"differing": [FAR], "left": np.array([FURTHER])}, False, id="never stood there"
        ),
        pytest.param(
            PULLED, {"present": {OLD: 0.8}, "left": np.array([FAR])}, False, id="a mark on the board"
        ),
        pytest.param(PULLED, {"present": {OLD: 0.8}, "left": np.array([BESIDE])}, True, id="left behind"),
        pytest.param(STILL, {"went": {FAR: 0.4}}, False, id="unseen in a still where something went"),
        pytest.param(
            STILL, {"came": {BESIDE: 0.9}, "present": {BESIDE: 0.9}, "went": {OLD: 0.9}}, False, id="replaced"
        ),
    ],
)
def test_whether_a_dart_stands(growth, said, stands):
    assert observe(growth, **said)[1] is stands


@pytest.mark.parametrize(
    ("then", "now", "growth"),
    [(darts(0), darts(0, 1), 1), (darts(0, 1), Moment({0: 0.0, 1: 1.0}), 0), (darts(0, 1), darts(1), -1)],
    ids=["thrown", "knocked", "pulled"],
)
def test_growth_tells_a_throw_from_a_knock_though_the_camera_has_slipped(then, now, growth):
    bare, before, image = (film_camera().shoot(own) for own in (darts(), then, now))
    rows, columns = np.nonzero(np.abs(image.astype(int) - before).max(axis=2) > 50)
    differing = np.unique(np.column_stack([columns, rows]) * SIDE // len(image), axis=0) / SIDE + 0.5 / SIDE
    slip = np.array([[1, 0, 9 / len(image)], [0, 1, 0], [0, 0, 1]])
    slipped = BareBoard(np.roll(bare, 18, axis=1)).moved(slip).moved(slip)
    assert slipped.growth(before, image, differing) == pytest.approx(growth, abs=0.3)


def test_a_switch_to_grey_is_no_growth():
    colour = film_camera().shoot(darts())
    grey = np.dstack(3 * [colour.max(axis=2)])
    everywhere = np.random.default_rng(0).uniform(0.3, 0.7, (200, 2))
    assert BareBoard(colour).growth(colour, grey, everywhere) == 0
