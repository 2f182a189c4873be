import pytest
import torch
from torch import nn

from dartlit.training.optim.muon import Muon
from dartlit.training.optim.optimisation import update_ema
from dartlit.training.optim.schedule import cosine_factor


def test_warm_up_then_cosine():
    factors = [cosine_factor(step, 1000, warmup=0.1) for step in (0, 99, 500, 1000)]
    assert factors == pytest.approx([0.01, 0.976, 0.5, 0], abs=1e-3)


def test_the_average_forgets_its_start_and_still_averages():
    average, net = nn.Linear(1, 1), nn.Linear(1, 1)
    average.weight.data.fill_(1000)
    for step in range(300):
        net.weight.data.fill_(step % 2)
        update_ema(average, net, 0.999, step)
    assert average.weight.item() == pytest.approx(0.5, abs=0.03)
    update_ema(average, net, 0, 300)
    assert average.weight.item() == 1


@pytest.mark.parametrize("shape", [(8, 4, 3), (32, 4, 1)])
def test_muon_agrees_with_torchs_on_the_flattened_kernel(shape):
    torch.manual_seed(0)
    net = nn.Sequential(nn.Conv2d(shape[1], shape[0], shape[2], bias=False), nn.BatchNorm2d(shape[0]))
    kernel = net[0].weight
    start = kernel.detach().flatten(1).clone()
    matrix = nn.Parameter(start.clone())
    ours = Muon(net, lr=0.01, weight_decay=0.1)
    theirs = torch.optim.Muon(
        [matrix], lr=0.01, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"
    )
    for _ in range(3):
        matrix.grad = torch.randn_like(matrix)
        kernel.grad, net[1].bias.grad = matrix.grad.clone().view_as(kernel), torch.ones(shape[0])
        ours.step()
        theirs.step()
    assert (kernel.flatten(1) - matrix).norm() < 0.05 * (matrix - start).norm()
    torch.testing.assert_close(net[1].bias, torch.full([shape[0]], -0.03))


def test_muon_takes_a_wide_layer_as_two_narrow_ones():
    torch.manual_seed(0)
    wide = nn.Conv2d(32, 256, 3, bias=False).to(memory_format=torch.channels_last)
    halves = nn.Sequential(*(nn.Conv2d(32, 128, 3, bias=False) for _ in range(2)))
    start, wide.weight.grad = wide.weight.detach().clone(), torch.randn_like(wide.weight)
    for half, weight, gradient in zip(halves, start.chunk(2), wide.weight.grad.chunk(2), strict=True):
        half.weight.data, half.weight.grad = weight.clone(), gradient.clone()
    for net in wide, halves:
        Muon(net, lr=0.01, weight_decay=0.1).step()
    assert (wide.weight - start).square().mean().sqrt().item() == pytest.approx(0.002, rel=0.3)
    assert (wide.weight - torch.cat([half.weight for half in halves])).norm() < 0.02 * (
        wide.weight - start
    ).norm()
