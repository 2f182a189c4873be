"""The fast path for the hardware found."""

import torch
from lightning.fabric.utilities.data import suggested_max_num_workers
from lightning.pytorch.accelerators import MPSAccelerator


def choose_accelerator(wanted: str) -> str:
    if wanted not in ("auto", "gpu"):
        return wanted
    if torch.cuda.is_available():
        return "cuda"
    if MPSAccelerator.is_available():
        return "mps"
    return "cpu" if wanted == "auto" else "cuda"


def choose_precision(accelerator: str) -> str:
    if accelerator == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    # Emulated bfloat16 is far slower than float32.
    if accelerator == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return "bf16-mixed"
    return "32-true"


def loader_workers(on_gpu: bool, local_ranks: int) -> int:
    """On a CPU the net needs the cores: it takes several times as long as the loader."""
    spare_cores = suggested_max_num_workers(local_ranks)
    return min(spare_cores, 12) if on_gpu else spare_cores // 6
