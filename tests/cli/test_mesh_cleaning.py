"""isosurface --largest, --smooth and --simplify."""

from pathlib import Path

import numpy as np
import pytest
from meshes import distances, mesh_of, picture_of, read_ply
from scipy import ndimage

CENTRE = (17.3, 17.1, 17.6)
RADII = distances((36, 36, 36), CENTRE).T
NOISE = np.random.default_rng(5).normal(size=(17, 19, 18)).astype("f4")
BLOBS = ndimage.gaussian_filter(NOISE, 1.2)
METHODS = ["tetrahedra", "cubes"]


def save(values):
    np.save("v.npy", values.astype("f4"))


def normal_errors(mesh):
    """In degrees, against those of a sphere."""
    outwards = mesh.positions - CENTRE
    cosines = np.sum(mesh.normals * outwards, 1) / np.linalg.norm(outwards, axis=1)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def three_balls():
    balls = [(3, (5, 6, 6)), (5, (17, 6.5, 6.5)), (4, (30, 6, 6))]
    return np.max([r - distances((37, 14, 14), at).T for r, at in balls], 0)


@pytest.mark.parametrize(("kept", "radii"), [(1, [5]), (2, [5, 4]), (3, [5, 4, 3]), (9, [5, 4, 3])])
def test_the_largest_components_stay(gpuimg, kept, radii):
    save(three_balls())
    (report,) = gpuimg.lines(f"isosurface v.npy --level 0 --largest {kept} -o m.ply --report -")
    mesh = read_ply(Path("m.ply").read_bytes())
    assert mesh.is_manifold()
    assert mesh.pieces() == len(radii)
    assert mesh.volume() == pytest.approx(4 / 3 * np.pi * np.sum(np.power(radii, 3)), rel=0.04)
    assert report["volume"] == pytest.approx(mesh.volume(), rel=1e-4)
    assert (report["vertices"], report["triangles"]) == (len(mesh.positions), len(mesh.triangles))


def test_each_lobe_keeps_its_own_largest(gpuimg):
    balls = np.maximum(three_balls() + 1, 0)
    save(np.concatenate([balls, -balls]))
    line = "isosurface v.npy --level 1 --lobes both --largest 1 --color red,blue"
    mesh = mesh_of(gpuimg, line)
    assert mesh.pieces() == 2
    assert abs(mesh.positions[:, 0] - 17).max() < 5.1
    assert (mesh.colours[:, 0] == 255 * (mesh.positions[:, 2] < 14)).all()
    picture = picture_of(gpuimg, f"{line} --size 48x48 --view=-90,0 --refine 1").astype(int)
    assert picture[12, 24, 2] > picture[12, 24, 0]
    assert picture[36, 24, 0] > picture[36, 24, 2]


@pytest.mark.parametrize("method", METHODS)
def test_smoothing_takes_the_terraces_off_a_mask(gpuimg, method):
    save(RADII < 15)
    line = f"isosurface v.npy --level 0.5 --method {method}"
    rough, smooth = mesh_of(gpuimg, line), mesh_of(gpuimg, f"{line} --smooth 10")
    assert np.array_equal(rough.triangles, smooth.triangles)
    assert smooth.volume() == pytest.approx(rough.volume(), rel=1e-4)
    assert normal_errors(smooth).mean() < min(normal_errors(rough).mean() / 3, 5)
    assert np.linalg.norm(smooth.positions - CENTRE, axis=1).std() < 0.1


@pytest.mark.parametrize("method", METHODS)
def test_smoothing_does_not_shrink_a_single_voxel(gpuimg, method):
    save(np.pad([[[1]]], 1))
    line = f"isosurface v.npy --level 0.5 --method {method}"
    smooth = mesh_of(gpuimg, f"{line} --smooth 200")
    assert smooth.volume() == pytest.approx(mesh_of(gpuimg, line).volume(), rel=1e-3)
    assert abs(smooth.positions - 1).max() < 1


@pytest.mark.parametrize("method", METHODS)
def test_a_simplified_sphere_keeps_its_shape(gpuimg, method):
    save(15 - RADII)
    line = f"isosurface v.npy --level 0 --method {method}"
    whole, mesh = mesh_of(gpuimg, line), mesh_of(gpuimg, f"{line} --simplify 10%")
    assert len(mesh.triangles) == pytest.approx(len(whole.triangles) / 10, abs=2)
    assert mesh.is_manifold()
    assert mesh.volume() == pytest.approx(whole.volume(), rel=0.005)
    assert abs(np.linalg.norm(mesh.positions - CENTRE, axis=1) - 15).max() < 0.15
    assert normal_errors(mesh).max() < 8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("values", "options"),
    [(BLOBS, "0.02"), (NOISE, "0"), (BLOBS > 0, "1"), (BLOBS > 0, "0.5 --smooth 5")],
    ids=["blobs", "noise", "stored level", "smoothed"],
)
def test_simplifying_keeps_the_topology(gpuimg, method, values, options):
    save(values)
    line = f"isosurface v.npy --cap --method {method} --level {options}"
    whole = mesh_of(gpuimg, line)
    for percent in (50, 1):
        mesh = mesh_of(gpuimg, f"{line} --simplify {percent}% -q")
        assert mesh.is_manifold()
        assert (mesh.pieces(), mesh.euler()) == (whole.pieces(), whole.euler())
        assert len(np.unique(mesh.positions, axis=0)) == len(mesh.positions)
        assert len(mesh.triangles) <= len(whole.triangles) / 2


def test_a_capped_box_keeps_its_corners(gpuimg):
    save(np.indices((9, 10, 11))[0])
    mesh = mesh_of(gpuimg, "isosurface v.npy --level 2.5 --cap --smooth 3 --simplify 3%")
    assert mesh.is_manifold()
    assert mesh.volume() == pytest.approx(5.5 * 9 * 10, rel=1e-5)


def test_an_open_mesh_keeps_its_rim_and_has_no_volume(gpuimg):
    save(15 - RADII[:18])
    line = "isosurface v.npy --level 0 --smooth 5 --simplify 10% -o m.ply --report -"
    (report,) = gpuimg.lines(line)
    mesh = read_ply(Path("m.ply").read_bytes())
    edges = np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    rim = mesh.positions[edges[uses == 1]]
    assert uses.max() == 2
    assert (rim[..., 2] == 17).all()
    assert np.linalg.norm(rim[:, 0] - rim[:, 1], axis=1).sum() == pytest.approx(
        30 * np.pi, rel=0.01
    )
    assert report["volume"] is None


def test_a_target_that_cannot_be_met_gets_a_warning(gpuimg):
    save(NOISE)
    for percent, warnings in [(80, 0), (1, 1)]:
        line = f"isosurface v.npy --level 1 --simplify {percent}% -q -o {percent}.stl --report -"
        assert len(gpuimg.lines(line)[0].get("warnings", [])) == warnings
    assert "above 0" in gpuimg.fails(2, "isosurface v.npy --simplify 0 -o m.stl")
