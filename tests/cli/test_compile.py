"""The compile command, the system cache, and the helpers of a first run."""

import os
import stat
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import noise, pnm, put
from program import PATIENCE, ROOT


@pytest.fixture
def _empty_caches(monkeypatch):
    monkeypatch.setenv("GPUIMG_CACHE_DIR", os.path.abspath("own"))
    monkeypatch.setenv("GPUIMG_SYSTEM_CACHE_DIR", os.path.abspath("system"))


def programs(gpuimg, line):
    """Whether the line's programs were loaded, compiled or both."""
    put("a.pgm", pnm(noise((31, 45))))
    result = gpuimg.attempt(f"{line} a.pgm -v")
    assert result.returncode == 0
    return {word for word in ("loaded", "compiled") if f": {word} ".encode() in result.stderr}


def test_all_commands_are_compiled(gpuimg):
    assert gpuimg("compile") == b""
    for line in "blur + threshold + fill + label --split + measure", "denoise", "heat", "pupil":
        assert programs(gpuimg, line) == {"loaded"}, line


@pytest.mark.usefixtures("_empty_caches")
def test_the_system_cache_serves_other_users_and_is_only_read(gpuimg):
    assert gpuimg("compile --system stats distance convert") == b""
    entries = {entry: entry.stat() for entry in Path("system").iterdir()}
    assert {stat.S_IMODE(facts.st_mode) for facts in entries.values()} == {0o644}
    assert stat.S_IMODE(Path("system").stat().st_mode) == 0o755
    assert programs(gpuimg, "stats") == programs(gpuimg, "distance") == {"loaded"}
    assert not Path("own").exists()

    assert "compiled" in programs(gpuimg, "calc a/3")
    assert set(Path("system").iterdir()) == set(entries)
    assert all(entry.stat().st_mtime_ns == facts.st_mtime_ns for entry, facts in entries.items())


@pytest.mark.usefixtures("_empty_caches")
@pytest.mark.parametrize(
    ("variable", "value", "line", "status", "says"),
    [
        ("GPUIMG_CACHE_DIR", "own", "compile dilat", 2, "did you mean 'dilate'"),
        ("GPUIMG_CACHE_DIR", "", "compile stats", 2, "GPUIMG_CACHE_DIR"),
        ("GPUIMG_CACHE_DIR", "file/own", "compile stats", 1, "file/own"),
        ("GPUIMG_SYSTEM_CACHE_DIR", "", "compile --system", 2, "GPUIMG_SYSTEM_CACHE_DIR"),
        ("GPUIMG_SYSTEM_CACHE_DIR", "file/all", "compile --system", 1, "file/all"),
        ("GPUIMG_DEVICE", "no such", "compile stats blur", 3, "no such"),
    ],
)
def test_it_says_why_nothing_is_kept(gpuimg, monkeypatch, variable, value, line, status, says):
    put("file", b"")
    monkeypatch.setenv(variable, value)
    assert says in gpuimg.fails(status, line)


@pytest.mark.parametrize(
    "line",
    [
        "threshold eye.png",
        "label eye.png",
        "measure eye.png",
        "pupil eye.png",
        "iris-segment eye.png",
        "denoise eye.png",
        "harmonics Y(2,1) --size 64x64",
        "isosurface ball.npy --level 0.5 --size 64x64 -f png",
    ],
)
def test_helpers_compile_only_what_the_command_uses(gpuimg, monkeypatch, line):
    monkeypatch.delenv("GPUIMG_KERNEL_SHAPE", raising=False)
    Path("eye.png").symlink_to(ROOT / "samples/eye.png")
    np.save("ball.npy", np.pad(np.ones((2, 2, 2), np.float32), 2))
    monkeypatch.setenv("GPUIMG_CACHE_DIR", "run")
    assert gpuimg.attempt(f"{line} --device cpu --jobs 1").returncode == 0
    monkeypatch.setenv("GPUIMG_CACHE_DIR", "helper")
    queue = b"".join(struct.pack("24sN", line.split()[0].encode(), i) for i in range(20))
    helper = ["gpuimg-compiler", "cpu"]
    subprocess.run(helper, executable=gpuimg.path, input=queue, timeout=PATIENCE, check=True)
    assert set() < set(os.listdir("helper")) <= set(os.listdir("run"))


@pytest.mark.usefixtures("_empty_caches")
def test_no_helper_outlives_a_first_run(gpuimg):
    with gpuimg.start("pupil", ROOT / "samples/eye.png", start_new_session=True) as process:
        table, errors = process.communicate(timeout=PATIENCE)
        with pytest.raises(ProcessLookupError):
            os.killpg(process.pid, 0)
    assert (process.returncode, errors) == (0, b"")
    assert table == gpuimg("pupil", ROOT / "samples/eye.png")
