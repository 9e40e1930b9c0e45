"""APNG films, and sweeps that loop or move the domain."""

import io
import struct
import zlib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from formulas import picture, tabulate
from pictures import pnm
from PIL import Image, ImageSequence
from program import files

RANDOM = np.random.default_rng(3)


def chunks(film):
    assert film[:8] == b"\x89PNG\r\n\x1a\n"
    at = 8
    while at < len(film):
        size, name = struct.unpack_from(">I4s", film, at)
        assert (
            zlib.crc32(film[at + 4 : at + 8 + size]).to_bytes(4, "big") == film[at + 8 + size :][:4]
        )
        yield name.decode(), film[at + 8 : at + 8 + size]
        at += size + 12


def frames_of(film):
    return [np.array(frame) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(film)))]


def rates(film):
    delays = (struct.unpack(">HH", data[20:24]) for name, data in chunks(film) if name == "fcTL")
    return [Fraction(denominator, numerator) for numerator, denominator in delays]


@pytest.mark.parametrize("shape", [(1, 1), (7, 5, 3), (700, 401, 3)])
@pytest.mark.parametrize("count", [1, 3])
def test_a_film_holds_its_frames_in_a_file_or_a_pipe(gpuimg, shape, count):
    frames = RANDOM.integers(0, 256, (count, *shape), dtype="u1")
    stream = b"".join(map(pnm, frames))
    gpuimg("convert -o film.apng", stdin=stream)
    film = Path("film.apng").read_bytes()
    assert gpuimg("convert -f apng", stdin=stream) == film
    assert np.array_equal(frames_of(film), frames)
    assert gpuimg("convert film.apng -f pnm") == gpuimg("convert -f pnm", stdin=pnm(frames[0]))

    parts = list(chunks(film))
    assert [name for name, _ in parts[:4]] == ["IHDR", "acTL", "fcTL", "IDAT"]
    assert (parts[1][1], parts[-1]) == (struct.pack(">II", count, 0), ("IEND", b""))
    numbers = [int.from_bytes(data[:4], "big") for name, data in parts if name in ("fcTL", "fdAT")]
    assert numbers == list(range(len(numbers)))
    assert rates(film) == [25] * count


@pytest.mark.parametrize("fps", ["60", "29.97", "0.5", "0.001", "65535"])
def test_the_rate_is_exact(gpuimg, fps):
    film = gpuimg(f"convert -f apng --fps {fps}", stdin=pnm(np.zeros((1, 1), "u1")))
    assert rates(film) == [Fraction(fps)]


@pytest.mark.parametrize("fps", ["0", "-1", "nan", "1e6", "fast"])
def test_a_bad_rate(gpuimg, fps):
    assert "--fps takes" in gpuimg.fails(2, f"convert -f apng --fps={fps}")


def test_a_volume_becomes_a_film_of_its_slices(gpuimg):
    volume = RANDOM.integers(0, 256, (6, 5, 7), dtype="u1")
    np.save("v.npy", volume)
    assert np.array_equal(frames_of(gpuimg("convert --volume v.npy -f apng")), volume)


@pytest.mark.parametrize("output", ["-o film.apng", "-f apng"])
@pytest.mark.parametrize("second", [(2, 4), (2, 3, 3)])
def test_frames_must_be_alike(gpuimg, output, second):
    stream = pnm(np.zeros((2, 3), "u1")) + pnm(np.zeros(second, "u1"))
    assert "frame 1 differs" in gpuimg.fails(1, f"convert {output}", stdin=stream)
    assert not files()


def test_a_loop_stops_a_step_before_its_end(gpuimg):
    frames = tabulate(gpuimg, ["z+t"], "--size 1x1 --sweep t=0:2 --frames 4 --loop")
    assert np.ravel(frames).tolist() == [0, 0.5, 1, 1.5]
    assert "--loop needs a --sweep" in gpuimg.fails(2, "domaincolor z --loop")


def test_a_sweep_moves_the_domain_and_its_axes(gpuimg):
    options = "--size 90x70 --axes --set c=1+2i"
    moving = "--domain re(c)-2^k:re(c)+2^k,0:im(c) --sweep k=0:2 --frames 3"
    film = gpuimg(f"domaincolor z {options} {moving} -f apng")
    stills = [picture(gpuimg, "z", f"{options} --domain={1 - r}:{1 + r},0:2") for r in (1, 2, 4)]
    assert np.array_equal(frames_of(film), stills)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--domain 0:t --sweep t=1:0", "empty"),
        ("--domain 0:t --sweep t=1:i", "not a real number"),
        ("--domain 1-10^-t:1+10^-t --sweep t=0:9", "cannot tell apart"),
        ("--domain 0:t --set t=1 --sweep u=0:1", "'u'"),
        ("--domain 0:z", "parameters"),
    ],
)
@pytest.mark.usefixtures("no_driver")
def test_every_frames_domain_is_checked_before_any_is_drawn(gpuimg, options, words):
    result = gpuimg.attempt(f"domaincolor z {options} -f apng")
    assert (result.returncode, result.stdout) == (2, b"")
    assert words in result.stderr.decode()
