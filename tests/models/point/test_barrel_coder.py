import numpy as np
import pytest
import torch

from dartlit.data.sample import Darts, DartState, Sample
from dartlit.domain.detections import DART, Keypoints
from dartlit.models.point import Point
from dartlit.models.point.barrel_coder import COVERED, PRECISION, WENT, BarrelCoder
from dartlit.models.point.coder import TIP, TIP_OFFSET
from dartlit.models.point.loss import VoteLoss
from dartlit.models.point.mean_shift import Votes, gather_votes
from dartlit.models.point.task import PointTask

CODER = BarrelCoder(160)
NO_BOARD = Keypoints(np.empty((0, 2)), np.empty(0, int))
# In cells, of 20: a level dart, one that crosses its point, and one that is seen from straight behind.
JOINTS = (
    np.array(
        [
            [(2.5, 4.5), (6.5, 4.5), (12.5, 4.5), (18.5, 4.5)],
            [(4.3, 2.1), (4.6, 6.0), (5.0, 11.0), (5.5, 17.0)],
            [(15.2, 14.9)] * 4,
        ]
    )
    / 20
)
LEVEL = Darts.standing(JOINTS[:1])


def tips_of(target):
    found = CODER.read_targets([target])
    return sorted(found.xy[found.classes == DART].round(4).tolist())


def test_darts_that_cross_come_back_as_their_tips():
    assert tips_of(CODER.encode_darts(Darts.standing(JOINTS), NO_BOARD)) == sorted(
        JOINTS[:, 0].round(4).tolist()
    )


def test_a_dart_is_found_from_its_barrel_alone():
    target = CODER.encode_darts(LEVEL, NO_BOARD)
    target[TIP, :, :6] = 0
    assert tips_of(target) == [[0.125, 0.225]]


def test_a_tip_beyond_the_patch_still_gets_the_votes_of_its_barrel():
    assert tips_of(CODER.encode_darts(Darts.standing(JOINTS[:1] - (0.25, 0)), NO_BOARD)) == [[-0.125, 0.225]]


def test_a_pair_tells_what_stands_came_went_and_is_covered():
    darts = Darts(JOINTS, np.array([DartState.STANDS, DartState.CAME, DartState.WENT]))
    picture, cover = np.zeros((160, 160, 3), np.uint8), np.zeros((160, 160), np.uint8)
    cover[:, 144:] = 255
    every, new, changes = PointTask(False, True).encode(
        CODER, Sample(picture, NO_BOARD, darts, picture, cover)
    )
    assert tips_of(every) == sorted(JOINTS[:2, 0].round(4).tolist())
    assert tips_of(new) == JOINTS[1:2, 0].round(4).tolist()
    assert np.abs(np.argwhere(changes[WENT]) + 0.5 - (14.9, 15.2)).max() < 1.6
    assert changes[WENT, 14, 15] == 1
    assert np.array_equal(changes[COVERED], np.tile(np.arange(20) >= 18, (20, 1)))


def test_votes_that_are_unsure_along_a_dart_make_one_tip_and_count_most_across_it():
    along, sharp = np.diag([0.5, 50.0]), np.diag([10.0, 10.0])
    xy = np.array([(7.0, 5.0), (3.0, 5.0), (5.0, 5.2), (5.0, 9.0)])
    tips = gather_votes(Votes(xy, np.full(4, 0.9), np.array([along, along, sharp, sharp])))
    np.testing.assert_allclose(tips.xy, [(5, 5 + 0.2 / 11), (5, 9)], atol=1e-6)
    # A vote that stands alone is a third of what a dart has.
    np.testing.assert_allclose(tips.confidences, [0.9, 0.3])


def sure_map(target):
    raw = torch.zeros(1, PRECISION.stop, 20, 20)
    raw[:, :4] = -30
    raw[0, TIP] = torch.from_numpy(np.where(target[TIP] > 0, 4.0, -30))
    raw[0, TIP_OFFSET] = torch.from_numpy(target[TIP_OFFSET])
    return raw.requires_grad_()


@pytest.mark.parametrize(("labelled", "punished"), [((0.125, 0.225), False), ((0.8, 0.8), True)])
def test_a_barrel_that_no_label_shows_is_left_to_vote_only_for_a_labelled_tip(labelled, punished):
    raw = sure_map(CODER.encode_darts(LEVEL, NO_BOARD))
    (wanted,) = CODER.encode(Keypoints(np.array([labelled]), np.array([DART])))
    sum(VoteLoss()([raw], [torch.from_numpy(wanted)[None]], CODER).values()).backward()
    assert (raw.grad[0, TIP, 4, 7].abs() > 1e-4) == punished


def test_the_precision_learns_the_covariance_of_the_misses():
    target = torch.zeros(1, 9, 60, 60)
    target[:, TIP] = 1
    rng, spread = np.random.default_rng(0), np.array([[0.6, 0.0], [0.3, 0.2]])
    # A Laplace distribution in the plane, whose covariance is that of `spread`.
    places = rng.gamma(2, 3**-0.5, 3600) * np.exp(2j * np.pi * rng.random(3600))
    target[0, TIP_OFFSET] = torch.from_numpy(spread @ [places.real, places.imag]).view(2, 60, 60)
    learnt = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.Adam([learnt], 0.1)
    for _ in range(150):
        optimiser.zero_grad()
        raw = torch.cat([torch.zeros(8), learnt])[None, :, None, None].expand(1, -1, 60, 60)
        VoteLoss()([raw], [target], CODER)["tip_precision"].backward()
        optimiser.step()
    log_sharpness, plus, cross = learnt.detach().numpy()
    mean = np.sqrt(1 + plus**2 + cross**2)
    precision = np.exp(2 * log_sharpness) * np.array([[mean + plus, cross], [cross, mean - plus]])
    np.testing.assert_allclose(np.linalg.inv(precision), spread @ spread.T, atol=0.02)


def test_an_unchanged_pair_gives_the_votes_of_a_single_photo_and_weights_pass_to_a_net_without_pairs():
    paired, single = (Point(width=0.25, design="barrels", before=before) for before in (True, False))
    first, second, image = paired.build_net().eval(), single.build_net().eval(), torch.rand(1, 3, 64, 64)
    single.adopt(second, first.state_dict(), {})
    maps = first(torch.cat([image, image], dim=1))
    assert [head.shape[1:] for head in maps] == list(paired.coder(64).outputs_for(pair=True).values())
    torch.testing.assert_close(maps[:1], second(image))
