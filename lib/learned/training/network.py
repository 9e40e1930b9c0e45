"""The network of lib/learned/network.h in PyTorch, and the file of its weights."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

WIDTHS = (32, 64, 128)
BOTTOM_BLOCKS = 2
PLANE = 32  # the channels that the kernels take at once
PICTURE = 12  # the channels that hold a cell's components
UNIT = 8192  # the stored integer for a weight of 1


def random_weights() -> list[Tensor]:
    """In the order of their use. Each residual block begins as nearly the identity."""

    def layer(outputs: int, inputs: int, side: int, gain: float = 1) -> Tensor:
        return torch.randn(outputs, inputs, side, side) * gain / (inputs * side**2) ** 0.5

    def block(width: int) -> list[Tensor]:
        return [layer(width, width, 3, 1.4), layer(width, width, 3, 0.1)]

    weights = [layer(WIDTHS[0], PLANE, 3)]
    steps = list(zip(WIDTHS, WIDTHS[1:]))
    for fine, coarse in steps:
        weights += [*block(fine), layer(coarse, fine, 2)]
    for _ in range(BOTTOM_BLOCKS):
        weights += block(WIDTHS[-1])
    for fine, coarse in reversed(steps):
        weights += [layer(4 * fine, coarse, 1, 0.1), *block(fine)]
    return [*weights, layer(PICTURE, WIDTHS[0], 1, 0.1)]


def without_offset(first: Tensor) -> Tensor:
    """Makes the weights of each component add up to 0, so that a constant has no effect."""
    picture = first[:, :PICTURE].reshape(len(first), 3, -1)
    centred = picture - picture.mean(2, keepdim=True)
    return torch.cat([centred.reshape(len(first), PICTURE, 3, 3), first[:, PICTURE:]], 1)


def cell_means(luminance: Tensor) -> Tensor:
    """The brightness at which a cell's noise is looked up: the mean of 3 by 3 cells."""
    cells = functional.avg_pool2d(luminance, 2)
    return functional.avg_pool2d(functional.pad(cells, (1,) * 4, "replicate"), 3, 1)


def features(components: Tensor, clipping: Tensor, gains: Tensor, spectrum: Tensor) -> Tensor:
    """The input, as kernels/learned/cells.cl makes it. `spectrum` has eight deviations."""
    deviations = gains * spectrum[:, :, None, None]
    signs = functional.pixel_unshuffle(clipping, 2) * deviations[:, 1:2]
    return torch.cat([functional.pixel_unshuffle(components, 2), signs, deviations], 1)


def predict_noise(weights: list[Tensor], inputs: Tensor) -> Tensor:
    layers = iter(weights[1:])

    def block(x: Tensor) -> Tensor:
        inner = functional.conv2d(x, next(layers), padding=1).relu_()
        return x + functional.conv2d(inner, next(layers), padding=1)

    def enlarge(x: Tensor) -> Tensor:
        """A 1 by 1 convolution and a pixel shuffle, in one step."""
        layer = next(layers).reshape(-1, 2, 2, x.shape[1]).permute(3, 0, 1, 2)
        return functional.conv_transpose2d(x, layer, stride=2)

    padded = functional.pad(inputs, (1,) * 4, "replicate")
    padded = padded.contiguous(memory_format=torch.channels_last)
    x = functional.conv2d(padded, without_offset(weights[0]))
    skips = []
    for _ in WIDTHS[1:]:
        skips.append(block(x))
        x = functional.conv2d(skips[-1], next(layers), stride=2)
    for _ in range(BOTTOM_BLOCKS):
        x = block(x)
    for skip in reversed(skips):
        x = block(skip + enlarge(x))
    return functional.pixel_shuffle(functional.conv2d(x, next(layers)).contiguous(), 2)


def quantised(weights: list[Tensor]) -> list[Tensor]:
    """The weights as they are stored. One weight of each sum of the first layer keeps it at 0."""
    layers = [without_offset(weights[0]), *weights[1:]]
    whole = [(layer.detach().cpu() * UNIT).round().contiguous() for layer in layers]
    whole[0][:, :PICTURE:4, 1, 1] -= whole[0][:, :PICTURE].reshape(len(whole[0]), 3, -1).sum(2)
    if max(layer.abs().max() for layer in whole) >= 2**15:
        raise SystemExit("a weight is too large for 16 bits")
    return [layer / UNIT for layer in whole]


def to_bytes(weights: list[Tensor]) -> bytes:
    parts = []
    for layer in weights:
        values = np.rint(layer.numpy() * UNIT).astype("<i2")
        outputs, inputs, side, _ = values.shape
        if outputs == PICTURE:
            values = np.pad(values, [(0, PLANE - PICTURE), (0, 0), (0, 0), (0, 0)])
        elif side == 1:
            values = values.reshape(-1, 4, inputs).swapaxes(0, 1)
        planes = values.reshape(-1, PLANE, inputs // PLANE, PLANE, side**2)
        parts.append(planes.transpose(0, 2, 4, 3, 1).tobytes())
    return b"".join(parts)
