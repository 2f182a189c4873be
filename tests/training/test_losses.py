import numpy as np
import pytest
import torch

from dartlit.architectures import SsdArchitecture, TinyArchitecture
from dartlit.domain.detections import Keypoints
from dartlit.images.input_form import InputForm
from dartlit.manifest import Manifest
from dartlit.training.grid_loss import GridLoss
from dartlit.training.prior_loss import PriorLoss

POINTS = Keypoints(
    # The first dart is just inside its cell's edge, and the second is in the cell beyond.
    np.array(
        [[0.45, 0.12], [0.55, 0.88], [0.12, 0.55], [0.88, 0.45], [0.499, 0.31], [0.53, 0.31], [0.001, 0.7]]
    ),
    np.array([1, 2, 3, 4, 0, 0, 0]),
)
DETECTORS = {
    "hard": (TinyArchitecture(), GridLoss(), [(1, 30, 20, 20)]),
    "soft": (TinyArchitecture(), GridLoss(neighbour_reach=0.3), [(1, 30, 20, 20)]),
    "ssd": (SsdArchitecture(), PriorLoss(negatives_per_match=30), [(1, 2100, 4), (1, 2100, 6)]),
    "two-heads": (TinyArchitecture(heads=2), GridLoss(), [(1, 30, 20, 20), (1, 30, 10, 10)]),
}


def targets_of(coder, points):
    return [torch.from_numpy(target)[None] for target in coder.encode(points)]


@pytest.mark.parametrize(("architecture", "loss", "shapes"), DETECTORS.values(), ids=DETECTORS)
def test_the_least_loss_decodes_to_the_labels(architecture, loss, shapes):
    manifest = Manifest(architecture=architecture, input=InputForm(size=320))
    maps = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    targets = targets_of(manifest.coder, POINTS)
    optimiser = torch.optim.Adam(maps, 0.3, betas=(0.9, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 200)
    for _ in range(200):
        optimiser.zero_grad()
        sum(loss(maps, targets, manifest.coder).values()).backward()
        optimiser.step()
        schedule.step()
    seen = manifest.read_maps([head[0].detach().numpy() for head in maps])
    found = np.vstack([seen.calibration, seen.tips[np.argsort(seen.tips[:, 0])[[1, 2, 0]]]])
    np.testing.assert_allclose(found, POINTS.xy, atol=0.002)


@pytest.mark.parametrize(("architecture", "loss", "shapes"), DETECTORS.values(), ids=DETECTORS)
def test_a_batch_with_nothing_in_it(architecture, loss, shapes):
    coder = architecture.coder(320)
    nothing = targets_of(coder, Keypoints(np.empty((0, 2)), np.empty(0, int)))
    terms = loss([torch.zeros(shape) for shape in shapes], nothing, coder)
    assert terms["box"] == 0
    assert 0 < sum(terms.values()) < torch.inf
