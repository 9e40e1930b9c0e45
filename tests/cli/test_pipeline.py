"""Batches on several threads and devices: order, memory, progress and interruptions."""

import os
import re
import select
import signal
import subprocess
import threading

import numpy as np
import pytest
from pictures import flat, get, noise, png, pnm, put, read_png
from program import IS_SANITIZED, PATIENCE, exchange, files, json_lines, members, memory_of


@pytest.fixture
def uneven():
    """Inputs whose sizes make later ones finish first. Every seventh is bad."""
    names = [f"in/{i:02}.pgm" for i in range(40)]
    for i, name in enumerate(names):
        side = 900 if i % 5 == 0 else 4
        put(name, b"bad" if i % 7 == 3 else pnm(np.full((side, side), i)) * (1 + i % 2))
    return names


@pytest.mark.parametrize("jobs", ["1", "8"])
def test_results_errors_and_reports_keep_the_order_of_the_inputs(gpuimg, uneven, jobs):
    good = [name for name in uneven if get(name) != b"bad"]
    result = gpuimg.attempt("dilate --report report -j", jobs, *uneven)
    assert result.stdout == b"".join(map(get, good))
    blamed = re.findall(r"gpuimg: (\S+):", result.stderr.decode())
    assert blamed == [name for name in uneven if name not in good]
    lines = json_lines("report")
    assert [line["input"] for line in lines if line["frame"] == 0] == uneven

    lines = gpuimg.lines("stats -j", jobs, *good)
    assert [line["input"] for line in lines if line["frame"] == 0] == good


def test_files_do_not_depend_on_the_threads(gpuimg):
    for i in range(3):
        put(f"{i}.pgm", pnm(noise((1500, 1000), seed=i) // 16))
    for jobs in (1, 7):
        gpuimg(f"convert 0.pgm 1.pgm 2.pgm -f png -j {jobs} -o {jobs}/")
    assert [get(f"1/{i}.png") for i in range(3)] == [get(f"7/{i}.png") for i in range(3)]


def test_compression(gpuimg):
    picture = pnm(np.tile(noise((7, 11)), (20, 20)))
    fast, small = (gpuimg(f"convert -f png --compression {n}", stdin=picture) for n in (1, 9))
    assert len(small) < len(fast)
    assert (read_png(small) == read_png(fast)).all()


def test_files_are_read_side_by_side(gpuimg):
    """The first input stays silent until the second has been read."""
    os.mkfifo("a")
    os.mkfifo("b")
    with gpuimg.start("dilate a b -j 2") as process:
        for name, level in (("b", 2), ("a", 1)):
            feeder = threading.Thread(target=put, args=(name, flat(level)), daemon=True)
            feeder.start()
            feeder.join(PATIENCE)
        assert process.communicate(timeout=PATIENCE) == (flat(1, 2), b"")


def test_a_stalled_output_holds_the_reading_back(gpuimg):
    image = pnm(np.zeros((1000, 1000)))
    with gpuimg.start("convert") as process:
        os.set_blocking(process.stdin.fileno(), False)
        taken = 0
        while taken < 100 * len(image) and select_writable(process.stdin):
            taken += os.write(process.stdin.fileno(), image[taken % len(image) :])
        assert taken < 20 * len(image)


def select_writable(pipe):
    return bool(select.select([], [pipe], [], 0.5)[1])


def test_memory_is_flat_over_ten_thousand_frames(gpuimg):
    def memory_after(hundreds):
        for _ in range(hundreds):
            exchange(process, flat(1) * 100, lambda answer: answer.count(b"\n") == 100)
        return memory_of(process.pid)

    with gpuimg.start("dilate + erode -o /dev/null --report -") as process:
        early = memory_after(10)
        assert memory_after(90) - early < 1 << 20 or IS_SANITIZED


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_skip_existing_finishes_an_interrupted_batch(gpuimg, number):
    picture = png(noise((300, 300)))
    names = [f"{i}.png" for i in range(60)]
    for name in names[:-1]:
        put(name, picture)
    os.mkfifo(names[-1])
    with gpuimg.start("dilate -o out/ --report -", *names) as process:
        exchange(process, b"", lambda answer: b"\n" in answer)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    whole = gpuimg("dilate 0.png")
    assert {get(f"out/{name}") for name in os.listdir("out")} == {whole}

    os.remove(names[-1])
    put(names[-1], picture)
    lines = gpuimg.lines("dilate -o out/ --report - --skip-existing", *names)
    assert (lines[0]["status"], lines[-1]["status"]) == ("skipped", "ok")
    assert {name: get(f"out/{name}") for name in os.listdir("out")} == dict.fromkeys(names, whole)


@pytest.mark.parametrize("line", ["dilate", "stats"])
@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_the_command_quietly(gpuimg, line, inherited):
    reader, writer = os.pipe()
    os.close(reader)
    result = gpuimg.attempt(
        line,
        stdin=flat(1, 2, 3),
        stdout=writer,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, inherited),
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")


def test_awkward_names_in_place(gpuimg):
    names = ["two words", "café", 'it\'s "so"', "two\nlines", "-dash", "{stem}", "+"]
    for level, name in enumerate(names):
        put(name, flat(level))
    gpuimg("dilate + convert --range 0:51 -o {dir}/{name} --", *names)
    assert files() == sorted(names)
    assert [get(name) for name in names] == [flat(5 * level) for level in range(len(names))]


def test_a_terminal_sees_the_rate_the_time_left_and_the_failures(probe):
    _, screen, _ = probe.on_terminal("stderr", "fill 1 --frames 4 --pause 400 -o a.pgm")
    assert re.search(rb"%  \d images?, \d\.\d\d/s  0:\d\d left", screen)
    status, screen, _ = probe.on_terminal("stderr", "convert a.pgm x y -o out/")
    assert status == 1
    assert screen.endswith(b"gpuimg: 2 of 3 inputs failed\r\n")


@pytest.fixture
def two_devices(gpuimg, monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "pthread basic")
    devices = [d for d in gpuimg.lines("devices --json") if "Portable" in d["platform"]]
    if len(devices) < 2:
        pytest.skip("PoCL does not show two devices")
    return devices


def test_a_batch_on_two_devices(gpuimg, two_devices):
    """Whichever device has the first input waits for it, so the other must take the second."""
    choice = ",".join(str(device["index"]) for device in two_devices)
    os.mkfifo("a")
    put("b", flat(2))
    with gpuimg.start(f"dilate a b -j 2 -o out/ --report - --device {choice}") as process:
        while not os.path.exists("out/b"):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        put("a", flat(1))
        report, _ = process.communicate(timeout=PATIENCE)
    assert (get("out/a"), get("out/b")) == (flat(1), flat(2))
    lines = json_lines(report)
    assert members(lines, "input") == [("a",), ("b",)]
    assert {line["device"] for line in lines} == {device["name"] for device in two_devices}


def test_every_device_of_a_list_must_exist(gpuimg):
    put("a", flat(1))
    put("b", flat(2))
    assert "'99'" in gpuimg.fails(3, "dilate a b -o out/ --device 0,99")
    assert "'one, two'" in gpuimg.fails(3, "dilate a --device 'one, two'")


def test_a_long_batch_goes_through_pinned_memory_unchanged(probe, monkeypatch):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", "tiles")
    images = [pnm(noise((50, 64 + i % 3), seed=i) | 16) for i in range(300)]
    assert probe("echo", stdin=b"".join(images)) == b"".join(images)


def test_a_call_that_needs_no_device_loads_no_driver(gpuimg):
    with gpuimg.start("convert -o {frame}.png --report -") as process:
        exchange(process, flat(1), lambda answer: answer.endswith(b"\n"))
        assert b"libpocl" not in get(f"/proc/{process.pid}/maps")
