"""Volumes, meshes and live options, for any descriptor: tried on cut, of operations.c."""

import gzip
import os
import pty
import struct

import numpy as np
import pytest
from pictures import flat, get, put, read_png
from program import PATIENCE, exchange, files, json_lines, members

# One oxygen atom, and orbitals 5 and 8 with the values 1 and 2.
CUBE = b"""two orbitals

-1 0 0 0
2 0.5 0 0
2 0 1 0
2 0 0 1
8 8.0 0 0 0
2 5 8
""" + (b"1 2 " * 8)


@pytest.fixture(autouse=True)
def _volumes(_own_folder):
    np.save("a.npy", np.arange(24, dtype=np.float32).reshape(4, 2, 3))
    put("b.cube.gz", gzip.compress(CUBE))


def report(probe, line, *names, **options):
    return members(probe.lines(f"cut {line} --report -", **options), *names)


def stl_heights(data):
    """The z of the first corner of each triangle."""
    (count,) = struct.unpack_from("<I", data, 80)
    return [struct.unpack_from("<f", data, 84 + 50 * i + 20)[0] for i in range(count)]


def test_a_volume_gives_a_picture_and_reports_the_size_of_a_slice(probe):
    assert read_png(probe("cut a.npy --level 3,7")).tolist() == [[7] * 3] * 2
    assert report(probe, "a.npy -o a.png", "width", "height", "slices") == [(3, 2, 4)]
    assert report(probe, "-o a.png", "step", "element", stdin=CUBE) == [(0.5, 8)]


def test_the_data_set_is_chosen_for_the_main_input_alone(probe):
    for choice, value in {"": 1, "--dataset 2": 2, "--orbital 8": 2, "--orbital 5": 1}.items():
        line = f"b.cube.gz {choice} --tint b.cube.gz -o a.png"
        assert report(probe, line, "last", "tint") == [(value, 1)]


def test_several_orbitals_are_frames_in_the_order_given(probe):
    options = "--orbital 8,5,8 -o {frame}.png"
    expected = [(f"000{frame}.png", value, 8) for frame, value in enumerate((2, 1, 2))]
    assert report(probe, f"b.cube.gz {options}", "output", "last", "element") == expected
    assert report(probe, options, "output", "last", "element", stdin=CUBE) == expected


def test_a_missing_orbital_is_found_before_any_is_written(probe):
    before = files()
    assert "no orbital 6" in probe.fails(1, "cut b.cube.gz --orbital 5,6 -o {frame}.png")
    assert "lists no orbitals" in probe.fails(1, "cut a.npy --orbital 5,6 -o {frame}.png")
    assert files() == before


def test_files_are_slices_unless_the_output_names_them(probe):
    for level in (1, 2, 3):
        put(f"stack/{level}.pgm", flat(level))
    assert report(probe, "stack/3.pgm stack/1.pgm -o a.png", "slices", "last") == [(2, 1)]
    assert report(probe, "a.npy b.cube.gz stack/ -o out/", "output", "slices") == [
        ("out/a.png", 4),
        ("out/b.png", 2),
        ("out/stack.png", 3),
    ]
    assert probe.fails(1, "cut stack/1.pgm nothing -o a.png").startswith("gpuimg: nothing: ")
    assert "is an input" in probe.fails(2, "cut stack/1.pgm stack/2.pgm -o stack/2.pgm")


def test_max_pixels_counts_every_slice(probe):
    probe("cut a.npy --max-pixels 24")
    assert "a.npy: " in probe.fails(1, "cut a.npy --max-pixels 23")


def test_the_format_chooses_a_mesh(probe):
    probe("cut a.npy --level 5 -o a.STL")
    probe("cut a.npy b.cube.gz --level 5 -o out/ -f stl")
    assert stl_heights(get("a.STL")) == [5]
    assert probe("cut a.npy --level 5 -f stl") == get("a.STL") == get("out/b.stl")
    probe("cut a.npy -o picture.stl -f pgm")
    assert get("picture.stl") == flat(1)


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("cut a.npy --dataset 1 --orbital 5", "only one"),
        ("cut a.npy --dataset 0", "from 1"),
        ("cut b.cube.gz --orbital 5,0", "from 1"),
        ("cut b.cube.gz --orbital 5,", "6,7,8"),
        ("cut b.cube.gz --orbital 5,8 -o a.png", "{frame}"),
        ("cut a.npy --pages 1", "does not apply"),
        ("echo --orbital 5", "does not apply"),
        ("cut a.npy -o a.npy", "is an input"),
        ("cut a.npy -", "slice"),
        ("cut a.npy -f plyy", "did you mean 'ply'"),
        ("cut a.npy -o a.ply --depth 8", "--depth"),
        ("cut a.npy -f obj --range 0:1", "--range"),
        ("echo -o a.ply", "holds a mesh"),
        ("echo -f glb", "holds a mesh"),
        ("peek -o a.obj", "not a mesh"),
        ("cut --level -", "standard input"),
        ("cut a.npy --level - -o a.png", "{frame}"),
        ("cut a.npy --level - -f ply", "{frame}"),
        ("cut a.npy b.cube.gz --level - -o {stem}{frame}.png", "one input"),
    ],
)
def test_usage_errors(probe, line, says):
    assert says in probe.fails(2, line)
    assert files() == ["a.npy", "b.cube.gz"]


def test_an_empty_result_is_kept(probe):
    message = probe.fails(4, "cut a.npy --level 0 -o a.stl --report report")
    assert message == "gpuimg: a.npy: nothing is there\n"
    assert stl_heights(get("a.stl")) == []
    assert members(json_lines("report"), "status") == [("no_result",)]


def test_a_bad_line_spoils_no_other(probe):
    lines = b"\xef\xbb\xbf3\r\n\n  \r\nmuch\n0\n7\0\n 4,5 "
    result = probe.attempt("cut a.npy --level - -o a.pgm --report -", stdin=lines)
    assert (result.returncode, get("a.pgm")) == (1, flat(3, 0, 5))
    assert members(json_lines(result.stdout), "frame", "status") == [
        (0, "ok"),
        (1, "error"),
        (1, "no_result"),
        (2, "error"),
        (2, "ok"),
    ]
    assert result.stderr.startswith(b"gpuimg: standard input: --level ")


def test_each_line_is_answered_before_the_next_comes(probe):
    with probe.start("cut a.npy --level - -o {frame}.stl --report -") as process:
        for frame, level in enumerate([9, 4]):
            answer = exchange(process, b"%d\n" % level, lambda answer: answer.endswith(b"\n"))
            assert members(json_lines(answer), "frame", "level") == [(frame, level)]
            assert stl_heights(get(f"{frame:04}.stl")) == [level]
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_a_terminal_is_prompted(probe):
    screen, terminal = pty.openpty()
    line = "cut a.npy --level - -q -f pgm"
    with probe.start(line, stdin=terminal, stderr=terminal) as process:
        os.write(screen, b"6\n\x04")
        assert process.communicate(timeout=PATIENCE)[0] == flat(6)
    shown = b""
    while not shown.endswith(b"> \r\n"):
        shown += os.read(screen, 4096)
    assert shown.count(b"level> ") == 2
    os.close(screen)
    os.close(terminal)
