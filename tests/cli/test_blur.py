"""The Gaussian blur through the program, against SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, pnm, read_pnm
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("_served")

PROMISE = 1e-3


def white(dtype):
    return 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max


def scene(shape, dtype=np.float32):
    """Noise with a white block, which even a wide blur does not flatten."""
    image = noise(shape, dtype)
    image[: shape[0] // 2, : shape[1] // 3] = white(dtype)
    return image


def gaussian(image, sigma, **options):
    return ndimage.gaussian_filter(image.astype(float), sigma, mode="reflect", **options)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("sigma", [0.6, 2, 11])
def test_every_type(gpuimg, sigma, dtype):
    image = scene((75, 131), dtype)
    result = gpuimg.apply(f"blur --sigma {sigma}", image)
    assert result.dtype == dtype
    rounding = 0 if dtype == np.float32 else 0.5
    assert_allclose(result, gaussian(image, sigma), 0, PROMISE * white(dtype) + rounding)


def test_the_default_is_scipys_to_single_precision(gpuimg):
    image = scene((40, 57))
    assert_allclose(gpuimg.apply("blur", image), gaussian(image, 1), 0, 1e-6)


@pytest.mark.parametrize("sigma", [4.12, 4.13, 5.48, 13.7, 43.84, 150, 1000])
def test_the_promise_holds_for_edges_and_for_the_pattern_that_aliases_most(gpuimg, sigma):
    period = int(sigma / 1.37)
    y, x = np.mgrid[:200, :333] % period < period / 2
    for image in (x & y).astype(np.float32), np.tri(200, 333, 60, np.float32):
        result = gpuimg.apply(f"blur --sigma {sigma}", image)
        assert_allclose(result, gaussian(image, sigma), 0, PROMISE)
        assert result.min() >= 0


def test_no_width_copies_and_any_width_beyond_the_image_gives_its_mean(gpuimg):
    image = scene((50, 70))
    assert_array_equal(gpuimg.apply("blur --sigma 0", image), image)
    assert_allclose(gpuimg.apply("blur --sigma 1e300", image), image.mean(), 0, PROMISE)
    assert "--sigma" in gpuimg.fails(2, "blur --sigma -1")


@pytest.mark.parametrize("sigma", [1.5, 9])
def test_colour_and_an_unrounded_result(gpuimg, sigma):
    image = scene((45, 60, 3), np.uint8)
    result = gpuimg.apply(f"blur --sigma {sigma} --depth float", image)
    assert result.dtype == np.float32
    assert_allclose(result, gaussian(image, (sigma, sigma, 0)) / 255, 0, PROMISE)


def test_the_maxval_is_kept(gpuimg):
    image = noise((20, 30), np.uint16) % 1001
    result, maxval = read_pnm(gpuimg("blur", stdin=pnm(image, 1000)))
    assert maxval == 1000
    assert_allclose(result, gaussian(image, 1), 0, 0.501)


@pytest.mark.parametrize("dtype", [np.float64, np.int16, np.int64, np.uint32])
def test_other_types_keep_their_values(gpuimg, dtype):
    image = noise((20, 30), np.uint8).astype(dtype) * 100
    image -= 0 if dtype == np.uint32 else 9000
    assert_allclose(gpuimg.apply("blur", image), gaussian(image, 1), 0, 0.51)


@pytest.mark.parametrize("sigma", [2, 6])
def test_transparent_pixels_lend_no_colour(gpuimg, sigma):
    image = np.zeros((120, 120, 4), np.uint8)
    image[..., 1] = 77
    image[10:40, 10:40] = 255
    result = gpuimg.apply(f"blur --sigma {sigma}", image)
    assert_array_equal(result[..., 3], image[..., 3])
    assert (result[8:42, 8:42, :3] == 255).all()
    assert_array_equal(result[80:], image[80:])


@pytest.mark.parametrize("sigma", [2, 6])
def test_colours_are_weighted_by_alpha(gpuimg, sigma):
    image = scene((50, 64, 2), np.uint16)
    grey, alpha = np.moveaxis(image.astype(float), 2, 0)
    expected = gaussian(grey * alpha, sigma) / gaussian(alpha, sigma)
    result = gpuimg.apply(f"blur --sigma {sigma}", image)
    assert_allclose(result[..., 0], expected, 0, PROMISE * 65535)


@pytest.mark.parametrize("sigma", [2, 6])
def test_nan_is_left_out_and_stays(gpuimg, sigma):
    image = scene((90, 100))
    image[20:80, 30:90] = np.nan
    image[50, 60] = 0.25
    known = ~np.isnan(image)
    weights = np.where(known, gaussian(known, sigma), np.nan)
    expected = gaussian(np.nan_to_num(image), sigma) / weights
    assert_allclose(gpuimg.apply(f"blur --sigma {sigma}", image), expected, 0, PROMISE)


def test_an_infinite_sample_is_refused(gpuimg):
    image = scene((9, 9))
    image[8, 8] = np.inf
    np.save("in.npy", image)
    assert "infinite" in gpuimg.fails(1, "blur in.npy -o out.npy")


@pytest.mark.parametrize(
    ("sigma", "shape", "dtype", "memory"),
    [
        (2, (301, 523), np.uint8, "200K"),
        (3, (301, 523, 4), np.uint8, "1M"),
        (2, (301, 523), np.float32, "700K"),
        (7, (701, 523), np.float32, "2M"),
        (7, (9, 20011), np.float32, "400K"),
        (50, (5003, 40), np.float32, "1M"),
    ],
)
def test_tiles_give_the_same_bytes(gpuimg, sigma, shape, dtype, memory):
    image = scene(shape, dtype)
    if dtype == np.float32:
        image[5, 7] = np.nan
    np.save("in.npy", image)
    line = f"blur --sigma {sigma} in.npy --depth float"
    tiled = gpuimg.attempt(f"{line} -v --device-memory {memory}")
    assert tiled.returncode == 0, tiled.stderr
    assert b"tiles of" in tiled.stderr
    assert tiled.stdout == gpuimg(line)
