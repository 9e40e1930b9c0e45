"""What happens around the kernels: single calls, the server, batches and tiles."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from library import Device, Pixels
from measure import heading, median_ms, row
from pictures import photograph

Word = str | Path
DILATE = ["dilate", "--shape", "square", "-r", "15"]


class Program:
    """The built program on one device, with a server of its own if it starts one."""

    def __init__(self, path: Path, choice: str, folder: Path) -> None:
        self.path = path
        self.folder = folder
        self.environment = {**os.environ, "GPUIMG_DEVICE": choice, "XDG_RUNTIME_DIR": str(folder)}

    def spawn(self, *words: Word) -> None:
        """Starts any program as cheaply as a shell does, which the subprocess module cannot."""
        if os.waitpid(os.posix_spawnp(words[0], words, self.environment), 0)[1]:
            raise SystemExit(f"{words[0]} failed")

    def __call__(self, *words: Word) -> None:
        self.spawn(self.path, *words)

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        self("serve", "--detach", "--idle", "60")
        try:
            yield
        finally:
            self("serve", "--stop")

    def save(self, name: str, image: Pixels) -> Path:
        np.save(self.folder / "image.npy", image)
        self("convert", self.folder / "image.npy", "-o", self.folder / name)
        return self.folder / name


def single_calls(gpuimg: Program) -> None:
    heading("One call on a 1280x960 PGM: dilation by a 31x31 square")
    source = gpuimg.save("one.pgm", photograph(960, 1280))
    results = [gpuimg.folder / f"{name}.pgm" for name in ("alone", "served", "peer")]
    peers = {}
    if shutil.which("vips"):
        rank: list[Word] = ["vips", "rank", source, results[2], "31", "31", str(31 * 31 - 1)]
        peers["vips"] = median_ms(partial(gpuimg.spawn, *rank), 2)
    row("alone", median_ms(partial(gpuimg, *DILATE, source, "-o", results[0]), 2), peers)
    with gpuimg.serving():
        served_ms = median_ms(partial(gpuimg, *DILATE, source, "-o", results[1]), 1)
    if results[0].read_bytes() != results[1].read_bytes():
        raise SystemExit("the server's result differs")
    row("with the server", served_ms, peers)
    row("cp, for scale", median_ms(partial(gpuimg.spawn, "cp", source, results[2])), {})


def batch(gpuimg: Program, work: str, inputs: list[Path], *options: str) -> None:
    """Reading and writing have a thread for each core; the device has one."""
    report = gpuimg.folder / "report.jsonl"
    shutil.rmtree(gpuimg.folder / "out", ignore_errors=True)
    line: list[Word] = [
        *DILATE,
        *options,
        *inputs,
        "-o",
        f"{gpuimg.folder}/out/",
        "--report",
        report,
    ]
    start = time.perf_counter()
    log = subprocess.check_output(
        [gpuimg.path, *line, "-v"], env=gpuimg.environment, stderr=subprocess.STDOUT, text=True
    )
    whole_ms = (time.perf_counter() - start) * 1e3
    busy_ms, open_ms = map(float, re.findall(r"busy for (\d+) of (\d+) ms", log)[0])
    lines = [json.loads(line) for line in report.read_text().splitlines()]
    read_ms, write_ms = (np.mean([line[ms] for line in lines]) for ms in ("read_ms", "write_ms"))
    remark = (
        f"{1e3 * len(inputs) / open_ms:.0f} files/s once the device is open; ms a file: "
        f"read {read_ms:.2f}, device {busy_ms / len(inputs):.2f}, write {write_ms:.2f}"
    )
    row(work, whole_ms, {}, remark)


def batches(gpuimg: Program) -> None:
    cores = len(os.sched_getaffinity(0))
    count = 200 * cores
    heading(f"Batches of {count} files of 1280x960, on {cores} cores")
    for extension in ("png", "pgm"):
        kinds = [gpuimg.save(f"kind.{n}.{extension}", photograph(960, 1280, n)) for n in range(8)]
        inputs = [gpuimg.folder / f"{n}.{extension}" for n in range(count)]
        for n, path in enumerate(inputs):
            path.hardlink_to(kinds[n % len(kinds)])
        # A virtual machine is slow to write to pages that it has not used lately, so this warms up.
        gpuimg(*DILATE, *inputs, "-o", f"{gpuimg.folder}/out/")
        batch(gpuimg, extension.upper(), inputs)
        batch(gpuimg, f"{extension.upper()}, -j 1", inputs[:200], "-j", "1")


def tiles(gpuimg: Program) -> None:
    heading("An 8192x8192 PGM, whole and in tiles")
    source = gpuimg.save("large.pgm", np.tile(photograph(1024, 1024), (8, 8)))
    line = partial(gpuimg, *DILATE, source, "-o", gpuimg.folder / "whole.pgm")
    row("whole", median_ms(line), {})
    tiled = partial(line, "-o", gpuimg.folder / "tiled.pgm", "--device-memory", "16M")
    row("with --device-memory 16M", median_ms(tiled), {})
    if (gpuimg.folder / "whole.pgm").read_bytes() != (gpuimg.folder / "tiled.pgm").read_bytes():
        raise SystemExit("the result in tiles differs")


PARTS = {"calls": single_calls, "batches": batches, "tiles": tiles}


def measure(program: Path, choice: str, parts: list[str]) -> None:
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Program(program, choice, Path(folder)))


def run(device: Device) -> None:
    measure(device.build / "cli/gpuimg", device.choice, list(PARTS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    measure(arguments.program, arguments.device, arguments.parts or list(PARTS))
