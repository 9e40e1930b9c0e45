"""Volumes that the library writes, as it and other programs read them."""

import gzip
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import get, put
from volumes import Converter, samples

BOX = np.diag([0.5, 0.25, 2])
SKEWED = np.array([[0.5, 0, 0], [0.1, 0.25, 0], [-0.3, 0.2, 2]])
TURNED = SKEWED[:, [1, 0, 2]]
ORIGIN = np.array([1.5, 0, -7])
NAMES = ["a.nrrd", "a.mrc", "a.nii", "a.cube", "a.npy", "a.tif"]


@pytest.fixture
def convert(build):
    return Converter(build)


@pytest.fixture(params=NAMES)
def name(request):
    if request.param == "a.tif":
        request.getfixturevalue("_tiff")
    return request.param


def source(values, axes=BOX, unit="um"):
    def vectors(rows):
        return " ".join("(" + ",".join(map(str, row)) + ")" for row in rows)

    header = (
        f"NRRD0004\ntype: {values.dtype.name.replace('float32', 'float')}\ndimension: 3\n"
        f"sizes: {' '.join(map(str, values.shape[::-1]))}\nspace dimension: 3\n"
        f"space directions: {vectors(axes)}\nspace origin: {vectors([ORIGIN])}\n"
        f'space units: "{unit}" "{unit}" "{unit}"\nendian: little\nencoding: raw\n\n'
    )
    put("in", header.encode() + values.tobytes())
    return "in"


def assert_same_place(volume, axes):
    scale = {"um": 1, "angstrom": 1e-4}[volume.unit]
    assert_allclose(volume.axes * scale, axes, 1e-5, 1e-6)
    assert_allclose(volume.origin * scale, ORIGIN, 1e-5)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("shape", [(3, 4, 5), (2, 1, 1), (7, 3, 1031)])
def test_values_and_geometry_come_back(convert, name, dtype, shape):
    values = samples(dtype, *shape)
    convert(source(values), name)
    volume = convert.read(name)
    assert_array_equal(volume.values, values)
    if name != "a.npy":
        assert_same_place(volume, BOX)


@pytest.mark.parametrize("axes", [SKEWED, TURNED])
def test_axes_are_kept_or_else_get_a_warning(convert, name, axes):
    is_lost = name == "a.tif" or (name == "a.mrc" and axes is TURNED)
    convert(source(samples("f4", 2, 3, 4), axes), name, warning="directions" * is_lost)
    if not is_lost and name != "a.npy":
        assert_same_place(convert.read(name), axes)


@pytest.mark.parametrize("values", [[1, 5, 0.5, 2.5], [np.nan, np.inf, -0.0, 1e-45]])
def test_awkward_values(convert, name, values):
    values = np.float32(values).reshape(2, 2, 1).transpose(1, 0, 2).copy()
    convert(source(values), name)
    assert_array_equal(convert.read(name).values, values)


def test_complex_values(convert, name):
    np.save("in.npy", samples("c8", 2, 3, 4))
    if name in ("a.cube", "a.tif"):
        assert "complex" in convert.refusal("in.npy", name)
    else:
        convert("in.npy", name)
        assert_array_equal(convert.read(name).values, samples("c8", 2, 3, 4))


@pytest.mark.parametrize("compression", [1, 6])
@pytest.mark.parametrize("plain", NAMES[:4])
def test_a_name_with_gz_compresses(convert, plain, compression):
    convert(source(samples("u2", 41, 67, 101) // 8), plain)
    convert("in", plain + ".GZ", compression=compression)
    assert gzip.decompress(get(plain + ".GZ")) == get(plain)
    assert len(get(plain + ".GZ")) < len(get(plain)) / 2


def test_nrrd_compresses_its_samples(convert):
    values = samples("u1", 9, 30, 40) // 16
    assert_array_equal(convert.read(source(values), compression=2).values, values)
    assert len(get("seen.nrrd")) < values.size * 0.7
    assert_array_equal(convert.read("seen.nrrd").values, values)


@pytest.mark.parametrize("result", ["a.png", "a.ply", "a.npy.gz", "gz", ".gz"])
def test_other_formats_are_refused(convert, result):
    message = convert.refusal(source(samples("u1", 2, 2, 2)), result)
    assert "cannot hold a volume" in message or "unknown" in message


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_mrcfile_finds_a_map_valid(convert, dtype):
    mrcfile, values = pytest.importorskip("mrcfile"), samples(dtype, 3, 4, 5)
    convert(source(values, unit="nm"), "a.mrc")
    complaints = io.StringIO()
    assert mrcfile.validate("a.mrc", complaints), complaints.getvalue()
    with mrcfile.open("a.mrc") as file:
        assert_array_equal(file.data, values)
        assert_allclose(file.voxel_size.tolist(), 10 * BOX.diagonal(), 1e-6)
        assert_allclose(file.header.origin.tolist(), 10 * ORIGIN, 1e-6)


@pytest.mark.parametrize(("width", "size"), [(32767, 348), (32768, 540)])
def test_nibabel_reads_either_version(convert, width, size):
    values = samples("u2", 3, 2, width)
    convert(source(values, TURNED, "cm"), "a.nii.gz")
    image = pytest.importorskip("nibabel").load("a.nii.gz")
    assert (image.header["sizeof_hdr"], image.header.get_xyzt_units()[0]) == (size, "mm")
    assert image.header.diagnose_binaryblock(gzip.decompress(get("a.nii.gz"))[:size]) == ""
    assert_array_equal(image.dataobj, values.T)
    assert_allclose(image.affine[:3], 10 * np.c_[TURNED.T, ORIGIN], 1e-6)


@pytest.mark.usefixtures("_tiff")
def test_tifffile_and_numpy_read_a_volume(convert):
    values = samples("u2", 3, 4, 5)
    convert(source(values), "a.npy")
    assert_array_equal(np.load("a.npy"), values)
    convert("in", "a.tif")
    with pytest.importorskip("tifffile").TiffFile("a.tif") as file:
        assert (file.series[0].axes, file.asarray().tolist()) == ("ZYX", values.tolist())
        found = [file.imagej_metadata[key] for key in ("unit", "spacing", "xorigin")]
        assert found == ["um", 2, -3]
    convert("in", "a.ome.tif")
    assert_allclose(convert.read("a.ome.tif").axes, BOX)
