"""isosurface as users run it. tests/unit/isosurface.c holds the mesh to a reference."""

from pathlib import Path

import numpy as np
import pytest
from meshes import distances, mesh_of, picture_of, read_ply, write_cube
from program import json_lines
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("_served")

BALL = np.exp(-((distances((30, 31, 32), (14.3, 15.1, 15.6)) / 10) ** 2))
LEVEL = f"{np.exp(-1):.7f}"
VOLUME = 4 / 3 * np.pi * 10**3
DUMBBELL = np.exp(-((distances((24, 15, 15), (6, 7, 7)) / 3) ** 2))
ORBITAL = DUMBBELL - DUMBBELL[::-1]


def report_of(gpuimg, line, *words):
    return gpuimg.lines(f"isosurface {line} -o out.ply --report -", *words)[0]


def test_skewed_axes(gpuimg):
    write_cube("v.cube", np.indices((2, 2, 2))[0], [(1, 0, 0), (0.5, 1, 0), (0, 0, 1)])
    mesh = mesh_of(gpuimg, "isosurface v.cube --level 0.5")
    assert len(mesh.positions) == 9
    assert np.allclose(mesh.positions @ [1, -0.5, 0], 0.5)
    assert np.allclose(mesh.normals, np.array([-1, 0.5, 0]) / np.sqrt(1.25))


@pytest.mark.parametrize("hand", [1, -1])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_sphere_is_closed_and_faces_outwards(gpuimg, hand, sign):
    write_cube("v.cube", sign * BALL, np.diag([1, hand, 1]))
    report = report_of(gpuimg, f"v.cube --level {LEVEL}")
    mesh = read_ply(Path("out.ply").read_bytes())
    outwards = mesh.positions - [14.3, 15.1 * hand, 15.6]
    assert mesh.is_closed()
    assert mesh.volume() == pytest.approx(VOLUME, rel=0.005)
    assert np.allclose(mesh.normals, outwards / 10, atol=0.01)
    assert (report["vertices"], report["triangles"]) == (len(mesh.positions), len(mesh.triangles))
    assert report["volume"] == pytest.approx(mesh.volume(), rel=1e-5)
    assert report["area"] == pytest.approx(400 * np.pi, rel=0.005)
    assert (report["min"], report["max"]) == pytest.approx(
        ((sign * BALL).min(), (sign * BALL).max())
    )


@pytest.mark.parametrize(
    ("field", "options"),
    [
        (-BALL, f"-{LEVEL}"),
        (BALL - 1, f"{np.exp(-1) - 1}"),
        (1 - BALL, f"{1 - np.exp(-1)} --inside below"),
    ],
)
def test_the_inside_is_the_object(gpuimg, field, options):
    np.save("v.npy", field)
    assert mesh_of(gpuimg, f"isosurface v.npy --level {options}").volume() == pytest.approx(
        VOLUME, rel=0.005
    )


@pytest.mark.parametrize("hand", [1, -1])
def test_cubes_give_a_sphere_with_a_third_of_the_triangles(gpuimg, hand):
    write_cube("v.cube", BALL, np.diag([1, hand, 1]))
    mesh = mesh_of(gpuimg, f"isosurface v.cube --level {LEVEL} --method cubes")
    assert mesh.is_manifold()
    assert mesh.volume() == pytest.approx(VOLUME, rel=0.01)
    assert len(mesh.triangles) < 0.35 * report_of(gpuimg, f"v.cube --level {LEVEL}")["triangles"]


def test_cubes_are_manifold_for_every_pair_of_cells(gpuimg):
    """All 4096 fillings of two cells that share a face, along each axis."""
    pairs = (np.arange(4096)[:, None] >> np.arange(12) & 1).astype("f4").reshape(64, 64, 3, 2, 2)
    mask = np.pad(pairs, [(0, 0)] * 3 + [(0, 1)] * 2).transpose(2, 0, 3, 1, 4).reshape(3, 192, 192)
    for axis, level in enumerate([0.5, 1, 0]):
        np.save("v.npy", np.moveaxis(mask, 0, axis))
        mesh = mesh_of(gpuimg, f"isosurface v.npy --level {level} --method cubes --cap")
        assert mesh.is_manifold()
        assert mesh.pieces() == ndimage.label(mask)[1]


def test_stl_stays_closed_at_a_stored_value(gpuimg):
    np.save("v.npy", np.random.default_rng(1).integers(0, 3, (9, 8, 7), np.uint8))
    data = gpuimg("isosurface v.npy --level 1 --cap -f stl")
    facets = np.frombuffer(data[84:], [("numbers", "<f4", (4, 3)), ("spare", "<u2")])
    mesh = mesh_of(gpuimg, "isosurface v.npy --level 1 --cap")
    places, corners = np.unique(
        facets["numbers"][:, 1:].reshape(-1, 3), axis=0, return_inverse=True
    )
    assert len(places) == len(mesh.positions)
    mesh.triangles = corners.reshape(-1, 3)
    assert mesh.is_closed()


@pytest.mark.parametrize("name", ["out.ply", "out.png"])
def test_a_level_outside_the_data(gpuimg, name):
    np.save("v.npy", np.arange(8, dtype="f4").reshape(2, 2, 2))
    assert "from 0 to 7" in gpuimg.fails(4, f"isosurface v.npy --level 9 --size 8x8 -o {name}")
    assert (
        b"element face 0" in Path(name).read_bytes()
        or (picture_of(gpuimg, "convert", name) == 255).all()
    )


def test_lobes(gpuimg):
    write_cube("v.cube", ORBITAL)
    np.save("v.npy", ORBITAL.T)
    both = mesh_of(gpuimg, "isosurface v.cube --level 0.3 --color red,00f")
    assert both.is_closed()
    assert (both.colours == np.where(both.positions[:, :1] < 11.5, [255, 0, 0], [0, 0, 255])).all()
    for line, lobes in [("v.cube --lobes one", 1), ("v.npy", 1), ("v.npy --lobes both", 2)]:
        mesh = mesh_of(gpuimg, f"isosurface --level 0.3 {line}")
        assert mesh.volume() == pytest.approx(both.volume() * lobes / 2, rel=1e-4)
    assert mesh_of(gpuimg, "isosurface v.cube --level -0.3").positions[:, 0].min() > 12


@pytest.mark.parametrize(
    ("field", "options", "power"),
    [
        (ORBITAL, "", 2),
        (DUMBBELL, "", 1),
        (DUMBBELL - 1e-4, "", 1),
        (DUMBBELL, "--enclose-power 2", 2),
    ],
)
def test_enclosed_share(gpuimg, field, options, power):
    write_cube("v.cube", field)
    level = report_of(gpuimg, f"v.cube --enclose 70% {options}")["level"]
    sizes = abs(field) if power == 2 else np.maximum(field, 0)
    weights = sizes**power / np.sum(sizes**power)
    assert weights[sizes > level * 1.00001].sum() < 0.7 <= weights[sizes > level * 0.99999].sum()


def bromine(offset):
    """A model of an atom's density in shells, on steps of 0.2 bohr."""
    r = 0.2 * distances((50, 50, 50), (25 + offset,) * 3)
    shells = [(2, 69), (8, 15), (18, 6), (7, 2.2)]
    return sum(count * rate**3 / (8 * np.pi) * np.exp(-rate * r) for count, rate in shells)


@pytest.mark.parametrize("options", ["", "--lobes both"])
def test_a_nucleus_on_a_grid_point_does_not_decide_the_level(gpuimg, options):
    reports = []
    for offset in 0, 0.5:
        write_cube("v.cube", bromine(offset) ** (0.5 if options else 1), 0.2 * np.eye(3))
        reports.append(report_of(gpuimg, f"v.cube {options}"))
    assert reports[0]["level"] == pytest.approx(reports[1]["level"], rel=0.2)
    assert reports[0]["volume"] > 4 / 3 * np.pi


@pytest.mark.parametrize("outliers", [[3e4], [-3e4], [1e30, 1e9, -500, 1e3]])
def test_nor_does_a_hot_voxel(gpuimg, outliers):
    np.save("v.npy", BALL)
    usual = report_of(gpuimg, "v.npy")["level"]
    spoilt = BALL.copy()
    spoilt[2, 3, : len(outliers)] = outliers
    np.save("v.npy", spoilt)
    assert report_of(gpuimg, "v.npy")["level"] == pytest.approx(usual, rel=0.05)


def test_a_lone_voxel_still_has_a_surface(gpuimg):
    lone = np.zeros((12, 12, 12))
    lone[5, 6, 7] = 8
    np.save("v.npy", lone)
    write_cube("v.cube", lone)
    assert report_of(gpuimg, "v.npy")["level"] == 4
    assert report_of(gpuimg, "v.cube")["triangles"] > 0


def test_refinement_invents_no_surface(gpuimg):
    np.save("v.npy", np.tile(np.float32([1000, 1, 100]), (2, 2, 1)))
    assert "no surface" in gpuimg.fails(4, "isosurface v.npy --level 0 --refine 6 -o out.ply")

    values = np.exp(3 * np.random.default_rng(2).normal(size=(7, 8, 9)))
    np.save("v.npy", values)
    cells = np.lib.stride_tricks.sliding_window_view(values, (2, 2, 2))
    for level in 0.02, 50:
        is_crossed = (cells.min(axis=(3, 4, 5)) < level) & (cells.max(axis=(3, 4, 5)) > level)
        mesh = mesh_of(gpuimg, f"isosurface v.npy --level {level} --refine 5")
        x, y, z = mesh.positions[mesh.triangles].mean(axis=1).astype(int).T
        assert is_crossed[z, y, x].all()


def test_several_levels_make_one_mesh(gpuimg):
    np.save("v.npy", np.rint(BALL * 255).astype(np.uint8))
    both = report_of(gpuimg, "v.npy --level 40%,80%")
    assert both["level"] == [102, 204]
    assert len(np.unique(read_ply(Path("out.ply").read_bytes()).colours, axis=0)) == 2
    each = [report_of(gpuimg, f"v.npy --level {level}") for level in both["level"]]
    for name in ["vertices", "triangles", "area", "volume"]:
        assert both[name] == pytest.approx(each[0][name] + each[1][name], rel=1e-6)


def test_levels_from_standard_input(gpuimg):
    np.save("v.npy", BALL)
    lines = gpuimg.lines(
        "isosurface v.npy --level - -o {frame}.obj --report -", stdin=b"0.5\n0.75\n"
    )
    assert [line["level"] for line in lines] == [0.5, 0.75]
    assert Path("0001.obj").read_bytes() == gpuimg("isosurface v.npy --level 0.75 -f obj")


def test_three_ways_to_a_complex_field(gpuimg):
    z, y, x = np.indices((16, 17, 18)) - 7.7
    wave = (x + 1j * y) * np.exp(-(x**2 + y**2 + z**2) / 20)
    parts = {"w": wave, "re": wave.real, "im": wave.imag, "r": abs(wave), "p": np.angle(wave)}
    for name, part in parts.items():
        np.save(name, part)
    first, *others = (
        mesh_of(gpuimg, f"isosurface {line} --level 1 --scheme phase")
        for line in ["w.npy", "re.npy --imag im.npy", "r.npy --phase p.npy"]
    )
    for mesh in others:
        assert np.allclose(mesh.positions, first.positions, atol=1e-4)
        assert np.allclose(mesh.colours, first.colours, atol=1)
    offsets = first.positions - 7.7
    on_the_cut = abs(offsets[:, 1]) < 0.05 * -offsets[:, 0]
    assert on_the_cut.any()
    assert np.allclose(first.colours[on_the_cut], [0, 255, 255], atol=16)


def test_colour_from_a_second_volume(gpuimg):
    np.save("v.npy", BALL)
    np.save("x.npy", np.indices(BALL.shape)[2] - 20.0)
    report = report_of(
        gpuimg, f"v.npy --level {LEVEL} --color-by x.npy --colormap grey --spacing 2"
    )
    mesh = read_ply(Path("out.ply").read_bytes())
    assert report["color_max"] == -report["color_min"] == pytest.approx(14.4, abs=0.05)
    expected = (mesh.positions[:, 0] / 2 - 20) / report["color_max"] * 127.5 + 127.5
    assert np.allclose(mesh.colours[:, 1], expected, atol=0.51)


@pytest.mark.parametrize(("shift", "warns"), [(0, False), (4.5, False), (12, True), (99, True)])
def test_colours_from_a_grid_that_lies_elsewhere_get_a_warning(gpuimg, shift, warns):
    write_cube("v.cube", BALL)
    write_cube("w.cube", BALL, origin=(shift, 0, 0))
    warnings = report_of(gpuimg, f"v.cube --level {LEVEL} --color-by w.cube -q")["warnings"]
    assert ["--color-by" in warning for warning in warnings] == [True] * warns


def test_spacing_and_units(gpuimg):
    write_cube("v.cube", BALL, origin=(1, 2, 3))
    plain = mesh_of(gpuimg, "isosurface v.cube --level 0.5").positions
    for options, expected in [
        ("--output-units angstrom", plain * 0.529177211),
        ("--input-units nm", plain),
        ("--input-units angstrom --output-units m", plain * 1e-10),
        ("--spacing 1,2,-3", (plain - [1, 2, 3]) * [1, 2, -3] + [1, 2, 3]),
    ]:
        got = mesh_of(gpuimg, f"isosurface v.cube --level 0.5 {options}").positions
        assert np.allclose(got, expected, rtol=0, atol=2e-5 * expected.max())
    tiny = report_of(gpuimg, f"v.cube --level {LEVEL} --input-units nm --output-units m")
    assert tiny["volume"] * 1e27 == pytest.approx(VOLUME, rel=0.005)


def test_a_picture_of_a_sphere(gpuimg):
    np.save("v.npy", BALL)
    line = f"isosurface v.npy --level {LEVEL} --size 200x150"
    clear = picture_of(gpuimg, f"{line} --background transparent")
    radii = distances((150, 200), (74.5, 99.5))
    assert np.abs(clear[..., 3] / 255 - np.clip(69.5 - radii, 0, 1)).max() < 0.35
    assert len(np.unique(clear[..., 3])) == 9
    assert clear[50, 80, :3].sum() > clear[120, 130, :3].sum() + 100
    plain = picture_of(gpuimg, f"{line} --background '#204060'")
    assert (plain[radii > 71] == [32, 64, 96]).all()
    assert (plain[radii < 67] == clear[radii < 67, :3]).all()
    assert picture_of(gpuimg, f"{line} --depth 16").dtype == np.uint16
    smaller = picture_of(gpuimg, f"{line} --background transparent --zoom 0.5")
    assert smaller[..., 3].sum() == pytest.approx(clear[..., 3].sum() / 4, rel=0.01)


def test_views_and_turntables(gpuimg):
    write_cube("v.cube", ORBITAL)
    line = "isosurface v.cube --level 0.3 --size 64x64 --color red,blue"
    for view, left in [("-90,0", 0), ("90,0", 2), ("-90,90", 0)]:
        picture = picture_of(gpuimg, f"{line} --view {view}")
        assert (picture[32, 12].argmax(), picture[32, 51].argmax()) == (left, 2 - left)
    gpuimg(f"{line} --view -90,0 --frames 4 -o {{frame}}.npy")
    frames = [np.load(f"{n:04}.npy") for n in range(4)]
    assert [frame[32, 12].argmax() for frame in frames[::2]] == [0, 2]
    assert [frame[32, 32].argmax() for frame in frames[1::2]] == [2, 0]
    heights = [(frame.min(axis=(1, 2)) < 255).sum() for frame in frames]
    assert max(heights) - min(heights) <= 1


def test_atoms_and_bonds(gpuimg):
    write_cube("v.cube", DUMBBELL, atoms=[(8, 16, 7, 7), (7, 18.4, 7, 7), (1, 26, 7, 7)])
    line = "isosurface v.cube --level 0.5 --size 240x60 --view -90,0 --background transparent"
    middle = picture_of(gpuimg, line)[30].astype(int)
    runs = np.split(middle, np.flatnonzero(np.diff(middle[:, 3] > 0)) + 1)[1::2]
    assert len(runs) == 3
    assert (runs[1][4, :3].argmax(), runs[1][-5, :3].argmax()) == (0, 2)
    assert 128 < runs[0][len(runs[0]) // 2, 3] < 255
    alone = picture_of(gpuimg, f"{line} --no-atoms")[30, :, 3]
    assert (np.count_nonzero(np.diff(alone > 0)), alone[120]) == (2, 255)


@pytest.mark.parametrize(("options", "scale"), [("0.1", 1), ("0.9", 1), ("0.5 --atom-scale 2", 2)])
def test_atoms_have_one_size_at_every_level(gpuimg, options, scale):
    write_cube("v.cube", DUMBBELL, atoms=[(6, -4, 7, 7), (6, 16, 7, 7)])
    line = "isosurface v.cube --size 600x200 --view -90,0 --background transparent --level"
    covered = picture_of(gpuimg, f"{line} {options}")[100, :, 3] > 127
    first, first_end, *_, last, _ = np.flatnonzero(np.diff(covered))
    radius = (0.11 + 0.22 * 0.75) / 0.529177
    assert (first_end - first) / (last - first) * 20 == pytest.approx(2 * radius * scale, rel=0.05)


def test_atoms_that_hide_the_whole_surface_are_translucent(gpuimg):
    write_cube("v.cube", BALL, 0.02 * np.eye(3), atoms=[(6, 0.3, 0.3, 0.3)])
    line = f"isosurface v.cube --level {LEVEL} --size 64x64 --background transparent --color red"
    picture = picture_of(gpuimg, line)
    assert 0 < picture[32, 10, 3] < 200
    assert picture[32, 32, 3] == 255
    assert picture[32, 32, 0] > 1.5 * picture[32, 32, 2]


@pytest.mark.parametrize(
    ("status", "options", "words"),
    [
        (2, "--level 1,,2", "takes numbers"),
        (2, "--level 1,2%", "takes numbers"),
        (2, "--level " + ",".join(["1"] * 65), "at most 64"),
        (2, "--level 1 --enclose 50%", "not both"),
        (2, "--enclose 0%", "above 0"),
        (2, "--enclose 101%", "to 100"),
        (2, "--spacing 1,0,1", "other than 0"),
        (2, "--view 30", "elevation"),
        (2, "--background plaid", "'plaid'"),
        (2, "--color red,", "'red,'"),
        (2, "--colormap hot", "needs --color-by"),
        (2, "--lobes both --inside below", "own sides"),
        (1, "--output-units nm", "unknown"),
        (1, "--phase other.npy", "must match"),
        (1, "--color-by other.npy", "must match"),
    ],
)
def test_refusals(gpuimg, status, options, words):
    np.save("v.npy", BALL)
    np.save("other.npy", BALL[1:])
    assert words in gpuimg.fails(status, f"isosurface v.npy {options} -o out.ply")
    assert not Path("out.ply").exists()


def test_volumes_without_cells_or_numbers(gpuimg):
    np.save("v.npy", np.full((2, 2, 2), np.nan))
    assert "no finite value" in gpuimg.fails(1, "isosurface v.npy -o out.ply")
    write_cube("v.cube", np.zeros((3, 1, 3)))
    assert "3x1x3" in gpuimg.fails(1, "isosurface v.cube -o out.ply")


def test_every_real_file_gives_a_closed_mesh(gpuimg, data):
    paths = [*data.glob("cube/*.cub*"), *data.glob("volume/*.n*")]
    gpuimg("isosurface --cap -f ply -o out/{name}.ply --report report.jsonl", *paths)
    for path, line in zip(paths, json_lines("report.jsonl"), strict=True):
        mesh = read_ply(Path(line["output"]).read_bytes())
        assert mesh.is_closed(), path
        assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1), path
        assert mesh.volume() == pytest.approx(line["volume"], rel=1e-3), path
