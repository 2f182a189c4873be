"""What holds for every family."""

import numpy as np
import pytest
import torch

from dartlit.domain.detections import Keypoints
from dartlit.domain.selection import Selection
from dartlit.models.point import Point
from dartlit.models.point.loss import VoteLoss
from dartlit.models.registry import packaged_families
from dartlit.models.ssd import Ssd
from dartlit.models.ssd.loss import PriorLoss
from dartlit.models.tiny import Tiny
from dartlit.models.tiny.loss import GridLoss
from tests.running import ROOT

POINTS = Keypoints(
    # The first dart is just inside its cell's edge, and the second is in the cell beyond.
    np.array(
        [[0.45, 0.12], [0.55, 0.88], [0.12, 0.55], [0.88, 0.45], [0.499, 0.31], [0.53, 0.31], [0.001, 0.6]]
    ),
    np.array([1, 2, 3, 4, 0, 0, 0]),
)
LOSSES = {
    "hard": (Tiny(), GridLoss()),
    "soft": (Tiny(), GridLoss(neighbour_reach=0.3)),
    "centre": (Tiny(), GridLoss(neighbour_reach=0.3, centre=4)),
    "two-heads": (Tiny(heads=2), GridLoss()),
    "ssd": (Ssd(), PriorLoss(negatives_per_match=30)),
    "point": (Point(), VoteLoss()),
}


def targets_of(coder, points):
    return [torch.from_numpy(target)[None] for target in coder.encode(points)]


def blank_maps(coder):
    return [torch.zeros(1, *shape, requires_grad=True) for shape in coder.outputs.values()]


def test_each_has_a_config():
    assert set(packaged_families()) <= {path.stem for path in (ROOT / "conf/model").iterdir()}


@pytest.mark.parametrize("name", packaged_families())
def test_the_net_gives_the_maps_that_the_coder_names(name):
    family = packaged_families()[name](width=0.1)
    maps = family.build_net()(torch.zeros(2, 3, 96, 96))
    assert (family.name, [head.shape[1:] for head in maps]) == (name, list(family.coder(96).outputs.values()))


@pytest.mark.parametrize(("family", "loss"), LOSSES.values(), ids=LOSSES)
def test_the_least_loss_decodes_to_the_labels(family, loss):
    coder = family.coder(320)
    maps, targets = blank_maps(coder), targets_of(coder, POINTS)
    optimiser = torch.optim.Adam(maps, 0.3, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 200)
    for _ in range(200):
        optimiser.zero_grad()
        sum(loss(maps, targets, coder).values()).backward()
        optimiser.step()
        schedule.step()
    seen = Selection().select(coder.decode([head[0].detach().numpy() for head in maps], 0.1), coder.overlaps)
    found = np.vstack([seen.calibration, seen.tips[np.argsort(seen.tips[:, 0])[[1, 2, 0]]]])
    np.testing.assert_allclose(found, POINTS.xy, atol=0.002)


@pytest.mark.parametrize(("family", "loss"), LOSSES.values(), ids=LOSSES)
def test_a_batch_with_nothing_in_it(family, loss):
    coder = family.coder(320)
    terms = loss(blank_maps(coder), targets_of(coder, Keypoints(np.empty((0, 2)), np.empty(0, int))), coder)
    assert {term.item() for name, term in terms.items() if name.endswith(("box", "offset"))} == {0}
    assert 0 < sum(terms.values()) < torch.inf
