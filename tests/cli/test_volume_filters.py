"""The blur and morphology of volumes through the program, against SciPy."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, pnm, put
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("_served")

COMMANDS = ["dilate", "erode", "open", "close", "gradient", "tophat", "blackhat"]
SHAPE = (13, 22, 37)


def solid(name, radius, spacing=(1, 1, 1)):
    """The radius and the spacing along x, y and z are whole numbers in one unit."""
    axes = [np.arange(-(radius // step), radius // step + 1) * step for step in spacing[::-1]]
    offsets = abs(np.array(np.meshgrid(*axes, indexing="ij")))
    return {
        "disk": (offsets**2).sum(0) <= radius**2,
        "square": offsets.max(0) <= radius,
        "diamond": offsets.sum(0) <= radius,
        "cross": (offsets > 0).sum(0) <= 1,
    }[name]


def morphology(command, volume, element):
    def dilate(a):
        return ndimage.grey_dilation(a, footprint=element, mode="constant", cval=-np.inf)

    def erode(a):
        return ndimage.grey_erosion(a, footprint=element, mode="constant", cval=np.inf)

    a = volume.astype(float)
    return {
        "dilate": lambda: dilate(a),
        "erode": lambda: erode(a),
        "open": lambda: dilate(erode(a)),
        "close": lambda: erode(dilate(a)),
        "gradient": lambda: dilate(a) - erode(a),
        "tophat": lambda: a - dilate(erode(a)),
        "blackhat": lambda: erode(dilate(a)) - a,
    }[command]().astype(volume.dtype)


def check(gpuimg, command, options, element, dtype=np.uint16):
    volume = noise(SHAPE, dtype)
    result = gpuimg.apply(f"{command} --volume {options}", volume)
    assert result.dtype == dtype
    assert_array_equal(result, morphology(command, volume, element))


def gaussian(volume, sigma):
    return ndimage.gaussian_filter(volume.astype(float), sigma, mode="reflect")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_with_a_ball(gpuimg, command):
    check(gpuimg, command, "-r 3", solid("disk", 3))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint32, np.float32])
def test_every_type(gpuimg, dtype):
    check(gpuimg, "open", "-r 2", solid("disk", 2), dtype)


@pytest.mark.parametrize("name", ["disk", "square", "diamond", "cross"])
@pytest.mark.parametrize("spacing", [(1, 1, 3), (3, 2, 1)])
def test_shapes_are_round_in_space(gpuimg, name, spacing):
    tenths = ",".join(f"0.{step}" for step in spacing)
    element = solid(name, 6, spacing)
    check(gpuimg, "dilate", f"--shape {name} -r {6 / spacing[0]} --spacing {tenths}", element)
    check(gpuimg, "erode", f"--shape {name} -r 600nm --spacing {tenths}um", element)


@pytest.mark.parametrize("size", ["3x5x7", "4x1x2", "1x1x6", "5x3", "99x99x99"])
def test_boxes(gpuimg, size):
    sides = [min(int(side), 75) for side in f"{size}x1".split("x")[:3]]
    volume = noise(SHAPE, np.uint16)
    eroded = ndimage.grey_erosion(volume, sides[::-1], mode="nearest")
    opened = ndimage.grey_dilation(eroded, sides[::-1], mode="nearest")
    assert_array_equal(gpuimg.apply(f"open --volume --spacing 1,1,5 --size {size}", volume), opened)


def test_an_element_from_a_file_may_be_a_volume_or_flat(gpuimg):
    element = noise((4, 3, 5)) < 80
    np.save("solid.npy", element.astype(np.uint8))
    check(gpuimg, "close", "--element solid.npy", element)
    put("flat.txt", b"100\n011\n")
    check(gpuimg, "dilate", "--element flat.txt", np.array([[[1, 0, 0], [0, 1, 1]]], bool))


def test_a_box_needs_a_volume(gpuimg):
    put("image.pgm", pnm(noise((5, 7))))
    assert "--volume" in gpuimg.fails(1, "dilate --size 3x3x3 image.pgm")
    assert gpuimg("dilate --size 3x3x1 image.pgm") == gpuimg("dilate --size 3x3 image.pgm")


def test_an_image_uses_its_spacing_only_for_a_length_with_a_unit(gpuimg):
    image = noise((30, 41), np.float32)
    for length, steps in ("6", (1, 1)), ("6um", (1, 2)):
        element = solid("disk", 6, (*steps, 7))[0]
        result = gpuimg.apply(f"dilate -r {length} --spacing 1,2um", image)
        assert_array_equal(result, morphology("dilate", image, element))
        result = gpuimg.apply(f"blur --sigma {length} --spacing 1,2um", image)
        assert_allclose(result, gaussian(image, (6 / steps[1], 6)), 0, 1e-3)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(
    ("options", "sigmas"),
    [
        ("--sigma 2", (2, 2, 2)),
        ("--sigma 7", (7, 7, 7)),
        ("--sigma 6 --spacing 1,1,4", (1.5, 6, 6)),
        ("--sigma 0.6um --spacing 300,200,100nm", (6, 3, 2)),
    ],
)
def test_blur(gpuimg, options, sigmas, dtype):
    volume = noise((35, 40, 51), dtype)
    white = 1 if dtype == np.float32 else np.iinfo(dtype).max
    volume[:12, :20, 30:] = white
    result = gpuimg.apply(f"blur --volume {options}", volume)
    assert result.dtype == dtype
    rounding = 0 if dtype == np.float32 else 0.5
    assert_allclose(result, gaussian(volume, sigmas), 0, 1e-3 * white + rounding)


def test_blur_leaves_out_a_missing_slice(gpuimg):
    volume = noise(SHAPE, np.float32)
    volume[5] = np.nan
    known = ~np.isnan(volume)
    expected = np.where(known, gaussian(np.nan_to_num(volume), 1) / gaussian(known, 1), np.nan)
    assert_allclose(gpuimg.apply("blur --volume", volume), expected, 0, 1e-3)


@pytest.mark.parametrize(
    "line",
    [
        "dilate -r 4",
        "tophat -r 6 --spacing 1,1,2",
        "close --size 3x2x6",
        "blur --sigma 2",
        "blur --sigma 6",
        "blur --sigma 9 --spacing 1,1,3 + open -r 2",
    ],
)
def test_slabs_give_the_same_bytes(gpuimg, line):
    np.save("in.npy", noise((301, 34, 48), np.float32))
    tiled = gpuimg.attempt(f"{line} --volume in.npy -v --device-memory 3M")
    assert tiled.returncode == 0, tiled.stderr
    assert re.search(rb"slabs of \d+", tiled.stderr)
    assert tiled.stdout == gpuimg(f"{line} --volume in.npy")


@pytest.mark.parametrize(
    ("axis", "statistic", "dtype"),
    [
        ("z", "mean", "f4"),
        ("z", "max", "f4"),
        ("y", "max", "f4"),
        ("x", "mean", "f4"),
        ("z", "sum", "u2"),
    ],
)
def test_a_projection_in_slabs(gpuimg, axis, statistic, dtype):
    volume = noise((301, 34, 48), np.dtype(dtype).type)
    np.save("in.npy", volume)
    line = f"project --axis {axis} --statistic {statistic} in.npy"
    tiled = gpuimg.attempt(f"{line} -v --device-memory 400K -o slabs.npy")
    assert re.search(rb"slabs of \d+", tiled.stderr)
    gpuimg(f"{line} -o whole.npy")
    assert_array_equal(np.load("slabs.npy"), np.load("whole.npy"))
    expected = getattr(np.float64(volume), statistic)("zyx".index(axis))
    assert_allclose(np.load("slabs.npy"), expected, atol=1e-6)
