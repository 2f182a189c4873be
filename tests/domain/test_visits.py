import numpy as np
import pytest

from dartlit.domain.fusion import Measurement, fuse
from dartlit.domain.visits import Fall, Observation, Throw, Visits

QUIET = Observation(False)


def tip(x, y=0, camera=0, evidence=2.0, errors=(1, 1)):
    return Measurement(camera, np.array([x, y], float), np.diag(np.array(errors, float) ** -2), 0.8, evidence)


def sees(*tips, stand=(), gone=()):
    return Observation(True, tips, dict.fromkeys(stand, True) | dict.fromkeys(gone, False))


def told(looks):
    """Each look is one camera's observation, or a list with None for a camera that is blocked."""
    visits, words = Visits(), []
    for look in looks:
        cameras = enumerate(look if isinstance(look, list) else [look])
        for event in visits.update({camera: own for camera, own in cameras if own is not None}):
            if isinstance(event, Throw):
                words.append(f"{event.visit}.{event.dart}@{event.xy_mm[0]:.0f}")
            else:
                words.append(
                    f"fell{event.throw.dart}" if isinstance(event, Fall) else f"out{len(event.throws)}"
                )
    return " ".join(words)


ONE = [sees(tip(10))]
TWO = [*ONE, sees(tip(20), stand=[1])]
THREE = [*TWO, sees(tip(30), stand=[1, 2])]
VISIT = "1.1@10 1.2@20 1.3@30"


@pytest.mark.parametrize(
    ("looks", "events"),
    [
        pytest.param([sees(), QUIET, []], "", id="nothing"),
        pytest.param([sees(tip(10, evidence=0.9))], "", id="too unsure"),
        pytest.param([*ONE, sees(gone=[1]), sees(tip(5))], "1.1@10 out1 2.1@5", id="a visit of one"),
        pytest.param([*THREE, sees(gone=[1, 2, 3]), sees()], f"{VISIT} out3", id="all at once"),
        pytest.param([*THREE, sees(stand=[1], gone=[2, 3])], VISIT, id="one is still in"),
        pytest.param(
            [*THREE, sees(stand=[1], gone=[2, 3]), sees(gone=[1, 2, 3])], f"{VISIT} out3", id="singly"
        ),
        pytest.param([*TWO, sees(tip(5), gone=[1, 2])], "1.1@10 1.2@20 out2 2.1@5", id="out and in"),
        pytest.param(
            [*TWO, sees(tip(30), stand=[2], gone=[1])], "1.1@10 1.2@20 fell1 1.3@30", id="knocked out"
        ),
        pytest.param(
            [*TWO, *[sees(stand=[2], gone=[1])._replace(was_touched=False)] * 2],
            "1.1@10 1.2@20 fell1",
            id="fell out",
        ),
        pytest.param([*ONE, sees(tip(20))], "1.1@10 1.2@20", id="hidden"),
        pytest.param([*THREE, sees(tip(40), stand=[1, 2, 3])], f"{VISIT} 1.4@40", id="a fourth"),
        pytest.param([*THREE, sees(tip(5), stand=[1, 2], gone=[3])], f"{VISIT} out3 2.1@5", id="left behind"),
        pytest.param([sees(tip(20, evidence=1.2), tip(10))], "1.1@10 1.2@20", id="two at once"),
    ],
)
def test_one_camera(looks, events):
    assert told(looks) == events


ALL = [sees(tip(10, camera=camera)) for camera in range(3)]


@pytest.mark.parametrize(
    ("looks", "events"),
    [
        pytest.param([[sees(tip(9)), sees(tip(11, camera=1))]], "1.1@10", id="fused"),
        pytest.param([[*ALL[:2], sees(tip(60, camera=2))]], "1.1@10", id="one is far out"),
        pytest.param([[ALL[0], sees(tip(60, camera=1, evidence=1.5))]], "1.1@10", id="two disagree"),
        pytest.param([[ALL[0], QUIET, QUIET]], "", id="outvoted"),
        pytest.param([[sees(tip(10, evidence=9)), QUIET, QUIET]], "", id="however sure"),
        pytest.param([[sees(tip(10, evidence=9)), QUIET]], "1.1@10", id="hidden from the other"),
        pytest.param(
            [[sees(tip(10, camera=own, evidence=0.6)) for own in range(3)]], "", id="all see a knock"
        ),
        pytest.param([[ALL[0], None, None]], "1.1@10", id="two are blocked"),
        pytest.param([[*ALL[:2], None], [None, None, ALL[2]]], "1.1@10", id="one is late"),
        pytest.param([ALL, [None, None, sees(tip(14, camera=2))]], "1.1@10 1.2@14", id="a close second dart"),
        pytest.param(
            [ALL, [sees(gone=[1]), sees(stand=[1]), sees(stand=[1])]], "1.1@10", id="no takeout by one"
        ),
        pytest.param(
            [ALL, [sees(gone=[1]), Observation(False, (), {1: True})]], "1.1@10 out1", id="one is frozen"
        ),
    ],
)
def test_several_cameras(looks, events):
    assert told(looks) == events


def test_a_camera_that_puts_the_dart_elsewhere_makes_no_second_of_it():
    astray = sees(tip(40, camera=2, evidence=7), tip(10, camera=2, evidence=0.15))
    assert told([[sees(tip(10, evidence=7)), sees(tip(10, camera=1, evidence=7)), astray]]) == "1.1@10"


def test_the_last_dart_stands_though_each_camera_takes_it_for_another():
    muddled = [sees(stand=[serial], gone={1, 2, 3} - {serial}) for serial in (1, 2, 3)]
    assert told([*THREE, muddled]) == VISIT
    assert told([*THREE, muddled, [sees(gone=[1, 2, 3])] * 3]) == f"{VISIT} out3"


def test_each_camera_counts_across_its_line_of_sight():
    place = fuse([tip(6, 0, errors=(8, 0.5)), tip(0, 6, camera=1, errors=(0.5, 8))])
    assert place == pytest.approx([0, 0], abs=0.1)
