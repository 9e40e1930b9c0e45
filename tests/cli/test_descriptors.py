"""What the program does for any descriptor, tried on the operations of operations.c."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import flat, get, png, png_chunks, pnm, put, read_png
from program import files, json_lines, members


def test_help_shows_positional_options_and_further_outputs(probe):
    assert probe("help fill").startswith(b"Usage: gpuimg fill [OPTION...] LEVEL [-o OUTPUT]\n")
    assert b"--pages" not in probe("help fill")
    assert b"--copy PATH" in probe("help echo")


def test_a_generator(probe):
    assert read_png(probe("fill 7 --size 2x1")).tolist() == [[7, 7]]
    assert probe("fill -f pgm -- -7") == flat(7)
    lines = probe.lines("fill 7 -o a.pgm --report -")
    assert members(lines, "input", "width", "height", "level") == [(None, 3, 2, 7)]


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("fill", "needs LEVEL"),
        ("fill -7", "put -- before it"),
        ("fill 7 a.png", "takes no input"),
        ("fill 7 --pages 1", "does not apply"),
        ("fill 7 --frames 2 -o a.png", "{frame}"),
        ("echo --copy -", "standard output"),
        ("echo -o a.pgm --copy a.pgm", "both -o and --copy"),
        ("echo a b -o out/ --copy copy.png", "--copy FOLDER/"),
        ("echo a --guide - --weights -", "--guide and --weights"),
    ],
)
def test_usage_errors(probe, line, says):
    assert says in probe.fails(2, line)


def test_frames(probe):
    assert probe("fill 7 --frames 3 -f pgm") == flat(7, 8, 9)
    assert "{frame}" in probe.fails(2, "fill 7 --frames 3")
    lines = probe.lines("fill 7 --frames 2 -o out/{frame}.pgm --report -")
    assert members(lines, "frame", "output", "level") == [
        (0, "out/0000.pgm", 7),
        (1, "out/0001.pgm", 8),
    ]
    assert [get(name) for name in files()] == [flat(7), flat(8)]


def test_frames_into_one_file_have_a_line_each(probe):
    lines = probe.lines("fill 7 --frames 2 -o a.pgm --report -")
    assert members(lines, "frame", "level") == [(0, 7), (1, 8)]
    assert get("a.pgm") == flat(7, 8)


def test_further_outputs(probe):
    put("a.pgm", flat(1, 2))
    put("b.pgm", flat(3))
    probe("echo a.pgm b.pgm --depth 16 -o out/ --copy {stem}{frame}.png --notes notes")
    assert get("out/b.pgm") == pnm(np.full((2, 3), 3 * 257), 65535)
    copies = [read_png(get(name))[0, 0] for name in ("a0000.png", "a0001.png", "b0000.png")]
    assert copies == [1, 2, 3]
    assert members(json_lines("notes"), "input", "first") == [
        ("a.pgm", 1),
        ("a.pgm", 2),
        ("b.pgm", 3),
    ]


def test_skip_existing_makes_only_what_is_missing(probe):
    put("out.pgm", b"mine")
    probe("echo -o out.pgm --copy copy.pgm --skip-existing", stdin=flat(1))
    assert (get("out.pgm"), get("copy.pgm")) == (b"mine", flat(1))


def test_only_outputs_that_show_the_input_get_its_metadata(probe):
    source = png(np.ones((2, 2)), gAMA=struct.pack(">I", 55556))
    assert "gAMA" in png_chunks(probe("echo --copy copy.png", stdin=source))
    assert "gAMA" not in png_chunks(get("copy.png"))


def test_side_inputs_and_text(probe):
    put("a.pgm", flat(1))
    put("guide.pgm", flat(42))
    (line,) = probe.lines(
        "peek a.pgm --guide guide.pgm --weights - --label", '-"é', stdin=b"1 -2\n0.5 4\n"
    )
    assert members([line], "guide", "weights", "label") == [(42, [[1, -2], [0.5, 4]], '-"é')]


def test_numbers_round_trip_and_integers_stay_integers(probe):
    numbers = [0.1, 1 / 3, 0.1 + 0.2, -1.7976931348623157e308, 2.5e-300, 2**53, 10**19, -3]
    put("weights", "\n".join(map(repr, numbers)).encode())
    (line,) = probe.lines("peek --weights weights", stdin=flat(1))
    assert list(map(repr, line["weights"])) == list(map(repr, numbers))


@pytest.mark.parametrize(
    ("options", "preferred"),
    [
        ("-o a.png", "unknown"),
        ("-o a.png --depth 16", "16-bit"),
        ("-o a.pfm", "float"),
        ("-o a.png --depth 8 --range 0:9", "float"),
        ("-o a.png --depth 16 --keep-values", "unknown"),
    ],
)
def test_the_operation_hears_the_final_type(probe, options, preferred):
    (line,) = probe.lines(f"echo {options} --report -", stdin=flat(1))
    assert line["preferred"] == preferred


def test_range_keeps_the_units_of_the_input_when_the_result_is_float(probe):
    assert probe("echo --range 0:51 --depth 8", stdin=flat(10)) == flat(50)


def test_float64_reaches_only_an_operation_that_takes_it(probe):
    np.save("a.npy", np.array([[0.1]]))
    assert members(probe.lines("peek a.npy"), "type") == [("float",)]
    assert members(probe.lines("peek -w a.npy"), "type", "first") == [("float64", 0.1)]


def test_estimates_hold_for_one_file(probe):
    put("a.pgm", flat(1, 2))
    put("b.pgm", flat(3, 4))
    assert [line["learned"] for line in probe.lines("peek a.pgm b.pgm")] == [1, 1, 3, 3]


def test_no_result_writes_nothing_and_reports_its_figures(probe):
    put("a.pgm", flat(1, 0, 2))
    message = probe.fails(4, "echo a.pgm -o out.pgm --report report")
    assert message == "gpuimg: a.pgm, frame 1: it begins in the dark\n"
    assert files() == ["a.pgm", "report"]
    lines = json_lines("report")
    assert members(lines, "status", "first") == [("ok", 1), ("no_result", 0), ("ok", 2)]


def test_no_result_still_has_its_line(probe):
    probe.fails(4, "peek -o lines", stdin=flat(1, 0, 2))
    lines = json_lines("lines")
    assert members(lines, "frame", "status") == [(0, "ok"), (1, "no_result"), (2, "ok")]


@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ("dark good", 4),
        ("dark missing good", 1),
        ("missing dark good", 1),
        ("broken missing dark good", 3),
        ("dark missing broken good", 3),
    ],
)
def test_the_worst_status_wins(probe, inputs, status):
    for name, level in {"dark": 0, "good": 1, "broken": 13}.items():
        put(name, flat(level))
    assert probe.attempt(f"echo {inputs} -o out/").returncode == status
    assert [name for name in files() if "/" in name] == ["out/good"]


def test_progress_shows_only_on_a_terminal_and_is_wiped(probe):
    line = "fill 1 --frames 3 --pause 400 -o a.pgm"
    status, screen, _ = probe.on_terminal("stderr", line)
    assert status == 0
    assert b"#] 100%" in screen
    assert screen.endswith(b" \r")
    assert probe.on_terminal("stderr", f"{line} -q")[:2] == (0, b"")
    assert probe.attempt(line).stderr == b""


@pytest.mark.parametrize(
    ("outputs", "refusal"),
    [
        ("-o no/out.pgm", "no/out.pgm: cannot write: No such file or directory; create its folder"),
        ("-o out.pgm --copy no/copy.pgm", "no/copy.pgm: cannot write"),
        ("-o a.pgm/deep/{name}", "a.pgm/deep/a.pgm: cannot write: Not a directory"),
        ("-o locked/new/", "locked/new/a.pgm: cannot write: Permission denied"),
    ],
)
def test_an_unusable_folder_is_refused_before_computing(probe, outputs, refusal):
    """Had it run, the operation would have broken the device."""
    put("a.pgm", flat(13))
    Path("locked").mkdir(0o555)
    if "locked" in outputs and os.geteuid() == 0:
        pytest.skip("no folder is locked to root")
    assert refusal in probe.fails(1, f"echo a.pgm {outputs} --report report")
    assert members(json_lines("report"), "input", "status") == [("a.pgm", "error")]


def test_a_batch_goes_on_past_an_unusable_folder(probe):
    for name in ("a.pgm", "b.pgm", "a"):
        put(name, flat(1))
    assert "a/out.pgm: " in probe.fails(1, "echo a.pgm b.pgm -o {stem}/out.pgm")
    assert get("b/out.pgm") == flat(1)


def test_a_table_has_a_line_for_each_row_in_the_order_of_the_inputs(probe):
    put("a.pgm", pnm([[4, 1]]) + pnm([[0, 0]]) + pnm([[0, 2]]))
    put("b.pgm", pnm([[8]]))
    lines = probe.lines("list a.pgm b.pgm")
    assert list(lines[0]) == ["input", "frame", "id", "inverse", "text"]
    assert [tuple(line.values()) for line in lines] == [
        ("a.pgm", 0, 2**53, 0.25, "c"),
        ("a.pgm", 0, 2**53 + 1, None, 'a,"b"'),
        ("a.pgm", 2, 2**53 + 1, 0.5, "c"),
        ("b.pgm", 0, 2**53, 0.125, "c"),
    ]


def test_a_table_in_csv_has_a_header_even_without_rows(probe):
    header = b"input,frame,id,inverse,text\n"
    assert probe("list --csv", stdin=pnm([[0]])) == header
    probe("echo + list -o a.csv", stdin=pnm([[4, 1]]))
    assert get("a.csv") == header + b'-,0,%d,0.25,c\n-,0,%d,,"a,""b"""\n' % (2**53, 2**53 + 1)
