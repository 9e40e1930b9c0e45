"""Commands joined by +, which must give what a pipe of them gives."""

import re

import numpy as np
import pytest
from pictures import flat, get, noise, png, png_chunks, pnm, put
from program import json_lines, members

GREY = noise((40, 50))
SOURCES = {
    "pgm": pnm(GREY),
    "12-bit": pnm(noise((40, 50), np.uint16) >> 4, 4095),
    "png": png(GREY),
    "stream": pnm(GREY) + pnm(GREY.T),
}


def piped(gpuimg, line, data):
    for command in line.split(" + "):
        data = gpuimg(command, stdin=data)
    return data


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "line",
    [
        "dilate -r 3 + erode -r 2 + gradient",
        "kurtosis + dilate",
        "dilate + kurtosis",
        "dilate --depth float + erode --depth 16",
        "dilate --range 20%:80% + erode --range 30:10%",
        "kurtosis --range 1:3 --depth 8 + dilate",
        "convert --depth 16 + dilate + convert --depth 8",
        "convert + convert",
        "calc rgb(a,1-a,x/width) + convert --grey + erode",
        "dilate + stats",
    ],
)
def test_a_chain_gives_the_bytes_of_the_pipe(gpuimg, line, source):
    assert gpuimg(line, stdin=SOURCES[source]) == piped(gpuimg, line, SOURCES[source])


def test_what_a_pipe_would_change_changes(gpuimg, probe):
    packed = gpuimg("convert -f png", stdin=pnm(GREY >> 4, 15))
    line = "calc rgb(a,1-a,x/width) + calc a*a"
    assert gpuimg(line, stdin=packed) == piped(gpuimg, line, packed)
    np.save("a.npy", np.array([[0.1]]))
    assert members(probe.lines("echo -w a.npy + peek"), "type") == [("float",)]
    assert members(probe.lines("echo -w a.npy + peek -w"), "type") == [("float64",)]


def test_frames_go_through_one_by_one(probe):
    assert probe("fill 7 --frames 3 + echo + convert --range 0:51 -f pgm") == flat(35, 40, 45)
    lines = probe.lines("fill 7 --frames 2 + peek")
    assert members(lines, "frame", "first") == [(0, 7), (1, 8)]
    assert "{frame}" in probe.fails(2, "fill 7 --frames 2 + echo -o a.png")


def test_files_and_formats_may_stand_in_any_segment(probe):
    put("a.pgm", flat(1))
    put("b.pgm", flat(2))
    put("guide.pgm", flat(42))
    line = "echo a.pgm -o out/ --guide guide.pgm --copy early/ + echo b.pgm -f pgm --depth 16"
    lines = probe.lines(f"{line} --label last --report -")
    assert members(lines, "output", "guide", "label", "preferred") == [
        (f"out/{name}.pgm", 42, "last", "16-bit") for name in "ab"
    ]
    assert (get("early/b.pgm"), get("out/b.pgm")) == (flat(2), pnm(np.full((2, 3), 514), 65535))


def test_a_report_names_each_figure_once(probe):
    report = probe("echo + echo -o a.pgm --report -", stdin=flat(1)).decode()
    names = re.findall(r'"(\w+)":', report)
    assert len(names) == len(set(names))


def test_a_failure_ends_the_chain_for_that_image(probe):
    result = probe.attempt("echo + peek", stdin=flat(1, 0, 2))
    assert result.returncode == 4
    assert members(json_lines(result.stdout), "status") == [("ok",), ("no_result",), ("ok",)]


def test_an_empty_picture_goes_on(probe):
    np.save("a.npy", np.zeros((2, 2, 2), np.float32))
    probe.fails(4, "cut a.npy --level 0 + convert --range 255:0 -o a.pgm")
    assert get("a.pgm") == flat(255)
    assert "holds a mesh" in probe.fails(2, "cut a.npy + convert -o a.ply")


def test_a_fault_in_a_later_expression_is_quoted(gpuimg):
    result = gpuimg.attempt("dilate + calc a+*2", stdin=flat(1))
    assert (result.returncode, result.stderr.count(b"\n")) == (2, 3)


def test_metadata_survives(gpuimg):
    source = png(GREY, gAMA=(55556).to_bytes(4, "big"))
    assert "gAMA" in png_chunks(gpuimg("dilate --depth 16 + erode", stdin=source))


@pytest.mark.usefixtures("_tiff")
def test_a_microscope_stack_keeps_its_pages_and_its_description(gpuimg, data):
    stack = data / "tiff/stack.tif"
    line = "tophat -r 5 + dilate"
    gpuimg(line, stack, "-o", "out.tif")
    description = re.search(rb"ImageJ=[^\0]*images=10[^\0]*", get(stack))[0]
    # A top-hat changes the scale of the values, which voids the display range.
    assert description[: description.index(b"min=")] + b"\0" in get("out.tif")
    pages = gpuimg("convert -f pnm", stack)
    assert pages.count(b"P5\n128 128\n65535\n") == 10
    assert gpuimg("convert out.tif -f pnm") == piped(gpuimg, line, pages)
