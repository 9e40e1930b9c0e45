"""Signed and wide integers, missing samples and bands of data keep their meaning in files."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import get, pnm, put, read_png
from scipy import ndimage
from tiffs import assert_series, entry_offset, patch, ramp, tags, tifffile, warning_of

pytestmark = pytest.mark.usefixtures("_tiff")

COUNTS = [[0, 1, 2, 100, 200]]


def save(name, array):
    (np.save if name.endswith("npy") else tifffile.imwrite)(name, array)


def load(name):
    return (np.load if name.endswith("npy") else tifffile.imread)(name)


@pytest.mark.parametrize("name", ["in.npy", "in.tif"])
@pytest.mark.parametrize("dtype", ["<i2", ">i2", "<i4", ">i4", "<u4", "<i8", ">i8", "<u8"])
def test_integers_keep_their_values_where_they_fit(gpuimg, name, dtype):
    save(name, np.array(COUNTS, dtype))
    assert read_png(gpuimg(f"convert {name} -f png")).tolist() == COUNTS
    assert gpuimg(f"convert {name} -f pgm --depth 8") == pnm(COUNTS)


@pytest.mark.parametrize(
    ("value", "options"), [(-1, "-f png"), (65536, "-f pgm"), (256, "--depth 8"), (256, "-f bmp")]
)
def test_integers_that_do_not_fit_need_a_range(gpuimg, value, options):
    np.save("in.npy", [[0, value]])
    put("out", b"precious")
    assert "--range" in gpuimg.fails(1, f"convert in.npy -o out {options}")
    assert get("out") == b"precious"
    assert gpuimg(f"convert in.npy --range 0:{value} --depth 8 -f pgm") == pnm([[0, 255]])
    assert "clipped" in warning_of(gpuimg, f"convert in.npy -o out --keep-values {options}")


def test_colours_in_wide_integers_are_not_darkened(gpuimg):
    np.save("in.npy", ramp(2, 5, 3, dtype=np.int64))
    picture = read_png(gpuimg("convert in.npy -f png"))
    assert (picture.dtype, picture.tolist()) == (np.uint8, ramp(2, 5, 3).tolist())


def test_floats_that_mostly_clip_get_a_warning(gpuimg):
    np.save("in.npy", np.pad(np.float32(COUNTS), 9))
    assert "--range" in warning_of(gpuimg, "convert in.npy -o out.png")
    np.save("in.npy", np.float32([[-0.001, 1.001, 1.001, 0.5, 3]]))
    gpuimg("convert in.npy -o out.png")


@pytest.mark.parametrize(("source", "result"), [("a.npy", "b.npy"), ("a.tif", "b.tif")])
@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("u4", [2**24, 2**24 + 1, 2**32 - 1]),
        ("i4", [0, 5, 2**24 + 1]),
        ("i4", [-(2**31), -1, 2**31 - 1]),
        ("i4", [-3, 0, 7]),
        ("i8", [-(2**52) - 1, 0, 2**40 + 1]),
        ("i8", [0, 1, 2**63 - 1]),
        ("u8", [0, 2**53 + 1, 2**64 - 1]),
    ],
)
def test_convert_changes_no_integer(gpuimg, source, result, dtype, values):
    save(source, np.array([values], dtype))
    gpuimg(f"convert {source} -o {result}")
    assert (load(result).dtype, load(result).tolist()) == (dtype, [values])


@pytest.mark.parametrize(
    ("value", "line"),
    [
        (2**24 + 1, "convert --depth float -o out.npy"),
        (2**24 + 1, "convert -o out.pfm"),
        (2**24 + 1, "stats"),
        (-(2**60) - 1, "convert -o out.npy"),
    ],
)
def test_rounding_an_integer_gets_a_warning(gpuimg, value, line):
    np.save("in.npy", [[0, value]])
    assert "rounded" in warning_of(gpuimg, f"{line} in.npy")


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_pages_of_wide_integers_keep_one_type(gpuimg, dtype):
    pages = np.array([[[0, 1]], [[-1, 1]], [[-1, 2**24 + 1]]], dtype)
    tifffile.imwrite("in.tif", pages, photometric="minisblack")
    gpuimg("convert in.tif -o out.tif")
    assert (load("out.tif").dtype, load("out.tif").tolist()) == (dtype, pages.tolist())


PLACE = {
    33550: (30.0, 30.0, 0.0),
    33922: (0.0, 0.0, 0.0, 500000.25, 4100000.5, 0.0),
    34735: (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633),
    34737: "WGS 84 / UTM zone 33N|",
}
ITEMS = (
    '<GDALMetadata><Item name="STATISTICS_MEAN" sample="0">100</Item>'
    '<Item name="SCALE" sample="0" role="scale">0.1</Item>'
    '<Item name="SOURCE">survey &amp; map</Item></GDALMetadata>'
)


def write_map(array, no_data, **options):
    texts = {42112: ITEMS, 42113: no_data, **PLACE}
    kinds = {33550: "d", 33922: "d", 34735: "H"}
    extra = [(code, kinds.get(code, "s"), len(value), value) for code, value in texts.items()]
    tifffile.imwrite("in.tif", array, extratags=extra, metadata=None, **options)


@pytest.mark.parametrize(
    ("dtype", "no_data"),
    [
        ("<f4", "-9999"),
        (">f4", "-3.4028234663852886e+38"),
        ("<f4", "nan"),
        ("<i2", "-32768"),
        ("u1", "0"),
        (">u2", "65535"),
        ("<u4", "4294967295"),
        ("<i4", "-2147483648"),
    ],
)
def test_no_data_is_nan_inside_and_its_value_outside(gpuimg, dtype, no_data):
    heights = np.full((8, 8), 100, dtype)
    heights[2, 3] = float(no_data)
    write_map(heights, no_data)
    gpuimg("convert in.tif -o out.npy")
    assert_array_equal(np.load("out.npy"), np.where(heights == 100, 100, np.nan))
    gpuimg("convert in.tif -o out.tif")
    assert load("out.tif").dtype.name == heights.dtype.name
    assert_array_equal(load("out.tif"), heights)
    found = tags("out.tif")
    assert_array_equal(float(found[42113]), float(no_data))
    assert {code: found[code] for code in [*PLACE, 42112]} == {**PLACE, 42112: ITEMS}


@pytest.mark.parametrize(("dtype", "no_data"), [("f4", "-3.40282e+38"), ("f8", "-1.79769e+308")])
def test_the_lowest_float_is_known_by_few_digits(gpuimg, dtype, no_data):
    write_map(np.array([[np.finfo(dtype).min, 1]], dtype), no_data)
    gpuimg("convert in.tif -o out.tif")
    gpuimg("convert out.tif -o out.npy")
    assert_array_equal(np.load("out.npy"), [[np.nan, 1]])


def test_a_result_keeps_its_place_and_loses_its_statistics(gpuimg):
    write_map(np.float32([[100, -9999, 50]]), "-9999")
    gpuimg("calc 2*a in.tif -o out.tif")
    found = tags("out.tif")
    assert load("out.tif").tolist() == [[200, -9999, 100]]
    assert {code: found[code] for code in PLACE} == PLACE
    assert [word in found[42112] for word in ("STATISTICS", "SCALE", "SOURCE")] == [0, 0, 1]


def test_a_true_result_is_never_marked_as_missing(gpuimg):
    write_map(np.float32([[100, 0, 50]]), "0")
    gpuimg("calc a-50 in.tif -o out.tif")
    assert_array_equal(load("out.tif"), [[50, np.nan, 0]])
    assert tags("out.tif")[42113] == "nan"


def test_no_data_in_a_format_that_cannot_mark_it(gpuimg):
    write_map(np.uint8([[100, 255]]), "255")
    assert read_png(gpuimg("convert in.tif -f png")).tolist() == [[100, 255]]
    write_map(np.int16([[100, -9999]]), "-9999")
    assert "no data" in warning_of(gpuimg, "convert in.tif -o out.png")
    assert read_png(get("out.png")).tolist() == [[100, 0]]


@pytest.mark.parametrize("planarconfig", ["contig", "separate"])
@pytest.mark.parametrize(
    ("photometric", "extras"),
    [
        ("minisblack", [0]),
        ("minisblack", [0, 0]),
        ("minisblack", [0] * 3),
        ("minisblack", [0] * 6),
        ("rgb", [0]),
        ("rgb", [0, 0]),
    ],
)
def test_bands_of_data_are_filtered_and_stay_data(gpuimg, photometric, extras, planarconfig):
    count = len(extras) + (3 if photometric == "rgb" else 1)
    bands = np.random.default_rng(count).integers(0, 999, (2, 9, 11, count), np.uint16)
    dilated = ndimage.maximum_filter(bands, (1, 3, 3, 1))
    axes = "QYXS"
    if planarconfig == "separate":
        bands, dilated, axes = np.moveaxis(bands, 3, 1), np.moveaxis(dilated, 3, 1), "QSYX"
    options = {"photometric": photometric, "planarconfig": planarconfig, "extrasamples": extras}
    tifffile.imwrite("in.tif", bands, **options)
    gpuimg("dilate --size 3x3 in.tif -o out.tif")
    assert_series("out.tif", (axes, dilated))
    assert [tags("out.tif")[code] for code in (262, 338)] == [tags("in.tif")[262], tuple(extras)]


def test_a_band_of_data_in_other_formats(gpuimg):
    options = {"photometric": "minisblack", "planarconfig": "contig", "extrasamples": [0]}
    tifffile.imwrite("in.tif", ramp(5, 6, 2), **options)
    gpuimg("convert in.tif --range 0:51 -o out.npy")
    assert_array_equal(np.load("out.npy"), 5 * ramp(5, 6, 2).clip(0, 51))
    assert "as alpha" in warning_of(gpuimg, "convert in.tif -o out.png")
    assert "band of data" in gpuimg.fails(1, "convert in.tif -o out.pgm")


def test_many_bands_come_one_by_one(gpuimg):
    tifffile.imwrite("in.tif", ramp(5, 6, 7), photometric="minisblack", planarconfig="contig")
    gpuimg("convert in.tif --pages 0:1 -o out.tif")
    assert_series("out.tif", ("QYX", np.moveaxis(ramp(5, 6, 7), 2, 0)[:2]))


def test_tags_beyond_the_file_matter_only_if_the_pixels_need_them(gpuimg):
    tifffile.imwrite("in.tif", ramp(5, 6, 3), description="a long caption", metadata=None)
    patch("in.tif", entry_offset("in.tif", 270) + 8, "<I", os.path.getsize("in.tif"))
    assert "metadata" in warning_of(gpuimg, "convert in.tif -o out.npy")
    assert_array_equal(np.load("out.npy"), ramp(5, 6, 3))
    patch("in.tif", entry_offset("in.tif", 258) + 8, "<I", os.path.getsize("in.tif"))
    assert "truncated" in gpuimg.fails(1, "convert in.tif -o out.npy")


@pytest.mark.parametrize(
    ("is_imagej", "link", "is_sound"), [(False, 8, True), (True, 9999, True), (False, 9999, False)]
)
def test_a_bad_last_link_is_an_error_if_pages_may_be_lost(gpuimg, is_imagej, link, is_sound):
    tifffile.imwrite("in.tif", ramp(5, 6), imagej=is_imagej, byteorder="<")
    patch("in.tif", 10 + 12 * len(tags("in.tif")), "<I", link)
    if is_sound:
        assert "link" in warning_of(gpuimg, "convert in.tif -o out.npy")
        assert_array_equal(np.load("out.npy"), ramp(5, 6))
    else:
        assert "truncated" in gpuimg.fails(1, "convert in.tif -o out.npy")


@pytest.mark.parametrize("name", ["in.pgm", "in.npy"])
@pytest.mark.parametrize("trailer", [bytes(500), b"\x1a" * 9, b"wrote 1 frame\n", b"\x07\x90"])
def test_what_follows_the_pixels(gpuimg, name, trailer):
    gpuimg(f"convert -o {name}", stdin=pnm(COUNTS))
    put(name, Path(name).read_bytes() + trailer)
    if trailer == b"\x07\x90":
        assert "check the size" in gpuimg.fails(1, f"convert {name} -o out.pgm")
    else:
        assert "ignored" in warning_of(gpuimg, f"convert {name} -o out.pgm")
        assert get("out.pgm") == pnm(COUNTS)
