"""--show and --interactive, in a pseudo-terminal."""

import os
import re
import shlex
import signal
import subprocess
import termios

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import get, noise, pnm, put, read_png
from program import GPUIMG, files
from terminal import Terminal

# The picture's part of the tests' window.
WIDTH, HEIGHT = 320, 192
UP, RIGHT = b"\x1b[A", b"\x1b[C"


@pytest.fixture(autouse=True)
def _inputs(gpuimg, _own_folder, _installed):
    if b"this build" in gpuimg.attempt("convert --show", start_new_session=True).stderr:
        pytest.skip("built without libchafa")
    put("a.pgm", pnm(noise((HEIGHT, WIDTH))))
    x, y, z = np.mgrid[-4:4:17j, -4:4:17j, -4:4:17j]
    np.save("ball.npy", np.float32(np.exp(-(x * x + 2 * y * y + (z - 1) ** 2 / 2) / 4)))


def start(line, **options):
    return Terminal([GPUIMG, *shlex.split(line)], **options)


def shown(line, size=(40, 19), **options):
    with start(f"{line} --show", size=size, takes_output=True, **options) as terminal:
        assert terminal.finish()[0] == 0, terminal.shown
        assert_restored(terminal)
        return terminal


def mouse(code, column, row):
    return b"\x1b[<%d;%d;%dM" % (code, column + 1, row + 1)


def assert_restored(terminal):
    assert termios.tcgetattr(terminal.slave) == terminal.modes
    modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.shown))
    assert {mode for mode, state in modes.items() if state == b"h"} <= {b"7", b"25"}
    assert modes.get(b"7", b"h") == modes.get(b"25", b"h") == b"h"


def leave(terminal, key=b"q"):
    status, line = terminal.finish(key)
    assert status == 0
    assert_restored(terminal)
    return line.decode()


def assert_reproduces(terminal):
    """Returns the printed line, which gives the last picture when a shell runs it."""
    picture = terminal.pictures()[-1]
    line = leave(terminal)
    made = read_png(subprocess.run(["bash", "-c", line], check=True, capture_output=True).stdout)
    assert_array_equal(picture, made if made.ndim == 3 else np.dstack([made] * 3))
    return line.strip()


def test_a_picture_is_shown_pixel_for_pixel_and_no_file_is_made():
    colours = noise((256, 320, 3))
    put("b.ppm", pnm(colours))
    before = files()
    terminal = shown("convert b.ppm")
    assert_array_equal(terminal.pictures(), [colours])
    assert files() == before


def test_a_large_picture_is_averaged_to_fit():
    grey = noise((512, 640))
    put("b.pgm", pnm(grey))
    (picture,) = shown("convert b.pgm -o c.pgm").pictures()
    assert_allclose(picture[..., 0], grey.reshape(256, 2, 320, 2).mean((1, 3)), atol=0.5)
    assert get("c.pgm") == get("b.pgm")


@pytest.mark.parametrize(("dtype", "scale"), [("u2", 3), ("f4", -1e-9), ("i2", -1)])
def test_numbers_are_stretched_to_be_seen(dtype, scale):
    steps = np.arange(256) // 64 * np.ones((256, 1))
    np.save("b.npy", (100 * scale + abs(scale) * steps).astype(dtype))
    terminal = shown("convert b.npy")
    assert_array_equal(terminal.pictures()[0][..., 1], 85 * steps)
    assert b"black %g," % (100 * scale) in terminal.shown


def test_labels_have_colours_of_their_own():
    put("b.pgm", pnm(np.uint8(np.arange(256) % 32 > 15) * np.full((256, 1), 255, np.uint8)))
    row = shown("label b.pgm").pictures()[0][0, ::16]
    assert not row[::2].any()
    assert len({tuple(colour) for colour in row[1::2] if colour.max() == 255}) == 8


def test_each_result_is_shown_in_order_under_a_harmless_name():
    for level, name in enumerate(["\x1b]0;x\x07.pgm", "\x9b2J.pgm", "é.pgm"]):
        put(name, pnm(np.full((8, 8), level, np.uint8)))
    terminal = shown("convert '\x1b]0;x\x07.pgm' '\x9b2J.pgm' é.pgm")
    assert [picture[0, 0, 0] for picture in terminal.pictures()] == [0, 1, 2]
    assert re.findall(rb"[^\n\x1b]{1,6}\.pgm", terminal.shown)[1:] == [
        b"??2J.pgm",
        "é.pgm".encode(),
    ]
    assert b"?]0;x?.pgm" in terminal.shown


def test_a_pipe_still_gets_the_result():
    put("b.pgm", pnm(noise((5, 7))))
    with start("convert --show b.pgm") as terminal:
        assert terminal.finish() == (0, get("b.pgm"))
        assert len(terminal.pictures()) == 1


@pytest.mark.parametrize(
    ("options", "mark"),
    [
        ({"TERM": "xterm", "attributes": b"63;4"}, b"\x1bP"),
        ({"TERM": "xterm", "LC_TERMINAL": "iTerm2"}, b"\x1b]1337;"),
        ({"TERM": "xterm-256color", "attributes": None}, b"\xe2\x96"),
        ({"TMUX": "1"}, b"\xe2\x96"),
        ({"GPUIMG_GRAPHICS": "sixel"}, b"\x1bP"),
    ],
)
def test_the_protocol_suits_the_terminal(options, mark):
    output = shown("convert a.pgm", **options).shown
    assert [m for m in (b"\x1bP", b"\x1b]1337;", b"\xe2\x96", b"\x1b_G") if m in output] == [mark]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("dilate a.pgm --show", "needs a terminal"),
        ("dilate a.pgm --interactive", "needs a terminal"),
        ("dilate --interactive", "not a pipe"),
        ("stats a.pgm --interactive", "does not apply"),
        ("iris-segment a.pgm --show", "no picture"),
        ("isosurface ball.npy --show -o a.stl", "needs a picture"),
        ("isosurface ball.npy --level - --interactive", "give it a value"),
    ],
)
def test_usage_errors(gpuimg, line, says):
    assert says in gpuimg.fails(2, line, start_new_session=True)


def test_the_options_of_a_chain_are_adjusted():
    with start("blur + dilate -r 2 --interactive -f png a.pgm") as terminal:
        assert "dilate: radius 2" in terminal.await_rest()
        assert "radius 3" in terminal.press(b"++")
        terminal.press(b"\x1b[Z")
        assert "sigma 0.25" in terminal.press(b"e0.255\x7f\r")
        terminal.press(b"\t\t+")
        line = assert_reproduces(terminal)
    assert line == "gpuimg blur --sigma 0.25 + dilate --radius 3 --shape square a.pgm --format png"


def test_an_option_starts_from_the_value_that_was_found(gpuimg):
    (report,) = gpuimg.lines("threshold a.pgm -o b.png --report -")
    with start("threshold a.pgm --interactive -f png") as terminal:
        status = terminal.await_rest()
        while "\x1b[7mlevel" not in terminal.shown[-400:].decode():
            status = terminal.press(b"\t")
        assert f"level ({report['level']})" in status
        terminal.press(b"+")
        assert f"--level {report['level'] // 10 * 10 + 10} " in assert_reproduces(terminal)


def test_a_value_that_fails_is_taken_back():
    with start("dilate -r 2 a.pgm --interactive", size=(120, 14)) as terminal:
        terminal.await_rest()
        assert re.search("radius 2.*\n.*--radius", terminal.press(b"e-4\r"))
        assert leave(terminal, b"ex\rq") == "gpuimg dilate --radius 2 a.pgm\n"


def test_enter_writes_every_input_and_q_none(gpuimg):
    put("b.pgm", pnm(noise((9, 9))))
    for key, made in (b"q", False), (b"\r", True):
        with start("dilate -r 1 a.pgm b.pgm --interactive -o out/") as terminal:
            terminal.await_rest()
            assert "b.pgm" in terminal.press(b"n")
            assert leave(terminal, b"++" + key) == "gpuimg dilate --radius 2 a.pgm b.pgm -o out/\n"
        assert os.path.exists("out") == made
    for name in "a.pgm", "b.pgm":
        assert get(f"out/{name}") == gpuimg(f"dilate -r 2 {name}")


def test_before_and_single_pixels():
    grey = noise((HEIGHT, WIDTH))
    with start("calc 255-a a.pgm --interactive") as terminal:
        terminal.await_rest()
        assert f"20,24: {grey[24, 20]} " in terminal.press(b"b" + mouse(35, 2, 1))
        assert_array_equal(terminal.pictures()[-1][..., 0], grey)
        assert "25600%" in terminal.press(mouse(64, 2, 1) * 40)
        assert set(terminal.pictures()[-1].ravel()) <= set(grey[23:26, 19:22].ravel())
        terminal.press(b"0")
        assert_array_equal(terminal.pictures()[-1][..., 0], grey)
        assert leave(terminal) == "gpuimg calc 255-a a.pgm\n"


@pytest.mark.parametrize(
    ("option", "levels"), [("", [0, 1, 2, 2, 1]), ("--volume", [1, 2, 2, 2, 1])]
)
def test_the_slices_of_a_stack(option, levels):
    put("b.pgm", b"".join(pnm(np.full((3, 5), level, np.uint8)) for level in range(3)))
    with start(f"convert {option} b.pgm --interactive") as terminal:
        terminal.await_rest()
        seen = [terminal.pictures()[-1][99, 99, 0]]
        for key in b"]]][":
            terminal.press(bytes([key]))
            seen.append(terminal.pictures()[-1][99, 99, 0])
    assert seen == levels


@pytest.mark.parametrize(
    "line", ["isosurface ball.npy --level 0.5", "harmonics Y(2,1) --resolution 16"]
)
def test_a_surface_is_turned_and_zoomed(line):
    with start(f"{line} --view 30,20 --interactive") as terminal:
        terminal.await_rest()
        terminal.press(RIGHT + UP + b"i")
        assert "view 5,25" in terminal.press(mouse(0, 9, 5) + mouse(32, 11, 6))
        assert f"--size {WIDTH}x{HEIGHT} --view 5,25" in assert_reproduces(terminal)


def test_the_level_and_the_data_set_are_changed():
    values = np.load("ball.npy")
    header = "two\n\n-1 0 0 0\n17 1 0 0\n17 0 1 0\n17 0 0 1\n8 8 8 8 8\n2 5 6\n"
    put("b.cube", (header + " ".join(map(str, np.stack([values, values.T], 3).ravel()))).encode())
    with start("isosurface b.cube --orbital 5 --level 0.3 --interactive") as terminal:
        terminal.await_rest()
        assert "level 0.32" in terminal.press(b"+.")
        terminal.press(b".")
        assert re.search("--level 0.32 .* --orbital 6$", assert_reproduces(terminal))
    with start("isosurface b.cube --orbital 6,5 --level 1sigma --interactive") as terminal:
        terminal.await_rest()
        assert "level 1.1sigma" in terminal.press(b"+")
        assert "orbital 5" in terminal.press(b".")
        terminal.press(b",")


def test_the_plane_is_moved_and_zoomed_about_the_pointer():
    def value(status):
        z, f = re.search(r"z = (\S+)i  f\(z\) = (\S+)i", status).groups()
        return complex(z + "j"), complex(f + "j")

    with start("domaincolor -e '-z^2 + c' --set c=1 --interactive", size=(40, 14)) as terminal:
        terminal.await_rest()
        z, f = value(terminal.press(mouse(35, 30, 2)))
        assert_allclose([z, f], [(84.5 + 55.5j) / 32, 1 - z * z], 1e-3)
        assert_allclose(value(terminal.press(mouse(64, 30, 2) * 5))[0], z, atol=0.03)
        moved, f = value(terminal.press(mouse(0, 30, 2) + mouse(32, 8, 7) + b"*"))
        assert_allclose([moved, f], [z, 1.5 - moved * moved], atol=0.03)
        assert assert_reproduces(terminal).startswith("gpuimg domaincolor -e '-z^2 + c' --size")


def test_a_scene_follows_the_window():
    with start("domaincolor z --interactive") as terminal:
        terminal.await_rest()
        terminal.press(b"i")
        mark = len(terminal.shown)
        terminal.resize(12, 8)
        terminal.await_rest(mark)
        assert "--size 96x96 --domain -2.4:2.4,-2.4:2.4" in assert_reproduces(terminal)


@pytest.mark.parametrize("name", ["it's $a.pgm", "-a.pgm", "+", "\x1b[2J\n'\\.pgm", "\udc9b.pgm"])
def test_any_name_is_quoted(name):
    os.rename("a.pgm", name)
    with Terminal([GPUIMG, "convert", "--interactive", "-f", "png", "--", name]) as terminal:
        terminal.await_rest()
        assert assert_reproduces(terminal).isprintable()
        assert (terminal.shown.count(b"\x1b[2J"), terminal.shown.count(b"\x9b")) == (1, 0)


def test_the_keys_are_listed():
    with start("convert a.pgm --interactive", size=(80, 24)) as terminal:
        terminal.await_rest()
        terminal.await_text(b"before or after", terminal.send(b"?"))
        leave(terminal)


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGALRM"])
def test_a_signal_leaves_the_terminal_as_it_was(ending):
    with start("dilate a.pgm --interactive") as terminal:
        terminal.await_rest()
        if ending == "SIGINT":
            terminal.send(b"\x03")
        else:
            terminal.process.send_signal(getattr(signal, ending))
        assert terminal.finish() == (-getattr(signal, ending), b"")
        assert_restored(terminal)


def test_a_failing_device_leaves_the_terminal_as_it_was():
    with start("label a.pgm --device-memory 70K --interactive") as terminal:
        assert terminal.finish() == (3, b"")
        assert_restored(terminal)
        assert re.search(rb"\x1b\[\?1049lgpuimg: .*memory", terminal.shown)


def test_the_viewer_is_stopped_and_continued():
    script = "set -m; gpuimg convert a.pgm --interactive; echo stopped >&2; read x; fg >/dev/null"
    with Terminal(["sh", "-c", script]) as terminal:
        terminal.await_rest()
        terminal.await_text(b"stopped", terminal.send(b"\x1a"))
        assert_restored(terminal)
        terminal.press(b"\n")
        assert len(terminal.pictures()) >= 2
        assert leave(terminal) == "gpuimg convert a.pgm\n"
