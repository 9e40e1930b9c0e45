"""Domain colouring and calc beside the same arithmetic in NumPy or CuPy, and compile times."""

from __future__ import annotations

import ctypes as c
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import Array, Device, Job
from measure import heading, median_ms, optional, row
from pictures import photograph

RATIONAL = "(z-2)^2(z+1-2i)(z+2+2i)/z^3"


class Result(c.Structure):
    _fields_ = (("output", c.c_void_p), ("kind", c.c_int), ("image", c.c_void_p))


PUT = c.CFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(Result), c.c_void_p)


class Sink(c.Structure):
    _fields_ = (("size", c.c_size_t), ("put", PUT))


def generate(job: Job) -> Array:
    """Runs a job that takes no input."""
    device, kept = job.device, []

    def put(_user: object, result: Any, _error: object) -> int:
        kept.append(c.c_void_p(result.contents.image))
        device.lib.gpuimg_array_retain(kept[-1])
        return 0

    device.call("job_run", job.handle, device.handle, None, c.byref(Sink(c.sizeof(Sink), PUT(put))))
    return Array(device, kept[0])


def rational(xp: Any, side: int) -> Any:
    """In complex64, as everything below is in float32."""
    line = (xp.arange(side, dtype=np.float32) - (side - 1) / 2) * (6 / side)
    z = line[None, :] - 1j * line[:, None]
    return xp.square(z - 2) * (z + (1 - 2j)) * (z + (2 + 2j)) / (z * z * z)


def to_bytes(xp: Any, channels: list[Any]) -> Any:
    return xp.stack([(channel * 255 + 0.5).astype(np.uint8) for channel in channels], axis=-1)


def spectrum(xp: Any, w: Any) -> Any:
    level = xp.log2(xp.abs(w))
    brightness = 0.6 + 0.4 * (level - xp.floor(level))
    turn = xp.angle(w) * (0.5 / np.pi)
    sixths = 6 * (turn - xp.floor(turn))
    ramps = [xp.abs(sixths - 3) - 1, 2 - xp.abs(sixths - 2), 2 - xp.abs(sixths - 4)]
    return to_bytes(xp, [xp.clip(ramp, 0, 1) * brightness for ramp in ramps])


def perceptual(xp: Any, w: Any) -> Any:
    size = xp.abs(w)
    level = xp.log2(size)
    hue = w * (0.8746 + 0.4848j) / size
    square = level * level
    fade = square / xp.where(level > 0, 1.1 * square + 70, 1.4 * square + 18)
    pale = fade * (level > 0)
    step = 1 - 0.13 * (1 - pale) * (1 - level + xp.floor(level))
    kept = (1 - fade) * step
    light = (0.73 - 0.065 * hue.real + 0.07 * hue.imag) * kept + pale * step
    a, b = (0.028 + 0.158 * hue.real) * kept, 0.158 * hue.imag * kept
    to_cones = [(0.39633778, 0.21580376), (-0.10556135, -0.06385417), (-0.08948418, -1.29148555)]
    to_primaries = [
        (4.07674166, -3.30771159, 0.23096993),
        (-1.26843800, 2.60975740, -0.34131940),
        (-0.00419609, -0.70341861, 1.70761470),
    ]
    roots = [light + p * a + q * b for p, q in to_cones]
    long, middle, short = (root * root * root for root in roots)
    linear = [xp.clip(p * long + q * middle + r * short, 0, 1) for p, q, r in to_primaries]
    return to_bytes(
        xp, [xp.where(v > 0.0031308, 1.055 * v ** (1 / 2.4) - 0.055, 12.92 * v) for v in linear]
    )


def compare(name: str, ours: Callable[[], Array], xp: Any, theirs: Callable[[], Any]) -> None:
    """A pixel on a contour or a threshold may fall on either side of it."""
    is_cupy = xp is not np

    def finished() -> Any:
        result = theirs()
        if is_cupy:
            xp.cuda.runtime.deviceSynchronize()
        return result

    gaps = xp.abs(xp.asarray(ours().download()).astype(np.int16) - finished())
    if float((gaps > 1).mean()) > 1e-3:
        raise SystemExit(f"{name}: the results differ")
    del gaps
    row(name, median_ms(ours), {"CuPy" if is_cupy else "NumPy": median_ms(finished)})


def domain_colouring(device: Device, xp: Any, side: int) -> None:
    heading(f"Domain colouring {side}x{side}, one sample, of {RATIONAL}")
    plot = partial(Job, device, "domaincolor", size=f"{side}x{side}", samples=1)
    for scheme in (perceptual, spectrum):
        ours = partial(generate, plot(expression=RATIONAL, scheme=scheme.__name__))
        compare(scheme.__name__, ours, xp, partial(lambda s: s(xp, rational(xp, side)), scheme))
    heading("Other functions, in the same way")
    for expression in ("sin(z)", "gamma(z)", "zeta(z)", "iterate(w=0, 100, w^2+z)"):
        row(expression, median_ms(partial(generate, plot(expression=expression))), {})


def calc(device: Device, xp: Any, side: int) -> None:
    heading(f"calc, {side}x{side} in 8 bits")
    grey = np.tile(photograph(1024, 1024), (side // 1024, side // 1024))
    colour = np.stack([grey, grey.T, grey[::-1]], axis=-1)
    cases: list[tuple[str, Any, Callable[[Any], Any]]] = [
        ("(1-a)^2", grey, lambda a: (1 - a) ** 2),
        ("a > mean(a) + 2*std(a)", grey, lambda a: a > a.mean() + 2 * a.std()),
        ("a^2.2", grey, lambda a: a**2.2),
        ("rgb(a.b, a.g, a.r)", colour, lambda a: a[..., ::-1]),
    ]
    for expression, image, formula in cases:
        ours = partial(Job(device, "calc", expression=expression), device.upload(image))
        compare(expression, ours, xp, partial(in_bytes, formula, xp.asarray(image)))


def in_bytes(formula: Callable[[Any], Any], image: Any) -> Any:
    result = formula(image / np.float32(255)).astype(np.float32, copy=False)
    return (result * 255 + 0.5).astype(np.uint8)


def command_ms(device: Device, expression: str, cache: str) -> float:
    caches = dict.fromkeys(["GPUIMG_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"], cache)
    command = [
        str(device.build / "cli/gpuimg"),
        "domaincolor",
        expression,
        "--device",
        device.choice,
    ]
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | caches, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1e3


def first_pictures(device: Device) -> None:
    heading("The whole command for a 1024x1024 PNG of a new expression")
    for expression in (RATIONAL, "zeta(z)"):
        with tempfile.TemporaryDirectory() as cache:
            first_ms = command_ms(device, expression, cache)
            row(expression, first_ms, {}, f"again: {command_ms(device, expression, cache):.4g} ms")


def run(device: Device) -> None:
    xp = (optional("cupy") if device.is_gpu else None) or np
    domain_colouring(device, xp, 8192 if device.is_gpu else 2048)
    first_pictures(device)
    calc(device, xp, 8192 if device.is_gpu else 4096)
