"""Batches of patches, which are cut, turned and given white noise on the device that trains."""

from __future__ import annotations

import math

import torch
from examples import OPPONENT, SIDE, Examples
from torch import Tensor

BASIS = OPPONENT.tolist()


def cut(pictures: Tensor, choices: Tensor, side: int, step: int = 1) -> Tensor:
    """Each row of `choices` has six numbers below 1: the picture, its corner, and three flips.

    The corner lies on a cell. `step` is 2 for an array of cells.
    """
    index = (choices[:, 0] * len(pictures)).long()[:, None, None]
    corners = (choices[:, 1:3] * ((SIDE - side) // 2 + 1)).long() * 2 // step
    offsets = torch.arange(side // step, device=choices.device)
    places = corners[..., None] + torch.where(choices[:, 3:5, None] < 0.5, offsets, offsets.flip(0))
    patches = pictures[index, :, places[:, 0, :, None], places[:, 1, None, :]].permute(0, 3, 1, 2)
    turned = torch.where(choices[:, 5, None, None, None] < 0.5, patches, patches.mT)
    return turned.contiguous().float()


def white_batch(scenes: Tensor, count: int, side: int) -> Examples:
    """Two thirds are grey. Most are rounded and clipped to bytes."""

    def uniform(*shape: int) -> Tensor:
        return torch.rand(count, *shape, device=scenes.device)

    def log_uniform(low: float, high: float) -> Tensor:
        return low * torch.exp(math.log(high / low) * uniform(1, 1, 1))

    truth = cut(scenes, uniform(6), side)
    is_grey = uniform(1, 1, 1) < 2 / 3
    grey = 0.299 * truth[:, :1] + 0.587 * truth[:, 1:2] + 0.114 * truth[:, 2:]
    truth = torch.where(is_grey, grey, truth)
    is_faint = uniform(1, 1, 1) < 0.15
    sigma = torch.where(is_faint, log_uniform(0.7, 8.4), log_uniform(8, 64))
    noisy = truth + sigma * torch.randn(truth.shape, device=scenes.device)
    is_clipped = uniform(1, 1, 1) < 0.8
    noisy = torch.where(is_clipped, noisy.round().clamp(0, 255), noisy)
    clipping = ((noisy == 255).float() - (noisy == 0).float()) * is_clipped
    is_used = (torch.arange(3, device=scenes.device)[:, None, None] == 0) | ~is_grey

    def planes(image: Tensor) -> Tensor:
        rows = [sum(w * image[:, c] for c, w in enumerate(row)) for row in BASIS]
        return torch.where(is_grey, image, torch.stack(rows, 1)) * is_used / 255

    told = (sigma * log_uniform(1 / 1.05, 1.05))[:, 0, 0] / 255
    return Examples(
        planes(noisy),
        planes(noisy - truth),
        clipping * is_used,
        torch.ones_like(truth[:, :1, ::2, ::2]),
        torch.cat([told.expand(-1, 4), (told * ~is_grey[:, 0, 0]).expand(-1, 4)], 1),
    )


compiled_white_batch = torch.compile(white_batch)


def stored_batch(stored: Examples, count: int, side: int) -> Examples:
    choices = torch.rand(count, 6, device=stored.spectrum.device)
    return Examples(
        cut(stored.components, choices, side),
        cut(stored.noise, choices, side),
        cut(stored.clipping, choices, side),
        cut(stored.gains, choices, side, 2),
        stored.spectrum[(choices[:, 0] * len(stored.spectrum)).long()].float(),
    )


def draw_batch(scenes: Tensor, stored: Examples, count: int, side: int) -> Examples:
    white = count * 9 // 16
    halves = compiled_white_batch(scenes, white, side), stored_batch(stored, count - white, side)
    return Examples(*map(torch.cat, zip(*halves)))
