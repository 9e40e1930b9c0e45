"""Images that the device cannot hold, made so by --device-memory."""

import re

import numpy as np
import pytest
from pictures import noise, pnm, put
from program import files

SHAPE = (301, 523)


@pytest.fixture(autouse=True)
def _images(_own_folder):
    floats = noise(SHAPE, np.float32)
    floats[100, 200] = np.nan
    np.save("float.npy", floats)
    np.save("grey.npy", noise(SHAPE))
    np.save("deep.npy", noise(SHAPE, np.uint16))
    np.save("rgba.npy", noise((*SHAPE, 4)))
    np.save("wide.npy", noise((9, 20011)))
    put("corner", b"1 0 0 0\n1 0 0 0\n1 1 1 0\n0 0 0 0\n")


def tiled(gpuimg, line, memory):
    """The output, and the size of the tiles of the last command that had any."""
    result = gpuimg.attempt(f"{line} -v --device-memory {memory}")
    assert result.returncode == 0, result.stderr
    return result.stdout, tuple(map(int, re.findall(rb"tiles of (\d+)x(\d+)", result.stderr)[-1]))


@pytest.mark.parametrize(
    ("line", "memory"),
    [
        ("dilate -r 7 grey.npy", "100K"),
        ("tophat -r 9 grey.npy", "80K"),
        ("gradient --size 20x5 deep.npy", "100K"),
        ("close --element corner rgba.npy", "300K"),
        ("open -r 4 float.npy", "300K"),
        ("kurtosis -r 7 grey.npy", "150K"),
        ("kurtosis -r 20 --colormap viridis grey.npy", "300K"),
        ("kurtosis -r 3 --statistic skewness float.npy", "400K"),
        ("calc a*x/width+y/height grey.npy", "40K"),
        ("calc (a-mean(a))/std(a)+min(a)*max(a) deep.npy --depth float", "40K"),
        ("calc (a-mean(a))/std(b) float.npy --with b=grey.npy", "200K"),
        ("calc a/mean(x*b-std(a)) grey.npy --with b=float.npy --depth float", "400K"),
        ("calc a*t/max(a) --sweep t=0:1 --frames 3 grey.npy -f pgm", "40K"),
        ("dilate -r 3 grey.npy + kurtosis + calc a/mean(a) + erode", "300K"),
        ("dilate -r 3 grey.npy + kurtosis -r 7", "600K"),
        ("dilate -r 3 grey.npy --depth float + erode", "600K"),
    ],
)
def test_tiles_give_the_same_bytes(gpuimg, line, memory):
    assert tiled(gpuimg, line, memory)[0] == gpuimg(line)


@pytest.mark.parametrize(
    "line", ["tophat -r 9", "kurtosis -r 7", "calc a*x/width+y/height", "dilate --size 301x1"]
)
def test_rows_that_are_too_long_are_divided_too(gpuimg, line):
    output, (width, _) = tiled(gpuimg, f"{line} wide.npy", "32K")
    assert width < 20011
    assert output == gpuimg(f"{line} wide.npy")


def test_a_stream_may_mix_small_images_with_large_ones(gpuimg):
    small, large = pnm(noise((38, 523))), pnm(noise(SHAPE))
    put("a.pgm", small + large + small + large)
    line = "calc a*x/width+y/height a.pgm"
    assert tiled(gpuimg, line, "50K")[0] == gpuimg(line)


@pytest.mark.parametrize(
    "line", ["denoise", "denoise --method tikhonov", "heat", "dilate + denoise", "dilate -r 200"]
)
def test_work_that_cannot_be_divided_says_what_it_needs(gpuimg, line):
    before = files()
    message = gpuimg.fails(3, f"{line} grey.npy -o out.png --device-memory 64K")
    assert re.search(r"about \d+ .iB on the device, and may use 64 KiB; raise --device-m", message)
    assert files() == before


def test_what_is_asked_for_is_enough(gpuimg):
    message = gpuimg.fails(3, "denoise grey.npy --device-memory 64K")
    asked = "".join(re.search(r"needs about (\d+) (.iB)", message).groups())
    assert gpuimg(f"denoise grey.npy --device-memory {asked}") == gpuimg("denoise grey.npy")
