"""Volume files as the library reads and writes them, seen through a NRRD or a CUBE file."""

import gzip
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

BOHR = 0.529177210903


@dataclass
class Volume:
    values: np.ndarray  # z, y, x
    axes: np.ndarray  # a row for each of x, y and z
    origin: np.ndarray
    unit: str

    def assert_placed(self, axes, origin, unit):
        assert_allclose(self.axes, axes, rtol=1e-5, atol=1e-6)
        assert_allclose(self.origin, origin, rtol=1e-5, atol=1e-6)
        assert self.unit == unit


def parse_nrrd(path):
    header, data = Path(path).read_bytes().split(b"\n\n", 1)
    fields = dict(line.split(": ") for line in header.decode().splitlines()[1:])
    data = gzip.decompress(data) if fields["encoding"] == "gzip" else data
    dtype = {"float": "f4", "double": "f8"}.get(fields["type"], fields["type"])
    values = np.frombuffer(data, np.dtype("c8" if "complex" in fields["kinds"] else dtype))

    def vectors(name, otherwise):
        text = fields.get(name, otherwise)
        return np.float64([part.split(",") for part in re.findall(r"\((.*?)\)", text)])

    return Volume(
        values.reshape([int(size) for size in fields["sizes"].split()[:-4:-1]]),
        vectors("space directions", "(1,0,0) (0,1,0) (0,0,1)"),
        vectors("space origin", "(0,0,0)")[0],
        fields.get("space units", '""').split('"')[1],
    )


class Converter:
    """Runs tests/io/convert_volume."""

    def __init__(self, build):
        self.program = build / "tests/io/convert_volume"

    def run(self, source, result, dataset=0, compression=0):
        line = [self.program, source, result, str(dataset), str(compression)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.stderr.count("\n") <= 1, done.stderr
        return done.returncode, done.stderr

    def __call__(self, source, result, warning="", **options):
        status, message = self.run(source, result, **options)
        assert (status, bool(message)) == (0, bool(warning)), message
        assert warning in message

    def read(self, path, **options):
        self(path, "seen.nrrd", **options)
        return parse_nrrd("seen.nrrd")

    def refusal(self, path, result="refused.nrrd", **options):
        status, message = self.run(path, result, **options)
        assert (status, Path(result).exists()) == (1, False), message
        return message

    def atoms(self, path, **options):
        """The elements, and their positions in angstroms."""
        self(path, "seen.cube", **options)
        lines = Path("seen.cube").read_text().splitlines()
        rows = np.float64([line.split() for line in lines[6 : 6 + int(lines[2].split()[0])]])
        return rows[:, 0].tolist(), rows[:, 2:] * BOHR


def samples(dtype, *shape):
    """Seeded values that use the sign and the fractions that the type has."""
    dtype, random = np.dtype(dtype), np.random.default_rng(sum(shape))
    values = random.uniform(0 if dtype.kind == "u" else -120, 120, (2, *shape))
    return (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)
