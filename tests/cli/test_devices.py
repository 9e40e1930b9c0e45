"""Finding and choosing a device, and the cache of compiled programs."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from pictures import flat, get, pnm, put
from program import PATIENCE, files, json_lines, members

POINT = pnm([[0, 0, 9, 0, 0]])
DILATED = pnm([[0, 9, 9, 9, 0]])


def device_used(gpuimg, *words):
    (line,) = gpuimg.lines("dilate -o /dev/null --report -", *words, stdin=flat(1))
    return line["device"]


def test_auto_takes_the_marked_device_and_prefers_a_gpu(gpuimg):
    devices = gpuimg.lines("devices --json")
    (auto,) = [device for device in devices if device["auto"]]
    assert [device["index"] for device in devices] == list(range(len(devices)))
    assert device_used(gpuimg, "--device", "auto") == auto["name"]
    assert f"{auto['index']}: {auto['name']}  (auto)\n" in gpuimg("devices").decode()
    has_gpu = any(device["kind"] == "gpu" and not device["unusable"] for device in devices)
    assert (auto["kind"] == "gpu") == has_gpu


def test_a_choice_by_index_kind_or_name(gpuimg):
    (auto,) = [device for device in gpuimg.lines("devices --json") if device["auto"]]
    for choice in (str(auto["index"]), auto["kind"], auto["name"][1:].upper()):
        assert device_used(gpuimg, "--device", choice) == auto["name"]


def test_a_choice_never_falls_back(gpuimg, monkeypatch):
    assert "99" in gpuimg.fails(3, "dilate --device 99", stdin=POINT)
    monkeypatch.setenv("GPUIMG_DEVICE", "abacus")
    assert "abacus" in gpuimg.fails(3, "dilate", stdin=POINT)
    assert gpuimg("dilate --device auto", stdin=POINT) == DILATED


def test_an_unknown_kernel_shape(gpuimg, monkeypatch):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", "blobs")
    assert "GPUIMG_KERNEL_SHAPE" in gpuimg.fails(2, "dilate", stdin=POINT)


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize("line", ["devices", "devices --json", "dilate -o out.pgm", "stats"])
def test_no_driver_names_the_package(gpuimg, line):
    assert "pocl-opencl-icd" in gpuimg.fails(3, line, stdin=POINT)
    assert files() == []


@pytest.mark.usefixtures("no_driver")
def test_the_report_says_that_there_is_no_device(gpuimg):
    for name in ("a.pgm", "b.pgm", "b.png"):
        put(name, POINT)
    message = gpuimg.fails(3, "dilate a.pgm b.pgm -o {stem}.png --skip-existing --report report")
    assert members(json_lines("report"), "input", "output", "status", "error", "device") == [
        ("a.pgm", "a.png", "error", message.removeprefix("gpuimg: ").strip(), None),
        ("b.pgm", "b.png", "skipped", None, None),
    ]


def test_a_platform_with_no_device_is_passed_over(gpuimg, build, monkeypatch):
    real = list(Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd"))
    if not real:
        pytest.skip("the drivers are not listed in a folder")
    devices = len(gpuimg.lines("devices --json"))
    put("vendors/0.icd", os.fsencode(build / "tests/cli/libempty-driver.so") + b"\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", os.path.abspath("vendors") + "/")
    monkeypatch.setenv("OCL_ICD_PLATFORM_SORT", "none")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    assert "shows a device" in gpuimg.fails(3, "dilate", stdin=POINT)

    # Loaders go by name or in the folder's own order, so the empty one must be first in both.
    for path in real:
        shutil.copy(path, "vendors")
    for number in range(100):
        if os.listdir("vendors")[0] == f"{number}.icd":
            break
        os.rename(f"vendors/{number}.icd", f"vendors/{number + 1}.icd")
    assert gpuimg("dilate", stdin=POINT) == DILATED
    assert len(gpuimg.lines("devices --json")) == devices


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setenv("GPUIMG_CACHE_DIR", os.path.abspath("cache"))
    return Path("cache")


def compiles(gpuimg):
    """Runs a dilation, which must be right, and says whether it had to compile."""
    result = gpuimg.attempt("dilate -v", stdin=POINT)
    assert (result.returncode, result.stdout) == (0, DILATED)
    return b"compiled" in result.stderr


def flip_a_late_bit(entry):
    return entry[:-99] + bytes([entry[-99] ^ 1]) + entry[-98:]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda entry: entry[: len(entry) // 2], flip_a_late_bit],
    ids=["emptied", "truncated", "corrupted"],
)
def test_a_damaged_entry_is_rebuilt(gpuimg, cache, damage):
    assert compiles(gpuimg)
    for entry in cache.iterdir():
        put(entry, damage(get(entry)))
    assert compiles(gpuimg)
    assert not compiles(gpuimg)


def test_a_stale_entry_is_rebuilt(gpuimg, cache):
    """An entry that is sound in itself, but was made for another program."""
    gpuimg("stats", stdin=POINT)
    others = set(cache.iterdir())
    assert compiles(gpuimg)
    for entry in set(cache.iterdir()) - others:
        put(entry, get(min(others)))
    assert compiles(gpuimg)
    assert not compiles(gpuimg)


def test_an_unwritable_cache_is_a_miss(gpuimg, cache):
    put(cache, b"a file stops even root from making a folder")
    assert gpuimg("dilate", stdin=POINT) == DILATED
    assert compiles(gpuimg)


def test_eight_processes_on_a_cold_cache(gpuimg, cache, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", os.path.abspath("pocl"))
    put("point.pgm", POINT)
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(gpuimg.start("dilate point.pgm")) for _ in range(8)]
        results = [(*run.communicate(timeout=PATIENCE), run.returncode) for run in processes]
    assert results == [(DILATED, b"", 0)] * 8
    assert {entry.suffix for entry in cache.iterdir()} == {".bin"}
    assert not compiles(gpuimg)
