"""Colour maps, their reverses, and the bar that labels them."""

import numpy as np
import pytest
from scipy import ndimage

pytestmark = pytest.mark.usefixtures("_served")

RAMP = np.linspace(0, 1, 201, dtype="f4")[None]
NOISE = np.random.default_rng(5).integers(0, 256, (200, 31), dtype="u1")


def colours(gpuimg, name):
    return gpuimg.apply(f"heat --time 0 --colormap {name}", RAMP)[0].astype(int)


def parts(picture, width):
    """The bar's colours from the bottom up, and the height of each tick as a fraction of it."""
    margin = picture[:, width:]
    left, right = np.flatnonzero((margin.max(axis=2) == 0).sum(axis=0) > len(margin) / 2)
    top, bottom = np.flatnonzero(margin[:, left].max(axis=1) == 0)[[0, -1]]
    ticks = np.flatnonzero(margin[:, right + 1].max(axis=1) < 64)
    labels = ndimage.label((margin[:, right + 5 :].max(axis=2) < 128).any(axis=1))[1]
    assert labels == len(ticks)
    bar = margin[bottom - 1 : top : -1, (left + right) // 2].astype(int)
    return bar, (bottom - ticks[::-1]) / (bottom - top)


@pytest.mark.parametrize("name", ["grey", "viridis", "esp", "nci"])
def test_a_suffix_reverses_a_map(gpuimg, name):
    assert np.abs(colours(gpuimg, f"{name}_r") - colours(gpuimg, name)[::-1]).max() <= 1


def test_the_chemists_maps(gpuimg):
    esp = colours(gpuimg, "esp")[::100]
    assert (esp[0].argmax(), esp[1].min(), esp[2].argmax()) == (0, 255, 2)
    assert colours(gpuimg, "nci")[::100].argmax(axis=1).tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("line", "name", "ticks"),
    [
        ("heat --time 0", "viridis", np.arange(0, 255, 50) / 255),
        ("heat --time 0 --range 105:165", "hot_r", np.arange(5, 60, 10) / 60),
        ("kurtosis", "magma", np.arange(9) / 8),
        ("kurtosis --statistic skewness --range=-0.05:0.05", "esp", np.arange(5) / 4),
        ("kurtosis --range 4:1", "nci", np.arange(7) / 6),
    ],
)
def test_a_bar_shows_the_map_with_ticks_at_round_values(gpuimg, line, name, ticks):
    plain = gpuimg.apply(f"{line} --colormap {name}", NOISE)
    picture = gpuimg.apply(f"{line} --colormap {name} --colorbar", NOISE)
    assert np.array_equal(picture[:, :31], plain)
    bar, found = parts(picture, 31)
    assert found == pytest.approx(ticks, abs=0.006)
    expected = colours(gpuimg, name)[:: -1 if "4:1" in line else 1]
    heights = (np.arange(len(bar)) + 0.5) / len(bar)
    for c in range(3):
        assert np.abs(bar[:, c] - np.interp(heights, RAMP[0], expected[:, c])).max() <= 2


def test_a_bar_has_the_pictures_depth_and_room_beside_a_low_one(gpuimg):
    line = "kurtosis --colormap grey --colorbar --depth"
    low, deep = (gpuimg.apply(f"{line} {depth}", NOISE[:3]) for depth in ("8", "16"))
    assert len(low) == 64
    assert (low[3:, :31] == 255).all()
    assert np.abs(deep / 257 - low).max() <= 0.51


@pytest.mark.parametrize("command", ["heat", "kurtosis"])
def test_a_bar_needs_a_map(gpuimg, command):
    assert "--colorbar needs --colormap" in gpuimg.fails(2, f"{command} --colorbar")
