"""Whether there is a CUDA GPU to run on."""

import logging

import torch

logger = logging.getLogger(__name__)


def cuda_works() -> bool:
    """`cuda.is_available` is also true of a card that this build of torch has no kernels for."""
    if not torch.cuda.is_available():
        return False
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        logger.warning("Warning: torch cannot use the GPU: %s", str(error).partition("\n")[0])
        return False
    return True
