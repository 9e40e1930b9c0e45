"""Input for the benchmarks whose time depends on the content."""

from __future__ import annotations

import numpy as np
from library import Pixels


def photograph(height: int, width: int, seed: int = 0) -> Pixels:
    """Grey noise with a photograph's spectrum, which compresses about as badly as one."""
    random = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)) + 1 / width
    spectrum = np.fft.rfft2(random.standard_normal((height, width))) / frequency**1.3
    field = np.fft.irfft2(spectrum, (height, width))
    return np.asarray(np.clip(128 + 45 * (field - field.mean()) / field.std(), 0, 255), np.uint8)


def add_noise(clean: Pixels, sigma: float, seed: int = 0) -> Pixels:
    noise = np.random.default_rng([seed, 1]).normal(0, sigma, clean.shape)
    return np.asarray(np.clip(np.rint(clean + noise), 0, 255), np.uint8)


def noisy_photograph(side: int) -> Pixels:
    """In floats from 0 to 1."""
    return add_noise(photograph(side, side), 25) / np.float32(255)
