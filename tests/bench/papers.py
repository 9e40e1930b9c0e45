"""The measurements of the two papers on solvers, repeated."""

from __future__ import annotations

import shutil
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row
from pictures import noisy_photograph, photograph
from solvers import MU, relative_error, symbol

ERROR = 5e-4
SIDES = (16, 64, 256, 1024)


def restoration_table(device: Device, fft: Any) -> None:
    heading(f"Tikhonov with the approximate blur, mu = {MU}, to an error of {ERROR}")
    for side in SIDES:
        image = noisy_photograph(side)
        blur = 1 - symbol(side) / side**2 / 8
        exact = fft.idctn(fft.dctn(image.astype(np.float64)) * blur / (blur + MU * symbol(side)))
        array = device.upload(image)
        for solver in ("jacobi", "gauss-seidel", "cg", "multigrid"):
            job = Job(
                device, "denoise", method="tikhonov", mu=MU, blur="approx", solver=solver, tol=ERROR
            )
            error = relative_error(job(array).download(), exact)
            if error > ERROR:
                raise SystemExit(f"{solver}: the error is {error}")
            iterations = job.figure("iterations")
            ms = median_ms(partial(job, array), runs=1 if iterations > 1000 else 3)
            row(
                f"{side}x{side}, {solver}",
                ms,
                {},
                f"{iterations:.0f} iterations, error {error:.1g}",
            )


def in_octave(device: Device) -> None:
    binding = device.build / "lib/octave"
    if not shutil.which("octave-cli") or not any(binding.glob("*.mex")):
        return
    heading("The same from GNU Octave, beside its backslash")
    script = f"backslash ({list(SIDES)}, {MU}, {ERROR}, '{device.choice}')"
    paths = ["--path", str(binding), "--path", str(Path(__file__).parent)]
    command = ["octave-cli", "--quiet", "--norc", "--no-history", *paths, "--eval", script]
    for line in subprocess.run(
        command, check=True, capture_output=True, text=True
    ).stdout.splitlines():
        side, whole, resident, backslash = map(float, line.split())
        remark = f"{resident:.3g} ms on a handle"
        row(f"{side:.0f}x{side:.0f}, the whole call", whole, {"backslash": backslash}, remark)


def quantized_steps(device: Device) -> None:
    heading("Ten Jacobi iterations on 128x128; the largest error against floats, of 255")
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    cases: dict[str, tuple[str, Pixels, dict[str, Any]]] = {
        "diffusion": ("denoise", noisy_photograph(128), {"time": 2, "steps": 1}),
        "heat": ("heat", photograph(128, 128) / np.float32(255), {"time": 1, "steps": 1}),
        "smooth heat x100": (
            "heat",
            np.exp(-4 * (x * x + y * y), dtype="f4"),
            {"time": 100, "steps": 100},
        ),
    }
    for name, (operation, image, options) in cases.items():
        array = device.upload(image)
        results = {}
        for precision in ("f32", "q16", "q8"):
            job = Job(
                device, operation, solver="jacobi", iterations=10, precision=precision, **options
            )
            results[precision] = job(array).download()
            error = 255 * np.abs(results[precision] - results["f32"]).max()
            row(
                f"{name}, {precision}",
                median_ms(partial(job, array), 0.1),
                {},
                f"error {error:.2g}",
            )


def run(device: Device) -> None:
    if fft := optional("scipy.fft"):
        restoration_table(device, fft)
    in_octave(device)
    quantized_steps(device)
