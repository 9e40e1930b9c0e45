"""Isosurfaces of a gyroid beside VTK's Flying Edges, and pictures of them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from library import Device, Job, Pixels, Volume
from measure import heading, median_ms, optional, row

LEVEL = 0.1


def gyroid(side: int) -> Pixels:
    """Over [-6, 6] along each axis."""
    places = np.linspace(-6, 6, side, dtype=np.float32)
    z, y, x = places[:, None, None], places[:, None], places
    field: Pixels = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    return field


def flying_edges(field: Pixels) -> Callable[[], tuple[int, Callable[[], float]]] | None:
    """Gives the number of triangles, and a way to their area."""
    vtk = optional("vtk")
    support = optional("vtk.util.numpy_support")
    if not vtk or not support:
        return None
    vtk.vtkSMPTools.SetBackend("STDThread")
    image = vtk.vtkImageData()
    image.SetDimensions(*field.shape[::-1])
    image.GetPointData().SetScalars(support.numpy_to_vtk(field.ravel()))
    edges = vtk.vtkFlyingEdges3D()
    edges.SetInputData(image)
    edges.SetValue(0, LEVEL)
    edges.ComputeNormalsOn()
    edges.ComputeScalarsOff()

    def area() -> float:
        mass = vtk.vtkMassProperties()
        mass.SetInputData(edges.GetOutput())
        return float(mass.GetSurfaceArea())

    def extract() -> tuple[int, Callable[[], float]]:
        edges.Modified()
        edges.Update()
        return edges.GetOutput().GetNumberOfCells(), area

    return extract


def time_mesh(device: Device, side: int, method: str) -> None:
    field = gyroid(side)
    volume = Volume(device, field)
    job = Job(device, "isosurface", level=LEVEL, method=method)
    ours = median_ms(lambda: job.survey(volume, mesh=True))
    triangles = job.figure("triangles")
    peers = {}
    remark = (
        f"{triangles / 1e6:.1f} million triangles, {triangles / ours / 1e3:.0f} million a second"
    )
    if extract := flying_edges(field):
        count, area = extract()
        if abs(area() / job.figure("area") - 1) > 1e-3:
            raise SystemExit("isosurface: the areas differ")
        peers["VTK"] = median_ms(extract)
        remark += f"; VTK {count / peers['VTK'] / 1e3:.0f} million"
    row(f"gyroid {side}^3, {method}", ours, peers, remark)


def time_picture(device: Device, opacity: float) -> None:
    """A grid of this side gives a million triangles."""
    volume = Volume(device, gyroid(137))
    job = Job(device, "isosurface", level=LEVEL, refine=1, opacity=opacity)
    whole = median_ms(lambda: job.survey(volume, mesh=False))
    remark = f"{job.figure('triangles') / 1e6:.2f} million triangles, found and drawn"
    row(f"1024^2 picture, opacity {opacity}", whole, {}, remark)


def run(device: Device) -> None:
    heading("Isosurfaces")
    for method in ("tetrahedra", "cubes"):
        time_mesh(device, 512 if device.is_gpu else 256, method)
    time_picture(device, 1)
    time_picture(device, 0.5)
