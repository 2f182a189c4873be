"""Convolutions that learn from each picture as from its eight quarter turns and mirror images.

Channels come in groups, whose filters are turned and mirrored copies of one another (Cohen and Welling,
"Group equivariant convolutional networks", 2016). The copies start equal and get the mean of their gradients,
so the layer stays a plain convolution, which any optimiser trains and any runtime runs.
"""

from functools import cache
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dartlit.domain.arrays import Ints

# A group of channels is named by a direction, and has a channel for each of that direction's images.
Groups: TypeAlias = tuple[complex, ...]
NO_DIRECTION, ALONG_AXES, DIAGONAL, OBLIQUE = 0j, 1 + 0j, 1 + 1j, 2 + 1j
RGB = (NO_DIRECTION,) * 3


def groups_of_eight(channels: int) -> Groups:
    return (OBLIQUE,) * (channels // 8)


def _images_of(place: complex) -> list[complex]:
    return [seen * turn for seen in (place, place.conjugate()) for turn in (1, 1j, -1, -1j)]


def _permutations(places: list[complex]) -> Ints:
    """`[8, N]`: to which of the places each symmetry takes each."""
    return np.array([[places.index(image) for image in _images_of(place)] for place in places]).T


@cache
def channel_permutations(groups: Groups) -> Ints:
    parts = [_permutations(list(dict.fromkeys(_images_of(direction)))) for direction in groups]
    starts = np.cumsum([0, *(part.shape[1] for part in parts)])
    return np.hstack([part + start for part, start in zip(parts, starts, strict=False)])


@cache
def _copies(inputs: Groups, outputs: Groups, kernel: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """For each weight, in channels-last order: the first of its copies, and how many there are."""
    steps = range(1 - kernel, kernel, 2)
    taps = _permutations([complex(x, y) for y in steps for x in steps])
    rows, columns = channel_permutations(outputs), channel_permutations(inputs)
    moved = (rows[:, :, None, None] * kernel**2 + taps[:, None, :, None]) * columns.shape[1] + columns[
        :, None, None
    ]
    firsts = torch.from_numpy(moved.min(axis=0).ravel()).to(device)
    return firsts, torch.bincount(firsts)[firsts].float()


class SymmetricConv2d(nn.Conv2d):
    """A stride of 2 needs an even kernel, or the grid would not be its own mirror image."""

    def __init__(self, inputs: Groups, outputs: Groups, kernel: int, stride: int = 1) -> None:
        columns, rows = (channel_permutations(groups).shape[1] for groups in (inputs, outputs))
        super().__init__(columns, rows, kernel, stride, (kernel - stride) // 2, bias=False)
        self._layout = inputs, outputs, kernel
        firsts, _ = _copies(*self._layout, self.weight.device)
        weights = self.weight.detach().movedim(1, -1)
        weights.copy_(weights.flatten()[firsts].view_as(weights))

    def tied_weight(self) -> Tensor:
        if not (self.training and self.weight.requires_grad and torch.is_grad_enabled()):
            return self.weight
        weight = self.weight.view_as(self.weight)
        weight.register_hook(self._mean_of_copies)
        return weight

    def _mean_of_copies(self, gradient: Tensor) -> Tensor:
        firsts, counts = _copies(*self._layout, gradient.device)
        last = gradient.movedim(1, -1)
        sums = gradient.new_zeros(len(firsts)).index_add_(0, firsts, last.flatten())
        return (sums.index_select(0, firsts) / counts).view(last.shape).movedim(-1, 1)

    def forward(self, input: Tensor) -> Tensor:
        return functional.conv2d(input, self.tied_weight(), None, self.stride, self.padding)
