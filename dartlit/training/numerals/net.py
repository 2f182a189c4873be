"""The reader's net in torch, and its weights as `name_numerals` takes them."""

from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from dartlit.domain.arrays import Floats
from dartlit.domain.board import SECTORS
from dartlit.models.numerals.reader import CLASSES, LAYERS


class NumeralNet(nn.Module):
    """From normalised strips `[B, 3, H, W]` to logits `[B, sector, class]`."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions, self.norms, inputs = nn.ModuleList(), nn.ModuleList(), 3
        for channels, kernel, stride in LAYERS:
            self.convolutions.append(nn.Conv2d(inputs, channels, kernel, stride, padding=1, bias=False))
            self.norms.append(nn.BatchNorm2d(channels))
            inputs = channels
        self.head = nn.Linear(inputs, CLASSES)

    def forward(self, maps: Tensor) -> Tensor:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            maps = norm(convolution(maps)).relu_()
        # A numeral may be anywhere in its sector.
        sectors = nn.functional.adaptive_max_pool2d(maps, (1, len(SECTORS)))
        logits: Tensor = self.head(sectors[:, :, 0].transpose(1, 2))
        return logits

    def fused_weights(self) -> dict[str, Floats]:
        """With batch normalisation folded in. The net must be in eval mode."""
        tensors = {"kernel": self.head.weight.T, "bias": self.head.bias}
        for index, (convolution, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            assert isinstance(convolution, nn.Conv2d)
            assert isinstance(norm, nn.BatchNorm2d)
            fused = fuse_conv_bn_eval(convolution, norm)
            assert fused.bias is not None
            tensors[f"kernel{index}"] = fused.weight.permute(2, 3, 1, 0).flatten(0, 2)
            tensors[f"bias{index}"] = fused.bias
        return {name: tensor.detach().contiguous().numpy() for name, tensor in tensors.items()}
