"""The caches of compiled kernels stay bounded, and need no writable home."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from pictures import flat, put
from program import PATIENCE, exchange


@pytest.fixture(autouse=True)
def home(gpuimg, monkeypatch):
    """An empty home and an empty temporary folder."""
    (auto,) = [device for device in gpuimg.lines("devices --json") if device["auto"]]
    if auto["platform"] != "Portable Computing Language":
        pytest.skip("the device is not PoCL's")
    for name in ("GPUIMG_CACHE_DIR", "POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "TMPDIR"):
        os.mkdir(name)
        monkeypatch.setenv(name, os.path.abspath(name))
    return Path("HOME")


def compiles(gpuimg, expression="a"):
    result = gpuimg.attempt("calc -v", expression, stdin=flat(255))
    assert (result.returncode, result.stdout) == (0, flat(255)), result.stderr
    return b"compiled" in result.stderr


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_run_leaves_nothing_behind(gpuimg, home):
    assert compiles(gpuimg)
    before = set(home.rglob("*"))
    assert not compiles(gpuimg)
    gpuimg("devices")
    assert set(home.rglob("*")) == before
    assert not list(home.rglob("tempfile*"))


def test_what_was_used_longest_ago_makes_room(gpuimg, home, monkeypatch):
    assert compiles(gpuimg)
    ours, drivers = home / ".cache/gpuimg", home / ".cache/pocl"
    limit = int(2.5 * max(size_of(ours), size_of(drivers)))
    monkeypatch.setenv("GPUIMG_CACHE_SIZE", str(limit))
    strangers = [ours / "notes.bin", drivers / "kcache/AA/AAAA/program.bc"]
    for path in strangers:
        put(path, b"")
    for expression in ("a*a", "a+a", "a/a", "max(a,x/9)", "a+a*a", "a+x"):
        assert compiles(gpuimg, expression)
        assert not compiles(gpuimg)
        assert max(size_of(ours), size_of(drivers)) <= limit
    assert compiles(gpuimg, "a*a")
    assert all(path.exists() for path in strangers)


def test_what_a_running_command_has_used_is_spared(gpuimg, home, monkeypatch):
    monkeypatch.setenv("GPUIMG_CACHE_SIZE", "0")
    with gpuimg.start("calc a") as process:
        exchange(process, flat(1), bool)
        assert compiles(gpuimg, "a*a")
        assert len(list(home.rglob("program.bc"))) == 2
    assert compiles(gpuimg, "a+a")
    assert len(list(home.rglob("program.bc"))) == 1


def test_a_wrong_size_is_refused(gpuimg, monkeypatch):
    monkeypatch.setenv("GPUIMG_CACHE_SIZE", "plenty")
    assert "GPUIMG_CACHE_SIZE" in gpuimg.fails(2, "dilate", stdin=flat(1))


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR"])
def test_an_unwritable_place_gives_way_to_a_temporary_folder(gpuimg, monkeypatch, variable):
    put("file", b"a file stops even root from making a folder")
    monkeypatch.setenv(variable, os.path.abspath("file"))
    assert compiles(gpuimg)
    assert not compiles(gpuimg)
    (folder,) = Path("TMPDIR").iterdir()
    assert folder.stat().st_mode & 0o777 == 0o700


def test_but_not_to_one_that_others_can_write(gpuimg, monkeypatch):
    monkeypatch.setenv("HOME", os.devnull)
    folder = Path(f"TMPDIR/gpuimg-cache-{os.geteuid()}")
    folder.mkdir()
    folder.chmod(0o777)
    assert "POCL_CACHE_DIR" in gpuimg.fails(3, "dilate --device cpu", stdin=flat(1))
    assert not list(folder.iterdir())


def on_small_disks(gpuimg, size, *folders):
    """Runs a dilation where those folders are disks of that size, which only it can see."""
    mounts = " && ".join(f"mount -t tmpfs -o size={size} none {folder}" for folder in folders)
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, mounts], capture_output=True, check=False).returncode != 0:
        pytest.skip("a process cannot mount a disk of its own here")
    line = f"{mounts} && exec {shlex.quote(str(gpuimg.path))} dilate"
    return subprocess.run(
        [*private, line], input=flat(1), capture_output=True, timeout=PATIENCE, check=False
    )


@pytest.mark.parametrize("size", ["4k", "300k"])
def test_a_full_disk_gives_way_too_or_is_named(gpuimg, size):
    result = on_small_disks(gpuimg, size, "HOME")
    assert (result.returncode, result.stdout, result.stderr) == (0, flat(1), b"")
    result = on_small_disks(gpuimg, size, "HOME", "TMPDIR")
    assert (result.returncode, result.stderr.count(b"\n")) == (3, 1)
    assert b"HOME/.cache/pocl: No space left on device" in result.stderr
