"""Local kurtosis, beside box filters of the first four powers in float64."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row
from pictures import add_noise, photograph


def from_box_means(image: Any, box_mean: Callable[[Any], Any]) -> Any:
    """Takes a NumPy or a CuPy array."""
    v = image.astype(np.float64)
    square = v * v
    a1, a2, a3, a4 = box_mean(v), box_mean(square), box_mean(square * v), box_mean(square * square)
    shift = a1 * a1
    m2 = a2 - shift
    return (a4 - 4 * a1 * a3 + shift * (6 * a2 - 3 * shift)) / (m2 * m2)


def find_peer(device: Device, image: Pixels) -> tuple[str, Callable[[int], Any]] | None:
    """Its name, and its work for a window's side."""
    cv2, cupy, ndimage = optional("cv2"), optional("cupy"), optional("cupyx.scipy.ndimage")
    if not device.is_gpu and cv2:
        return "OpenCV", lambda side: from_box_means(image, partial(cv2.blur, ksize=(side, side)))
    if not (device.is_gpu and cupy and ndimage):
        return None
    source = cupy.asarray(image)

    def work(side: int) -> Any:
        result = from_box_means(source, partial(ndimage.uniform_filter, size=side))
        cupy.cuda.runtime.deviceSynchronize()
        return result

    return "CuPy", work


def run(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    image = add_noise(np.tile(photograph(1024, 1024), (side // 1024, side // 1024)), 3) // 2
    source = device.upload(image)
    peer = find_peer(device, image)
    heading(f"Kurtosis of {side}x{side}")
    for radius in (2, 7, 25, 127, 500):
        job = Job(device, "kurtosis", radius=radius)
        times = {}
        if peer and radius <= 7:
            name, work = peer
            with np.errstate(all="ignore"):
                inner = (slice(radius, -radius),) * 2
                theirs = work(2 * radius + 1)[inner]
                ours = job(source).download()[inner]
                close = np.isclose(ours, theirs.get() if device.is_gpu else theirs, rtol=1e-3)
                if not (close | np.isnan(ours)).all() or close.mean() < 0.99:
                    raise SystemExit(f"{name}, radius {radius}: the results differ")
                times[name] = median_ms(partial(work, 2 * radius + 1))
        row(f"8 bits, radius {radius}", median_ms(partial(job, source)), times)

    source = device.upload(image.astype(np.float32))
    for radius in (2, 7, 25):
        job = Job(device, "kurtosis", radius=radius)
        row(f"floats, radius {radius}", median_ms(partial(job, source)), {})
