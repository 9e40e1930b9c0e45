"""NVIDIA's NPP through ctypes, on CuPy's arrays."""

from __future__ import annotations

import ctypes as c
import ctypes.util
import glob
from collections.abc import Callable
from typing import Any

import numpy as np
from library import Pixels
from measure import optional

REPLICATE = 2


class Pair(c.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", c.c_int), ("y", c.c_int))


class StreamContext(c.Structure):
    _fields_ = (
        ("stream", c.c_void_p),
        ("device", c.c_int),
        ("multiprocessors", c.c_int),
        ("threads_per_multiprocessor", c.c_int),
        ("threads_per_block", c.c_int),
        ("shared_memory_per_block", c.c_size_t),
        ("major", c.c_int),
        ("minor", c.c_int),
        ("stream_flags", c.c_uint),
        ("reserved", c.c_int),
    )


def find_library() -> str | None:
    in_toolkit = glob.glob("/usr/local/cuda/lib64/libnppim.so*")
    return ctypes.util.find_library("nppim") or next(iter(in_toolkit), None)


class Npp:
    """Dilation of one 8-bit image. Replicating its border equals ignoring it, for our shapes."""

    def __init__(self, library: str, cupy: Any, image: Pixels) -> None:
        self.lib = c.CDLL(library)
        self.cupy = cupy
        self.image = cupy.asarray(image)
        self.between = cupy.empty_like(self.image)
        self.result = cupy.empty_like(self.image)
        facts = cupy.cuda.runtime.getDeviceProperties(0)
        self.context = StreamContext(
            None,
            0,
            facts["multiProcessorCount"],
            facts["maxThreadsPerMultiProcessor"],
            facts["maxThreadsPerBlock"],
            facts["sharedMemPerBlock"],
            facts["major"],
            facts["minor"],
        )

    def step(self, name: str, source: Any, result: Any, *mask: object) -> Callable[[], int]:
        height, width = source.shape
        size = Pair(width, height)
        function = getattr(self.lib, f"nppi{name}Border_8u_C1R_Ctx")
        arguments = (
            *(c.c_void_p(source.data.ptr), width, size, Pair(0, 0)),
            *(c.c_void_p(result.data.ptr), width, size, *mask, REPLICATE, self.context),
        )
        return lambda: int(function(*arguments))

    def masked(self, source: Any, result: Any, element: Pixels) -> Callable[[], int]:
        height, width = element.shape
        mask = self.cupy.asarray(element)
        where = (c.c_void_p(mask.data.ptr), Pair(width, height), Pair(width // 2, height // 2))
        step = self.step("Dilate", source, result, *where)
        return lambda mask=mask: step()  # type: ignore[misc]  # keeps the mask alive

    def waiting(self, *steps: Callable[[], int]) -> Callable[[], None]:
        def run() -> None:
            if any(step() != 0 for step in steps):
                raise RuntimeError("NPP failed")
            self.cupy.cuda.runtime.deviceSynchronize()

        return run

    def dilation(self, element: Pixels) -> Callable[[], None]:
        """Dilates into `result`: a square in two passes, and 3x3 with NPP's own function."""
        side = len(element)
        if not element.all():
            return self.waiting(self.masked(self.image, self.result, element))
        if side == 3:
            return self.waiting(self.step("Dilate3x3", self.image, self.result))
        line = np.ones((1, side), np.uint8)
        return self.waiting(
            self.masked(self.image, self.between, line),
            self.masked(self.between, self.result, line.T.copy()),
        )


def open_npp(image: Pixels) -> Npp | None:
    cupy, library = optional("cupy"), find_library()
    return Npp(library, cupy, image) if cupy and library else None
