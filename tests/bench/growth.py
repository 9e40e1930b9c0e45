"""How each command's time and memory grow with ten times the pixels, as whole processes.

Needs GNU time.
"""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from eyes import drawn_at
from library import Device, Pixels
from measure import heading
from objects import blurred_noise
from pictures import add_noise, photograph
from surfaces import gyroid

TABLES = "stats", "measure", "iris-segment", "pupil"
LAPLACIAN = Path(__file__).parents[2] / "samples/laplacian.txt"


def tiled(pixels: float) -> Pixels:
    side = round(pixels**0.5)
    return np.pad(add_noise(photograph(512, 512), 15), (0, side - 512), "symmetric")


def mask(pixels: float) -> Pixels:
    side = round(pixels**0.5)
    return np.pad(blurred_noise((512, 512), 6) > 0.5, (0, side - 512), "symmetric").view(np.uint8)


def eye(pixels: float) -> Pixels:
    return drawn_at(42, round((pixels * 4 / 3) ** 0.5), round((pixels * 3 / 4) ** 0.5)).image


def volume(points: float) -> Pixels:
    return gyroid(round(points ** (1 / 3)))


# Words, the smaller number of pixels, and what makes the input. The first sizes exceed the caches.
COMMANDS: list[tuple[str, float, Callable[[float], Pixels] | None]] = [
    ("dilate -r 15", 4e7, tiled),
    ("tophat -r 15 --shape square", 4e7, tiled),
    ("kurtosis -r 7 --depth 8", 2e7, tiled),
    ("calc (1-a)^2", 4e7, tiled),
    ("stats", 4e7, tiled),
    ("label", 4e6, mask),
    ("label --split", 4e6, mask),
    ("watershed --markers in.npy --mask in.npy", 4e6, mask),
    ("distance", 4e6, mask),
    ("fill", 4e6, tiled),
    ("reconstruct --height 20", 4e6, tiled),
    ("blur --sigma 2", 2e7, tiled),
    ("median --size 5x5", 2e7, tiled),
    ("threshold", 2e7, tiled),
    ("measure -q", 4e6, mask),
    ("project", 1.6e7, volume),
    ("denoise", 2e6, tiled),
    ("denoise --method learned", 2e6, tiled),
    ("heat --time 50", 4e6, tiled),
    (f"solve --boundary dirichlet --stencil {LAPLACIAN}", 4e6, tiled),
    ("iris-segment", 5e5, eye),
    ("pupil", 5e5, eye),
    ("domaincolor sin(z) --samples 1 --size {side}x{side}", 8e6, None),
    ("harmonics Y(7,3) -f glb --resolution {side}", 4e5, None),
    ("isosurface --level 0.1 -f glb", 1.6e7, volume),
]


def cost(device: Device, words: str, pixels: float, image: Pixels | None) -> tuple[float, float]:
    """The least compute_ms of three runs, and the peak memory in MB."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["time", "-f", "%M", "-o", "peak", str(device.build.resolve() / "cli/gpuimg")]
        command += words.format(side=round(pixels**0.5)).split()
        command += ["--no-server", "--device", device.choice, "--report", "report"]
        if image is not None:
            np.save(folder / "in.npy", image)
            command.append("in.npy")
        if "-f" not in words and words.split()[0] not in TABLES:
            command += ["-f", "npy" if image is not None else "ppm"]
        times = []
        for _ in range(3):
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
            report = json.loads((folder / "report").read_text())
            if report["device"] != device.name:
                raise SystemExit(f"the program ran on {report['device']}")
            times.append(report["compute_ms"])
        return min(times), int((folder / "peak").read_text()) / 1e3


def run(device: Device) -> None:
    heading("Ten times the pixels: compute_ms, and the process's peak in MB")
    for words, pixels, make in COMMANDS:
        small, large = (cost(device, words, n, make and make(n)) for n in (pixels, 10 * pixels))
        print(
            f"  {words[:20]:<21}{pixels:8.0e}"
            f"{small[0]:9.1f}{large[0]:9.1f} ({large[0] / small[0]:4.1f}x)"
            f"{small[1]:8.0f}{large[1]:7.0f}"
            f"  {(large[1] - small[1]) * 1e6 / (9 * pixels):5.1f} bytes a pixel",
            flush=True,
        )
