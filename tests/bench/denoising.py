"""denoise with no options, beside peers that are told the noise and tuned for it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row
from pictures import add_noise, photograph

Denoiser = Callable[[Pixels], Pixels]


def psnr(result: Pixels, clean: Pixels) -> float:
    error = np.clip(np.rint(result), 0, 255) - clean.astype(np.float64)
    return float(10 * np.log10(255**2 / np.mean(error**2)))


def score(denoiser: Denoiser, pairs: list[tuple[Pixels, Pixels]]) -> float:
    return float(np.mean([psnr(denoiser(noisy), clean) for noisy, clean in pairs]))


def picture_sets(cv2: Any, samples: Any) -> dict[str, list[Pixels]]:
    grey = [
        cv2.cvtColor(load(), cv2.COLOR_RGB2GRAY)
        for load in (samples.astronaut, samples.coffee, samples.chelsea)
    ]
    sets = {"scikit-image's": [*grey, samples.camera(), samples.coins(), samples.brick()]}
    folder = Path(os.environ.get("GPUIMG_TEST_DATA", "."), "denoise/Set12")
    if paths := sorted(folder.glob("*.png")):
        sets["Set12"] = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    return sets


def peers(restoration: Any, sigma: float) -> dict[str, list[Denoiser]]:
    """Each with several settings, of which the best for a set of pictures counts."""

    def tv(weight: float, noisy: Pixels) -> Pixels:
        return np.asarray(
            restoration.denoise_tv_chambolle(noisy.astype("f4"), weight=weight * sigma)
        )

    def means(noisy: Pixels) -> Pixels:
        return np.asarray(
            restoration.denoise_nl_means(noisy.astype("f4"), 5, 6, 0.6 * sigma, sigma=sigma)
        )

    return {"TV": [partial(tv, weight) for weight in (0.65, 0.8, 0.95)], "non-local means": [means]}


def quality(device: Device, cv2: Any, samples: Any, restoration: Any) -> None:
    heading("Mean PSNR in dB, with the noise rounded and clipped to 8 bits")
    job = Job(device, "denoise")
    for name, pictures in picture_sets(cv2, samples).items():
        for sigma in (15, 25, 50):
            pairs = [(add_noise(clean, sigma, seed), clean) for seed, clean in enumerate(pictures)]
            entrants: dict[str, list[Denoiser]] = {
                "gpuimg": [lambda noisy: job(device.upload(noisy)).download()]
            }
            scores = [
                f"{entrant} {max(score(denoiser, pairs) for denoiser in settings):.2f}"
                for entrant, settings in (entrants | peers(restoration, sigma)).items()
            ]
            print(f"  {f'{name}, sigma {sigma}':<30}" + "   ".join(scores), flush=True)


def run_speed(device: Device) -> None:
    heading("Denoising 8-bit grey with noise of sigma 25")
    restoration = optional("skimage.restoration")
    for side in (512, 4096):
        noisy = add_noise(photograph(side, side), 25)
        job = Job(device, "denoise")
        times = {}
        if restoration and side == 512:
            times = {
                name: median_ms(partial(f[0], noisy)) for name, f in peers(restoration, 25).items()
            }
        ms = median_ms(partial(job, device.upload(noisy)))
        row(f"{side}x{side}", ms, times, f"{job.figure('iterations'):.0f} iterations")


def run_quality(device: Device) -> None:
    modules = [optional(name) for name in ("cv2", "skimage.data", "skimage.restoration")]
    if all(modules):
        quality(device, *modules)
