"""Morphology through the program, against SciPy."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import flat, get, noise, png, png_chunks, pnm, put, read_png, read_pnm
from scipy import ndimage

COMMANDS = ["dilate", "erode", "open", "close", "gradient", "tophat", "blackhat"]
LOPSIDED = np.array([[1, 0, 0, 1], [0, 0, 0, 1], [0, 1, 0, 0]], bool)


def shape(name, radius):
    y, x = abs(np.mgrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1])
    return {
        "disk": x * x + y * y <= radius * radius,
        "square": x >= 0,
        "diamond": x + y <= radius,
        "cross": x * y == 0,
    }[name]


def expected(command, image, element, maxval=None):
    if image.ndim == 3:
        planes = [expected(command, plane, element) for plane in np.moveaxis(image, 2, 0)]
        if len(planes) % 2 == 0:
            planes[-1] = image[..., -1]
        return np.dstack(planes)

    is_float = image.dtype == np.float32
    low, high = (-np.inf, np.inf) if is_float else (0, maxval or np.iinfo(image.dtype).max)

    def dilate(a):
        return ndimage.grey_dilation(a, footprint=element, mode="constant", cval=low)

    def erode(a):
        return ndimage.grey_erosion(a, footprint=element, mode="constant", cval=high)

    def less(a, b):
        return np.where(a > b, a - b, 0).astype(image.dtype)

    return {
        "dilate": lambda: dilate(image),
        "erode": lambda: erode(image),
        "open": lambda: dilate(erode(image)),
        "close": lambda: erode(dilate(image)),
        "gradient": lambda: less(dilate(image), erode(image)),
        "tophat": lambda: less(image, dilate(erode(image))),
        "blackhat": lambda: less(erode(dilate(image)), image),
    }[command]()


def check(gpuimg, command, options, image, element):
    result = gpuimg.apply(f"{command} {options}", image)
    assert result.dtype == image.dtype
    assert_array_equal(result, expected(command, image, element))


def put_grid(name, element):
    np.savetxt(name, element, fmt="%d", delimiter="")


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_type(gpuimg, command, dtype):
    check(gpuimg, command, "-r 3", noise((37, 71), dtype), shape("disk", 3))


@pytest.mark.parametrize("radius", [0, 1.5, 15])
@pytest.mark.parametrize("name", ["disk", "square", "diamond", "cross"])
def test_every_shape(gpuimg, name, radius):
    image = (255 * np.random.default_rng(2).random((90, 131)) ** 40).astype(np.uint8)
    check(gpuimg, "dilate", f"--shape {name} -r {radius}", image, shape(name, radius))


def test_the_default_is_a_disk_of_radius_1(gpuimg):
    check(gpuimg, "erode", "", noise((9, 9)), shape("disk", 1))


@pytest.mark.parametrize(("width", "height"), [(4, 2), (1, 9), (20, 1)])
@pytest.mark.parametrize("command", ["dilate", "erode"])
def test_rectangles(gpuimg, command, width, height):
    check(gpuimg, command, f"--size {width}x{height}", noise((30, 41)), np.ones((height, width)))


@pytest.mark.parametrize("command", COMMANDS)
def test_an_element_without_its_origin(gpuimg, command):
    put_grid("element", LOPSIDED)
    check(gpuimg, command, "--element element", noise((21, 34)), LOPSIDED)


def test_an_element_from_an_image_or_a_pipe(gpuimg):
    image = noise((21, 34))
    put("element.png", png(LOPSIDED * 3))
    put("image.pgm", pnm(image))
    check(gpuimg, "dilate", "--element element.png", image, LOPSIDED)
    piped = gpuimg("dilate image.pgm --element -", stdin=get("element.png"))
    assert piped == pnm(expected("dilate", image, LOPSIDED))


@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize("command", ["dilate", "tophat"])
def test_colours_are_filtered_and_alpha_is_not(gpuimg, command, channels):
    check(gpuimg, command, "-r 3", noise((19, 23, channels)), shape("disk", 3))


@pytest.mark.parametrize("kernels", ["tiles", "strips"])
def test_both_kernel_shapes(gpuimg, monkeypatch, kernels):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", kernels)
    check(gpuimg, "dilate", "-r 3", noise((37, 71)), shape("disk", 3))
    assert f"work in {kernels}".encode() in gpuimg.attempt("dilate -r 3 -v", stdin=flat(1)).stderr


def test_dilation_stamps_the_element_as_written(gpuimg):
    put("element", b"000\n011\n010\n")
    image = np.zeros((5, 5), np.uint8)
    image[2, 2] = 255
    lit = np.argwhere(gpuimg.apply("dilate --element element", image))
    assert lit.tolist() == [[2, 2], [2, 3], [3, 2]]


def test_an_even_opening_does_not_shift(gpuimg):
    image = np.zeros((10, 10), np.uint8)
    image[4:6, 4:6] = 99
    assert_array_equal(gpuimg.apply("open --size 2x2", image), image)


@pytest.mark.parametrize(
    ("options", "pixels"), [("-r 2.5", 21), ("-r 15", 709), ("-r 4 --shape diamond", 41)]
)
def test_one_point_becomes_the_exact_shape(gpuimg, options, pixels):
    result = gpuimg.apply(f"dilate {options}", np.pad(np.uint8([[1]]), 20))
    assert_array_equal(result, result.T)
    assert result.sum() == pixels


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (5, 6)])
def test_images_smaller_than_the_element(gpuimg, size):
    image = noise(size)
    check(gpuimg, "dilate", "-r 15", image, shape("disk", 15))
    assert_array_equal(gpuimg.apply("erode -r 1e9", image), np.full(size, image.min()))


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize("content", [b"00\n00\n", flat(0), b"", b"01\n1\n", b"012\n"])
def test_a_bad_element_is_named(gpuimg, content):
    put("element", content)
    assert gpuimg.fails(1, "dilate --element element").startswith("gpuimg: element: ")


def test_a_window_outside_the_image(gpuimg):
    put("element", b"100\n")
    assert gpuimg("erode --element element", stdin=pnm([[7]], 1000)) == pnm([[1000]], 1000)
    assert gpuimg("dilate --element element", stdin=pnm([[7]], 1000)) == pnm([[0]], 1000)
    assert gpuimg.apply("erode --element element", np.float32([[7]])) == np.inf
    assert gpuimg.apply("dilate --element element", np.float32([[7]])) == -np.inf


@pytest.mark.parametrize("command", ["dilate", "erode"])
def test_nan_spoils_exactly_the_windows_that_hold_it(gpuimg, command):
    image = noise((21, 21), np.float32)
    image[10, 10] = np.nan
    spoiled = np.isnan(gpuimg.apply(f"{command} -r 3", image))
    assert_array_equal(spoiled, np.pad(shape("disk", 3), 7))


def test_a_pipe_of_two_commands(gpuimg):
    source = pnm(noise((30, 30)))
    assert gpuimg("erode -r 3", stdin=gpuimg("dilate -r 3", stdin=source)) == gpuimg(
        "close -r 3", stdin=source
    )


def test_maxval_survives_and_depth_converts(gpuimg):
    source = pnm([[15, 7, 0, 0]], 15)
    assert gpuimg("dilate", stdin=source) == pnm([[15, 15, 7, 0]], 15)
    assert gpuimg("dilate --depth 8", stdin=source) == pnm([[255, 255, 119, 0]])


def test_metadata_survives(gpuimg):
    chunks = {"gAMA": struct.pack(">I", 55556), "pHYs": struct.pack(">IIB", 11811, 5906, 1)}
    image = noise((6, 7))
    result = gpuimg("dilate --depth 16", stdin=png(image, **chunks))
    assert chunks.items() <= png_chunks(result).items()
    assert_array_equal(
        read_png(result), expected("dilate", image, shape("disk", 1)) * np.uint16(257)
    )


def test_real_photographs(gpuimg, data):
    photographs = sorted((data / "denoise").rglob("*.png"))[:3]
    assert photographs
    gpuimg("tophat -r 7 -o out/ -f pnm", *photographs)
    for path in photographs:
        image, _ = read_pnm(gpuimg("convert -f pnm", path))
        result, _ = read_pnm(get(f"out/{path.stem}.pnm"))
        assert_array_equal(result, expected("tophat", image, shape("disk", 7)))
