import pytest
import torch
from torch import nn

from dartlit.models.point.deep_net import DeepPointNet
from dartlit.models.symmetry import DIAGONAL, RGB, SymmetricConv2d, groups_of_eight

TURN, MIRROR = (lambda image: image.rot90(1, (2, 3))), (lambda image: image.flip(3))


def assert_symmetric(features, images):
    """Turning the picture turns the features, and only changes the order of their channels."""
    for move in TURN, MIRROR:
        moved, wanted = features(move(images)), move(features(images))
        assert not torch.allclose(moved, wanted, atol=1e-3)
        torch.testing.assert_close(moved.sort(dim=1).values, wanted.sort(dim=1).values, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_layers_stay_symmetric_while_they_learn_from_pictures_that_are_not(memory_format):
    torch.manual_seed(0)
    hidden = (DIAGONAL, *groups_of_eight(16))
    layers = nn.Sequential(
        SymmetricConv2d(RGB, hidden, 4, stride=2), nn.ReLU(), SymmetricConv2d(hidden, groups_of_eight(8), 3)
    ).to(memory_format=memory_format)
    images, wanted = torch.rand(2, 3, 12, 12), torch.rand(2, 1, 6, 6)
    optimiser, losses = torch.optim.Adam(layers.parameters(), 0.01), []
    for _ in range(20):
        optimiser.zero_grad()
        losses.append((layers(images)[:, :1] - wanted).square().mean())
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0] / 2
    assert_symmetric(layers, images)


def test_a_new_deep_net_sees_a_pair_alike_every_way_round():
    torch.manual_seed(0)
    assert_symmetric(DeepPointNet(0.25, before=True).features, torch.rand(2, 6, 64, 64))
