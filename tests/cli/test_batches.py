"""Many images: folders, templates, lists, shards, streams and reports."""

import os
import signal

import numpy as np
import pytest
from pictures import PNG_MAGIC, flat, get, noise, png, pnm, put, read_png
from program import PATIENCE, exchange, files, json_lines, members, memory_of


@pytest.fixture
def inputs():
    levels = {"a.pgm": 1, "in/b.x.pgm": 2, "in/c.pgm": 3}
    for name, level in levels.items():
        put(name, flat(level))
    return " ".join(levels)


def made():
    return [name for name in files() if name not in ("a.pgm", "in/b.x.pgm", "in/c.pgm", "list")]


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("x/y/", ["x/y/a.pgm", "x/y/b.x.pgm", "x/y/c.pgm"]),
        ("x/ -f pgm", ["x/a.pgm", "x/b.x.pgm", "x/c.pgm"]),
        ("x/{stem}-2.pnm", ["x/a-2.pnm", "x/b.x-2.pnm", "x/c-2.pnm"]),
        ("{dir}/new-{name}", ["new-a.pgm", "in/new-b.x.pgm", "in/new-c.pgm"]),
        ("{index}/{frame}.pgm", ["0000/0000.pgm", "0001/0000.pgm", "0002/0000.pgm"]),
        ("{{x}{index}{}", ["{x}0000{}", "{x}0001{}", "{x}0002{}"]),
    ],
)
def test_output_names(gpuimg, inputs, output, names):
    gpuimg(f"convert {inputs} -o {output}")
    assert made() == sorted(names)
    assert [get(name) for name in names] == [flat(1), flat(2), flat(3)]


def test_files_in_a_folder_keep_their_format_unless_told_otherwise(gpuimg):
    put("a.pgm", flat(1))
    put("b.png", png(np.eye(2)))
    os.mkdir("same")
    gpuimg("convert a.pgm b.png -o same")
    gpuimg("convert a.pgm b.png -o told/ -f bmp")
    gpuimg("convert a.pgm b.png -o deep/ --depth float")
    starts = {name: get(name)[:2] for name in files() if "/" in name}
    assert starts == {
        "same/a.pgm": b"P5",
        "same/b.png": PNG_MAGIC[:2],
        "told/a.bmp": b"BM",
        "told/b.bmp": b"BM",
        "deep/a.npy": b"\x93N",
        "deep/b.npy": b"\x93N",
    }


def test_pnm_results_stream_to_standard_output(gpuimg, inputs):
    assert gpuimg(f"dilate {inputs}") == flat(1, 2, 3)
    put("d.png", png(np.full((2, 3), 4)))
    assert gpuimg("dilate a.pgm d.png - -f pnm", stdin=flat(5)) == flat(1, 4, 5)
    assert "-o FOLDER/" in gpuimg.fails(2, "dilate a.pgm d.png")
    assert "-o FOLDER/" in gpuimg.fails(2, f"dilate {inputs} -f npy")


def test_a_piped_png_does_not_join_a_stream(gpuimg):
    put("a.pgm", flat(1))
    result = gpuimg.attempt("convert a.pgm -", stdin=png(np.eye(2)))
    assert (result.returncode, result.stdout) == (2, flat(1))


@pytest.mark.usefixtures("no_driver", "inputs")
@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("dilate a.pgm in/c.pgm -o out.pgm", "FOLDER/"),
        ("dilate a.pgm in/c.pgm -o {frame}.pgm", "FOLDER/"),
        ("dilate in/c.pgm a.pgm c.pgm -o out/", "both in/c.pgm and c.pgm"),
        ("dilate a.pgm a.png -o out/{stem}.png", "both a.pgm and a.png"),
        ("dilate a.pgm a.png -o out/ -f png --shard 1/2", "both a.pgm and a.png"),
        ("dilate a.pgm ./a.pgm -o new/../{dir}/x{name}", "both a.pgm and ./a.pgm"),
        ("dilate a.pgm xa.pgm -o x{name}", "result of another"),
        ("dilate a.pgm -o out.pgm --report ./out.pgm", "both --report and -o"),
        ("dilate a.pgm -o out.pgm --report a.pgm", "is an input"),
        ("stats scan -o scan", "is an input"),
    ],
)
def test_collisions_are_refused_before_any_work(gpuimg, line, says):
    assert says in gpuimg.fails(2, line)
    assert made() == []


def test_collisions_are_seen_through_links(gpuimg):
    put("one/a.pgm", flat(1))
    os.symlink("one", "two")
    assert "both" in gpuimg.fails(2, "convert one/a.pgm two/a.pgm -o {dir}/b.pgm")


def test_a_batch_in_place(gpuimg, inputs):
    gpuimg(f"convert --range 0:51 {inputs} -o {{dir}}/{{name}}")
    assert [get(name) for name in inputs.split()] == [flat(5), flat(10), flat(15)]


@pytest.mark.usefixtures("inputs")
def test_files_from(gpuimg):
    put("list", b"in/c.pgm\r\n\nin/b.x.pgm")
    assert gpuimg("convert --files-from list a.pgm") == flat(1, 3, 2)
    put("two\nlines", flat(9))
    assert gpuimg("convert --files-from - -0", stdin=b"two\nlines\0a.pgm\0") == flat(9, 1)
    assert "-0" in gpuimg.fails(1, "convert --files-from -", stdin=b"a.pgm\0a.pgm\0")
    assert "nothing: " in gpuimg.fails(1, "convert --files-from nothing")


@pytest.mark.parametrize(
    "text",
    ["\ufeffa\r\nb c\r\n", "a\rb c", "\n \t\na \n\tb c\t\n\n"],
    ids=["windows", "returns", "blanks"],
)
def test_a_list_as_editors_save_it(gpuimg, text):
    put("a", flat(1))
    put("b c", flat(2))
    assert gpuimg("convert --files-from -", stdin=text.encode()) == flat(1, 2)
    assert "UTF-16" in gpuimg.fails(1, "convert --files-from -", stdin=text.encode("utf-16"))


def test_a_listed_name_keeps_its_blanks_if_a_file_has_them(gpuimg):
    put("a", flat(1))
    put("a ", flat(2))
    assert gpuimg("convert --files-from -", stdin=b"a \n a\n") == flat(2, 1)


@pytest.mark.usefixtures("no_driver")
def test_an_empty_list_is_no_work(gpuimg):
    assert gpuimg("dilate --files-from - -o out/") == b""
    assert files() == []


def test_shards_divide_the_inputs_and_keep_their_indices(gpuimg, inputs):
    gpuimg(f"convert {inputs} --shard 1/2 -o one/{{index}}.pgm")
    gpuimg(f"convert {inputs} --shard 2/2 -o two/{{index}}.pgm")
    gpuimg(f"convert {inputs} --shard 4/4 -o none/")
    assert made() == ["one/0000.pgm", "one/0002.pgm", "two/0001.pgm"]


def test_skip_existing(gpuimg, inputs, request):
    put("out/b.x.pgm", b"mine")
    line = f"dilate {inputs} -o out/ --skip-existing --report -"
    assert members(gpuimg.lines(line), "status") == [("ok",), ("skipped",), ("ok",)]
    assert [get(name) for name in made()] == [flat(1), b"mine", flat(3)]

    request.getfixturevalue("no_driver")
    assert members(gpuimg.lines(line), "status") == [("skipped",)] * 3


def test_skip_existing_resumes_a_stream(gpuimg):
    put("0000.pgm", b"mine")
    lines = gpuimg.lines("convert -o {frame}.pgm --skip-existing --report -", stdin=flat(1, 2))
    assert members(lines, "output", "status") == [("0000.pgm", "skipped"), ("0001.pgm", "ok")]
    assert [get(name) for name in files()] == [b"mine", flat(2)]


def test_a_batch_goes_on_past_bad_files(gpuimg):
    put("a.pgm", flat(1))
    put("short.pgm", flat(1)[:-1])
    put("z.pgm", flat(2))
    result = gpuimg.attempt("erode a.pgm short.pgm missing.pgm z.pgm -o out/ --report -")
    assert result.returncode == 1
    assert sorted(os.listdir("out")) == ["a.pgm", "z.pgm"]
    lines = json_lines(result.stdout)
    assert [line["status"] for line in lines] == ["ok", "error", "error", "ok"]
    assert result.stderr.decode() == "".join(f"gpuimg: {line['error']}\n" for line in lines[1:3])


def test_a_stream_may_change_size_and_kind(gpuimg):
    stream = flat(1) + pnm(noise((4, 5, 3))) + pnm([[7]], 1000)
    assert gpuimg("dilate -r 0", stdin=stream + b"\n") == stream


def test_several_images_need_a_format_for_them_or_frame(gpuimg):
    put("two.pgm", flat(1, 2))
    assert "{frame}" in gpuimg.fails(2, "dilate two.pgm -o out.png")
    assert files() == ["two.pgm"]
    gpuimg("dilate two.pgm -o {frame}.png")
    assert [read_png(get(name))[0, 0] for name in ("0000.png", "0001.png")] == [1, 2]


def test_the_rest_of_a_failed_input_does_not_leak_into_the_next(gpuimg):
    put("many.pgm", flat(*range(9)))
    put("one.pgm", flat(77))
    assert gpuimg.attempt("convert many.pgm one.pgm -o out/ -f png").returncode == 2
    assert os.listdir("out") == ["one.png"]
    assert read_png(get("out/one.png"))[0, 0] == 77


@pytest.mark.usefixtures("_tiff")
def test_tiff_pages(gpuimg):
    gpuimg("convert -o stack.tif", stdin=flat(1, 2, 3))
    gpuimg("close stack.tif -o out/")
    assert gpuimg("convert out/stack.tif -f pgm") == flat(1, 2, 3)


@pytest.mark.parametrize(
    ("pages", "levels"), [("1:2", [1, 2]), ("2:", [2, 3]), (":1", [0, 1]), ("3", [3]), ("3:9", [3])]
)
def test_pages(gpuimg, pages, levels):
    gpuimg(f"convert --pages {pages} -o {{frame}}.pgm", stdin=flat(0, 1, 2, 3))
    assert {name: get(name) for name in files()} == {f"{n:04}.pgm": flat(n) for n in levels}


def test_pages_past_the_end(gpuimg):
    assert "has 2 images" in gpuimg.fails(1, "convert --pages 2:", stdin=flat(0, 1))


def test_each_result_is_written_before_the_next_image_comes(gpuimg):
    with gpuimg.start("dilate") as process:
        for level in range(3):
            answer = exchange(process, flat(level), lambda answer: len(answer) >= len(flat(0)))
            assert answer == flat(level)


@pytest.mark.parametrize("line", ["stats", "convert -o {frame}.png --report -"])
def test_each_line_is_written_before_the_next_image_comes(gpuimg, line):
    with gpuimg.start(line) as process:
        for frame in range(3):
            answer = exchange(process, flat(1), lambda answer: answer.endswith(b"\n"))
            assert members(json_lines(answer), "frame") == [(frame,)]


def test_the_last_page_ends_an_endless_stream(gpuimg):
    with gpuimg.start("convert --pages 0") as process:
        assert exchange(process, flat(1), lambda answer: len(answer) >= len(flat(1))) == flat(1)
        assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_unfinished_file(probe, number):
    with probe.start("echo -o out.pgm --notes -") as process:
        exchange(process, flat(1), lambda answer: answer.endswith(b"\n"))
        assert len(files()) == 1
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert files() == []


def test_memory_does_not_grow_with_a_stream(gpuimg, monkeypatch):
    # AddressSanitizer would otherwise hold on to what is freed.
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0", prepend=":")

    def memory_after(images):
        for _ in range(images):
            exchange(process, image, lambda answer: answer.endswith(b"\n"))
        return memory_of(process.pid)

    image = pnm(noise((1000, 1000)))
    with gpuimg.start("dilate -o /dev/null --report -") as process:
        early = memory_after(20)
        assert memory_after(200) - early < 20 * len(image)


def test_report(gpuimg):
    put("two.pgm", flat(1, 2))
    gpuimg("dilate two.pgm -o out.pgm --report report")
    lines = json_lines("report")
    assert members(lines, "input", "frame", "output", "status", "error", "width", "height") == [
        ("two.pgm", frame, "out.pgm", "ok", None, 3, 2) for frame in (0, 1)
    ]
    assert lines[0]["device"] in [device["name"] for device in gpuimg.lines("devices --json")]
    assert all(lines[0][time] > 0 for time in ("read_ms", "compute_ms", "write_ms"))


def test_a_stream_that_breaks_off_keeps_its_whole_frames(gpuimg):
    result = gpuimg.attempt("convert -o {frame}.pgm --report -", stdin=flat(1, 2)[:-1])
    assert result.stderr.startswith(b"gpuimg: standard input, frame 1: ")
    lines = json_lines(result.stdout)
    assert members(lines, "output", "status") == [("0000.pgm", "ok"), ("0001.pgm", "error")]
    assert (result.returncode, files()) == (1, ["0000.pgm"])


def test_a_report_joins_a_log_that_is_already_open(gpuimg):
    put("log", b"{}\n")
    with open("log", "ab") as log:
        gpuimg.attempt("convert --report /dev/stderr", stdin=flat(1), stderr=log)
    assert [line.get("status") for line in json_lines("log")] == [None, "ok"]


def test_a_report_that_cannot_be_written_stops_the_work(gpuimg):
    assert "no/report: " in gpuimg.fails(1, "convert -o a.pgm --report no/report", stdin=flat(1))
    assert files() == []


def test_a_report_replaces_the_old_one_only_at_the_end(gpuimg):
    put("report", b"old")
    os.chmod("report", 0o600)
    with gpuimg.start("convert --report report") as process:
        exchange(process, flat(1), lambda answer: len(answer) >= len(flat(1)))
    assert (files(), get("report")) == (["report"], b"old")
    gpuimg("convert --report report", stdin=flat(1))
    assert len(json_lines("report")) == 1
    assert os.stat("report").st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b'quote" back\\ \t\n\x01\x7f', 'quote" back\\ \t\n\x01\x7f'),
        ("é€😀".encode(), "é€😀"),
        (b"latin\xe9x", "latin\ufffdx"),
        (b"cut\xe2\x82", "cut" + "\ufffd" * 2),
        (b"overlong\xc0\xaf", "overlong" + "\ufffd" * 2),
        (b"surrogate\xed\xa0\x80", "surrogate" + "\ufffd" * 3),
        (b"beyond\xf4\x90\x80\x80", "beyond" + "\ufffd" * 4),
    ],
)
def test_json_is_valid_for_any_file_name(gpuimg, name, shown):
    put(os.fsdecode(name), flat(1))
    lines = gpuimg.lines("convert -o out/ --report -", name)
    assert members(lines, "input", "output") == [(shown, f"out/{shown}")]


def test_verbose_explains(gpuimg):
    put("a.pgm", flat(1))
    result = gpuimg.attempt("dilate -v a.pgm")
    assert (result.returncode, result.stdout) == (0, flat(1))
    for word in (b"opened ", b"a.pgm", b"3x2", b"compute "):
        assert word in result.stderr
