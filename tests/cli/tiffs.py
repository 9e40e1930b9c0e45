"""What the tests of TIFF share. tifffile makes their inputs and judges their outputs."""

import struct
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

tifffile = pytest.importorskip("tifffile")

GREEN = np.uint8([np.zeros(256), np.arange(256), np.zeros(256)])
RED = GREEN[[1, 0, 2]]


def ramp(*shape, dtype=np.uint8):
    """An array in which nearby samples, and the planes, all differ."""
    return (np.arange(np.prod(shape)) % 251).astype(dtype).reshape(shape)


def series(path):
    """The axes and the array of each series."""
    with tifffile.TiffFile(path) as file:
        return [(one.axes, one.asarray()) for one in file.series]


def assert_series(path, *expected):
    found = series(path)
    assert [(axes, a.shape) for axes, a in found] == [(axes, a.shape) for axes, a in expected]
    for (_, array), (_, wanted) in zip(found, expected, strict=True):
        np.testing.assert_array_equal(array, wanted)


def tags(path, page=0):
    with tifffile.TiffFile(path) as file:
        return {tag.code: tag.value for tag in file.pages[page].tags}


def imagej(path):
    with tifffile.TiffFile(path) as file:
        return file.imagej_metadata


def ome(path):
    """The root of a file's OME-XML, with the namespaces taken off the names."""
    with tifffile.TiffFile(path) as file:
        root = ET.fromstring(file.ome_metadata)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def write_described(path, pages, description, **options):
    """Writes pages under a description of the test's own."""
    options = {"photometric": "minisblack", **options}
    tifffile.imwrite(path, pages, description=description.encode(), metadata=None, **options)


def entry_offset(path, code):
    with tifffile.TiffFile(path) as file:
        return file.pages[0].tags[code].offset


def patch(path, offset, layout, *values):
    data = bytearray(Path(path).read_bytes())
    struct.pack_into(layout, data, offset, *values)
    Path(path).write_bytes(data)


def warning_of(gpuimg, line):
    """The one warning of a run that succeeds."""
    result = gpuimg.attempt(line)
    message = result.stderr.decode()
    assert (result.returncode, message.count("\n")) == (0, 1), message
    assert message.startswith("gpuimg: warning: ")
    return message
