"""Noisy pictures to learn from, each with the noise model that gpuimg estimates for it."""

from __future__ import annotations

import json
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import exposures
import numpy as np
import torch
from drawings import draw_picture
from network import cell_means
from PIL import Image
from sensors import Pixels, Random
from torch import Tensor

SIDE = 320  # of the part of a picture that is kept
CHUNK = 50  # the pictures for one call of gpuimg
DRAWN = 0.2  # the fraction of the scenes that are drawn
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])

# How often each of exposures.KINDS occurs. White noise is made afresh for each batch.
KINDS = {
    "camera": 5,
    "soft camera": 7,
    "photons": 5,
    "cells": 6,
    "unequal channels": 1,
    "compressed": 2,
    "enlarged": 1,
    "clean": 1,
}


class Examples(NamedTuple):
    """The first axis counts the pictures. A grey one has zeros in its chrominances."""

    components: Tensor
    noise: Tensor
    clipping: Tensor  # -1 or 1 where a channel is at the picture's minimum or maximum
    gains: Tensor  # of the noise's deviation, for each cell of 2 by 2 pixels
    spectrum: Tensor  # the deviations of luminance and of chrominance, at four scales


def scene(photos: list[Path], random: Random) -> Pixels:
    """Its sides are at least those that exposures.py takes."""
    if random.random() < DRAWN:
        return draw_picture(random, exposures.SIDE)
    photo = Image.open(photos[random.integers(len(photos))]).convert("RGB")
    pixels = np.asarray(photo.reduce(2) if random.random() < 0.15 else photo, np.float32)
    missing = np.maximum(exposures.SIDE - np.array(pixels.shape[:2]), 0)
    return np.pad(pixels, [(0, missing[0]), (0, missing[1]), (0, 0)], "symmetric")


def kept_part(shape: tuple[int, ...], random: Random) -> tuple[slice, ...]:
    starts = [random.integers(length - SIDE + 1) for length in shape[:2]]
    return tuple(slice(start, start + SIDE) for start in starts)


def describe(noisy: Pixels, truth: Pixels, model: dict[str, Any], part: Any = ...) -> Examples:
    """One example from a picture and the fields of its report, scaled to a range of 1."""
    lowest, highest = float(noisy.min()), float(noisy.max())
    noisy, truth = (np.atleast_3d(image[part]).astype(np.float32) for image in (noisy, truth))
    channels = noisy.shape[2]
    basis = np.vstack([model["noise_luminance"], OPPONENT[1:]]) if channels == 3 else np.eye(1)

    def planes(image: Pixels) -> Tensor:
        padded = np.pad(image, [(0, 0), (0, 0), (0, 3 - channels)])
        return torch.from_numpy(padded).permute(2, 0, 1)[None].float()

    components = planes((noisy - lowest) @ basis.T / (highest - lowest))
    brightness = lowest + cell_means(components[:, :1]) * (highest - lowest) / basis[0].sum()
    knots, deviations = np.transpose(model.get("noise_curve", [[0, model["noise"]]]))
    variances = np.interp(brightness.numpy(), knots, (deviations / model["noise"]) ** 2)
    rows = np.square(model["noise_spectrum"]).reshape(channels, 4)
    spectrum = np.sqrt([rows[0], rows[1:].sum(0) / 2]).reshape(1, 8) / (highest - lowest)
    is_at_floor = (noisy <= lowest) & (model["noise_model"] != "photon")  # no count is clipped at 0
    return Examples(
        components,
        planes((noisy - truth) @ basis.T / (highest - lowest)),
        planes((noisy >= highest).astype(float) - is_at_floor),
        torch.from_numpy(np.sqrt(variances)).float(),
        torch.from_numpy(spectrum).float(),
    )


def estimate(program: Path, pictures: list[Pixels]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{index}.npy" for index in range(len(pictures))]
        for name, picture in zip(names, pictures):
            np.save(Path(folder, name), picture)
        options = ["--strength=0", "--color=joint", "--report=-", "-o", "out/"]
        report = subprocess.check_output([program, "denoise", *options, *names], cwd=folder)
    return [json.loads(line) for line in report.splitlines()]


def simulate(program: Path, photos: list[Path], seed: int) -> list[Pixels]:
    """The members of up to CHUNK examples, in halves. Those in which no noise is found drop out."""
    torch.set_num_threads(1)
    random = np.random.default_rng([seed, 1])
    chances = np.divide(list(KINDS.values()), sum(KINDS.values()))
    pairs = []
    for kind in random.choice(list(KINDS), CHUNK, p=chances):
        picture = np.empty(0) if kind == "cells" else scene(photos, random)
        noisy, truth = exposures.KINDS[kind](picture, random)
        if noisy.ndim == 3 and random.random() < 0.15:
            noisy, truth = exposures.grey(noisy).astype(np.float32), exposures.grey(truth)
        pairs.append((noisy, truth))
    examples = [
        describe(noisy, truth, model, kept_part(noisy.shape, random))
        for (noisy, truth), model in zip(pairs, estimate(program, [noisy for noisy, _ in pairs]))
        if model["noise"] > 0
    ]
    return [torch.cat(members).half().numpy() for members in zip(*examples)]


def clean_scenes(photos: list[Path], seed: int) -> Pixels:
    random = np.random.default_rng([seed, 2])
    scenes = (scene(photos, random) for _ in range(CHUNK))
    return np.stack([np.rint(s[kept_part(s.shape, random)]).astype(np.uint8) for s in scenes])


def make_examples(program: Path, photos: list[Path], count: int) -> tuple[Tensor, Examples]:
    """A third as many clean scenes, as bytes, and about `count` noisy examples."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        scenes = list(pool.map(partial(clean_scenes, photos), range(count // CHUNK // 3)))
        chunks = list(pool.map(partial(simulate, program, photos), range(count // CHUNK)))
    members = (torch.from_numpy(np.concatenate(parts)) for parts in zip(*chunks))
    return torch.from_numpy(np.concatenate(scenes)).permute(0, 3, 1, 2), Examples(*members)
