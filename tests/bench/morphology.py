"""Dilation of an image that is on the device already."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, require_equal, row
from npp import open_npp

CASES = [("square", r) for r in (1, 7, 15, 50)] + [("disk", r) for r in (7, 15, 50)]
LARGE_CASES = [("square", 200), ("square", 1000), ("disk", 100), ("disk", 200)]

# Given an element: the work to time, and a way to fetch its result. None if it is too slow.
Peer = Callable[[Pixels], tuple[Callable[[], object], Callable[[], Pixels]] | None]


def element_of(shape: str, radius: int) -> Pixels:
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return np.asarray((x * x + y * y <= radius * radius) | (shape == "square"), np.uint8)


def speckles(side: int) -> Pixels:
    """Noise whose bright values are so rare that large windows still differ in their maxima."""
    noise = np.random.default_rng(1).standard_exponential((side, side), np.float32)
    return np.minimum(noise * 14, 255).astype(np.uint8)


def cpu_peers(image: Pixels) -> dict[str, Peer]:
    cv2 = optional("cv2")
    if not cv2:
        return {}
    result = np.empty_like(image)
    return {"OpenCV": lambda element: (partial(cv2.dilate, image, element, result), result.copy)}


def gpu_peers(image: Pixels) -> dict[str, Peer]:
    peers: dict[str, Peer] = {}
    if npp := open_npp(image):
        peers["NPP"] = lambda element: (npp.dilation(element), npp.result.get)
    cupy, ndimage = optional("cupy"), optional("cupyx.scipy.ndimage")
    if cupy and ndimage:
        source = cupy.asarray(image)
        result = cupy.empty_like(source)

        def dilate(element: Pixels) -> None:
            window = (
                {"size": element.shape} if element.all() else {"footprint": cupy.asarray(element)}
            )
            ndimage.maximum_filter(source, output=result, mode="constant", **window)
            cupy.cuda.runtime.deviceSynchronize()

        peers["CuPy"] = lambda element: (
            (partial(dilate, element), result.get) if element.all() or len(element) < 40 else None
        )
    return peers


def run(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    image = speckles(side)
    source = device.upload(image)
    peers = gpu_peers(image) if device.is_gpu else cpu_peers(image)
    heading(f"Dilation of {side}x{side}, 8 bits")
    copy_ms = median_ms(source.copy)
    for shape, radius in CASES + LARGE_CASES:
        job = Job(device, "dilate", shape=shape, radius=radius)
        ours = job(source).download()
        times = {"copy": copy_ms}
        for name, peer in peers.items():
            if (shape, radius) in CASES and (found := peer(element_of(shape, radius))):
                work, fetch = found
                work()
                require_equal(ours, fetch(), f"{name}, {shape} {radius}")
                times[name] = median_ms(work)
        row(f"{shape}, radius {radius}", median_ms(partial(job, source)), times)
