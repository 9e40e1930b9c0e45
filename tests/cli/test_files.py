"""Formats, depths, and how one file is read and written. convert must do it all with no driver."""

import os
import resource
import stat
import struct
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import PNG_MAGIC, flat, get, noise, png, pnm, put, read_png, read_pnm
from program import PATIENCE, files

pytestmark = pytest.mark.usefixtures("no_driver")

GREY = pnm([[1, 2]])
PICTURE = png(np.array([[1, 2]]))


@pytest.mark.parametrize(
    ("source", "options", "magic"),
    [
        (GREY, "-o out", b"P5"),
        (GREY, "-o out.PNG", PNG_MAGIC),
        (GREY, "-o out.png -f npy", b"\x93NUMPY"),
        (GREY, "-o out.Jpg", b"\xff\xd8"),
        (GREY, "-o out.bmp", b"BM"),
        (GREY, "-o out.webp -f PAM", b"P7"),
        (GREY, "-o out --depth float", b"Pf"),
        (PICTURE, "-o tmp.h3Tq9ZkX1c", PNG_MAGIC),
        (PICTURE, "-o out --depth float", b"\x93NUMPY"),
    ],
)
def test_choice_of_format(gpuimg, source, options, magic):
    gpuimg(f"convert {options}", stdin=source)
    (name,) = files()
    assert get(name).startswith(magic)


def test_the_content_tells_the_format(gpuimg):
    put("really-png.pgm", PICTURE)
    assert gpuimg("convert really-png.pgm -f pgm") == GREY


def test_maxval_15_becomes_8_bits(gpuimg):
    source = pnm([[15, 7]], 15)
    assert gpuimg("convert --depth 8", stdin=source) == pnm([[255, 119]])
    assert gpuimg("convert --depth 8 --keep-values", stdin=source) == pnm([[15, 7]])


def test_maxval_4095_survives_or_is_rescaled(gpuimg):
    source = pnm([[4095, 1000]], 4095)
    assert gpuimg("convert", stdin=source) == source
    assert read_png(gpuimg("convert -f png", stdin=source)).tolist() == [[65535, 16004]]
    assert read_png(gpuimg("convert -f png --keep-values", stdin=source)).tolist() == [[4095, 1000]]


@pytest.mark.parametrize(
    ("source", "samples"),
    [
        (b"P5\n4 1\n255\n\n \t\r", [[10, 32, 9, 13]]),
        (b"P2\n2#c\n1\n255\n1 2\n", [[1, 2]]),
        (b"P2\r\n2 1\r\n255\r\n1 2\r\n", [[1, 2]]),
        (b"P5 2 1 255 \1\2", [[1, 2]]),
        (b"P5\n2\n1\n255\n\1\2", [[1, 2]]),
        (b"P5\n2 1\n255\n\1\2\n", [[1, 2]]),
        (b"P5\n1 1\n65535\n\1\2", [[258]]),
        (b"P1\n2 1\n1 0\n", [[0, 255]]),
        (b"P4\n2 1\n\x80", [[0, 255]]),
        (b"Pf\n1 2\n-1.0\n" + struct.pack("<2f", 1, 2), [[2], [1]]),
        (b"Pf\n1 2\n1.0\n" + struct.pack(">2f", 1, 2), [[2], [1]]),
    ],
)
def test_pnm_as_it_is_specified(gpuimg, source, samples):
    gpuimg("convert -o out.npy", stdin=source)
    assert np.load("out.npy").tolist() == samples


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 2), (5, 7, 3), (5, 7, 4)])
def test_png_keeps_depth_and_channels(gpuimg, dtype, shape):
    image = noise(shape, dtype)
    np.save("a.npy", image)
    assert_array_equal(read_png(gpuimg("convert a.npy")), image)


def test_integers_become_floats_in_0_to_1(gpuimg):
    result = gpuimg.apply("convert --depth float", np.uint8([[0, 51, 255]]))
    assert result.dtype == np.float32
    assert_allclose(result, [[0, 0.2, 1]], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--depth 8", [0, 0, 51, 255, 255]),
        ("--depth 16", [0, 0, 13107, 65535, 65535]),
        ("--depth 8 --range -1:3", [0, 64, 77, 128, 255]),
        ("--depth 8 --range 1:0", [255, 255, 204, 0, 0]),
        ("--depth 8 --keep-values", [0, 0, 0, 1, 3]),
    ],
)
def test_floats_become_integers(gpuimg, options, expected):
    image = np.float32([[-1, 0, 0.200001, 1.000001, 3]])
    assert gpuimg.apply(f"convert {options}", image).tolist() == [expected]


@pytest.mark.parametrize("levels", ["100:600", "10%:60%", "100:60%"])
def test_range_is_in_the_units_of_the_input(gpuimg, levels):
    source = pnm([[0, 200, 900]], 1000)
    assert gpuimg(f"convert --depth 8 --range {levels}", stdin=source) == pnm([[0, 51, 255]])


@pytest.mark.parametrize("dtype", [np.int16, np.int64, np.float64])
def test_other_types_become_float32_with_their_values(gpuimg, dtype):
    result = gpuimg.apply("convert", np.array([[-300, 7]], dtype))
    assert (result.dtype, result.tolist()) == (np.float32, [[-300, 7]])


def test_grey(gpuimg):
    colours = np.uint8([[[255, 0, 0, 9], [0, 255, 0, 8], [0, 0, 255, 7], [90, 90, 90, 6]]])
    result = gpuimg.apply("convert --grey", colours)[0]
    assert result[:, 1].tolist() == [9, 8, 7, 6]
    assert result[1, 0] > result[0, 0] > result[2, 0] > 0
    assert result[3, 0] == 90


def test_max_pixels_goes_by_the_header(gpuimg):
    assert gpuimg("convert --max-pixels 6", stdin=flat(1)) == flat(1)
    assert "3x2" in gpuimg.fails(1, "convert --max-pixels 5", stdin=flat(1))
    assert "70000x70000" in gpuimg.fails(1, "convert", stdin=b"P5 70000 70000 255 ")


@pytest.mark.parametrize(
    "content",
    [b"", b"hello", flat(1)[:-1], flat(1, 2)[:-1], PICTURE[:-30]],
    ids=["empty", "text", "short raster", "short second raster", "short PNG"],
)
def test_a_bad_input_is_named_and_harms_nothing(gpuimg, content):
    put("bad", content)
    put("out.pgm", b"precious")
    assert gpuimg.fails(1, "convert bad -o out.pgm").startswith("gpuimg: bad")
    assert get("out.pgm") == b"precious"
    assert files() == ["bad", "out.pgm"]


def test_errors_name_the_file(gpuimg):
    os.mkdir("folder")
    assert "missing.png: " in gpuimg.fails(1, "convert missing.png")
    assert "folder: " in gpuimg.fails(1, "convert folder")
    assert "standard input: " in gpuimg.fails(1, "convert")
    assert "no/out.png: " in gpuimg.fails(1, "convert -o no/out.png", stdin=GREY)
    assert "two?lines?[2J: " in gpuimg.fails(1, "convert", "two\nlines\x1b[2J")
    assert "No such file" in gpuimg.fails(1, "convert", "long/" * 500 + "name")


def test_a_full_disk_is_an_error(gpuimg):
    assert "/dev/full: " in gpuimg.fails(1, "convert -o /dev/full", stdin=GREY)
    with open("/dev/full", "wb") as full:
        assert "standard output: " in gpuimg.fails(1, "convert", stdin=GREY, stdout=full)


def test_a_write_that_fails_halfway_leaves_the_old_file(gpuimg):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    put("out.pgm", b"precious")
    gpuimg.fails(1, "convert -o out.pgm", stdin=pnm(noise((99, 99))), preexec_fn=limit_file_size)
    assert get("out.pgm") == b"precious"
    assert files() == ["out.pgm"]


def test_a_closed_output_is_not_mistaken_for_another_file(gpuimg):
    put("a.pgm", GREY)
    message = gpuimg.fails(1, "convert a.pgm --report r", preexec_fn=lambda: os.close(1))
    assert "standard output" in message
    assert get("r").startswith(b"{")


def test_in_place(gpuimg):
    put("a.pgm", flat(1, 2))
    gpuimg("convert --range 0:51 a.pgm -o a.pgm")
    assert get("a.pgm") == flat(5, 10)


def test_fifos_are_read_and_written_directly(gpuimg):
    os.mkfifo("in")
    os.mkfifo("out.fifo")
    threading.Thread(target=Path("in").write_bytes, args=[GREY], daemon=True).start()
    with gpuimg.start("convert in -o out.fifo") as process:
        assert read_pnm(get("out.fifo"))[0].tolist() == [[1, 2]]
        assert process.wait(PATIENCE) == 0
    assert stat.S_ISFIFO(os.stat("out.fifo").st_mode)
