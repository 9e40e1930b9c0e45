"""Just enough of PNM and PNG to make inputs and check outputs without the program's own code."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"


def noise(shape, dtype=np.uint8, seed=1):
    generator = np.random.default_rng(seed)
    if np.issubdtype(dtype, np.floating):
        return generator.normal(size=shape).astype(dtype)
    return generator.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def pnm(image, maxval=255):
    image = np.asarray(image)
    header = f"P{5 if image.ndim == 2 else 6}\n{image.shape[1]} {image.shape[0]}\n{maxval}\n"
    return header.encode() + image.astype(">u2" if maxval > 255 else "u1").tobytes()


def flat(*levels):
    """A stream of 3x2 PGM images, each of one grey."""
    return b"".join(pnm(np.full((2, 3), level)) for level in levels)


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


def get(name):
    return Path(name).read_bytes()


def read_pnm(data):
    """Returns the samples and maxval of one raw PGM or PPM."""
    header = re.match(rb"P([56])\s+(\d+)\s+(\d+)\s+(\d+)\s", data)
    kind, width, height, maxval = map(int, header.groups())
    samples = np.frombuffer(data[header.end() :], ">u2" if maxval > 255 else "u1")
    return samples.reshape((height, width) if kind == 5 else (height, width, 3)), maxval


def png(image, **chunks):
    """Encodes 8-bit grey, with the given chunks before the pixels."""
    height, width = image.shape
    rows = np.pad(image.astype(np.uint8), ((0, 0), (1, 0)))
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    parts = [PNG_MAGIC]
    for name, body in {"IHDR": header, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        tagged = name.encode() + body
        parts += [struct.pack(">I", len(body)), tagged, struct.pack(">I", zlib.crc32(tagged))]
    return b"".join(parts)


def png_chunks(data):
    assert data.startswith(PNG_MAGIC)
    chunks, at = {}, len(PNG_MAGIC)
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        chunks[name.decode()] = chunks.get(name.decode(), b"") + data[at + 8 : at + 8 + size]
        at += size + 12
    return chunks


def _predict(kind, left, up, corner):
    nearest = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
    return (0, left, up, (left + up) // 2, nearest)[kind]


def read_png(data):
    """Decodes 8 or 16 bits with no palette."""
    chunks = png_chunks(data)
    width, height, bits, colour = struct.unpack_from(">IIBB", chunks["IHDR"])
    channels = {0: 1, 4: 2, 2: 3, 6: 4}[colour]
    step = channels * bits // 8
    filtered = np.frombuffer(zlib.decompress(chunks["IDAT"]), np.uint8).reshape(height, -1)
    rows = [[0] * (step + width * step)]
    for kind, *values in filtered.tolist():
        above, row = rows[-1], [0] * step
        for i, value in enumerate(values):
            row.append((value + _predict(kind, row[i], above[i + step], above[i])) % 256)
        rows.append(row)
    samples = np.frombuffer(b"".join(bytes(row[step:]) for row in rows[1:]), f">u{bits // 8}")
    return samples.reshape((height, width, channels) if channels > 1 else (height, width))
