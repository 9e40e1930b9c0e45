"""What a figure needs of isosurface: a fixed camera, a colour bar, and periodic cells."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from meshes import distances, mesh_of, picture_of, read_ply, write_cube

BALL = 4 - distances((12, 12, 12), (5, 6, 5.5))
CELL = np.array([(6, 0, 0), (1.5, 5, 0), (0.5, -1, 7)])


def crystal(points, closes=False, wave=None):
    """A blob on each corner of the cell, indexed x, y, z; and the grid's axes."""
    x, y, z = np.ix_(*(2 * np.pi * np.arange(n + closes) / n for n in points))
    values = wave(x, y, z) if wave else np.cos(x) + np.cos(y - 0.2) + np.cos(z)
    return values, CELL / np.array(points)[:, None]


def coverage(gpuimg, options):
    line = f"isosurface v.cube --level 0 --refine 1 --background transparent {options}"
    return picture_of(gpuimg, line)[..., 3] / 255


@pytest.mark.parametrize(
    ("options", "x", "y", "radius"),
    [
        ("--width 20", 50, 40, 20),
        ("--width 20 --zoom 0.5", 50, 40, 10),
        ("--width 20 --center 3,7,100", 60, 45, 20),
        ("--width 20 --center 3,7,0 --roll 90", 55, 30, 20),
        ("--center 5,4,0", 50, 40 - 2 * 36.8 / 6, 4 * 36.8 / 6),
    ],
)
def test_the_camera_is_fixed_in_the_units_of_the_data(gpuimg, options, x, y, radius):
    write_cube("v.cube", BALL)
    disc = coverage(gpuimg, f"--lobes one --size 100x80 --view=-90,90 {options}")
    middle = [np.sum(disc * (places + 0.5)) / disc.sum() for places in np.indices(disc.shape)]
    assert middle == pytest.approx([y, x], abs=0.2)
    assert np.sqrt(disc.sum() / np.pi) == pytest.approx(radius, rel=0.02)


@pytest.mark.parametrize("options", ["", "--zoom 1.3 --roll 25", "--view 10,90 --roll 30"])
def test_the_reported_camera_gives_the_same_picture(gpuimg, options):
    write_cube("v.cube", BALL, atoms=[(8, 1, 2, 3), (7, 9, 11, 4), (6, 3, 9, 11)])
    line = "isosurface v.cube --level 1 --lobes one --refine 1 --size 64x48"
    (report,) = gpuimg.lines(f"{line} {options} -o first.npy --report -")
    view, centre = (",".join(map(str, report[name])) for name in ("view", "center"))
    camera = (
        f"--view={view} --center={centre} --roll={report['roll']} --width {report['view_width']}"
    )
    assert (
        abs(picture_of(gpuimg, f"{line} {camera}") - np.load("first.npy").astype(int)).mean() < 0.05
    )


def test_a_colour_bar_stands_beside_the_same_picture(gpuimg):
    write_cube("v.cube", BALL)
    write_cube("c.cube", np.indices(BALL.shape)[2] - 5.5)
    line = "isosurface v.cube --level 0 --refine 1 --color-by c.cube --colormap esp --size 96x96"
    picture = picture_of(gpuimg, f"{line} --colorbar")
    assert np.array_equal(picture[:, :96], picture_of(gpuimg, line))
    redness = picture[:, 96:, 0].astype(int) - picture[:, 96:, 2]
    assert redness[:40].min() < -80
    assert redness[56:].max() > 80


@pytest.mark.parametrize("closes", [False, True])
def test_a_repeated_cell_has_no_seams(gpuimg, closes):
    values, axes = crystal((9, 8, 11), closes)
    write_cube("v.cube", values, axes)
    whole = np.pad(crystal((9, 8, 11))[0], [(0, 10), (0, 1), (0, 23)], "wrap")
    write_cube("whole.cube", whole, axes)
    options = "--level 1.7 --lobes one --cap"
    (report,) = gpuimg.lines(f"isosurface v.cube {options} --repeat 2x1x3 -o m.ply --report -")
    assert Path("m.ply").read_bytes() == gpuimg(f"isosurface whole.cube {options} -f ply")
    assert np.allclose(report["cell"], CELL)
    assert read_ply(Path("m.ply").read_bytes()).is_manifold()


@pytest.mark.parametrize("closes", [False, True])
def test_colours_repeat_with_the_cell(gpuimg, closes):
    write_cube("v.cube", *crystal((9, 8, 11)))
    write_cube("c.cube", *crystal((40, 3, 4), closes, lambda x, y, z: np.sin(x) + 0 * y * z))
    line = "isosurface v.cube --level 0.5 --repeat 3x2x1 --colormap grey --color-range=-1:1"
    mesh = mesh_of(gpuimg, f"{line} --color-by c.cube")
    fractions = mesh.positions @ np.linalg.inv(CELL)
    assert abs(mesh.colours[:, 0] - 127.5 * (1 + np.sin(2 * np.pi * fractions[:, 0]))).max() < 1.1
    write_cube("c.cube", BALL)
    assert "same cell" in gpuimg.fails(1, f"{line} --color-by c.cube -o m.ply")


def test_the_cell_is_drawn_around_the_surface(gpuimg):
    write_cube("v.cube", BALL)
    camera = "--view=-90,90 --size 192x192 --width 16 --center 6,6,6 --lobes one"
    lines = coverage(gpuimg, f"{camera} --cell") - coverage(gpuimg, camera)
    for profile in (lines[96], lines[:, 96]):
        assert list(np.flatnonzero(profile > 0.2)) == [23, 24, 167, 168]


def test_levels_in_sigmas(gpuimg):
    write_cube("v.cube", BALL)
    line = "isosurface v.cube --lobes one --inside above --level"
    (report,) = gpuimg.lines(f"{line} 1sigma,2.5sigma -o m.ply --report -")
    assert report["level"] == pytest.approx(BALL.mean() + np.array([1, 2.5]) * BALL.std(), abs=1e-5)
    assert Path("m.ply").read_bytes() == gpuimg(line, ",".join(map(repr, report["level"])), "-fply")


def glb_positions(data):
    (length,) = struct.unpack_from("<I", data, 12)
    count = json.loads(data[20 : 20 + length])["accessors"][0]["count"]
    return np.frombuffer(data, "<f4", 3 * count, 28 + length).reshape(-1, 3)


def test_a_glb_file_holds_the_atoms_and_other_meshes_do_not(gpuimg):
    write_cube("v.cube", BALL, atoms=[(8, 20, 2, 3)])
    line = "isosurface v.cube --level 1 --lobes one --output-units angstrom"
    surface = mesh_of(gpuimg, line).positions
    assert np.array_equal(glb_positions(gpuimg(f"{line} --no-atoms -f glb")), surface)
    scene = glb_positions(gpuimg(f"{line} -f glb"))
    assert np.array_equal(scene[: len(surface)], surface)
    radii = np.linalg.norm(scene[len(surface) :] - 0.529177 * np.array([20, 2, 3]), axis=1)
    assert (radii.min(), radii.max()) == pytest.approx([0.11 + 0.22 * 0.63] * 2, abs=1e-3)


@pytest.mark.parametrize(
    ("status", "options", "words"),
    [
        (2, "--level 1,3sigma", "every number or none"),
        (2, "--level 3sigmas", "takes numbers"),
        (2, "--view 1sigma,2sigma", "takes numbers"),
        (2, "--center 1,2", "three coordinates"),
        (2, "--width 0", "--width"),
        (2, "--repeat 0x1x1", "--repeat"),
        (2, "--colorbar", "needs --color-by"),
        (1, "--width 1e-12", "too far"),
        (1, "--width 1 --center 1e20,0,0", "too far"),
    ],
)
def test_refusals(gpuimg, status, options, words):
    write_cube("v.cube", BALL)
    assert words in gpuimg.fails(status, f"isosurface v.cube --refine 1 {options} -o out.png")
