"""A file in a format that gpuimg does not read is named for what it is, with the remedy."""

import pytest
from pictures import put

VIDEOS = {
    "mp4": b"\0\0\0\x20ftypisom",
    "mov": b"\0\0\0\x14ftypqt  ",
    "avi": b"RIFF\0\0\0\0AVI LIST",
    "mkv": b"\x1a\x45\xdf\xa3",
    "y4m": b"YUV4MPEG2 W2 H2",
    "ts": b"G".ljust(188, b"\xff") * 4,
}


@pytest.mark.parametrize("kind", VIDEOS)
@pytest.mark.parametrize("line", ["convert -o out.png", "isosurface -o out.ply"])
def test_a_video_is_shown_the_pipe(gpuimg, kind, line):
    put("in", VIDEOS[kind] + bytes(100))
    assert "ffmpeg -i" in gpuimg.fails(1, f"{line} in")


@pytest.mark.parametrize("brand", [b"heic", b"avif"])
def test_a_picture_in_the_same_container_is_not(gpuimg, brand):
    assert "HEIF" in gpuimg.fails(1, "convert", stdin=b"\0\0\0\x18ftyp" + brand + bytes(100))
