"""Muon for convolutions. torch's own takes only matrices, and needs a second optimiser for the rest."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from dartlit.training.distributed.hardware import has_fast_bfloat16

# The quintic that pushes every singular value towards 1, from Jordan et al., "Muon" (2024).
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_MOMENTUM = 0.9
# The cost grows with the square of the rows, and would rival the net's own. So wide layers go in blocks.
_MOST_ROWS = 192


def _orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    dtype = torch.bfloat16 if has_fast_bfloat16(matrix.device.type) else torch.float32
    result: Tensor = (matrix / matrix.norm().clamp(min=1e-12)).to(dtype)
    for _ in range(_ITERATIONS):
        gram = result @ result.T
        result = torch.addmm(
            result, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), result, beta=linear
        )
    return result


class Muon(torch.optim.AdamW):
    """Hidden convolutions follow their orthogonalised momentum, and all other weights AdamW."""

    def __init__(self, net: nn.Module, lr: float, weight_decay: float) -> None:
        hidden = [conv.weight for conv in net.modules() if isinstance(conv, nn.Conv2d) and conv.bias is None]
        taken = set(hidden)
        others = [weight for weight in net.parameters() if weight not in taken]
        groups: list[dict[str, Any]] = [{"params": others, "weight_decay": 0.0}, {"params": hidden}]
        super().__init__(groups, lr, weight_decay=weight_decay, foreach=True)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        self._step_hidden(self.param_groups[1])
        super().step()
        return loss

    @torch.no_grad()
    def _step_hidden(self, group: dict[str, Any]) -> None:
        for weight in group["params"]:
            if weight.grad is None:
                continue
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            self.state[weight].setdefault("step", torch.zeros(()))  # AdamW looks for it in a checkpoint
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            blocks = -(-len(weight) // _MOST_ROWS)
            # Channels-last, which flattens with no copy.
            ahead = weight.grad.lerp_(momentum, _MOMENTUM).movedim(1, -1)
            for rows, wanted in zip(weight.movedim(1, -1).chunk(blocks), ahead.chunk(blocks), strict=True):
                update = _orthogonalise(wanted.flatten(1))
                # Scaled to the size of an AdamW update, so that one learning rate serves both.
                rows.add_(update.reshape(rows.shape), alpha=-group["lr"] * 0.2 * max(update.shape) ** 0.5)
            weight.grad = None  # AdamW passes over it
