"""Timing, and the table that the benchmarks print."""

from __future__ import annotations

import importlib
import statistics
import time
from collections.abc import Callable
from types import ModuleType

import numpy as np
from library import Pixels


def optional(module: str) -> ModuleType | None:
    """A peer's module, if it is installed."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def median_ms(work: Callable[[], object], seconds: float = 0.3, runs: int = 3) -> float:
    """The median wall time of `work`, which must wait for its device. A series warms up first."""
    if runs > 1:
        work()
    times: list[float] = []
    while len(times) < runs or (sum(times) < seconds and len(times) < 200):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def require_equal(ours: Pixels, theirs: Pixels, what: str) -> None:
    if not np.array_equal(ours, theirs):
        raise SystemExit(f"{what}: the results differ")


def heading(text: str) -> None:
    print(f"\n{text}")


def row(work: str, ours_ms: float, peers_ms: dict[str, float], remark: str = "") -> None:
    """Prints our time, then each peer's with how many times as long it takes."""
    peers = [f"{name} {ms:.4g} ms ({ms / ours_ms:.3g}x)" for name, ms in peers_ms.items()]
    print(f"  {work:<30}{ours_ms:>10.4g} ms   " + "   ".join([*peers, remark]).rstrip(), flush=True)
