"""Whole commands, from file to file: dilation by a 31x31 square."""

from __future__ import annotations

import ctypes as c
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from library import Device, view_of
from measure import heading, median_ms, optional, require_equal, row
from pictures import photograph

OPENCV = """
import sys, pathlib, cv2, numpy
for name in sys.argv[2:]:
    result = cv2.dilate(cv2.imread(name, cv2.IMREAD_UNCHANGED), numpy.ones((31, 31), numpy.uint8))
    cv2.imwrite(str(pathlib.Path(sys.argv[1], pathlib.Path(name).name)), result)
"""

Command = list[str | Path]


class WriteParams(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("format", c.c_void_p),
        ("keep_values", c.c_bool),
        ("threads", c.c_uint),
        ("compression", c.c_uint),
    )


def run_together(commands: list[Command]) -> None:
    if any(process.wait() for process in [subprocess.Popen(command) for command in commands]):
        raise SystemExit(f"{commands[0][0]} failed")


def peers_for(inputs: list[Path], folder: Path) -> dict[str, list[Command]]:
    """Each peer writes into the folder of its name. OpenCV splits a batch over two processes."""
    halves = [half for half in (inputs[0::2], inputs[1::2]) if half]
    peers: dict[str, list[Command]] = {
        "OpenCV": [[sys.executable, "-c", OPENCV, folder / "OpenCV", *half] for half in halves]
    }
    if len(inputs) == 1 and shutil.which("vips"):
        output = folder / "vips" / inputs[0].name
        peers["vips"] = [["vips", "rank", inputs[0], output, "31", "31", str(31 * 31 - 1)]]
    return peers


def compare(device: Device, cv2: Any, work: str, inputs: list[Path], folder: Path) -> None:
    ours: Command = [device.build / "cli/gpuimg", "dilate", "--shape", "square", "-r", "15"]
    ours += ["--device", device.choice, *inputs, "-o", f"{folder}/gpuimg/"]
    ours_ms = median_ms(partial(run_together, [ours]), 2)
    output = folder / "gpuimg" / inputs[-1].name
    result = cv2.imread(str(output), cv2.IMREAD_UNCHANGED)

    times = {}
    for name, commands in peers_for(inputs, folder).items():
        (folder / name).mkdir(exist_ok=True)
        ms = median_ms(partial(run_together, commands), 2)
        theirs = cv2.imread(str(folder / name / output.name), cv2.IMREAD_UNCHANGED)
        if name == "OpenCV":
            require_equal(result, theirs, name)
        # vips 8.14 takes wrong maxima. OpenCV has just vouched for ours.
        times[name if (result == theirs).all() else f"{name}, with a wrong result,"] = ms

    remark = ""
    if output.suffix == ".png":
        # With a level named, OpenCV leaves libpng its own choice of filters.
        default = cv2.imencode(".png", result, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1]
        remark = f"{output.stat().st_size / default.size:.2f} of libpng's size"
    row(work, ours_ms, times, remark)


def run(device: Device) -> None:
    heading("From file to file: dilation by a 31x31 square")
    cv2 = optional("cv2")
    if not cv2:
        print("  skipped: OpenCV makes and checks the files")
        return
    cases = {
        "1280x960 PGM": (1, 960, 1280, "pgm"),
        "4096x4096 PNG": (1, 4096, 4096, "png"),
        "200 PNG files of 1280x960": (200, 960, 1280, "png"),
    }
    for work, (count, height, width, extension) in cases.items():
        with tempfile.TemporaryDirectory() as name:
            inputs = [Path(name, f"{seed}.{extension}") for seed in range(count)]
            for seed, path in enumerate(inputs):
                cv2.imwrite(
                    str(path),
                    photograph(height, width, seed),
                    [cv2.IMWRITE_PNG_COMPRESSION, 6] * (extension == "png"),
                )
            compare(device, cv2, work, inputs, Path(name))


def compression(device: Device) -> None:
    heading("Writing a PNG at each --compression; its size over libpng's default")
    if not (cv2 := optional("cv2")):
        return
    plot = cv2.imread(str(Path(__file__).parents[2] / "samples/gallery-1-rational.png"))
    for name, picture in {"photograph": photograph(2048, 2048), "plot": plot}.items():
        libpng = partial(cv2.imencode, ".png", picture, [cv2.IMWRITE_PNG_COMPRESSION, 6])
        peers, usual = {"libpng": median_ms(libpng, runs=1)}, libpng()[1].size
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "a.png")
            for level in range(1, 10):
                params = WriteParams(c.sizeof(WriteParams), compression=level)
                arguments = bytes(output), c.byref(params), c.byref(view_of(picture))
                ms = median_ms(partial(device.call, "write_image", *arguments), runs=1)
                read = cv2.imread(str(output), cv2.IMREAD_UNCHANGED)
                require_equal(read[..., ::-1] if read.ndim == 3 else read, picture, name)
                share = f"{output.stat().st_size / usual:.3f}"
                row(f"{name} of {len(picture)} rows, {level}", ms, peers, share)
