"""libgpuimg through ctypes: just what the benchmarks need."""

from __future__ import annotations

import ctypes as c
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]

# In the order of gpuimg_type, which starts at 1.
TYPES = [np.dtype(name) for name in ("u1", "u2", "f4", "f8", "u4", "u8")]
IMAGE_KIND, VOLUME_KIND = 1, 2
REDUCTIONS = ["sum", "dot", "min", "max", "norm"]


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1024))


class Layout(c.Structure):
    _fields_ = (
        ("width", c.c_size_t),
        ("height", c.c_size_t),
        ("channels", c.c_uint),
        ("type", c.c_int),
        ("maxval", c.c_uint),
    )


class Image(c.Structure):
    _fields_ = (
        ("layout", Layout),
        ("data", c.c_void_p),
        ("stride", c.c_size_t),
        ("metadata", c.c_void_p),
        ("storage", c.c_void_p),
    )


LOG = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p)


class DeviceParams(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("choice", c.c_char_p),
        ("cache_dir", c.c_char_p),
        ("shape", c.c_int),
        ("log", LOG),
        ("log_user", c.c_void_p),
        ("trace", c.c_bool),
    )


class DeviceInfo(c.Structure):
    _fields_ = (
        ("index", c.c_size_t),
        ("name", c.c_char_p),
        ("platform", c.c_char_p),
        ("driver", c.c_char_p),
        ("kind", c.c_char_p),
    )


class Field(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("type", c.c_int),
        ("number", c.c_double),
        ("text", c.c_char_p),
        ("list", c.c_void_p),
        ("rows", c.c_size_t),
        ("columns", c.c_size_t),
        ("record", c.c_void_p),
    )


class Value(c.Structure):
    _fields_ = (("kind", c.c_int), ("image", c.c_void_p))


class ReduceParams(c.Structure):
    _fields_ = (("size", c.c_size_t), ("kind", c.c_int), ("other", c.c_void_p))


class CompactParams(c.Structure):
    _fields_ = (("size", c.c_size_t), ("low", c.c_double), ("high", c.c_double))


def view_of(pixels: Pixels) -> Image:
    """Describes a contiguous list, grey image or image with channels."""
    height, width = pixels.shape[:2] if pixels.ndim > 1 else (1, pixels.size)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    layout = Layout(width, height, channels, TYPES.index(pixels.dtype) + 1, 0)
    return Image(layout, pixels.ctypes.data, pixels.nbytes // height)


class Device:
    """An open device. Every method returns once the device has finished."""

    def __init__(self, build: Path, choice: str, trace: Callable[[str], None] | None = None):
        """`trace` gets the log, which then tells the time of every launch."""
        self.build = build
        self.choice = choice
        self.lib = c.CDLL(str(build / "lib/libgpuimg.so"))
        self.lib.gpuimg_array_layout.restype = c.POINTER(Layout)
        self.lib.gpuimg_device_describe.restype = c.POINTER(DeviceInfo)
        self.lib.gpuimg_record_find.restype = c.POINTER(Field)
        self.lib.gpuimg_operation_find.restype = c.c_void_p
        self.lib.gpuimg_job_figures.restype = c.c_void_p
        self.error = Error()
        self.params = DeviceParams(c.sizeof(DeviceParams), choice.encode(), trace=bool(trace))
        if trace:
            self.params.log = LOG(lambda _, line: trace(line.decode()))
        self.handle = self.make("device_open", c.byref(self.params))
        info = self.lib.gpuimg_device_describe(self.handle).contents
        self.name: str = info.name.decode()
        self.is_gpu: bool = info.kind == b"gpu"

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.lib, "gpuimg_" + function)(*arguments, c.byref(self.error)) != 0:
            raise RuntimeError(self.error.message.decode())

    def make(self, function: str, *arguments: object) -> c.c_void_p:
        """Calls a function whose last argument before the error receives a new object."""
        handle = c.c_void_p()
        self.call(function, *arguments, c.byref(handle))
        return handle

    def finished(self, handle: c.c_void_p) -> Array:
        self.call("device_finish", self.handle)
        return Array(self, handle)

    def upload(self, pixels: Pixels) -> Array:
        whole = np.ascontiguousarray(pixels)
        return Array(self, self.make("array_upload", self.handle, c.byref(view_of(whole))))


class Array:
    def __init__(self, device: Device, handle: c.c_void_p) -> None:
        self.device = device
        self.handle = handle

    def __del__(self) -> None:
        self.device.lib.gpuimg_array_release(self.handle)

    def download(self) -> Pixels:
        layout = self.device.lib.gpuimg_array_layout(self.handle).contents
        pixels = np.empty((layout.height, layout.width, layout.channels), TYPES[layout.type - 1])
        self.device.call("array_download", self.handle, c.byref(view_of(pixels)))
        return pixels.squeeze()

    def copy(self) -> Array:
        return self.device.finished(self.device.make("array_copy", self.handle))

    def reduce(self, kind: str, other: Array | None = None) -> float:
        params = ReduceParams(
            c.sizeof(ReduceParams), REDUCTIONS.index(kind), other.handle if other else None
        )
        result = c.c_double()
        self.device.call("reduce", self.handle, c.byref(params), c.byref(result))
        return result.value

    def scan(self) -> Array:
        sums = c.c_void_p()
        self.device.call("scan", self.handle, c.byref(sums), None)
        return self.device.finished(sums)

    def histogram(self) -> Array:
        return self.device.finished(self.device.make("histogram", self.handle, None))

    def label(self) -> Array:
        """Its objects, ten numbers for each."""
        return self.device.finished(self.device.make("label", self.handle, None, None))

    def compact(self, low: float, high: float) -> Array:
        params = CompactParams(c.sizeof(CompactParams), low, high)
        return self.device.finished(self.device.make("compact", self.handle, c.byref(params)))


class Volume(c.Structure):
    """A field that is indexed z, y, x, on the device."""

    _fields_ = (
        ("samples", c.c_void_p),
        ("slices", c.c_size_t),
        ("origin", c.c_double * 3),
        ("axes", c.c_double * 9),
        ("unit", c.c_double),
        ("is_placed", c.c_bool),
        ("is_molecular", c.c_bool),
        ("atoms", c.c_void_p),
        ("atom_count", c.c_size_t),
    )

    def __init__(self, device: Device, field: Pixels | Array, slices: int = 0) -> None:
        """An array has so many slices, one below the other."""
        if isinstance(field, Array):
            self.array = field
        else:
            self.array, slices = device.upload(field.reshape(-1, field.shape[2])), len(field)
        super().__init__(self.array.handle, slices, axes=tuple(np.eye(3).flat))


class Job:
    """An operation from image to image. Underscores in options' names stand for hyphens."""

    def __init__(self, device: Device, operation: str, **options: str | float | Pixels | None):
        self.device = device
        found = c.c_void_p(device.lib.gpuimg_operation_find(operation.encode()))
        self.handle = device.make("job_create", found)
        for key, value in options.items():
            name = key.replace("_", "-").encode()
            if isinstance(value, np.ndarray):
                whole = np.ascontiguousarray(value)
                device.call("job_set_image", self.handle, name, c.byref(view_of(whole)))
            else:
                text = None if value is None else str(value).encode()
                device.call("job_set", self.handle, name, text)

    def __del__(self) -> None:
        self.device.lib.gpuimg_job_destroy(self.handle)

    def __call__(self, image: Array) -> Array:
        self.device.lib.gpuimg_job_rewind(self.handle)
        return Array(self.device, self.device.make("job_apply", self.handle, image.handle))

    def measure(self, image: Array) -> None:
        """Runs an operation whose result is its figures."""
        value = Value(IMAGE_KIND, image.handle)
        self.device.call("job_run", self.handle, self.device.handle, c.byref(value), None)

    def survey(self, volume: Volume, mesh: bool) -> None:
        """Runs an operation on a volume, for its mesh or its picture, which stay on the device."""
        value = Value(VOLUME_KIND, c.addressof(volume))
        self.device.lib.gpuimg_job_prefer_mesh(self.handle, c.c_bool(mesh))
        self.device.call("job_run", self.handle, self.device.handle, c.byref(value), None)

    def figure(self, *names: str) -> float:
        """Further names lead into a record within the figures."""
        record = self.device.lib.gpuimg_job_figures(self.handle)
        for name in names:
            field = self.device.lib.gpuimg_record_find(c.c_void_p(record), name.encode()).contents
            record = field.record
        return float(field.number)
