"""NVIDIA's NPP through ctypes, on CuPy's arrays."""

from __future__ import annotations

import ctypes as c
import ctypes.util
import glob
from collections.abc import Callable
from typing import Any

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


def find_library(name: str) -> str | None:
    in_toolkit = glob.glob(f"/usr/local/cuda/lib64/lib{name}.so*")
    return ctypes.util.find_library(name) or next(iter(in_toolkit), None)


class Npp:
    """Dilation of one 8-bit image. Replicating its border equals ignoring it, for our shapes."""

    def __init__(self, morphology: str, filters: str, cupy: Any, image: Pixels) -> None:
        self.morphology = c.CDLL(morphology)
        self.filters = c.CDLL(filters)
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
        library = self.filters if name == "FilterMax" else self.morphology
        function = getattr(library, f"nppi{name}Border_8u_C1R_Ctx")
        arguments = (
            *(c.c_void_p(source.data.ptr), width, size, Pair(0, 0)),
            *(c.c_void_p(result.data.ptr), width, size, *mask, REPLICATE, self.context),
        )
        return lambda: int(function(*arguments))

    def waiting(self, *steps: Callable[[], int]) -> Callable[[], None]:
        def run() -> None:
            if any(step() != 0 for step in steps):
                raise RuntimeError("NPP failed")
            self.cupy.cuda.runtime.deviceSynchronize()

        return run

    def dilation(self, element: Pixels) -> Callable[[], None]:
        """Dilates into `result` in NPP's fastest way, which for a square is two passes."""
        side, half = len(element), len(element) // 2
        if not element.all():
            self.mask = self.cupy.asarray(element)
            mask = (c.c_void_p(self.mask.data.ptr), Pair(side, side), Pair(half, half))
            return self.waiting(self.step("Dilate", self.image, self.result, *mask))
        if side == 3:
            return self.waiting(self.step("Dilate3x3", self.image, self.result))
        return self.waiting(
            self.step("FilterMax", self.image, self.between, Pair(side, 1), Pair(half, 0)),
            self.step("FilterMax", self.between, self.result, Pair(1, side), Pair(0, half)),
        )


def open_npp(image: Pixels) -> Npp | None:
    cupy, morphology, filters = optional("cupy"), find_library("nppim"), find_library("nppif")
    return Npp(morphology, filters, cupy, image) if cupy and morphology and filters else None
