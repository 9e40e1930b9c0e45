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
