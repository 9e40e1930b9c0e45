"""The server, which must change nothing but the time that a command takes."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pictures import flat, get, noise, pnm, put
from program import (
    PATIENCE,
    ROOT,
    SANITIZES_THREADS,
    Program,
    exchange,
    files,
    json_lines,
    members,
    memory_of,
    serving,
    until,
)

NOBODY = 65534


@pytest.fixture(autouse=True)
def folder(tmp_path_factory, monkeypatch):
    """Where this test's server listens."""
    runtime = tmp_path_factory.mktemp("runtime")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(runtime))
    return runtime / "gpuimg"


def status(program):
    (line,) = program.lines("serve --status")
    return line


def is_served(program, *words):
    """Runs a command, which must succeed, and says whether the server did its work."""
    result = program.attempt("dilate -v", *words, stdin=flat(1))
    assert (result.returncode, result.stdout) == (0, flat(1))
    return b"the server does the work" in result.stderr


def connect(folder):
    client = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    client.settimeout(PATIENCE)
    with contextlib.chdir(folder):
        client.connect("socket")
    return client


def last_words(client):
    """All that the server says before it hangs up."""
    return b"".join(iter(lambda: client.recv(1 << 16), b""))


def has_line(answer):
    return answer.endswith(b"\n")


LINES = [
    *(f"{name} -r 2 cells.png" for name in ("dilate", "erode", "open", "close", "gradient")),
    "tophat --element ring.txt cells.png still-life.png missing.png -o out/",
    "blackhat + kurtosis --range 1:3 --depth 8 cells.png",
    "kurtosis cells.png -o out/k.npy",
    "iris-segment eye.png cells.png --csv --mask out/ --stages out/stages",
    "pupil eye.png cells.png --fps 30 --csv --overlay out/",
    "denoise cells.png",
    "heat cells.png --frames 2 -o out/{frame}.png",
    "solve --stencil laplacian.txt --apply cells.png --depth float",
    "domaincolor z --size 40x30",
    "calc a*b --with b=cells.png cells.png",
    "calc a*b --with b=eye.png cells.png",
    "harmonics Y(2,1) --resolution 16 -f ply",
    "isosurface ball.npy --level 1 -f obj",
    "blur --sigma 2 cells.png",
    "median -r 1 cells.png",
    "threshold + fill + label --split --overlay out/outlines.png + measure --csv cells.png",
    "fill cells.png",
    "reconstruct --height 20 cells.png",
    "distance ring.png -o out/distances.npy",
    "label ring.png",
    "measure ring.png",
    "watershed --markers ring.png ring.png",
    "project ball.npy --axis y",
    "calc a*z --volume --spacing 1,2,3um ball.npy -o out/ball.nrrd",
    "calc a-b --with b={stem}.png cells.png eye.png -o out/",
    "stats --histogram --against cells.png cells.png",
]


def outcome(program, line):
    """All that a command leaves, apart from its times."""
    os.mkdir("out")
    result = program.attempt(f"{line} --report report")
    made = {name: get(name) for name in files() if name.startswith("out/")}
    shutil.rmtree("out")
    report = re.sub(rb'_ms": [^,}]*', b"", get("report"))
    return result.returncode, result.stdout, result.stderr, made, report


def test_every_command_gives_the_same_with_a_server(gpuimg, request):
    shutil.copytree(ROOT / "samples", ".", dirs_exist_ok=True)
    np.save("ball.npy", np.linalg.norm(np.mgrid[-2:3, -2:3, -2:3], axis=0).astype(np.float32))
    put("ring.png", gpuimg("threshold + gradient cells.png"))
    commands = set(gpuimg.commands())
    assert commands - {line.split()[0] for line in LINES} == {
        "convert",
        "devices",
        "compile",
        "serve",
        "help",
    }

    alone = [outcome(gpuimg, line) for line in LINES]
    assert all(code != 2 for code, *_ in alone)
    with serving(gpuimg):
        request.getfixturevalue("no_driver")
        for line, expected in zip(LINES, alone, strict=True):
            assert outcome(gpuimg, line) == expected, line
        assert "pocl-opencl-icd" in gpuimg.fails(3, "dilate cells.png --no-server")


def test_volumes_meshes_and_live_values(probe):
    put("a.cube", b"\n\n1 0 0 0\n2 0.5 0 0\n2 0 1 0\n2 0 0 1\n8 8.0 0 0 0\n1 2 3 4 5 6 7 8\n")
    lines = [f"cut a.cube --tint a.cube --level {level} -f stl" for level in (0, 4)]
    alone = [outcome(probe, line) for line in lines]
    with serving(probe):
        assert [outcome(probe, line) for line in lines] == alone
        result = probe.attempt("cut a.cube --level - -f pgm", stdin=b"x\n3\n4\n")
        assert (result.returncode, result.stdout) == (1, flat(3, 4))
        assert status(probe)["runs"] == 5


def test_tables(probe):
    put("a.pgm", pnm([[4, 1]]) + pnm([[0, 0]]))
    lines = ["list a.pgm", "list a.pgm --csv"]
    alone = [outcome(probe, line) for line in lines]
    with serving(probe):
        assert [outcome(probe, line) for line in lines] == alone
        assert (status(probe)["runs"], alone[1][1].count(b"\n")) == (4, 3)


def test_files_are_the_business_of_the_client(gpuimg):
    with serving(gpuimg):
        os.mkdir("deeper")
        script = f"umask 077; cd deeper; {gpuimg.path} dilate <(cat) -o out.pgm"
        subprocess.run(["bash", "-c", script], input=flat(1), check=True, timeout=PATIENCE)
        assert status(gpuimg)["runs"] == 1
    assert (get("deeper/out.pgm"), os.stat("deeper/out.pgm").st_mode & 0o777) == (flat(1), 0o600)


def test_detach_status_and_stop(gpuimg, folder):
    assert "no server" in gpuimg.fails(4, "serve --status")
    assert "abacus" in gpuimg.fails(3, "serve --detach --device abacus")
    assert (is_served(gpuimg), os.listdir(folder)) == (False, [])
    try:
        gpuimg("serve --detach --idle 60")
        assert "running already" in gpuimg.fails(1, "serve --detach")
        assert is_served(gpuimg)
        assert members([status(gpuimg)], "socket", "runs") == [(str(folder / "socket"), 1)]
        assert folder.stat().st_mode & 0o777 == 0o700
    finally:
        gpuimg("serve --stop")
    assert (is_served(gpuimg), os.listdir(folder)) == (False, [])
    gpuimg("serve --stop")


def test_a_signal_or_idleness_ends_it(gpuimg, folder):
    with serving(gpuimg) as server:
        server.terminate()
        assert (server.wait(PATIENCE), os.listdir(folder)) == (-signal.SIGTERM, [])
    gpuimg("serve --idle 0.05")
    assert os.listdir(folder) == []


def test_a_stale_socket_is_passed_over_and_replaced(gpuimg, folder):
    with serving(gpuimg):
        pass
    assert (os.listdir(folder), is_served(gpuimg)) == (["socket"], False)
    with serving(gpuimg):
        assert is_served(gpuimg)


def test_another_version_or_device_works_alone(gpuimg, monkeypatch):
    other = Program(Path(shutil.copy(gpuimg.path, "other")).resolve())
    with serving(gpuimg):
        assert not is_served(other)
        assert status(other)["runs"] == 0
        assert is_served(gpuimg, "--device", status(gpuimg)["device"])
        assert "abacus" in gpuimg.fails(3, "dilate --device abacus", stdin=flat(1))
        assert not is_served(gpuimg, "--device-memory", "1G")
        assert not is_served(gpuimg, "--no-server")
        monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", "blobs")
        gpuimg.fails(2, "dilate", stdin=flat(1))


def test_a_server_that_does_not_answer_is_given_up(gpuimg):
    with serving(gpuimg) as server:
        server.send_signal(signal.SIGSTOP)
        assert not is_served(gpuimg)


def test_a_server_that_dies_within_a_run_loses_and_repeats_no_frame(probe):
    with serving(probe) as server, probe.start("fill 1 --frames 5 --pause 100 -f pgm") as client:
        first = exchange(client, b"", lambda answer: len(answer) >= len(flat(1)))
        server.kill()
        rest, errors = client.communicate(timeout=PATIENCE)
    assert (client.returncode, first + rest, errors) == (0, flat(1, 2, 3, 4, 5), b"")


@pytest.mark.parametrize(
    ("line", "inputs", "figure", "values"),
    [
        ("peek", [flat(5), flat(6), flat(7)], "learned", [5, 5, 5]),
        ("cut a.npy --level - -o a.pgm --report -", [b"1\n", b"2\n", b"3\n"], "last", [9, 9, 9]),
    ],
)
def test_what_a_dead_server_knew_is_learned_again(probe, line, inputs, figure, values):
    np.save("a.npy", np.full((2, 2, 2), 9, np.float32))
    with serving(probe) as server, probe.start(line) as client:
        answers = [exchange(client, data, has_line) for data in inputs[:2]]
        server.kill()
        server.wait(PATIENCE)
        answers.append(exchange(client, inputs[2], has_line))
    assert members(json_lines(b"".join(answers)), "frame", figure) == list(enumerate(values))


def test_a_device_failure_ends_the_server_but_a_lack_of_memory_does_not(probe):
    put("a.pgm", flat(13))
    put("large.pgm", pnm(np.ones((300, 300))))
    lines = ["echo large.pgm --device-memory 64K", "echo a.pgm --device-memory 64K"]
    alone = [outcome(probe, line) for line in lines]
    with serving(probe, "--device-memory 64K") as server:
        assert outcome(probe, lines[0]) == alone[0]
        assert status(probe)["runs"] == 1
        assert outcome(probe, lines[1]) == alone[1]
        assert server.wait(PATIENCE) == 3


def test_a_client_that_stalls_or_is_killed_harms_no_other(probe, folder):
    with (
        serving(probe),
        connect(folder),
        probe.start("fill 1 --frames 50 --pause 20 -f pgm") as client,
    ):
        exchange(client, b"", bool)
        client.send_signal(signal.SIGSTOP)
        assert probe("echo", stdin=flat(1)) == flat(1)
        client.kill()
        assert probe("echo", stdin=flat(2)) == flat(2)
        until(lambda: status(probe)["clients"] == 1)
        assert status(probe)["runs"] == 3


@pytest.mark.parametrize(
    "line",
    [
        "heat --steps 1000000000 noise.pgm",
        "heat --steps 1000000000 + dilate noise.pgm",
        "calc sin(a*t) --sweep t=0:1 --frames 9999 noise.pgm -o /dev/null -f pgm",
    ],
)
def test_an_interrupted_client_ends_its_work(gpuimg, line):
    put("noise.pgm", pnm(noise((300, 300))))
    with serving(gpuimg) as server:
        with gpuimg.start(line) as client:
            until(lambda: status(gpuimg)["runs"] == 1)
            client.send_signal(signal.SIGINT)
            assert client.wait(PATIENCE) == -signal.SIGINT
        until(lambda: status(gpuimg)["clients"] == 0)
        assert is_served(gpuimg)
        assert server.poll() is None


def test_a_failed_write_ends_only_that_input(probe):
    put("many.pgm", flat(*range(1, 12)))
    put("one.pgm", flat(77))
    line = "echo many.pgm one.pgm -o out/ -f png"
    alone = outcome(probe, line)
    with serving(probe):
        assert outcome(probe, line) == alone


def test_nonsense_is_hung_up_on(gpuimg, folder):
    hello = (4).to_bytes(4, sys.byteorder)
    unsealed = os.memfd_create("unsealed")
    os.write(unsealed, hello)
    with serving(gpuimg) as server:
        most = len(handles(server))
        for packet, descriptors in [
            (b"x", []),
            (hello + b"\xff" * 99, []),
            (hello * 9999, []),
            (b"x", [unsealed]),
            (b"x", [unsealed] * 9),
        ]:
            with connect(folder) as client:
                socket.send_fds(client, [packet], descriptors)
                said = last_words(client)
            assert not said or b"malformed" in said
        assert is_served(gpuimg)
        until(lambda: len(handles(server)) <= most)
    os.close(unsealed)


def handles(server):
    """The server's sockets and shared memory."""
    names = []
    for link in Path(f"/proc/{server.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            names.append(os.readlink(link))
    return [name for name in names if name.startswith(("socket:", "/memfd:"))]


def test_requests_are_checked_as_the_command_line_is(build):
    subprocess.run([build / "tests/cli/request_seeds"], check=True)
    replay = [build / "tests/cli/request_replay", "request", "."]
    result = subprocess.run(replay, capture_output=True, timeout=PATIENCE, check=False)
    assert result.returncode == 0, result.stderr.decode()


def test_two_thousand_calls_leave_memory_and_files_flat(gpuimg, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0", prepend=":")
    put("a.pgm", pnm(noise((200, 200))))

    def memory_after(calls):
        names = "".join(f"out/{i % 50}.pgm\n" for i in range(calls))
        argv = ["xargs", "-P", "16", "-n", "1", *gpuimg.argv("dilate a.pgm -o")]
        subprocess.run(argv, input=names, text=True, check=True, timeout=PATIENCE)
        until(lambda: len(handles(server)) <= most)
        return memory_of(server.pid)

    os.mkdir("out")
    with serving(gpuimg) as server:
        most = len(handles(server))
        early = memory_after(400)
        assert memory_after(1600) - early < 8 << 20 or SANITIZES_THREADS
        assert status(gpuimg)["runs"] == 2000
    assert {get(f"out/{name}") for name in os.listdir("out")} == {gpuimg("dilate a.pgm")}


def test_without_a_runtime_folder_a_private_one_is_made(gpuimg, folder, monkeypatch):
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    monkeypatch.setenv("TMPDIR", str(folder.parent))
    own = folder.parent / f"gpuimg-{os.geteuid()}"
    with serving(gpuimg):
        assert is_served(gpuimg)
        own.chmod(0o755)
        assert not is_served(gpuimg)
    assert "not private" in gpuimg.fails(1, "serve")
    own.rename(folder)
    folder.chmod(0o700)
    own.symlink_to(folder)
    assert str(own) in gpuimg.fails(1, "serve")


@contextlib.contextmanager
def as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_each_side_checks_the_user_of_the_other(gpuimg, folder):
    with serving(gpuimg), socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
        folder.chmod(0o711)
        (folder / "socket").chmod(0o777)
        with contextlib.chdir(folder), as_nobody():
            stranger.connect("socket")
        stranger.settimeout(PATIENCE)
        assert stranger.recv(99) == b""

    folder.chmod(0o700)
    (folder / "socket").unlink()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
        with contextlib.chdir(folder):
            stranger.bind("socket")
        with as_nobody():
            stranger.listen()
        assert not is_served(gpuimg)
        with stranger.accept()[0] as connection:
            assert connection.recv(99) == b""
