"""The pieces that the nets are made of."""

from torch import Tensor, nn


def norm_and_activation(channels: int) -> tuple[nn.Module, nn.Module]:
    return nn.BatchNorm2d(channels), nn.LeakyReLU(0.1, inplace=True)


def conv_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, *norm_and_activation(outputs))


def upsample_block(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(conv_block(inputs, outputs, kernel=1), nn.Upsample(scale_factor=2))


def output_layer(inputs: int, bias: Tensor) -> nn.Conv2d:
    """At first it gives about `bias` everywhere."""
    layer = nn.Conv2d(inputs, len(bias), 1)
    layer.bias = nn.Parameter(bias.clone())
    nn.init.normal_(layer.weight, std=0.01)
    return layer
