"""Reports and tables are true of the files beside them, however a batch is stopped or resumed."""

import os
import shutil
import signal

import pytest
from pictures import flat, get, noise, pnm, put
from program import PATIENCE, ROOT, exchange, files, json_lines, members, until

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]


@pytest.fixture
def inputs():
    for level in range(1, 4):
        put(f"{level}.pgm", flat(level))
    return "1.pgm 2.pgm 3.pgm"


def test_a_resumed_table_is_that_of_a_whole_run(gpuimg, inputs):
    gpuimg("stats 1.pgm 2.pgm -o table --skip-existing")
    gpuimg(f"stats {inputs} -o table --skip-existing --report report")
    assert get("table") == gpuimg(f"stats {inputs}")
    assert members(json_lines("report"), "status") == [("ok",)] * 3


def test_also_beside_images_that_are_kept(gpuimg):
    for name in ("e1.png", "e2.png", "e3.png"):
        shutil.copy(ROOT / "samples/eye.png", name)
    options = "--mask m/ --csv -o eyes.csv --skip-existing"
    gpuimg(f"iris-segment e1.png e2.png {options}")
    put("m/e1.png", b"mine")
    gpuimg(f"iris-segment e1.png e2.png e3.png {options}")
    assert get("eyes.csv") == gpuimg("iris-segment e1.png e2.png e3.png --csv")
    assert (get("m/e1.png"), get("m/e3.png")) == (b"mine", get("m/e2.png"))


def test_the_table_of_one_input_is_kept(gpuimg, inputs):
    put("out/1.jsonl", b"mine")
    gpuimg(f"stats {inputs} -o out/ --skip-existing")
    gpuimg("stats 1.pgm -o out/1.jsonl --skip-existing")
    assert (get("out/1.jsonl"), len(os.listdir("out"))) == (b"mine", 3)


def stop_at_a_fifo(gpuimg, line, number):
    """Runs a batch with --report report, and stops it once that tells of three images."""
    os.mkfifo("never.pgm")
    put("report", b"old\n")
    with gpuimg.start(f"{line} never.pgm --report report") as process:
        until(lambda: get("report").count(b"\n") == 3)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert not [name for name in files() if ".gpuimg" in name]
    return json_lines("report")


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("output", ["out/", "out/{stem}-{frame}.pgm"])
def test_an_interrupted_batch_reports_its_outputs(gpuimg, inputs, output, number):
    lines = stop_at_a_fifo(gpuimg, f"dilate -o {output} {inputs}", number)
    assert [line["output"] for line in lines] == [n for n in files() if n.startswith("out/")]


@pytest.mark.parametrize("number", SIGNALS)
def test_an_interrupted_table_has_the_rows_that_are_reported(gpuimg, inputs, number):
    put("table", b"old\n")
    stop_at_a_fifo(gpuimg, f"stats -o table {inputs}", number)
    assert get("table") == gpuimg(f"stats {inputs}")


@pytest.mark.parametrize("output", ["out/", "out/{stem}-{frame}.pgm"])
def test_a_signal_in_the_midst_of_work_parts_no_output_from_its_line(gpuimg, output):
    names = [f"{i:03}.pgm" for i in range(300)]
    for name in names:
        put(name, pnm(noise((64, 64))) * 2)
    os.mkfifo("never.pgm")
    for _ in range(5):
        os.mkdir("out")
        with gpuimg.start(f"convert -j 4 -o {output} --report r", *names, "never.pgm") as process:
            until(lambda: os.listdir("out"))
            process.terminate()
            assert process.wait(PATIENCE) == -signal.SIGTERM
        assert {line["output"] for line in json_lines("r")} == {
            f"out/{name}" for name in os.listdir("out")
        }
        shutil.rmtree("out")


def test_an_interrupted_stream_reports_its_frames(gpuimg):
    put("report", b"old\n")
    with gpuimg.start("convert --report report") as process:
        for level in range(3):
            exchange(process, flat(level), lambda answer: len(answer) >= len(flat(0)))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert members(json_lines("report"), "frame")[:2] == [(0,), (1,)]


def test_the_frames_of_an_unfinished_file_are_not_reported(probe):
    put("report", b"old\n")
    with probe.start("echo -o out.pgm --notes - --report report") as process:
        for level in range(1, 4):
            exchange(process, flat(level), lambda answer: answer.endswith(b"\n"))
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert (files(), get("report")) == (["report"], b"")
