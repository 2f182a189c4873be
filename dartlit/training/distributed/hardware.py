"""The fast path for the hardware found."""

import ctypes
import platform
from typing import NamedTuple

import torch
from lightning.fabric.utilities.data import suggested_max_num_workers
from lightning.pytorch.accelerators import MPSAccelerator

from dartlit.errors import UsageError
from dartlit.models.cuda import cuda_works
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.trainer_options import TrainerOptions

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


class Hardware(NamedTuple):
    accelerator: str
    precision: str
    devices: int
    num_nodes: int


def choose_hardware(options: TrainerOptions, ranks: Ranks) -> Hardware:
    accelerator = _choose_accelerator(options.accelerator)
    precision = _choose_precision(accelerator) if options.precision == "auto" else str(options.precision)
    if ranks.total > 1:
        return Hardware(accelerator, precision, ranks.on_this_node, ranks.nodes)
    if options.num_nodes > 1:
        raise UsageError(f"trainer.num_nodes={options.num_nodes} needs torchrun to start each node")
    gpus = torch.cuda.device_count() if accelerator == "cuda" else int(MPSAccelerator.is_available())
    devices = max(1, gpus) if options.devices == "auto" else options.devices
    if accelerator != "cpu" and devices > gpus:
        raise UsageError(
            f"this run needs {devices} {accelerator} devices (trainer.devices), and there are {gpus}"
        )
    return Hardware(accelerator, precision, devices, 1)


def _choose_accelerator(wanted: str) -> str:
    if wanted in ("cuda", "gpu") and torch.cuda.is_available() and not cuda_works():
        raise UsageError(
            f"torch {torch.__version__} cannot run on this GPU: install a build that supports it"
        )
    if wanted not in ("auto", "gpu"):
        return wanted
    if cuda_works():
        return "cuda"
    if MPSAccelerator.is_available():
        return "mps"
    return "cpu" if wanted == "auto" else "cuda"


def _choose_precision(accelerator: str) -> str:
    if has_fast_bfloat16(accelerator):
        return "bf16-mixed"
    return "16-mixed" if accelerator == "cuda" else "32-true"


def has_fast_bfloat16(device_type: str) -> bool:
    """Emulated bfloat16 is far slower than float32."""
    if device_type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def loader_workers(on_gpu: bool, local_ranks: int) -> int:
    """On a CPU the net needs the cores: it takes several times as long as the loader."""
    spare_cores = suggested_max_num_workers(local_ranks)
    return min(spare_cores, 16) if on_gpu else spare_cores // 6


def keep_freed_memory() -> None:
    """glibc hands large buffers back to the kernel, and every batch then pays to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
