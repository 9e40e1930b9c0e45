"""MRC and NIfTI files, made from their specifications and by mrcfile and nibabel."""

import gzip
import itertools
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import get, put
from volumes import Converter, samples


@pytest.fixture
def convert(build):
    return Converter(build)


def write_mrc(values, mode, order="<", extended=b"", **fields):
    """`values` has the file's own axes: sections, rows and columns."""
    places = {
        "sizes": (0, "3i", values.shape[2::-1]),
        "mode": (12, "i", [mode]),
        "starts": (16, "3i", [0] * 3),
        "intervals": (28, "3i", [10] * 3),
        "cell": (40, "6f", [10, 20, 30, 90, 90, 90]),
        "axes": (64, "3i", [1, 2, 3]),
        "range": (76, "2f", [0, -1]),
        "group": (88, "2i", [1, len(extended)]),
        "skew": (96, "i", [0]),
        "imod": (152, "2i", [0, 0]),
        "origin": (196, "3f", [0] * 3),
        "mark": (208, "8s", [b"MAP " + (b"DD" if order == "<" else b"\x11\x11")]),
    }
    header = bytearray(1024)
    for name, (offset, layout, usual) in places.items():
        struct.pack_into(order + layout, header, offset, *fields.get(name, usual))
    put("in", header + extended + values.astype(values.dtype.newbyteorder(order)).tobytes())


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("mode", "dtype"), [(0, "i1"), (1, "i2"), (2, "f4"), (4, "c8"), (6, "u2"), (12, "f2")]
)
def test_every_mode_of_mrc(convert, mode, dtype, order):
    values = samples(dtype, 3, 4, 5)
    write_mrc(values, mode, order, extended=b"X,Y,Z".ljust(80))
    volume = convert.read("in")
    assert_array_equal(volume.values, values)
    volume.assert_placed(np.diag([1, 2, 3]), [0, 0, 0], "angstrom")


def test_modes_of_several_parts_or_half_bytes(convert):
    pairs = samples("i2", 3, 4, 5, 2)
    write_mrc(pairs, 3, ">")
    assert_array_equal(convert.read("in").values, pairs[..., 0] + 1j * pairs[..., 1])
    colours = samples("u1", 3, 4, 5, 3)
    write_mrc(colours, 16)
    assert_array_equal(convert.read("in", dataset=3).values, colours[..., 2])
    halves = samples("u1", 3, 4, 6) % 16
    write_mrc(halves[..., ::2] + 16 * halves[..., 1::2], 101, sizes=[5, 4, 3])
    assert_array_equal(convert.read("in").values, halves[..., :5])


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({}, -56),
        ({"range": [0, 200]}, 200),
        ({"imod": [1146047817, 0]}, 200),
        ({"imod": [1146047817, 1], "range": [0, 200]}, -56),
    ],
)
def test_whether_bytes_have_a_sign(convert, fields, value):
    write_mrc(np.full((2, 2, 2), 200, "u1"), 0, **fields)
    assert_array_equal(convert.read("in").values, value)


@pytest.mark.parametrize("axes", list(itertools.permutations([1, 2, 3])))
def test_every_order_of_axes_in_a_skewed_cell(convert, axes):
    values, starts, intervals = samples("f4", 3, 4, 5), np.array([-2, 7, 3]), [10, 20, 40]
    edges = np.array([[9, 0, 0], [-3, 8, 0], [2, 1, 7]])
    lengths = np.linalg.norm(edges, axis=1)
    units = edges / lengths[:, None]
    angles = np.degrees([np.arccos(units[i - 2] @ units[i - 1]) for i in range(3)])
    stored = values.transpose([3 - axis for axis in axes[::-1]])
    fields = {"starts": starts[np.subtract(axes, 1)], "cell": [*lengths, *angles]}
    write_mrc(stored, 2, axes=axes, intervals=intervals, **fields)
    volume, steps = convert.read("in"), edges / np.c_[intervals]
    assert_array_equal(volume.values, values)
    volume.assert_placed(steps, starts @ steps, "angstrom")


def test_an_origin_outweighs_the_starts(convert):
    write_mrc(samples("f4", 2, 2, 2), 2, starts=[5, 5, 5], origin=[1.5, 0, -2])
    convert.read("in").assert_placed(np.diag([1, 2, 3]), [1.5, 0, -2], "angstrom")


@pytest.mark.parametrize("fields", [{"mark": [b""]}, {"axes": [0] * 3}])
def test_a_sparse_header(convert, fields):
    values = samples("i2", 3, 4, 5)
    write_mrc(values, 1, ">", cell=[0] * 6, intervals=[0] * 3, **fields)
    volume = convert.read("in")
    assert_array_equal(volume.values, values)
    volume.assert_placed(np.eye(3), [0, 0, 0], "")


def test_a_stack_of_maps_has_data_sets(convert):
    values = samples("f4", 6, 4, 5)
    write_mrc(values, 2, group=[401, 0], intervals=[5, 4, 2])
    assert_array_equal(convert.read("in", dataset=2).values, values[2:4])
    assert "from 1 to 3" in convert.refusal("in", dataset=4)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"mode": 5}, "mode 5"),
        ({"axes": [1, 1, 3]}, "axes"),
        ({"sizes": [5, -4, 3]}, "empty"),
        ({"sizes": [1000] * 3}, "truncated"),
        ({"sizes": [2**31 - 1] * 3}, "over the limit"),
        ({"group": [1, 2**31 - 1]}, "extended header"),
        ({"cell": [1, 1, 1, 10, 10, 170]}, "span no volume"),
    ],
)
def test_a_bad_mrc_header(convert, fields, words):
    mode = fields.pop("mode", 2)
    write_mrc(samples("f4", 3, 4, 5), mode, **fields)
    assert words in convert.refusal("in")


def test_a_skew_transformation_is_not_ignored_silently(convert):
    write_mrc(samples("f4", 2, 2, 2), 2, skew=[1])
    convert.read("in", warning="skew")


def write_nifti(values, version=1, order="<", affine=None, qform=None, **fields):
    """`values` has x first."""
    nibabel = pytest.importorskip("nibabel")
    header = (nibabel.Nifti1Header if version == 1 else nibabel.Nifti2Header)(endianness=order)
    header.set_data_shape(values.shape)
    header.set_data_dtype(values.dtype)
    header.set_qform(qform)
    header.set_sform(affine)
    header["vox_offset"] = start = header.sizeof_hdr + 20
    for name, value in fields.items():
        header[name] = value
    stored = values.astype(values.dtype.newbyteorder(order))
    put("in", header.binaryblock.ljust(start, b"\0") + stored.tobytes("F"))


@pytest.mark.parametrize(("version", "order"), [(1, "<"), (1, ">"), (2, "<"), (2, ">")])
@pytest.mark.parametrize("dtype", list("BbHhIiQqfdFD"))
def test_every_type_of_nifti(convert, dtype, version, order):
    values = samples(dtype, 5, 4, 3, 2, 2)
    write_nifti(values, version, order, pixdim=[1, 2, 3, 4, 1, 1, 1, 1], xyzt_units=2 + 8)
    volume = convert.read("in", dataset=3)
    assert_allclose(volume.values, values[..., 0, 1].T, rtol=1e-7)
    volume.assert_placed(np.diag([2, 3, 4]), [0, 0, 0], "mm")


def test_the_colours_of_nifti_are_data_sets(convert):
    values = samples("u1", 5, 4, 3, 2, 3)
    write_nifti(values.view([(name, "u1") for name in "RGB"])[..., 0], scl_slope=2)
    assert_array_equal(convert.read("in", dataset=5).values, values[..., 1, 1].T)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("turn", [[0.3, -1.1, 0.7], [0, 0, np.pi], [0, 0, 0]])
@pytest.mark.parametrize("steps", [[2, 3, 4], [2, 3, -4]])
def test_the_qform_places_a_volume_unless_there_is_an_sform(convert, version, turn, steps):
    qform = np.eye(4)
    rotation = pytest.importorskip("scipy.spatial.transform").Rotation.from_rotvec(turn)
    qform[:3] = np.c_[rotation.as_matrix() * steps, [7, -8, 9]]
    write_nifti(samples("u1", 2, 2, 2), version, qform=qform, xyzt_units=3)
    convert.read("in").assert_placed(qform[:3, :3].T, qform[:3, 3], "um")
    sform = qform @ np.triu(np.ones((4, 4)))
    write_nifti(samples("u1", 2, 2, 2), version, affine=sform, qform=qform)
    convert.read("in").assert_placed(sform[:3, :3].T, sform[:3, 3], "")


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize(
    ("slope", "applied"), [(-0.25, True), (1, True), (0, False), (np.nan, False)]
)
def test_scaling(convert, dtype, slope, applied):
    values = samples(dtype, 5, 4, 3)
    write_nifti(values, scl_slope=slope, scl_inter=1000)
    expected = np.float64(values) * slope + 1000 if applied else values
    assert_allclose(convert.read("in").values, expected.T, rtol=1e-7)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"datatype": 1536}, "data type 1536"),
        ({"dim": [9, 1, 1, 1, 1, 1, 1, 1]}, "9 dimensions"),
        ({"dim": [3, 2, -2, 2, 1, 1, 1, 1]}, "dimension 2"),
        ({"dim": [4, 2, 2, 2, 30000, 1, 1, 1]}, "truncated"),
        ({"dim": [7] + [32767] * 7}, "over the limit"),
        ({"vox_offset": np.nan}, "damaged"),
        ({"magic": b"ni1"}, ".img beside it"),
        ({"sform_code": 1}, "span no volume"),
    ],
)
def test_a_bad_nifti_header(convert, fields, words):
    write_nifti(samples("u1", 2, 2, 2), **fields)
    assert words in convert.refusal("in")


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", ["mrc", "nifti"])
def test_the_end_of_a_file(convert, kind, compress):
    values = samples("i2", 4, 4, 4)
    write_mrc(values, 1) if kind == "mrc" else write_nifti(np.stack([values.T] * 2, 3))
    whole = get("in")
    put("in", compress(whole))
    assert_array_equal(convert.read("in").values, values)
    put("in", compress(whole + bytes(9)))
    assert_array_equal(convert.read("in", warning="more data follow").values, values)
    put("in", compress(whole[:-1]))
    assert "truncated" in convert.refusal("in")
    packed = gzip.compress(whole)
    put("in", packed[:-8] + bytes(4) + packed[-4:])
    assert "gzip stream is damaged" in convert.refusal("in")


def test_a_real_map(convert, data):
    path = data / "volume/EMD-3001.map"
    with pytest.importorskip("mrcfile").open(path) as file:
        volume, header = convert.read(path), file.header
        assert_array_equal(volume.values, file.data.transpose(2, 0, 1))
        assert_allclose(np.linalg.norm(volume.axes, axis=1), file.voxel_size.tolist(), 1e-6)
        starts = [header.nystart, header.nzstart, header.nxstart]
        assert_allclose(volume.origin, np.float64(starts) @ volume.axes, 1e-6)


@pytest.mark.parametrize(("name", "time"), [("anatomical.nii", 0), ("functional.nii", 19)])
def test_a_real_scan(convert, data, name, time):
    image = pytest.importorskip("nibabel").load(data / "volume" / name)
    volume = convert.read(data / "volume" / name, dataset=time + 1)
    expected = image.get_fdata().reshape(*image.shape[:3], -1)[..., time].T
    assert_allclose(volume.values, expected, 1e-7)
    volume.assert_placed(image.affine[:3, :3].T, image.affine[:3, 3], "mm")


def test_commands_know_a_map(gpuimg):
    write_mrc(np.pad(np.ones((1, 1, 1), "f4"), 1), 2)
    assert "cannot hold a volume" in gpuimg.fails(2, "convert in -o out.png")
    text = gpuimg("isosurface --level 0.5 -f obj", stdin=gzip.compress(Path("in").read_bytes()))
    points = np.float64([line.split()[1:4] for line in text.splitlines() if line[:2] == b"v "])
    assert_allclose([points.min(0), points.max(0)], [[0.5, 1, 1.5], [1.5, 3, 4.5]])
