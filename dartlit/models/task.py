"""How a family's net is taught."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dartlit.data.sample import Sample
from dartlit.errors import UsageError
from dartlit.models.coder import Coder

# From raw maps, targets and their coder, to the named terms of the loss.
Loss: TypeAlias = Callable[[Sequence[Tensor], Sequence[Tensor], Any], dict[str, Tensor]]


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
    """The coder's targets and nothing else. An auxiliary task adds targets and layers to these."""

    # Whether its targets can leave out the place of a dart that is unsure.
    ignores_unsure: ClassVar[bool] = False

    def encode(self, coder: Coder, sample: Sample) -> list[NDArray[Any]]:
        return coder.encode(sample.keypoints)

    def loss(self, loss: Loss) -> Loss:
        """Of a training batch."""
        return loss

    def wrap(self, net: nn.Module) -> nn.Module:
        """With the layers that only training needs."""
        return net

    def unwrap(self, net: nn.Module) -> nn.Module:
        return net
