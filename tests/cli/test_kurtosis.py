"""gpuimg kurtosis: its values, and how they become pictures. tests/unit has the awkward sizes."""

import numpy as np
import pytest
from pictures import get, png, png_chunks, pnm, put
from scipy import stats

pytestmark = pytest.mark.usefixtures("_served")

RANDOM = np.random.default_rng(31)
NOISE = RANDOM.integers(90, 160, (9, 14)).astype(np.uint8)

ORACLES = {
    "kurtosis": lambda v: stats.kurtosis(v, fisher=False),
    "excess": stats.kurtosis,
    "moment4": lambda v: stats.moment(v, 4),
    "skewness": stats.skew,
    "variance": np.var,
    "mean": np.mean,
}
RANGES = {
    "kurtosis": (1, 5),
    "excess": (-2, 2),
    "moment4": (0, (255 / 8) ** 4),
    "skewness": (-2, 2),
    "variance": (0, (255 / 8) ** 2),
    "mean": (0, 255),
}


def expected(image, statistic="kurtosis", radius=2):
    values = np.empty(image.shape)
    for y, x in np.ndindex(image.shape):
        window = image[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        values[y, x] = ORACLES[statistic](window.astype(float).ravel())
    return values


def shades(values, low, high, white=255):
    return np.clip((values - low) / (high - low), 0, 1) * white


@pytest.mark.parametrize("statistic", ORACLES)
def test_floats_hold_the_values_and_integers_show_a_fixed_range(gpuimg, statistic):
    values = expected(NOISE, statistic)
    got = gpuimg.apply(f"kurtosis --statistic {statistic}", NOISE)
    assert got.dtype == np.float32
    np.testing.assert_allclose(got, values, rtol=1e-5, atol=1e-5)
    picture = gpuimg.apply(f"kurtosis --statistic {statistic} --depth 8", NOISE)
    np.testing.assert_allclose(picture, shades(values, *RANGES[statistic]), atol=0.501)


def test_range_maps_integers_and_leaves_floats_alone(gpuimg):
    picture = gpuimg.apply("kurtosis --range 3:1.5 --depth 16", NOISE)
    np.testing.assert_allclose(picture, shades(expected(NOISE), 3, 1.5, 65535), atol=0.6)
    np.testing.assert_allclose(gpuimg.apply("kurtosis --range 1:2", NOISE), expected(NOISE), 1e-5)


def test_the_format_decides_between_values_and_a_picture(gpuimg):
    picture = gpuimg.apply("kurtosis --depth 8", NOISE)
    put("in.pgm", pnm(NOISE))
    gpuimg("convert in.pgm -o in.png")
    assert gpuimg("kurtosis in.pgm") == pnm(picture)
    assert gpuimg("kurtosis in.png").startswith(b"\x93NUMPY")
    assert gpuimg("kurtosis in.pgm -f pfm").startswith(b"Pf")
    gpuimg("kurtosis in.png -o out/")
    assert gpuimg("convert out/in.png -f pgm") == pnm(picture)
    gpuimg("kurtosis --statistic mean -r 0 --keep-values --depth 8 in.png -o same.pgm")
    assert get("same.pgm") == get("in.pgm")


@pytest.mark.parametrize(("low", "dtype"), [(60000, "u2"), (0, "u2"), (0, "u1"), (60000, "f4")])
def test_a_nearly_flat_window_beside_an_outlier(gpuimg, low, dtype):
    image = np.full((3, 4), low, dtype)
    image[0, 0] += 1
    image[:, 3] = 255 if dtype == "u1" else 65535
    assert gpuimg.apply("kurtosis -r 1 --statistic excess", image)[1, 1] == pytest.approx(4.125)


def test_nan_spoils_only_the_windows_that_hold_it(gpuimg):
    image = NOISE.astype(np.float32)
    image[4, 6] = np.nan
    got = gpuimg.apply("kurtosis", image)
    assert np.isnan(got).sum() == 25
    np.testing.assert_allclose(got, expected(image), rtol=1e-5)


def test_a_flat_window_is_nan_or_black(gpuimg):
    flat = np.full((4, 5), 200, np.uint8)
    assert np.isnan(gpuimg.apply("kurtosis", flat)).all()
    assert not gpuimg.apply("kurtosis --statistic variance", flat).any()
    assert not gpuimg.apply("kurtosis --statistic skewness --depth 8", flat).any()
    assert not gpuimg.apply("kurtosis --colormap coolwarm", flat).any()


def test_colours_are_measured_apart_and_alpha_passes(gpuimg):
    image = RANDOM.integers(0, 256, (6, 7, 4)).astype(np.uint8)
    got = gpuimg.apply("kurtosis -r 1 --depth 8", image)
    np.testing.assert_allclose(
        got[..., 1], shades(expected(image[..., 1], radius=1), 1, 5), atol=0.501
    )
    assert (got[..., 3] == image[..., 3]).all()


def test_a_colour_map_runs_over_the_range(gpuimg):
    got = gpuimg.apply("kurtosis --colormap hot --range 1:4", NOISE)
    np.testing.assert_allclose(got[..., 0], shades(expected(NOISE), 1, 2), atol=0.51)
    np.testing.assert_allclose(got[..., 1], shades(expected(NOISE), 2, 3), atol=0.51)
    put("colour.ppm", pnm(np.zeros((2, 2, 3), np.uint8)))
    assert "grey" in gpuimg.fails(1, "kurtosis --colormap hot colour.ppm")


@pytest.mark.parametrize(
    ("options", "is_light"),
    [
        ("", False),
        ("--statistic variance --depth 16 + dilate", False),
        ("--statistic mean --colormap hot", False),
        ("--statistic mean", True),
    ],
)
def test_only_the_mean_keeps_the_colour_space(gpuimg, options, is_light):
    colour_space = {"cICP": bytes([9, 16, 0, 1]), "cLLI": bytes(8), "gAMA": b"\0\0\xb1\x8f"}
    put("in.png", png(NOISE, pHYs=b"\0\0\1\0" * 2 + b"\1", **colour_space))
    chunks = png_chunks(gpuimg(f"kurtosis {options} in.png -f png"))
    assert [name in chunks for name in colour_space] == [is_light] * 3
    assert "pHYs" in chunks
