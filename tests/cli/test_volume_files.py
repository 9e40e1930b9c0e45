"""Mesh files as other programs read them, and volumes given to commands that want images."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

# The octahedron of tests/io/write_mesh.c.
NORMALS = np.kron(np.eye(3), [[1], [-1]])
POSITIONS = (NORMALS * [0.1, 2, 3]).astype("f4")
COLOURS = 15 * np.arange(18).reshape(6, 3)
VOLUME = 4 / 3 * 0.1 * 2 * 3
FORMATS = {"ply": "PLY", "obj": "OBJ", "stl": "STL", "glb": "GLTF"}


@pytest.fixture
def write(build):
    def run(extension, *words):
        subprocess.run([build / "tests/io/write_mesh", f"a.{extension}", *words], check=True)
        return f"a.{extension}"

    return run


def assert_octahedron(points, triangles):
    assert np.array_equal(np.unique(np.float32(points), axis=0), np.unique(POSITIONS, axis=0))
    assert np.linalg.det(points[triangles.reshape(8, 3)]).sum() / 6 == pytest.approx(VOLUME)


def test_the_json_of_a_glb_leads_to_its_lists(write):
    data = Path(write("glb")).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    scene, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    assert scene["buffers"] == [{"byteLength": len(binary)}]

    def follow(index):
        accessor = scene["accessors"][index]
        view = scene["bufferViews"][accessor["bufferView"]]
        numbers = np.frombuffer(
            binary[view["byteOffset"] :][: view["byteLength"]],
            {5125: "<u4", 5126: "<f4"}[accessor["componentType"]],
        )
        return numbers.reshape(accessor["count"], {"SCALAR": 1, "VEC3": 3}[accessor["type"]])

    (node,) = scene["scenes"][scene["scene"]]["nodes"]
    (primitive,) = scene["meshes"][scene["nodes"][node]["mesh"]]["primitives"]
    lists = {name: follow(index) for name, index in primitive["attributes"].items()}
    assert_octahedron(lists["POSITION"], follow(primitive["indices"]))
    assert np.array_equal(lists["NORMAL"], NORMALS)
    shown = 255 * (1.055 * lists["COLOR_0"] ** (1 / 2.4) - 0.055)
    assert np.array_equal(shown.round().clip(0), COLOURS)


@pytest.mark.parametrize("extension", FORMATS)
def test_vtk_reads_a_mesh_and_an_empty_one(write, extension, capfd):
    vtk = pytest.importorskip("vtk")

    def read(path):
        reader = getattr(vtk, f"vtk{FORMATS[extension]}Reader")()
        reader.SetFileName(path)
        reader.Update()
        return reader.GetOutput()

    assert read(write(extension, "empty")).GetNumberOfPoints() == 0
    mesh = read(write(extension))
    while isinstance(mesh, vtk.vtkMultiBlockDataSet):
        mesh = mesh.GetBlock(0)
    points = np.asarray(mesh.GetPoints().GetData())
    assert_octahedron(points, np.asarray(mesh.GetPolys().GetConnectivityArray()))
    assert not capfd.readouterr().err


@pytest.mark.parametrize("extension", FORMATS)
def test_trimesh_finds_a_mesh_closed(write, extension):
    mesh = pytest.importorskip("trimesh").load(write(extension), force="mesh")
    assert mesh.is_watertight
    assert_octahedron(mesh.vertices, mesh.faces)
    if extension in ("ply", "obj"):
        assert np.array_equal(mesh.visual.vertex_colors[:, :3], COLOURS)


def test_a_volume_is_sent_to_isosurface(gpuimg):
    np.save("a.npy", np.zeros((5, 6, 7)))
    assert "gpuimg isosurface" in gpuimg.fails(1, "convert a.npy -o a.png")
