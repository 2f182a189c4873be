"""From pixels to what a torch net takes, as its manifest's input form says."""

import torch
from torch import Tensor

from dartlit.media.input_form import InputForm


def memory_format_for(device_type: str) -> torch.memory_format:
    """Channels-last is faster, but MPS's batch norm is wrong in it (PyTorch's issue 175189)."""
    return torch.contiguous_format if device_type == "mps" else torch.channels_last


def pixels_to_input(images: Tensor, form: InputForm) -> Tensor:
    """uint8 `[B, S, S, 3]` to `[B, 3, S, S]`, which is channels-last with no copy."""
    normalised = normalise(images.float().div_(255).permute(0, 3, 1, 2), form)
    return normalised.contiguous(memory_format=memory_format_for(images.device.type))


def normalise(rgb: Tensor, form: InputForm) -> Tensor:
    """From RGB in 0..1. The plain form adds no operation."""
    image = rgb[:, [2, 1, 0]] if form.channels == "bgr" else rgb
    if form.mean == (0, 0, 0) and form.deviation == (255, 255, 255):
        return image
    mean, deviation = ([[[level / 255]] for level in levels] for levels in (form.mean, form.deviation))
    return (image - image.new_tensor([mean])) / image.new_tensor([deviation])
