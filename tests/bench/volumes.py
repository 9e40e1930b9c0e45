"""Files of volumes and meshes: reading CUBE text, and writing each format of mesh."""

from __future__ import annotations

import ctypes as c
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from library import Device, Image, Pixels
from measure import heading, median_ms, optional, require_equal, row

CUBE_HEADER = "title\n\n0 0.0 0.0 0.0\n{0} 1.0 0.0 0.0\n{0} 0.0 1.0 0.0\n{0} 0.0 0.0 1.0\n"


class HostVolume(c.Structure):
    _fields_ = (("samples", Image), ("volume", c.c_char * 256))  # with room to spare


class HostMesh(c.Structure):
    _fields_ = (
        ("vertex_count", c.c_size_t),
        ("triangle_count", c.c_size_t),
        ("positions", c.c_void_p),
        ("normals", c.c_void_p),
        ("colours", c.c_void_p),
        ("triangles", c.c_void_p),
    )


def write_orbital(path: Path, side: int) -> None:
    """In Gaussian's layout: six numbers of thirteen characters a line, and a break after a run."""
    x, y, z = np.meshgrid(*[np.linspace(-9, 9, side)] * 3, indexing="ij", sparse=True)
    values = np.sin(2 * x + 3 * y + 5 * z) * np.exp(-np.sqrt(x * x + y * y + z * z))
    run = "".join("%13.5E" + "\n" * (k % 6 == 5 or k == side - 1) for k in range(side))
    with path.open("w") as file:
        file.write(CUBE_HEADER.format(side))
        file.writelines(run % tuple(line) for line in values.reshape(-1, side).tolist())


def read_cube(device: Device, path: Path, keep: bool = False) -> Pixels:
    """If asked to keep them, the samples in the file's order."""
    volume = HostVolume()
    device.call("read_volume", bytes(path), None, c.byref(volume))
    image = volume.samples
    side, stride = image.layout.width, image.stride
    data = c.string_at(image.data, stride * image.layout.height * keep)
    device.lib.gpuimg_host_volume_free(c.byref(volume))
    return np.frombuffer(data, np.float32).reshape(-1, side, stride // 4)[..., :side].T


def reading(device: Device, folder: Path) -> None:
    side = 128
    path = folder / "orbital.cube"
    write_orbital(path, side)
    # NumPy is given the text in memory; gpuimg also reads the file and transposes the values.
    text = path.read_text()[len(CUBE_HEADER.format(side)) :]
    parse = partial(np.fromstring, text, np.float32, sep=" ")
    require_equal(read_cube(device, path, keep=True).ravel(), parse(), "CUBE")
    ms = median_ms(partial(read_cube, device, path))
    rate = f"{len(text) / ms / 1e3:.0f} MB/s"
    row(f"CUBE of {side}^3", ms, {"numpy.fromstring": median_ms(parse)}, rate)


def torus(side: int) -> tuple[Pixels, Pixels, Pixels]:
    """Positions, normals and triangles."""
    u, v = np.mgrid[:side, :side].reshape(2, -1) * (2 * np.pi / side)
    normals = np.stack([np.cos(u) * np.cos(v), np.sin(u) * np.cos(v), np.sin(v)], 1)
    positions = 3 * np.stack([np.cos(u), np.sin(u), 0 * u], 1) + normals
    here = np.arange(side * side).reshape(side, side)
    ahead, beside, across = (np.roll(here, -1, axes) for axes in (0, 1, (0, 1)))
    triangles = np.stack([here, ahead, across, here, across, beside], -1).reshape(-1, 3)
    return positions.astype("f4"), normals.astype("f4"), triangles.astype("u4")


def write_mesh(device: Device, path: Path, mesh: HostMesh) -> None:
    writer = c.c_void_p()
    device.call("writer_open", bytes(path), None, c.byref(writer))
    device.call("writer_put_mesh", writer, c.byref(mesh))
    device.call("writer_commit", writer)
    device.lib.gpuimg_writer_close(writer)


def read_by_vtk(vtk: Any, path: Path) -> Any:
    kinds = {".ply": "PLY", ".obj": "OBJ", ".stl": "STL", ".glb": "GLTF"}
    reader = getattr(vtk, f"vtk{kinds[path.suffix]}Reader")()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    while isinstance(data, vtk.vtkMultiBlockDataSet):
        data = data.GetBlock(0)
    return data


def time_vtk(vtk: Any, path: Path, corners: Pixels) -> dict[str, float]:
    """Checks what VTK reads from our file, and times its writing of the same."""
    data = read_by_vtk(vtk, path)
    indices = np.asarray(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    points = np.asarray(data.GetPoints().GetData(), np.float32)
    require_equal(points[indices], corners, path.suffix)
    if path.suffix == ".glb":
        return {}
    writer = getattr(vtk, f"vtk{path.suffix[1:].upper()}Writer")()
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    if path.suffix != ".obj":
        writer.SetFileTypeToBinary()
    return {"VTK": median_ms(writer.Write, runs=1)}


def writing(device: Device, folder: Path) -> None:
    positions, normals, triangles = torus(500)
    lists = positions.ctypes.data, normals.ctypes.data, None, triangles.ctypes.data
    mesh = HostMesh(len(positions), len(triangles), *lists)
    vtk = optional("vtk")
    for extension in ("ply", "obj", "stl", "glb"):
        path = folder / f"torus.{extension}"
        ms = median_ms(partial(write_mesh, device, path, mesh))
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        peers = time_vtk(vtk, path, positions[triangles]) if vtk else {}
        row(f"{extension} of {len(triangles)} triangles", ms, peers, size)


def run(device: Device) -> None:
    heading("Reading volumes and writing meshes, on one core")
    with tempfile.TemporaryDirectory() as name:
        reading(device, Path(name))
        writing(device, Path(name))
