"""Batch norm over all the ranks' images."""

from lightning.pytorch.plugins import TorchSyncBatchNorm
from torch import nn


class SyncNorms(TorchSyncBatchNorm):
    """Lightning's own conversions, there and back, drop the activation that timm keeps inside a norm."""

    def apply(self, model: nn.Module) -> nn.Module:
        # On demand: it takes seconds to import.
        from timm.layers.norm_act import convert_sync_batchnorm

        converted: nn.Module = convert_sync_batchnorm(model)  # type: ignore[no-untyped-call]
        return converted

    def revert(self, model: nn.Module) -> nn.Module:
        return model
