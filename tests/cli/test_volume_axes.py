"""Time series and spacing, as nibabel and tifffile find them in what gpuimg writes."""

import gzip
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import get, noise, put

nibabel = pytest.importorskip("nibabel")
tifffile = pytest.importorskip("tifffile")

SERIES = noise((3, 4, 5, 6), np.uint16)  # t, z, y, x


def save_series(path, kind="Nifti1Image"):
    image = getattr(nibabel, kind)(SERIES.T, np.diag([2.0, 3, 4, 1]))
    image.header.set_xyzt_units("mm", "msec")
    image.header["pixdim"][4] = 1500
    nibabel.save(image, path)


def check_series(path, expected=SERIES):
    image = nibabel.load(path)
    assert_array_equal(np.asarray(image.dataobj).T, expected)
    assert_allclose(image.header.get_zooms(), (2, 3, 4, 1.5))
    assert image.header.get_xyzt_units() == ("mm", "sec")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("a.nii", "Nifti1Image"),
        ("a.nii.gz", "Nifti2Image"),
        ("a.hdr", "Nifti1Pair"),
        ("a.hdr.gz", "Nifti2Pair"),
    ],
)
def test_every_time_point_of_nifti_is_kept(gpuimg, path, kind):
    save_series(path, kind)
    gpuimg(f"convert {path} -o b.nii.gz")
    check_series("b.nii.gz")


def test_time_points_are_filtered_apart(gpuimg):
    save_series("a.nii")
    put("b.nii", gpuimg("dilate --shape square -r 20 -f nifti", stdin=get("a.nii")))
    check_series("b.nii", np.broadcast_to(SERIES.max((1, 2, 3), keepdims=True), SERIES.shape))
    assert [line["max"] for line in gpuimg.lines("stats a.nii")] == list(SERIES.max((1, 2, 3)))


def test_time_points_are_chosen(gpuimg):
    save_series("a.nii")
    gpuimg("convert a.nii --pages 1:2 -o b.nii")
    check_series("b.nii", SERIES[1:])
    gpuimg("convert a.nii --dataset 3 -o c.nii")
    assert_array_equal(np.asarray(nibabel.load("c.nii").dataobj).T, SERIES[2])
    gpuimg("convert a.nii -o {frame}.npy")
    assert_array_equal([np.load(name) for name in sorted(os.listdir()) if "npy" in name], SERIES)
    assert "several volumes" in gpuimg.fails(2, "convert a.nii -o d.mrc")


def test_a_time_series_goes_through_a_hyperstack(gpuimg):
    save_series("a.nii")
    gpuimg("convert a.nii -o b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].axes, file.imagej_metadata["finterval"]) == ("TZYX", 1.5)
        assert_array_equal(file.asarray(), SERIES)
    gpuimg("convert b.tif -o c.nii")
    check_series("c.nii")


def test_channels_are_no_time_points(gpuimg):
    tifffile.imwrite("a.tif", np.stack([SERIES, ~SERIES], 2), imagej=True)
    assert "one channel" in gpuimg.fails(2, "convert a.tif -o b.nii")
    assert not os.path.exists("b.nii")
    gpuimg("convert a.tif --channel 1 -o b.nii")
    assert_array_equal(np.asarray(nibabel.load("b.nii").dataobj).T, ~SERIES)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_series_that_ends_early_is_not_written(gpuimg, compress):
    save_series("a.nii")
    put("cut", compress(get("a.nii")[:-1]))
    assert "truncated" in gpuimg.fails(1, "convert cut -o b.nii")
    assert not os.path.exists("b.nii")


def test_the_samples_of_a_pair_are_an_input(gpuimg):
    save_series("a.hdr", "Nifti1Pair")
    samples = get("a.img")
    gpuimg.fails(2, "convert a.hdr -o b.nii --report a.img")
    assert get("a.img") == samples
    put("a.img", samples[:-1])
    assert "a.img: the file is truncated" in gpuimg.fails(1, "convert a.hdr -o b.nii")


def micrometres(path):
    """The size of a pixel along x and y, then any along z."""
    with tifffile.TiffFile(path) as file:
        if file.is_ome:
            pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
            assert {pixels.get(f"PhysicalSize{axis}Unit") for axis in "XYZ"} == {None}
            return [pixels[key] for axis in "XYZ" if (key := f"PhysicalSize{axis}") in pixels]
        tags = file.pages[0].tags
        steps = [np.divide(*tags[axis + "Resolution"].value[::-1]) for axis in "XY"]
        if not file.is_imagej:
            return np.multiply(steps, {3: 1e4}[tags["ResolutionUnit"].value])
        scale = {"um": 1, "nm": 1e-3}[file.imagej_metadata["unit"]]
        return np.multiply([*steps, file.imagej_metadata["spacing"]], scale)


@pytest.mark.parametrize("volume", ["", "--volume"])
@pytest.mark.parametrize("output", ["b.tif", "b.ome.tif"])
@pytest.mark.parametrize("source", ["imagej", "ome"])
def test_a_hyperstack_takes_the_given_spacing(gpuimg, source, output, volume):
    metadata = {"axes": "ZCYX", "unit": "nm", "spacing": 7}
    if source == "ome":
        metadata = {"axes": "ZCYX", "PhysicalSizeX": 7, "PhysicalSizeXUnit": "nm"}
    tifffile.imwrite("a.tif", SERIES, metadata=metadata, **{source: True})
    gpuimg(f"convert {volume} --spacing 0.1,0.2,0.5um a.tif -o {output}")
    assert_allclose(micrometres(output), [0.1, 0.2, 0.5], 1e-6)
    assert_array_equal(tifffile.imread(output), SERIES)


def test_an_image_takes_the_given_spacing_in_tiff_alone(gpuimg):
    np.save("a.npy", SERIES[0, 0])
    for output in "b.tif", "b.ome.tif":
        gpuimg(f"dilate --spacing 0.1,0.2um a.npy -o {output}")
        assert_allclose(micrometres(output), [0.1, 0.2], 1e-6)
    assert gpuimg("convert --spacing 0.1um a.npy -f png") == gpuimg("convert a.npy -f png")


def test_tifffiles_dialect_has_no_spacing_in_depth(gpuimg):
    tifffile.imwrite("a.tif", SERIES, photometric="minisblack")
    result = gpuimg.attempt("convert --volume --spacing 1,1,3um a.tif -o b.tif")
    assert (result.returncode, b".ome.tif" in result.stderr) == (0, True)


def test_a_projection_keeps_the_size_of_its_pixels(gpuimg):
    save_series("a.nii")
    gpuimg("project --axis y --pages 1 a.nii -o b.tif")
    assert_allclose(micrometres("b.tif"), [2000, 4000], 1e-6)
