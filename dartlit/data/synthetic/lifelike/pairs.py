"""A scene as a training sample: one picture, or a pair between which darts came, went or were knocked."""

from dataclasses import replace

import numpy as np

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.data.synthetic.lifelike.intruders import random_intruder
from dartlit.data.synthetic.lifelike.scene import Scene
from dartlit.domain.arrays import Ints

# Of the samples. The rest teach the net to do without the picture before.
PAIR_P = 0.45
# The shares of darts that stand, came and went, in: first throws, later throws, a takeout, darts that are
# pulled one by one, and a throw after a takeout that the camera did not see.
_MIXES = np.array([(0, 1, 0), (0.55, 0.45, 0), (0, 0, 1), (0.6, 0, 0.4), (0.25, 0.4, 0.35)])
_MIX_CHANCES = (0.13, 0.45, 0.04, 0.1, 0.28)
_KNOCKED = 0.25
# The chances of an arm or a person: in the picture, and in the one before.
_INTRUDER_COMES, _INTRUDER_LEAVES = 0.14, 0.04


def draw_sample(scene: Scene, pairs: bool, rng: np.random.Generator) -> Sample:
    """With `pairs`, some samples have a picture before."""
    if not pairs or rng.random() > PAIR_P:
        sample = Sample(scene.photograph(), scene.calibration, Darts.standing(scene.joints))
        return sample.covered_by(scene.arm.alpha) if scene.arm else sample

    states = rng.choice(_MIXES.shape[1], len(scene.joints), p=rng.choice(_MIXES, p=_MIX_CHANCES))
    # From a nudge to a dart that has sagged by a quarter of its length.
    knocks = {
        dart: rng.uniform(0.3, 2) ** 2 for dart in _those(states, DartState.STANDS) if rng.random() < _KNOCKED
    }
    comes, leaves = (
        random_intruder(scene.size, rng) if rng.random() < chance else scene.arm
        for chance in (_INTRUDER_COMES, _INTRUDER_LEAVES)
    )
    image = scene.photograph(_those(states, DartState.STANDS, DartState.CAME), intruder=comes)
    before = scene.photograph(_those(states, DartState.STANDS, DartState.WENT), knocks, leaves, frame=1)
    darts = Darts(scene.joints, states)
    if leaves:
        # What the intruder hid is seen for the first time, or was never seen.
        x, y = (darts.joints[:, 1] * scene.size).clip(0, scene.size - 1).astype(int).T
        was_hidden = leaves.alpha[y, x] > 127
        darts = replace(darts, states=np.where(was_hidden, DartState.CAME, states))
        darts = darts[~was_hidden | (states != DartState.WENT)]
    sample = Sample(image, scene.calibration, darts, before)
    return sample.covered_by(comes.alpha) if comes else sample


def _those(states: Ints, *wanted: DartState) -> list[int]:
    return np.flatnonzero(np.isin(states, wanted)).tolist()
