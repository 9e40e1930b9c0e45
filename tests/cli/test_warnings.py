"""A warning is one line on standard error, and an entry in the report."""

import numpy as np
import pytest
from pictures import flat, put
from program import json_lines, serving
from test_serve import status


def warned(gpuimg, line, **options):
    """The lines on standard error of a run that succeeds, and the report's lists."""
    result = gpuimg.attempt(line, "--report", "report", **options)
    assert result.returncode == 0
    return result.stderr.decode().splitlines(), [line["warnings"] for line in json_lines("report")]


@pytest.fixture(autouse=True)
def _inputs():
    put("two.pgm", flat(1, 2))
    np.save("labels.npy", np.full((2, 3), 2**24 + 1))
    np.save("floats.npy", np.full((2, 3), 7.5))


def test_ordinary_work_gets_none(gpuimg):
    assert warned(gpuimg, "calc a>0.5 two.pgm") == ([], [[], []])


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("stats labels.npy", "labels.npy"),
        ("calc a>9 two.pgm --pages 0", "two.pgm"),
        ("dilate + calc a>9 + erode two.pgm --pages 0", "two.pgm"),
        ("convert floats.npy -o out.png", "floats.npy"),
    ],
    ids=["reader", "operation", "chain", "writer"],
)
def test_every_stage_can_warn(gpuimg, line, name):
    lines, [[warning]] = warned(gpuimg, line)
    assert lines == [f"gpuimg: warning: {name}: {warning}"]
    assert warned(gpuimg, f"{line} -q") == ([], [[warning]])


def test_an_input_shows_it_once_and_each_frame_reports_it(gpuimg):
    lines, lists = warned(gpuimg, "calc a>9 two.pgm floats.npy - -f pnm", stdin=flat(3))
    assert [line.split(": ")[2] for line in lines] == ["two.pgm", "standard input"]
    assert [len(warnings) for warnings in lists] == [1, 1, 0, 1]


def test_that_of_a_side_input_is_shown_once_and_names_it(gpuimg):
    lines, lists = warned(gpuimg, "calc a*b --with b=labels.npy two.pgm")
    assert lists == [[lines[0].removeprefix("gpuimg: warning: ")]] * 2
    assert [line.split(": ")[2] for line in lines] == ["labels.npy"]


def test_a_name_cannot_steer_the_terminal(gpuimg):
    put("a\x1b[2J\n.pgm", flat(1))
    lines, _ = warned(gpuimg, "calc a>9 'a\x1b[2J\n.pgm'")
    assert [line.split(": ")[2] for line in lines] == ["a?[2J?.pgm"]


def test_the_server_passes_it_on(gpuimg):
    alone = warned(gpuimg, "calc a>9 two.pgm")
    with serving(gpuimg):
        assert warned(gpuimg, "calc a>9 two.pgm") == alone
        assert warned(gpuimg, "calc a>0.5 two.pgm") == ([], [[], []])
        assert status(gpuimg)["runs"] == 4
