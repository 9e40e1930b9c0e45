"""Tikhonov restoration beside the DCT and CG, and one sweep of a stencil beside a copy."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row
from pictures import noisy_photograph

MU = 1e-3
LAPLACIAN = np.array([[0.0, 1, 0], [1, -4, 1], [0, 1, 0]])


def symbol(side: int) -> Pixels:
    """The eigenvalues of minus the Laplacian, on the unit square."""
    line = (2 - 2 * np.cos(np.pi * np.arange(side) / side)) * side**2
    return np.asarray(line[:, None] + line)


def relative_error(ours: Pixels, exact: Pixels) -> float:
    return float(np.linalg.norm(ours - exact) / np.linalg.norm(exact))


def cupy_peers(cupy: Any, image: Pixels, divisor: Pixels, exact: Pixels) -> dict[str, float]:
    """CG gets the matrix in CSR form, and runs once, to a relative residual of 1e-6."""
    fft: Any = optional("cupyx.scipy.fft")
    sparse: Any = optional("cupyx.scipy.sparse")
    linalg: Any = optional("cupyx.scipy.sparse.linalg")
    side = len(image)
    b, eigenvalues = cupy.asarray(image), cupy.asarray(divisor)

    def by_dct() -> Any:
        result = fft.idctn(fft.dctn(b) / eigenvalues)
        cupy.cuda.runtime.deviceSynchronize()
        return result

    centre = cupy.full(side, 2, np.float32)
    centre[[0, -1]] = 1
    beside = cupy.full(side - 1, -1, np.float32)
    line = sparse.diags([beside, centre, beside], [-1, 0, 1]) * (MU * side**2)
    one = sparse.identity(side, np.float32)
    matrix = sparse.kron(line + one, one, "csr") + sparse.kron(one, line, "csr")
    linalg.cg(matrix, b.ravel(), maxiter=2)
    start = time.perf_counter()
    by_cg = linalg.cg(matrix, b.ravel(), rtol=1e-6)[0]
    cupy.cuda.runtime.deviceSynchronize()
    cg_ms = (time.perf_counter() - start) * 1e3
    error = relative_error(by_cg.get().reshape(side, side), exact)
    if relative_error(by_dct().get(), exact) > 1e-4:
        raise SystemExit("CuPy's DCT: the results differ")
    return {"CuPy's DCT": median_ms(by_dct), f"CuPy's CG, with error {error:.1g},": cg_ms}


def tikhonov(device: Device, fft: Any, side: int) -> None:
    image = noisy_photograph(side)
    divisor = 1 + MU * symbol(side)
    exact = fft.idctn(fft.dctn(image.astype(np.float64), workers=-1) / divisor, workers=-1)
    divisor = divisor.astype(np.float32)
    job = Job(device, "denoise", method="tikhonov", mu=MU)
    work = partial(job, device.upload(image))
    error = relative_error(work().download(), exact)
    if error > 1e-4:
        raise SystemExit(f"Tikhonov: the error is {error}")

    def by_dct() -> object:
        return fft.idctn(fft.dctn(image, workers=-1) / divisor, workers=-1)

    peers: dict[str, float] = {}
    if not device.is_gpu:
        peers["SciPy's DCT"] = median_ms(by_dct, 1)
    elif side == 4096 and (cupy := optional("cupy")):
        peers = cupy_peers(cupy, image, divisor, exact)
    remark = f"error {error:.1g}, cycles {job.figure('iterations'):.0f}"
    row(f"Tikhonov {side}x{side}", median_ms(work, 1), peers, remark)


def sweep(device: Device) -> None:
    image = np.random.default_rng(3).random((16384, 16384), np.float32)
    array = device.upload(image)
    copy_ms = median_ms(array.copy)
    for name, stencil in {"five": LAPLACIAN, "nine": np.pad([[9.0]], 1) / 3 - 1 / 3}.items():
        work: Callable[[], Any] = partial(Job(device, "solve", stencil=stencil, apply=None), array)
        corner = image[-66:, -66:].astype(np.float64)
        expected = sum(w * corner[y : y + 64, x : x + 64] for (y, x), w in np.ndenumerate(stencil))
        if not np.allclose(work().download()[-65:-1, -65:-1], expected, atol=1e-5):
            raise SystemExit("sweep: the results differ")
        ms = median_ms(work)
        row(
            f"{name}-point sweep on 1 GiB",
            ms,
            {"copy": copy_ms},
            f"{copy_ms / ms:.0%} of its bandwidth",
        )


def run(device: Device) -> None:
    heading(f"Solvers, in floats; mu = {MU}")
    if fft := optional("scipy.fft"):
        for side in (4096, 4099):
            tikhonov(device, fft, side)
    sweep(device)
