"""How a family's net is taught."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dartlit.data.labels.rows import Row
from dartlit.domain.arrays import Pixels
from dartlit.domain.detections import Keypoints
from dartlit.errors import UsageError
from dartlit.models.coder import Coder

# From raw maps, targets and their coder, to the named terms of the loss.
Loss: TypeAlias = Callable[[Sequence[Tensor], Sequence[Tensor], Any], dict[str, Tensor]]
# A row's image at a size, and its keypoints, before augmentation.
ReadSample: TypeAlias = Callable[[Row, int, np.random.Generator], tuple[Pixels, Keypoints]]


def terms_of(
    loss: Loss, maps: Sequence[Tensor], targets: Sequence[Tensor], coder: Coder
) -> dict[str, Tensor]:
    """`loss`, which is their sum, and each term as `loss_NAME`."""
    terms = loss(maps, targets, coder)
    if not isinstance(terms, dict):
        raise UsageError(f"the loss must return a dict of named terms, and returned a {type(terms).__name__}")
    return {
        "loss": torch.stack(list(terms.values())).sum(),
        **{f"loss_{name}": terms[name] for name in terms},
    }


class Task:
    """The coder's targets and nothing else. An auxiliary task adds labels, targets and layers to these."""

    def reader(self, read: ReadSample) -> ReadSample:
        return read

    def encode(self, coder: Coder, keypoints: Keypoints) -> list[NDArray[Any]]:
        return coder.encode(keypoints)

    def loss(self, loss: Loss) -> Loss:
        """Of a training batch."""
        return loss

    def wrap(self, net: nn.Module) -> nn.Module:
        """With the layers that only training needs."""
        return net

    def unwrap(self, net: nn.Module) -> nn.Module:
        return net
