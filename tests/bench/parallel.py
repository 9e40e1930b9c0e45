"""The parallel core on 1 GiB, beside a copy of the same data."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from library import Device
from measure import heading, median_ms, optional, require_equal, row
from pictures import photograph

BYTES = 1 << 30


def require_close(ours: float, theirs: float, what: str) -> None:
    if abs(ours - theirs) > 1e-6 * abs(theirs):
        raise SystemExit(f"{what}: {ours} is not NumPy's {theirs}")


def report(name: str, work: Callable[[], object], gibibytes: float, copy_ms: float) -> None:
    """`gibibytes` is the least that the work must read and write. The copy moves two."""
    ms = median_ms(work)
    row(name, ms, {"copy": copy_ms}, f"{gibibytes / ms / (2 / copy_ms):.0%} of its bandwidth")


def labelling(device: Device) -> None:
    heading("Labelling and measuring the objects of a 4096x4096 mask")
    random = np.random.default_rng(5)
    masks = {"blobs": photograph(4096, 4096) > 128, "noise": random.random((4096, 4096)) < 0.4}
    for name, mask in masks.items():
        array = device.upload(mask.view(np.uint8))
        areas = array.label().download()[::10]
        peers = {}
        if cv2 := optional("cv2"):
            work = partial(cv2.connectedComponentsWithStats, mask.view(np.uint8))
            require_equal(np.sort(areas), np.sort(work()[2][1:, cv2.CC_STAT_AREA]), "labelling")
            peers["OpenCV on the host"] = median_ms(work)
        row(f"{len(areas)} objects of {name}", median_ms(array.label), peers)


def run(device: Device) -> None:
    heading("The parallel core on 1 GiB")
    random = np.random.default_rng(2)
    floats = random.random(BYTES // 4, np.float32)
    array = device.upload(floats)
    other = array.copy()
    copy_ms = median_ms(array.copy)
    squares = float(np.square(floats).sum(dtype=np.float64))
    expected = {"sum": floats.sum(dtype=np.float64), "max": floats.max(), "norm": squares**0.5}
    for kind, value in expected.items():
        require_close(array.reduce(kind), float(value), kind)
        report(f"{kind} of floats", partial(array.reduce, kind), 1, copy_ms)
    require_close(array.reduce("dot", other), squares, "dot")
    report("dot of floats", partial(array.reduce, "dot", other), 2, copy_ms)
    require_equal(
        array.compact(0.96875, 1).download(), np.flatnonzero(floats >= 0.96875), "compact"
    )
    report("compaction of 1 float in 32", partial(array.compact, 0.96875, 1), 1 + 2 / 32, copy_ms)
    del floats, other

    words = random.integers(0, 1 << 32, BYTES // 4, np.uint32)
    array = device.upload(words)
    require_equal(array.scan().download(), np.cumsum(words, dtype=np.uint32) - words, "scan")
    report("scan of 32-bit integers", array.scan, 2, copy_ms)

    samples = words.view(np.uint8)
    array = device.upload(samples)
    counts = sum(np.bincount(part, minlength=256) for part in np.split(samples, 1024))
    require_close(array.reduce("sum"), float(np.dot(counts, np.arange(256))), "sum of bytes")
    report("sum of bytes", partial(array.reduce, "sum"), 1, copy_ms)
    require_equal(array.histogram().download(), np.asarray(counts), "histogram")
    report("histogram of bytes", array.histogram, 1, copy_ms)
