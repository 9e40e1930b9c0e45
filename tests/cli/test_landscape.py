"""domaincolor --landscape: its mesh, its scale, its camera and its axes."""

import io

import numpy as np
import pytest
from meshes import mesh_of, picture_of
from PIL import Image, ImageSequence
from program import files, json_lines

pytestmark = pytest.mark.usefixtures("_served")

POLE = "domaincolor 1/(z-c) --set c=0 --landscape"
SMALL = "--size 160x120 --resolution 40 --depth 8"


def frames_of(film):
    return [np.array(frame) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(film)))]


def test_the_mesh_is_a_solid_under_the_values(gpuimg):
    line = f"{POLE} --domain -2:2,-1:1 --resolution 40 --ceiling 4 --height 0.25"
    mesh = mesh_of(gpuimg, f"{line} --values values.npy --report report")
    assert mesh.is_manifold()
    assert mesh.euler() == 2
    assert np.allclose(mesh.positions.min(axis=0), [-2, -1, -0.08])
    assert np.allclose(mesh.positions.max(axis=0), [2, 1, 1])
    values = np.load("values.npy")
    assert np.array_equal(values, picture_of(gpuimg, line), equal_nan=True)
    heights = mesh.positions[: values.size, 2].reshape(21, 41)
    assert np.allclose(4 * heights, np.minimum(np.abs(values), 4), atol=1e-5)
    (report,) = json_lines("report")
    assert (report["ceiling"], report["domain"]) == (4, [-2, 2, -1, 1])
    assert report["volume"] == pytest.approx(mesh.volume(), rel=1e-4)


def test_the_cut_round_a_pole_is_a_circle(gpuimg):
    mesh = mesh_of(gpuimg, f"{POLE} --resolution 31 --ceiling 1")
    corners = mesh.positions[mesh.triangles].reshape(-1, 3, 3)
    is_top = corners[:, :, 2] == corners[:, :, 2].max()
    rim = corners[is_top & ~is_top.all(axis=1, keepdims=True)]
    assert np.abs(np.hypot(rim[:, 0], rim[:, 1]) - 1).max() < 0.01


@pytest.mark.parametrize("domain", ["-1:1", "0:2"])
def test_a_removable_singularity_leaves_no_hole(gpuimg, domain):
    mesh = mesh_of(gpuimg, f"domaincolor z/z --landscape --domain {domain} --resolution 4")
    assert np.allclose(mesh.positions[:25, 2], 0.8)


@pytest.mark.parametrize(("scale", "ceiling"), [(1, 2), (1e-12, 2e-12), (1e20, 2e20)])
def test_the_ceiling_follows_the_function(gpuimg, scale, ceiling):
    """A tenth of the square has 1 / |z| above 0.93."""
    line = f"domaincolor c/z --set c={scale} --landscape --resolution 4 -o out.ply --report -"
    assert gpuimg.lines(line)[0]["ceiling"] == pytest.approx(ceiling, rel=1e-6, abs=0)


def test_a_landscape_beyond_floats_gets_a_warning(gpuimg):
    line = "domaincolor e^(z+100) --landscape --resolution 4 -q -o out.ply --report -"
    assert ["flat" in warning for warning in gpuimg.lines(line)[0]["warnings"]] == [True]


def test_a_deep_zoom_has_its_middle_at_the_origin(gpuimg):
    if not gpuimg.lines("devices --json")[0]["f64"]:
        pytest.skip("the device has no doubles")
    line = "domaincolor 1/(z-c) --landscape --resolution 9"
    deep = mesh_of(
        gpuimg, f"{line} --set c=1+i --domain 1-5e-12:1+5e-12 --precision f64 --ceiling 1e12"
    )
    wide = mesh_of(gpuimg, f"{line} --set c=0 --domain -5:5 --ceiling 1")
    assert np.allclose(
        np.sort(1e12 * deep.positions[:, 2]), np.sort(wide.positions[:, 2]), atol=1e-3
    )
    assert np.allclose(1e12 * deep.positions.min(axis=0), wide.positions.min(axis=0), atol=1e-3)


def test_from_above_it_lies_like_the_flat_picture(gpuimg):
    line = "domaincolor 1/(z-c) --set c=1+i/2 --scheme phase --size 48x48 --depth 8"
    flat = picture_of(gpuimg, line)
    above = picture_of(gpuimg, f"{line} --landscape --view -90,90 --width 6 --resolution 96")
    assert np.mean(above.argmax(axis=2) == flat.argmax(axis=2)) > 0.95


@pytest.mark.parametrize("axes", ["", "--axes"])
def test_the_reported_camera_draws_the_same_picture(gpuimg, axes):
    first = picture_of(gpuimg, f"{POLE} {SMALL} {axes} --roll 5 --report report")
    (r,) = json_lines("report")
    camera = "--view={},{} --center={},{},{}".format(*r["view"], *r["center"])
    again = f"{POLE} {SMALL} {axes} {camera} --roll {r['roll']} --width {r['view_width']}"
    assert np.mean(np.abs(picture_of(gpuimg, again).astype(int) - first) > 2) < 0.002


def test_ticks_stand_where_their_values_are(gpuimg):
    """Seen along y, a unit of x is 50 pixels and one of |f| is 40."""
    line = f"{POLE} --domain -2:2 --ceiling 2 --size 300x200 --resolution 40 --depth 8"
    line += " --view -90,0 --width 6 --center 0.01,0,0.01"
    plain, marked = picture_of(gpuimg, line), picture_of(gpuimg, f"{line} --axes")
    ink = (marked.astype(int) - plain)[:, :, 0] < -128
    assert np.flatnonzero(ink[107]).tolist() == [49, 99, 149, 199, 249]
    assert np.flatnonzero(ink[:105, 46]).tolist() == [20, 60, 100]
    assert ink[112:125].any()
    assert ink[:105, :42].any()
    assert not ink[:100, 52:].any()


def test_frames_turn_it_unless_there_is_a_sweep(gpuimg):
    turned = frames_of(gpuimg(f"{POLE} {SMALL} --axes --frames 3 -f apng"))
    assert len({frame.tobytes() for frame in turned}) == 3
    gpuimg(f"domaincolor c/z --landscape {SMALL} --sweep c=1:0.1 --frames 3 -o a.apng --report r")
    scales = [(r["ceiling"], r["view_width"], r["center"]) for r in json_lines("r")]
    assert scales == scales[:1] * 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-o out.ply", "add --landscape"),
        ("--view 1,2 -o out.png", "--view needs --landscape"),
        ("--ceiling 2 -o out.png", "--ceiling needs --landscape"),
        ("--landscape --key -o out.png", "flat pictures"),
        ("--landscape --view 1 -o out.png", "azimuth"),
        ("--landscape --size 40000x2 -o out.png", "--size"),
        ("--landscape --domain 1:1.00001 -o out.png", "cannot tell apart"),
    ],
)
def test_refusals(gpuimg, options, words):
    assert words in gpuimg.fails(2, f"domaincolor z {options}")
    assert not files()
