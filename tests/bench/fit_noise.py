#!/usr/bin/env python3
"""Fits the weights in lib/noise/spectrum.c, from the floors that `gpuimg denoise -v` prints.

Run it after any change to how floors are measured. It takes clean photographs as its arguments,
and learns from simulated noise on them, whose spectrum is known. It needs SciPy and OpenCV.
"""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from exposures import KINDS
from library import Device, Job
from scipy import fft, optimize, special
from sensors import Pixels

BUILD = Path(__file__).resolve().parents[2] / "build"
CUES = ["BIAS", "NEXT_RISE", "FRACTION", "AMPLITUDE", "RISE", "LAST_GROWTH", "CHROMINANCE", "LEVEL"]
LEVEL_WEIGHTS = np.array([0.15, 0.35, 0.35, 0.15])
KIND_WEIGHTS = {"clean": 3, "soft camera": 2, "camera": 2, "white grey": 2}


def true_spectrum(noise: Pixels) -> list[float]:
    """For each level: the variance of the white noise that has as strong a top octave."""
    spectrum = []
    for _ in LEVEL_WEIGHTS:
        energy = fft.dctn(noise, norm="ortho") ** 2
        height, width = (length // 2 for length in noise.shape)
        spectrum.append((energy.sum() - energy[:height, :width].sum()) / (0.75 * energy.size))
        noise = noise[: 2 * height, : 2 * width].reshape(height, 2, width, 2).sum(axis=(1, 3)) / 2
    return spectrum


def examples(paths: list[str]) -> Iterator[list[float]]:
    """A row for each photograph, kind of noise and component: its weight, floors and truth."""
    log: list[str] = []
    device = Device(BUILD, "auto", log.append)
    job = Job(device, "denoise", time=0, color="joint")
    for seed, (path, kind) in enumerate(itertools.product(paths, KINDS)):
        noisy, truth = KINDS[kind](cv2.imread(path)[..., ::-1], np.random.default_rng(seed))
        noise = np.atleast_3d(noisy - truth.astype(float))
        log.clear()
        job(device.upload(noisy))
        for text in re.findall(r"floors of component (.*)", "\n".join(log)):
            numbers = [float(n) for n in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text)]
            spectrum = true_spectrum(noise @ numbers[1 : 1 + noise.shape[2]])
            weight = KIND_WEIGHTS.get(kind, 1) / (4 if numbers[0] else 1)
            # The corner band is taken to be noise, even in a clean photograph.
            truths = np.maximum(spectrum, numbers[5] if kind == "clean" else 1e-9)
            yield [weight, numbers[0], *numbers[4:], *truths]


def predict(parameters: Pixels, floors: Pixels) -> Pixels:
    """The logarithms of what gi_fit_spectrum gives."""
    component, peak, corner = floors.T[:3]
    octaves, fractions = np.log(floors.T[3:8]), floors.T[8:]
    noise, growth, spectrum = np.log(corner), np.zeros(len(floors)), []
    for level, fraction in enumerate(fractions):
        rise = octaves[level] - noise
        cues = np.broadcast_arrays(
            1,
            np.clip(octaves[level + 1] - octaves[level], 0, 2.5) - 1,
            np.log(fraction) + 1.5,
            np.clip(octaves[level] - np.log(peak) + 8, -2, 9),
            np.clip(rise, 0, 4),
            np.clip(growth, 0, 2),
            component > 0,
            level,
        )
        power = parameters[-1] * special.expit(parameters[:-1] @ np.array(cues))
        growth = np.minimum(rise, 5) * np.where(rise > 0, power, 0.5)
        noise = noise + growth
        spectrum.append(noise)
    return np.transpose(spectrum)


def main() -> None:
    rows = np.array(list(examples(sys.argv[1:])))
    rows = rows[(rows[:, 2:] > 0).all(axis=1)]

    def loss(parameters: Pixels) -> float:
        estimate = np.exp(predict(parameters, rows[:, 1:-4]))
        faint = 1e-4 * rows[:, 2:3]  # errors in noise under 1% of the peak do little harm
        error = np.log((estimate + faint) / (rows[:, -4:] + faint)) / 2
        return float(np.average(np.hypot(error, 0.25) @ LEVEL_WEIGHTS, weights=rows[:, 0]))

    fit = optimize.minimize(lambda p: loss(p) + 1e-4 * p @ p, [*np.zeros(len(CUES)), 1])
    print(*(f"[{cue}] = {weight:.2f}," for cue, weight in zip(CUES, fit.x, strict=False)))
    print(f"greatest_power = {fit.x[-1]:.2f}; loss {loss(fit.x):.4f} on {len(rows)} components")


if __name__ == "__main__":
    main()
