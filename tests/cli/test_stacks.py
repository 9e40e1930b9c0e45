"""The descriptions of ImageJ, OME and tifffile stay true of the pixels that are written."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pictures import pnm, put
from scipy import ndimage
from tiffs import (
    GREEN,
    RED,
    assert_series,
    entry_offset,
    imagej,
    ome,
    patch,
    ramp,
    series,
    tags,
    tifffile,
    warning_of,
    write_described,
)

pytestmark = pytest.mark.usefixtures("_tiff")


@pytest.fixture(autouse=True)
def _no_complaints(caplog):
    """tifffile logs what it finds wrong with a file, and then reads it somehow."""
    yield
    assert [record.getMessage() for record in caplog.get_records("call")] == []


HYPERSTACK = ramp(2, 3, 2, 5, 6, dtype=np.uint16)
LABELS = [f"plane {i} \N{MICRO SIGN}\N{MICROSCOPE}" for i in range(12)]


def write_hyperstack(byteorder="<"):
    metadata = {
        "axes": "TZCYX",
        "mode": "composite",
        "unit": "um",
        "spacing": 2.5,
        "finterval": 3,
        "zorigin": 1,
        "min": 1,
        "max": 90,
        "cf": 0,
        "c0": 5,
        "c1": 2,
        "vunit": "photons",
        "Info": "a <lens> & more",
        "Labels": LABELS,
        "LUTs": [GREEN, RED],
        "Ranges": (1.0, 90.0, 2.0, 70.0),
        "Properties": {"key": "value"},
        "ROI": b"Iout" + bytes(60),
    }
    options = {"imagej": True, "byteorder": byteorder, "resolution": (4, 2)}
    tifffile.imwrite("in.tif", HYPERSTACK, metadata=metadata, **options)


def assert_same_imagej(path, source):
    np.testing.assert_equal(*({**imagej(name), "images": 0} for name in (path, source)))


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("options", ["", "--compression 2"])
def test_imagej_keeps_all_it_says(gpuimg, byteorder, options):
    write_hyperstack(byteorder)
    gpuimg(f"convert in.tif -o out.tif {options}")
    assert_series("out.tif", ("TZCYX", HYPERSTACK))
    assert_same_imagej("out.tif", "in.tif")
    assert 317 not in tags("out.tif"), "ImageJ does not undo a predictor after Deflate"


@pytest.mark.parametrize("shape", [(3, 5, 7), (3, 701, 399), (2, 301, 299, 3)])
def test_imagej_finds_all_pixels_in_one_piece(gpuimg, shape):
    """ImageJ reads only the first directory, and loads no labels if the pages are compressed."""
    tifffile.imwrite("in.tif", ramp(*shape), imagej=True)
    gpuimg("convert in.tif -o out.tif")
    assert tags("out.tif")[259] == 1
    assert (
        Path("out.tif").read_bytes()[tags("out.tif")[273][0] :].startswith(ramp(*shape).tobytes())
    )
    with tifffile.TiffFile("out.tif") as file:
        assert_array_equal([page.asarray() for page in file.pages], ramp(*shape))


@pytest.mark.parametrize(
    ("pages", "axes", "expected"),
    [
        ("6:11", "ZCYX", HYPERSTACK[1]),
        ("2:5", "ZCYX", HYPERSTACK[0, 1:]),
        ("8:9", "CYX", HYPERSTACK[1, 1]),
        ("3", "YX", HYPERSTACK[0, 1, 1]),
        ("1:3", "IYX", HYPERSTACK.reshape(12, 5, 6)[1:4]),
    ],
)
def test_a_part_of_a_hyperstack_keeps_its_axes_and_labels(gpuimg, pages, axes, expected):
    write_hyperstack()
    gpuimg(f"convert in.tif --pages {pages} -o out.tif")
    assert_series("out.tif", (axes, expected))
    found, first = imagej("out.tif"), int(pages.split(":")[0])
    assert np.atleast_1d(found["Labels"]).tolist() == LABELS[first:][: expected.size // 30]
    assert (found["Info"], found["unit"]) == ("a <lens> & more", "um")
    assert "ROI" not in found
    assert ("LUTs" in found, "spacing" in found) == (axes != "IYX",) * 2


def test_one_plane_gets_its_own_lut_range_and_origin(gpuimg):
    write_hyperstack()
    gpuimg("convert in.tif -o {frame}.tif")
    found = imagej("0005.tif")
    assert (found["min"], found["max"], found["zorigin"]) == (2, 70, -1)
    assert_array_equal(np.reshape(tags("0005.tif")[320], (3, 256)) >> 8, RED)


@pytest.mark.parametrize(
    ("line", "holds"),
    [
        ("convert --depth float --keep-values", True),
        ("convert --depth 8", False),
        ("convert --range 0:100", False),
        ("dilate", True),
        ("tophat", False),
        ("calc 1-a", False),
        ("convert --depth 8 + convert --depth 16", False),
    ],
)
def test_ranges_and_calibration_go_with_the_scale(gpuimg, line, holds):
    write_hyperstack()
    gpuimg(f"{line} in.tif -o out.tif")
    found = imagej("out.tif")
    assert [key in found for key in ("min", "max", "Ranges", "cf", "c0", "vunit")] == [holds] * 6
    assert_array_equal(found["LUTs"], [GREEN, RED])
    assert (found["slices"], found["spacing"], found["Labels"]) == (3, 2.5, LABELS)


def test_under_a_lut_the_index_is_the_measurement(gpuimg):
    labels = ramp(3, 5, 6) % 6
    tifffile.imwrite("in.tif", labels, imagej=True, colormap=GREEN.astype("u2") << 8)
    gpuimg("convert in.tif --pages 1 -o out.npy")
    assert_array_equal(np.load("out.npy"), labels[1])
    gpuimg("dilate --size 3x3 in.tif -o out.tif")
    assert_array_equal(series("out.tif")[0][1], ndimage.maximum_filter(labels, (1, 3, 3)))
    for page in range(3):
        assert tags("out.tif", page)[262] == 3
        assert_array_equal(tags("out.tif", page)[320], tags("in.tif")[320])


def test_a_lut_outlasts_a_change_of_depth(gpuimg):
    tifffile.imwrite("in.tif", ramp(5, 6), imagej=True, colormap=GREEN.astype("u2") << 8)
    gpuimg("convert in.tif --depth 16 -o deep.tif")
    assert tags("deep.tif")[262] == 1
    gpuimg("convert deep.tif --depth 8 -o out.tif")
    assert_series("out.tif", ("YX", ramp(5, 6)))
    assert_array_equal(tags("out.tif")[320], tags("in.tif")[320])


@pytest.mark.parametrize(("description", "inverts"), [("ImageJ=1.53t\n", False), ("a scan", True)])
def test_min_is_white_is_only_a_lut_to_imagej(gpuimg, description, inverts):
    write_described("in.tif", ramp(5, 6), description, photometric="miniswhite")
    gpuimg("convert in.tif -o out.tif")
    assert_series("out.tif", ("YX", 255 - ramp(5, 6) if inverts else ramp(5, 6)))
    assert tags("out.tif")[262] == inverts


def test_other_palettes_are_applied(gpuimg):
    for lut, expected in [
        (GREEN, GREEN.T[ramp(5, 6)]),
        (255 - GREEN[[1, 1, 1]], 255 - ramp(5, 6)),
    ]:
        tifffile.imwrite("in.tif", ramp(5, 6), colormap=lut.astype("u2") * 257)
        gpuimg("convert in.tif -o out.tif")
        assert_array_equal(tifffile.imread("out.tif"), expected)


@pytest.mark.parametrize("dialect", [{"imagej": True, "byteorder": ">"}, {}])
def test_a_stack_behind_one_page(gpuimg, dialect):
    tifffile.imwrite("in.tif", HYPERSTACK, truncate=True, metadata={"axes": "TZCYX"}, **dialect)
    Path("out.tif").write_bytes(gpuimg("convert -f tiff", stdin=Path("in.tif").read_bytes()))
    assert_series("out.tif", ("TZCYX", HYPERSTACK))
    os.truncate("in.tif", os.path.getsize("in.tif") - 100)
    assert "truncated: it ends in image 11 of 12" in gpuimg.fails(1, "convert in.tif -o out.tif")


def test_a_stack_that_lost_only_its_directories(gpuimg):
    write_hyperstack()
    with tifffile.TiffFile("in.tif") as file:
        end = file.pages[4].offset + 9
    os.truncate("in.tif", end)
    assert "cut short" in warning_of(gpuimg, "convert in.tif -o out.tif")
    assert_series("out.tif", ("TZCYX", HYPERSTACK))


def test_damaged_labels_cost_no_pixels(gpuimg):
    write_hyperstack()
    patch("in.tif", entry_offset("in.tif", 50839) + 4, "<I", 50)
    assert "LUTs, labels" in warning_of(gpuimg, "convert in.tif -o out.tif")
    assert_series("out.tif", ("TZCYX", HYPERSTACK))


@pytest.mark.parametrize(
    "description",
    [
        "ImageJ=1.53t\nimages=8\nchannels=2\nslices=4\nhyperstack=true\n",
        '{"shape": [7, 5, 6]}',
        '{"shape": [5, 7, 9], "axes": "ZYX"}',
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image></OME>',
        '<!DOCTYPE OME [<!ENTITY a "b">]><OME>&a;</OME>',
    ],
)
def test_an_untrue_description_gets_a_warning_and_is_not_passed_on(gpuimg, description):
    write_described("in.tif", ramp(5, 5, 6), description, compression="zlib")
    assert "plain sequence" in warning_of(gpuimg, "convert in.tif -o out.tif")
    assert_array_equal(tifffile.imread("out.tif"), ramp(5, 5, 6))
    gpuimg("convert out.tif -o again.tif")


def test_a_stream_can_become_ome(gpuimg):
    write_hyperstack()
    gpuimg("convert -o out.ome.tif", stdin=gpuimg("convert in.tif -f pgm"))
    assert_series("out.ome.tif", ("ZYX", HYPERSTACK.reshape(12, 5, 6)))


OME = """<?xml version="1.0" encoding="UTF-8"?>
<!-- a warning against editing -->
<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1">
 <Dataset ID="Dataset:0"><ImageRef ID="Image:0"/><ImageRef ID="Image:1"/></Dataset>
 <Instrument ID="Instrument:0"><Objective ID="Objective:0" LensNA="1.4"/></Instrument>
 <Image ID="Image:0" Name="a &lt;b> &amp; &quot;c&quot;&#10;\N{MICROSCOPE}">
  <Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SignificantBits="12" BigEndian="true"
    SizeX="6" SizeY="5" SizeZ="2" SizeC="2" SizeT="1"
    PhysicalSizeX="0.5" PhysicalSizeXUnit="\N{MICRO SIGN}m" PhysicalSizeZ="2">
   <Channel ID="Channel:0:0" Name="DAPI"/><Channel ID="Channel:0:1" Name="GFP"/>
   <TiffData IFD="0" PlaneCount="4"><UUID FileName="in.ome.tif">urn:uuid:1</UUID></TiffData>
   <Plane TheZ="0" TheC="0" TheT="0" DeltaT="1"/>
   <Plane TheZ="1" TheC="1" TheT="0" DeltaT="4"><HashSHA1>00</HashSHA1></Plane>
  </Pixels>
  <ROIRef ID="ROI:0"/>
 </Image>
 <Image ID="Image:1">
  <Pixels ID="Pixels:1" DimensionOrder="XYZCT" Type="uint16"
    SizeX="6" SizeY="5" SizeZ="1" SizeC="1" SizeT="2">
   <TiffData IFD="5"><UUID FileName="in.ome.tif">urn:uuid:1</UUID></TiffData>
   <TiffData IFD="4" FirstT="1"><UUID FileName="in.ome.tif">urn:uuid:1</UUID></TiffData>
  </Pixels>
 </Image>
 <ROI ID="ROI:0"><Union><Point ID="Shape:0" X="1" Y="1" TheZ="1"/></Union></ROI>
</OME>"""
PLANES = ramp(6, 5, 6, dtype=np.uint16)
OME_SERIES = [("CZYX", PLANES[:4].reshape(2, 2, 5, 6)), ("TYX", PLANES[:3:-1])]


def write_ome(text=OME):
    write_described("in.ome.tif", PLANES, text, byteorder=">")


@pytest.mark.parametrize("prefix", ["", "ome:"])
def test_ome_keeps_what_holds(gpuimg, prefix):
    text = OME.replace("xmlns=", "xmlns:ome=") if prefix else OME
    write_ome(re.sub("(</?)([A-Z])", rf"\1{prefix}\2", text))
    assert_series("in.ome.tif", *OME_SERIES)
    gpuimg("convert in.ome.tif -o out.ome.tif")
    os.remove("in.ome.tif")
    assert_series("out.ome.tif", *OME_SERIES)
    root = ome("out.ome.tif")
    pixels = root.find("Image/Pixels")
    assert root.find("Image").get("Name") == 'a <b> & "c"\n\N{MICROSCOPE}'
    assert [channel.get("Name") for channel in pixels.iter("Channel")] == ["DAPI", "GFP"]
    assert [part.tag for part in pixels] == ["Channel"] * 2 + ["TiffData"] + ["Plane"] * 2
    assert pixels.get("BigEndian") == str(sys.byteorder == "big").lower()
    assert (pixels.get("SignificantBits"), pixels.get("PhysicalSizeZ")) == ("12", "2")
    assert root.find("Instrument/Objective").get("LensNA") == "1.4"
    assert root.find("ROI") is not None
    assert (root.get("UUID"), root.find(".//UUID"), root.find(".//HashSHA1")) == (None,) * 3


def test_ome_leads_to_the_new_pixels(gpuimg):
    write_ome()
    gpuimg("calc 0 in.ome.tif --depth 8 -o out.ome.tif")
    assert_series("out.ome.tif", *[(axes, 0 * array) for axes, array in OME_SERIES])
    pixels = ome("out.ome.tif").find("Image/Pixels")
    assert (pixels.get("Type"), pixels.get("SignificantBits")) == ("uint8", None)


def test_a_part_of_an_ome_file(gpuimg):
    write_ome()
    gpuimg("convert in.ome.tif --pages 2:3 -o out.tif")
    assert_series("out.tif", ("ZYX", PLANES[2:4]))
    root = ome("out.tif")
    assert [channel.get("Name") for channel in root.iter("Channel")] == ["GFP"]
    assert [(p.get("TheC"), p.get("DeltaT")) for p in root.iter("Plane")] == [("0", "4")]
    assert [reference.get("ID") for reference in root.iter("ImageRef")] == ["Image:0"]
    assert (root.find("ROI"), root.find(".//ROIRef")) == (None, None)

    gpuimg("convert in.ome.tif --pages 1:4 -o out.tif")
    assert_series("out.tif", ("ZYX", PLANES[1:4]), ("YX", PLANES[4]))
    pixels = ome("out.tif").find("Image/Pixels")
    assert (pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeZ")) == ("0.5", None)


def test_one_file_of_an_ome_set_describes_only_itself(gpuimg):
    own = '<TiffData FirstC="1" PlaneCount="6"><UUID>urn:uuid:1</UUID></TiffData>'
    other = '<TiffData PlaneCount="6"><UUID FileName="c0.tif">urn:uuid:0</UUID></TiffData>'
    text = re.sub('<Image ID="Image:1">.*</Image>', "", OME, flags=re.DOTALL)
    write_ome(re.sub("<TiffData.*", other + own, text).replace('SizeZ="2"', 'SizeZ="6"'))
    gpuimg("convert in.ome.tif -o out.tif")
    assert_series("out.tif", ("ZYX", PLANES))
    assert [channel.get("Name") for channel in ome("out.tif").iter("Channel")] == ["GFP"]


@pytest.mark.parametrize(
    ("axes", "shape"), [("TZYXS", (2, 4, 5, 6, 3)), ("TZSYX", (2, 4, 3, 5, 6))]
)
@pytest.mark.parametrize("name", ["in.ome.tif", "in.tif"])
def test_rgb_and_its_luma(gpuimg, axes, shape, name):
    grey = ramp(2, 4, 5, 6)
    colour = np.broadcast_to(np.expand_dims(grey, axes.index("S")), shape)
    tifffile.imwrite(name, colour, photometric="rgb", metadata={"axes": axes})
    gpuimg(f"convert {name} -o out.tif")
    assert_series("out.tif", (axes, colour))
    gpuimg(f"convert --grey {name} -o out.tif")
    assert_series("out.tif", ("TZYX", grey))


def test_the_name_asks_for_ome(gpuimg):
    write_hyperstack()
    gpuimg("convert in.tif -o out.OME.tiff")
    assert_series("out.OME.tiff", ("TZCYX", HYPERSTACK))
    pixels = ome("out.OME.tiff").find("Image/Pixels")
    names = ["PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement"]
    assert [float(pixels.get(name)) for name in names] == [0.25, 0.5, 2.5, 3]


def test_what_ome_cannot_say_gets_a_warning(gpuimg):
    tifffile.imwrite("in.tif", HYPERSTACK, metadata={"axes": "AZCYX"})
    assert "C, Z and T" in warning_of(gpuimg, "convert in.tif -o out.ome.tif")
    assert_series("out.ome.tif", ("ZYX", HYPERSTACK.reshape(12, 5, 6)))
    put("in.pgm", pnm([[1]]) + pnm([[1, 2]]))
    assert "no OME-XML" in warning_of(gpuimg, "convert in.pgm -o out.ome.tif")


def test_a_boolean_array_is_not_inverted_silently(gpuimg):
    mask = ramp(5, 6) % 3 == 0
    tifffile.imwrite("in.tif", mask)
    assert "minisblack" in warning_of(gpuimg, "convert in.tif -o out.tif")
    assert_series("out.tif", ("YX", ~mask))
    tifffile.imwrite("in.tif", mask, photometric="minisblack")
    gpuimg("convert in.tif -o out.tif")
    assert_series("out.tif", ("YX", mask))


@pytest.mark.parametrize("name", ["in.ome.tif", "in.tif"])
@pytest.mark.parametrize("bigtiff", [False, True])
def test_series_of_different_sizes(gpuimg, name, bigtiff):
    wanted = [("ZYX", ramp(5, 4, 7)), ("YXS", ramp(2, 5, 3)), ("TCYX", PLANES.reshape(3, 2, 5, 6))]
    with tifffile.TiffWriter(name, bigtiff=bigtiff) as file:
        for axes, array in wanted:
            file.write(array, metadata={"axes": axes})
    gpuimg(f"convert {name} -o out.tif")
    assert_series("out.tif", *wanted)
    gpuimg(f"convert {name} --pages 3:9 -o out.tif")
    assert_series("out.tif", ("ZYX", wanted[0][1][3:]), wanted[1], ("TCYX", wanted[2][1][:2]))


@pytest.mark.parametrize(("pages", "chosen"), [("0", 0), ("1:2", slice(1, 3)), ("0:4", slice(5))])
def test_a_shape_follows_the_pages(gpuimg, pages, chosen):
    own = {"note": 'a "}," \N{MICRO SIGN}', "more": {"shape": [1, [2]]}}
    tifffile.imwrite("in.tif", ramp(5, 6, 7), description="a caption", metadata=own)
    gpuimg(f"convert in.tif --pages {pages} -o out.tif")
    expected = ramp(5, 6, 7)[chosen]
    with tifffile.TiffFile("out.tif") as file:
        assert_array_equal(file.asarray(), expected)
        assert file.shaped_metadata == ({"shape": list(expected.shape), **own},)
        assert (file.pages[0].description == "a caption") == pages.startswith("0")


@pytest.mark.parametrize("shape", [(6, 7, 1), (1, 6, 7), (2, 1, 5, 6, 7), (7,), (1, 1), (5, 1, 7)])
def test_any_shape_comes_back(gpuimg, shape):
    tifffile.imwrite("in.tif", ramp(*shape))
    gpuimg("convert in.tif -o out.tif")
    assert tifffile.imread("out.tif").tolist() == ramp(*shape).tolist()


@pytest.mark.parametrize("name", ["in.ome.tif", "in.tif"])
def test_a_volume_is_one_series_at_one_time(gpuimg, name):
    ball = np.pad(np.full((2, 3, 3), 200, np.uint8), 1)
    tifffile.imwrite("ball.tif", ball, photometric="minisblack")
    with tifffile.TiffWriter(name) as file:
        file.write(0 * ball, photometric="minisblack", metadata={"axes": "ZYX"})
        colours = np.stack([0 * ball, ball])[..., None].repeat(3, -1)
        file.write(colours, photometric="rgb", metadata={"axes": "TZYXS"})
    line = "isosurface --level 100 -f obj"
    assert gpuimg(f"{line} {name} --dataset 3") == gpuimg(f"{line} ball.tif")
    assert "from 1 to 3" in gpuimg.fails(1, f"{line} {name} --dataset 4")


@pytest.mark.parametrize("folder", ["microscopy", "tiff"])
def test_real_files_come_back_the_same(gpuimg, data, folder):
    paths = [path for path in (data / folder).glob("*.tif") if "lzw" not in path.name]
    assert paths
    for path in paths:
        gpuimg("convert --compression 2 -o out.tif", path)
        assert_series("out.tif", *series(path))
        if imagej(path):
            assert_same_imagej("out.tif", path)
        for code in (262, 320):
            assert_array_equal(tags("out.tif").get(code), tags(path).get(code))
