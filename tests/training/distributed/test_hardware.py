import pytest
import torch

from dartlit.errors import UsageError
from dartlit.inference.detector import Detector
from dartlit.training.distributed.hardware import choose_hardware
from dartlit.training.distributed.ranks import Ranks
from dartlit.training.runs.trainer_options import TrainerOptions
from tests.running import SAMPLE_MODEL


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over(monkeypatch):
    ones = torch.ones

    def ones_on_an_old_card(*shape, device=None, **options):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
        return ones(*shape, device=device, **options)

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    monkeypatch.setattr("torch.ones", ones_on_an_old_card)
    assert choose_hardware(TrainerOptions(max_epochs=1), Ranks()).accelerator == "cpu"
    assert Detector.load(SAMPLE_MODEL).manifest.input.size == 512
    with pytest.raises(UsageError, match="cannot run on this GPU"):
        choose_hardware(TrainerOptions(max_epochs=1, accelerator="cuda"), Ranks())
