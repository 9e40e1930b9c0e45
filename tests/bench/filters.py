"""The Gaussian blur, and morphology in 3-D, on data that is on the device already."""

from __future__ import annotations

import ctypes as c
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import VOLUME_KIND, Array, Device, Job, Pixels, Value, Volume
from measure import heading, median_ms, optional, row

# The work to time, which waits for its device, and a way to turn its result into a NumPy array.
Peer = tuple[Callable[[], Any], Callable[[Any], Pixels]]


class Result(c.Structure):
    """The start of gpuimg_result."""

    _fields_ = (("output", c.c_void_p), ("value", Value))


PUT = c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(Result), c.c_void_p)


class Sink(c.Structure):
    _fields_ = (("size", c.c_size_t), ("put", PUT))


def on_device(device: Device, data: Pixels) -> Array | Volume:
    return device.upload(data) if data.ndim == 2 else Volume(device, data)


def apply(job: Job, source: Array | Volume) -> Array:
    """The slices of a resulting volume follow each other in the array's height."""
    if isinstance(source, Array):
        return job(source)
    device = job.device
    results: list[Array] = []

    def keep(_user: int, result: Any, _error: int) -> int:
        samples = c.c_void_p(Volume.from_address(result.contents.value.image).samples)
        device.lib.gpuimg_array_retain(samples)
        results.append(Array(device, samples))
        return 0

    value, sink = Value(VOLUME_KIND, c.addressof(source)), Sink(c.sizeof(Sink), PUT(keep))
    device.call("job_run", job.handle, device.handle, c.byref(value), c.byref(sink))
    return results.pop()


def compare(
    work: str,
    job: Job,
    source: Array | Volume,
    peers: dict[str, Peer],
    tolerance: float = 0,
    border: int = 0,
) -> None:
    """Prints a row. Results must agree, except within `border` pixels of the edges."""
    ours = apply(job, source).download() if peers else np.empty(0)
    times = {}
    for name, (peer, fetch) in peers.items():
        theirs = fetch(peer())
        inner = tuple(slice(border, side - border) for side in theirs.shape)
        error = np.abs(np.subtract(ours.reshape(theirs.shape)[inner], theirs[inner], dtype="f4"))
        if not error.max() <= tolerance:
            raise SystemExit(f"{name}, {work}: the results differ by {error.max()}")
        times[name] = median_ms(peer)
    row(work, median_ms(partial(apply, job, source)), times)


def cucim_peer(data: Pixels, module: str, function: str, **options: Any) -> dict[str, Peer]:
    cupy = optional("cupy")
    found = cupy and optional(f"cucim.skimage.{module}")
    if not (cupy and found):
        return {}
    source = cupy.asarray(data)
    if "footprint" in options:
        options["footprint"] = cupy.asarray(options["footprint"])

    def work() -> Any:
        result = getattr(found, function)(source, **options)
        cupy.cuda.runtime.deviceSynchronize()
        return result

    return {"cuCIM": (work, cupy.asnumpy)}


def clesperanto_peer(data: Pixels, function: str, **options: Any) -> dict[str, Peer]:
    cle = optional("pyclesperanto")
    if not cle:
        return {}
    chosen = cle.select_device(device_type="gpu")
    cle.wait_for_kernel_to_finish(True, chosen)
    source, result = cle.push(data), cle.create(data.shape, dtype=data.dtype)
    work = partial(getattr(cle, function), source, output_image=result, **options)
    return {f"clesperanto on {chosen.name}": (work, cle.pull)}


def blur_peers(device: Device, data: Pixels, sigma: float) -> dict[str, Peer]:
    if device.is_gpu:
        sigmas = {f"sigma_{axis}": sigma for axis in "xyz"[: data.ndim]}
        return {
            **cucim_peer(data, "filters", "gaussian", sigma=sigma, mode="reflect"),
            **clesperanto_peer(data, "gaussian_blur", **sigmas),
        }
    peers: dict[str, Peer] = {}
    if data.ndim == 2 and (cv2 := optional("cv2")):
        result = np.empty_like(data)
        work = partial(cv2.GaussianBlur, data, (0, 0), sigma, result, sigma, cv2.BORDER_REFLECT)
        peers["OpenCV"] = (work, np.asarray)
    if data.ndim == 3 and (dip := optional("diplib")):
        peers["DIPlib"] = (partial(dip.Gauss, dip.Image(data, None), sigma), np.asarray)
    return peers


def volume_shape(device: Device) -> tuple[int, int, int]:
    return (256 if device.is_gpu else 64, 512, 512)


def blur(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    generator = np.random.default_rng(1)
    cases = [
        ((side, side), (1, 2, 4, 5, 20, 100, 1000), (2, 20)),
        (volume_shape(device), (2, 5, 20), (2,)),
    ]
    for shape, sigmas, compared in cases:
        data = generator.random(shape, np.float32)
        source = on_device(device, data)
        heading(f"Gaussian blur of {'x'.join(map(str, shape[::-1]))} floats")
        row("copy", median_ms((source if isinstance(source, Array) else source.array).copy), {})
        for sigma in sigmas:
            peers = blur_peers(device, data, sigma) if sigma in compared else {}
            job = Job(device, "blur", sigma=sigma)
            # The peers differ in their borders, and in where they cut the Gaussian off.
            compare(f"sigma {sigma}", job, source, peers, 2e-3, border=4 * sigma + 1)

    heading(f"Gaussian blur of {side}x{side}, 8 bits")
    for name, channels in ("grey", 1), ("colour", 3), ("with alpha", 4):
        image = device.upload(generator.integers(0, 256, (side, side, channels), np.uint8))
        for sigma in 2, 20:
            compare(f"{name}, sigma {sigma}", Job(device, "blur", sigma=sigma), image, {})


def short_heat(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    heading(f"Heat flow on {side}x{side} floats, beside a Gaussian of the same variance")
    data = np.random.default_rng(1).random((side, side), np.float32)
    source = on_device(device, data)
    for time in 2, 12, 32:
        sigma = (2 * time) ** 0.5
        peers = blur_peers(device, data, sigma)
        job = Job(device, "heat", time=time)
        compare(f"time {time}", job, source, peers, 0.05, border=int(4 * sigma) + 1)


def ball_peers(device: Device, data: Pixels, radius: int) -> dict[str, Peer]:
    z, y, x = np.mgrid[(slice(-radius, radius + 1),) * 3]
    ball = x * x + y * y + z * z <= radius * radius
    if device.is_gpu:
        radii = {f"radius_{axis}": radius for axis in "xyz"}
        return {
            **cucim_peer(data, "morphology", "dilation", footprint=ball),
            **clesperanto_peer(data, "maximum_filter", connectivity="sphere", **radii),
        }
    dip = optional("diplib")
    if not dip:
        return {}
    work = partial(dip.Dilation, dip.Image(data, None), dip.SE(dip.Image(ball, None)))
    return {"DIPlib": (work, np.asarray)}


def balls(device: Device) -> None:
    shape = volume_shape(device)
    data = np.random.default_rng(1).integers(0, 65536, shape, np.uint16)
    source = Volume(device, data)
    heading(f"Dilation of {'x'.join(map(str, shape[::-1]))}, 16 bits")
    row("copy", median_ms(source.array.copy), {})
    for radius in 1, 2, 5, 10, 20:
        peers = ball_peers(device, data, radius) if radius == 5 else {}
        compare(f"ball, radius {radius}", Job(device, "dilate", radius=radius), source, peers)
    for name, element, radius in (
        ("octahedron", "diamond", 5),
        ("box", "square", 5),
        ("box", "square", 20),
    ):
        job = Job(device, "dilate", shape=element, radius=radius)
        compare(f"{name}, radius {radius}", job, source, {})
