"""Every command gives the same on the driver that $GPUIMG_TEST_DRIVER names as on the usual one.

pytest collects this file only when it is named. The drivers are those of .ci/drivers.
"""

import io
import json
import os
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from program import GPUIMG, ROOT, Program

# A line, and the mean difference that it may show, as a fraction of its result's range.
IMAGES = {
    "blur --sigma 2 holes.npy": 1e-6,
    "blur --sigma 9 alpha.npy": 1e-4,
    "median -r 1 + median -r 4 cells.png": 0,
    "kurtosis cells.png": 1e-5,
    "denoise --noise 10 small.npy": 1e-3,
    "denoise --method learned --noise 10 small.npy": 1e-3,
    "calc 'a > mean(a)' cells.png": 0,
    "dilate -r 15 + erode --size 9x3 + open + close cells.png": 0,
    "gradient + tophat + blackhat cells.png": 0,
    "dilate -r 2 + project --volume ball.npy": 0,
    "reconstruct --height 20 + threshold + fill + distance cells.png": 1e-6,
    "threshold + label --split cells.png": 0,
    "watershed --markers markers.npy small.npy": 0,
    "heat --time 30 + heat small.npy": 1e-3,
    "solve --stencil laplacian.txt --boundary dirichlet --depth float small.npy": 1e-3,
    "domaincolor 'gamma(z) + zeta(z) + besselj(1, z)' --size 60x40": 1e-6,
    "harmonics Y(3,1) --resolution 24 --size 60x40": 1e-3,
    "isosurface ball.npy --level 5 --size 60x40 --opacity 0.6": 1e-3,
    "isosurface ball.npy --level 5 --size 60x40 --method cubes --smooth 2 --largest 1": 1e-3,
}

# A line, and the fields that may differ by a hundredth.
TABLES = {
    "stats cells.png": "min max mean std",
    "threshold + label + measure cells.png": "pixels x y major perimeter mean",
    "iris-segment eye.png": "pupil iris",
    "pupil eye.png": "x y a b",
}


@pytest.fixture(autouse=True)
def _inputs(_own_folder):
    shutil.copytree(ROOT / "samples", ".", dirs_exist_ok=True)
    random = np.random.default_rng(1)
    small = np.uint8(random.normal(100, 10, (37, 45)) + 50 * (np.arange(45) > 20))
    np.save("small.npy", small)
    np.save("markers.npy", np.uint8(small > 168) + 2 * np.uint8(small < 80))
    np.save("holes.npy", np.float32(np.where(small > 168, np.nan, small)))
    np.save("alpha.npy", random.integers(0, 256, (37, 45, 4), np.uint8))
    np.save("ball.npy", np.float32(np.linalg.norm(np.mgrid[-7:8, -8:9, -9:10] + 0.3, axis=0)))


class OnOtherDriver(Program):
    def argv(self, line, *words):
        return [ROOT / ".ci/drivers", os.environ["GPUIMG_TEST_DRIVER"], *super().argv(line, *words)]


def on_both(line):
    return [program(GPUIMG)(line) for program in (OnOtherDriver, Program)]


def test_the_driver_is_another_and_every_command_is_run(gpuimg):
    other, usual = (re.findall(rb'"platform": "[^"]*"', text) for text in on_both("devices --json"))
    assert not set(other) & set(usual)
    commands = set(gpuimg.commands())
    words = set(" ".join([*IMAGES, *TABLES]).split())
    assert commands - words == {"convert", "devices", "compile", "serve", "help"}


@pytest.mark.parametrize("line", IMAGES)
def test_images(line):
    other, usual = (np.load(io.BytesIO(made)) + 0.0 for made in on_both(f"{line} -f npy"))
    assert (np.isnan(other) == np.isnan(usual)).all()
    span = np.nanmax(usual.real) - np.nanmin(usual.real)
    assert span > 0
    assert np.nanmean(abs(other - usual)) <= IMAGES[line] * span


@pytest.mark.parametrize(
    "expression", ["z^4", "z^-11", "gamma(z)", "erfc(z)", "besselj(1,z)", "iterate(w=0,5,w^2+z/4)"]
)
def test_each_value_of_a_function(expression):
    line = f"domaincolor {expression} --size 53x37 --domain -3.1:3.3 -f npy"
    assert_allclose(*(np.load(io.BytesIO(made)) for made in on_both(line)), rtol=1e-3)


@pytest.mark.parametrize("line", TABLES)
def test_tables(line):
    def numbers(text):
        rows = map(json.loads, text.splitlines())
        fields = [row[name] for row in rows for name in TABLES[line].split()]
        return np.hstack([list(f.values()) if isinstance(f, dict) else f for f in fields])

    assert_allclose(*map(numbers, on_both(line)), rtol=0.01)
