"""Labels, wide integers, data bands and missing values keep their meaning through the commands."""

import struct

import numpy as np
import pytest
from pictures import flat, get, noise, pnm, put, read_png
from program import json_lines
from scipy import ndimage
from test_serve import status

pytestmark = pytest.mark.usefixtures("_served")

LABELS = np.uint32(2**24 + np.int64(noise((90, 70))) + 2**31 * (noise((90, 70), seed=2) > 250))
COUNTS = np.array([[0, 1, 2, 100, 200]])


def tiff(bands, no_data=None):
    """A TIFF of one strip, whose samples after the first are data of no stated kind."""
    height, width, count = bands.shape
    kind = {"u": 1, "i": 2, "f": 3}[bands.dtype.kind]
    text = f"{no_data}".encode().ljust(8, b"\0")
    start = 8 + len(text)
    shorts = {256: width, 257: height, 258: 8 * bands.itemsize, 262: 1, 273: start, 277: count}
    shorts |= {279: bands.nbytes, 339: kind}
    entries = {tag: struct.pack("<HIHH", 3, 1, value, 0) for tag, value in shorts.items()}
    if count == 2:
        entries[338] = struct.pack("<HII", 3, 1, 0)
    if no_data is not None:
        entries[42113] = struct.pack("<HII", 2, len(f"{no_data}") + 1, 8)
    directory = b"".join(struct.pack("<H", tag) + entries[tag] for tag in sorted(entries))
    head = struct.pack("<2sHI", b"II", 42, start + bands.nbytes) + text
    return head + bands.tobytes() + struct.pack("<H", len(entries)) + directory + bytes(4)


def warnings_of(gpuimg, line, **options):
    result = gpuimg.attempt(line, "-q", "--report", "report", **options)
    assert (result.returncode, result.stderr) == (0, b"")
    return [warning for line in json_lines("report") for warning in line["warnings"]]


@pytest.mark.parametrize("dtype", [np.uint32, np.int64])
@pytest.mark.parametrize(
    ("line", "oracle"),
    [
        ("convert", lambda labels: labels),
        ("dilate --size 3x3", lambda labels: ndimage.maximum_filter(labels, 3)),
        ("convert + open --size 5x5 + convert", lambda labels: ndimage.grey_opening(labels, 5)),
        ("gradient --size 3x3", lambda labels: ndimage.morphological_gradient(labels, 3)),
        ("erode --size 3x3 --device-memory 40K", lambda labels: ndimage.minimum_filter(labels, 3)),
    ],
)
def test_labels_stay_exact(gpuimg, line, oracle, dtype):
    result = gpuimg.apply(line, LABELS.astype(dtype))
    assert result.dtype.kind in "ui"
    assert np.array_equal(result, oracle(LABELS))


@pytest.mark.parametrize("line", ["calc a", "stats", "dilate + kurtosis", "convert --depth float"])
def test_other_commands_warn_if_a_label_changes(gpuimg, line):
    np.save("large.npy", LABELS)
    np.save("small.npy", LABELS % 1000)
    (warning,) = warnings_of(gpuimg, f"{line} large.npy")
    assert "16777216" in warning
    assert warnings_of(gpuimg, f"{line} small.npy") == []


@pytest.mark.parametrize(
    "line", ["convert", "dilate -r 0", "calc a", "convert --depth 32 + erode -r 0"]
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_depth_32_keeps_values(gpuimg, line, dtype):
    result = gpuimg.apply(f"{line} --depth 32", COUNTS.astype(dtype))
    assert (result.dtype, result.tolist()) == (np.uint32, COUNTS.tolist())


def test_depth_32_is_never_rescaled(gpuimg):
    assert "--range" in gpuimg.fails(2, "convert --depth 32 --range 0:9", stdin=flat(1))
    np.save("labels.npy", LABELS)
    assert "--range" in gpuimg.fails(1, "dilate labels.npy -o out.png")


@pytest.mark.parametrize("dtype", [np.int16, np.int64])
@pytest.mark.parametrize(
    "line",
    [
        "dilate -r 0",
        "dilate -r 0 --depth 8",
        "heat --time 0 --depth 8",
        "convert --depth 8 + dilate -r 0",
        "dilate -r 0 + heat --time 0",
    ],
)
def test_integers_keep_their_values_in_a_picture(gpuimg, line, dtype):
    np.save("counts.npy", COUNTS.astype(dtype))
    assert read_png(gpuimg(f"{line} counts.npy -f png")).tolist() == COUNTS.tolist()
    np.save("signed.npy", COUNTS.astype(dtype) - 1)
    assert "--range" in gpuimg.fails(1, f"{line} signed.npy -o out.png")


def test_what_calc_makes_of_integers_runs_from_0_to_1(gpuimg):
    np.save("counts.npy", COUNTS)
    mask = read_png(gpuimg("calc a>50 counts.npy --depth 8 -f png"))
    assert mask.tolist() == [[0, 0, 0, 255, 255]]


@pytest.mark.parametrize(
    "line", ["dilate -f png", "heat --depth 8", "calc a --depth 16", "dilate --depth 8 + erode"]
)
def test_floats_that_mostly_clip_get_a_warning(gpuimg, line):
    np.save("large.npy", COUNTS + 0.5)
    np.save("small.npy", COUNTS / 199)
    (warning,) = warnings_of(gpuimg, f"{line} large.npy")
    assert "--range" in warning
    assert warnings_of(gpuimg, f"{line} small.npy") == []


@pytest.mark.parametrize(
    "expression",
    [
        "a>100",
        "100<=a.r",
        "a>1",
        "a==3",
        "(a+b)/2>10",
        "abs(a-b)>10",
        "a>mean(a)+100",
        "a>maxval/2",
        "min(a,100)",
        "clamp(a,0,4095)",
        "(a-100)/4000",
        "a+100",
        "mean(a>100)",
        "if(a>t,1,0)",
        "a-b<-10",
        "log(a)>5",
    ],
)
def test_calc_warns_of_an_expression_in_stored_values(gpuimg, expression):
    put("counts.pgm", pnm(COUNTS, 65535))
    line = f"calc {expression} counts.pgm --with b=counts.pgm --set t=50"
    (warning,) = warnings_of(gpuimg, line)
    assert "maxval" in warning


@pytest.mark.parametrize(
    "expression",
    [
        "a>0.5",
        "a>=1",
        "a*maxval>100",
        "a>100/maxval",
        "x>100",
        "a>mean(a)+3*std(a)",
        "100a",
        "min(2a,1)",
        "min(a,1)",
        "f>100",
        "a/b>100",
        "a-b<-0.1",
        "log(a)<-5",
        "(a*maxval-100)/4000",
        "a-100 --depth float",
    ],
)
def test_but_not_of_an_ordinary_one(gpuimg, expression):
    put("counts.pgm", pnm(COUNTS, 200))
    np.save("floats.npy", COUNTS + 0.5)
    line = f"calc {expression} counts.pgm --with b=counts.pgm --with f=floats.npy"
    assert warnings_of(gpuimg, line) == []


@pytest.mark.parametrize("maxval", [255, 1000, 4095, 65535])
def test_maxval_is_the_full_scale_of_the_input(gpuimg, maxval):
    put("counts.pgm", pnm([[99, 100, 101]], maxval))
    assert gpuimg("calc a>100/maxval counts.pgm") == pnm([[0, 0, maxval]], maxval)
    assert gpuimg("calc a*maxval/2 --set maxval=2 counts.pgm") == get("counts.pgm")
    assert gpuimg.apply("calc maxval", np.zeros((1, 1), np.float32)) == 1


BANDS = noise((6, 9, 2))


@pytest.mark.usefixtures("_tiff")
@pytest.mark.parametrize(
    "line", ["dilate", "calc 1-a", "kurtosis", "heat --steps 2", "erode + convert --range 0:99"]
)
def test_a_data_band_is_filtered_and_stays_data(gpuimg, line):
    put("bands.tif", tiff(BANDS))
    gpuimg(f"{line} bands.tif -o out.tif")
    gpuimg("erode out.tif -o out.npy")
    expected = [gpuimg.apply(f"{line} + erode", BANDS[..., i]) for i in range(2)]
    assert np.array_equal(np.load("out.npy"), np.dstack(expected))


@pytest.mark.usefixtures("_tiff")
def test_a_data_band_is_measured(gpuimg):
    put("bands.tif", tiff(BANDS))
    (line,) = gpuimg.lines("stats --histogram --against bands.tif bands.tif")
    assert (line["mean"], line["nan_count"]) == (pytest.approx(BANDS.mean()), 0)
    assert (sum(line["histogram"]), line["dot"]) == (BANDS.size, (BANDS.astype(int) ** 2).sum())
    (line,) = gpuimg.lines("calc mean(a)+mean(2a) bands.tif -o out.tif --report -")
    assert line["summaries"] == pytest.approx([BANDS.mean() / 255, 2 * BANDS.mean() / 255])


@pytest.mark.usefixtures("_tiff")
def test_the_server_knows_what_the_file_said(gpuimg):
    put("bands.tif", tiff(BANDS))
    put("counts.tif", tiff(COUNTS.astype(np.int16).reshape(1, 5, 1)))
    np.save("labels.npy", LABELS)
    lines = ["kurtosis bands.tif", "heat --depth 8 + dilate counts.tif", "dilate labels.npy"]
    alone = [gpuimg(f"{line} -f tiff --no-server") for line in lines]
    before = status(gpuimg)
    assert [gpuimg(f"{line} -f tiff") for line in lines] == alone
    assert status(gpuimg)["runs"] == before["runs"] + len(lines)


@pytest.mark.usefixtures("_tiff")
@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize(
    ("line", "level", "missing"),
    [
        ("calc a+1", 101, 1),
        ("calc a-mean(a)", 0, 1),
        ("erode", 100, 5),
        ("kurtosis -r 1 --statistic mean", 100, 9),
    ],
)
def test_no_data_is_never_taken_for_a_value(gpuimg, line, level, missing, dtype):
    heights = np.full((8, 8, 1), 100, dtype)
    heights[3, 4] = -9999
    put("heights.tif", tiff(heights, -9999))
    gpuimg(f"{line} heights.tif -o out.tif")
    (figures,) = gpuimg.lines("stats out.tif")
    assert (figures["min"], figures["max"], figures["nan_count"]) == (level, level, missing)
