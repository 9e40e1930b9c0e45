"""denoise --method learned beside diffusion: its speed, its quality, and what it invents."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any

import denoising
import exposures
import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row
from pictures import add_noise, photograph
from sensors import Camera

METHODS = ("anisotropic", "learned")

# Those of the layers in lib/learned/network.c, on cells of 2, 4 and 8 pixels.
MULTIPLICATIONS_A_PIXEL = (
    (5 * 9 + 1) * 32 * 32 / 4
    + (4 * 9 * 64 * 64 + 2 * 4 * 32 * 64) / 16
    + (4 * 9 * 128 * 128 + 2 * 4 * 64 * 128) / 64
)


def both(device: Device, noisy: Pixels) -> list[Pixels]:
    image = device.upload(noisy)
    return [Job(device, "denoise", method=method)(image).download() for method in METHODS]


def print_row(name: str, values: list[float] | Pixels) -> None:
    print(f"  {name:<30}" + "".join(f"{value:9.2f}" for value in values), flush=True)


def bm3d_ms(clean: Pixels, noisy: Pixels) -> dict[str, float]:
    """The peer is told the noise."""
    torch, bm3d = optional("torch"), optional("bm3d_triton")
    if not (torch and bm3d):
        return {}
    there = torch.from_numpy(noisy).cuda()[None, None] / 255

    def denoised() -> Any:
        result = bm3d.denoise(there, sigma=25 / 255, two_step=True)
        torch.cuda.synchronize()
        return result

    if np.std(255 * denoised().cpu().numpy() - clean) > 25 / 2:
        raise SystemExit("bm3d-triton leaves most of the noise")
    return {"bm3d-triton": median_ms(denoised)}


def run_speed(device: Device) -> None:
    heading("The network on 8-bit images, with the estimate; rates count direct convolutions")
    grey = photograph(2160, 3840)
    images = {"grey": grey, "colour": np.dstack([grey, grey * 0.9, grey * 0.7])}
    job = Job(device, "denoise", method="learned")
    for name, clean in images.items():
        noisy = add_noise(clean, 25)
        ms = median_ms(partial(job, device.upload(noisy)))
        peers = bm3d_ms(clean, noisy) if device.is_gpu and name == "grey" else {}
        rate = 2 * MULTIPLICATIONS_A_PIXEL * grey.size / ms / 1e6
        row(f"3840x2160 {name}", ms, peers, f"{rate:.0f} GFLOP/s")
    if (cv2 := optional("cv2")) and not device.is_gpu:
        denoising.file_to_file(device, cv2, "learned")


def unseen_scenes(device: Device) -> None:
    """The photographs of $GPUIMG_TEST_DATA trained the network, so these are others."""
    cv2, samples = optional("cv2"), optional("skimage.data")
    if not (cv2 and samples):
        return
    heading("Mean PSNR in dB on simulated noise: noisy, diffusion, network")
    scenes = [samples.astronaut(), samples.coffee(), samples.chelsea(), samples.rocket()]
    data = Path(os.environ.get("GPUIMG_TEST_DATA", "."))
    scenes += [cv2.imread(str(path))[..., ::-1] for path in sorted(data.glob("denoise/kodim*.png"))]
    random = np.random.default_rng(1)
    sets = {kind: [make(s, random) for s in 4 * scenes] for kind, make in exposures.KINDS.items()}
    sets["clean"] = [(scene, scene) for scene in scenes]
    sets["micrographs"] = denoising.counted_micrographs(cv2, data, random)
    for kind, pairs in sets.items():
        scores = [[exposures.psnr(r, t) for r in (n, *both(device, n))] for n, t in pairs]
        if scores:
            print_row(kind, np.mean(scores, axis=0))


def flat_fields(device: Device) -> None:
    heading("What remains on a flat field, in deviations of the noise: RMS, then the extreme")
    random = np.random.default_rng(1)
    fields = {
        "white noise": add_noise(np.full((512, 512), 128), 25),
        "5 photons": random.poisson(5, (512, 512)).astype(np.float32),
        "camera": Camera(electrons=300).shoot(np.full((512, 512, 3), 110.0), random)[0],
    }
    for name, noisy in fields.items():
        mean = noisy.mean(axis=(0, 1))
        rests = [(r - mean) / np.std(noisy - mean) for r in both(device, noisy)]
        print_row(name, [*(np.sqrt(np.mean(r**2)) for r in rests), *(abs(r).max() for r in rests)])


def faint_spots(device: Device) -> None:
    heading(
        "What is kept of Gaussian spots of sigma 1.5, by their height over the noise: peak, sum"
    )
    squares = np.square(np.indices((48, 48)) - 24).sum(axis=0)
    spot, aperture = np.exp(-squares / (2 * 1.5**2)), squares <= 6**2
    for height in (1, 2, 4, 8, 100):
        noisy = np.tile(height * spot, (12, 12)) + np.random.default_rng(1).normal(size=(576, 576))
        results = [r.reshape(12, 48, 12, 48) for r in both(device, noisy.astype(np.float32))]
        means = [r.mean(axis=(0, 2)) / height for r in results]
        sums = [m[aperture].sum() / spot[aperture].sum() for m in means]
        print_row(str(height), [*(m[24, 24] for m in means), *sums])


def bias(device: Device) -> None:
    heading("Change of the mean within bands of photons, in percent")
    levels = (0.5, 2, 10, 100, 1000)
    truth = np.tile(np.repeat(levels, 128), (640, 1))
    noisy = np.random.default_rng(1).poisson(truth).astype(np.float32)
    results = both(device, noisy)
    for index, level in enumerate(levels):
        band = np.s_[:, 128 * index + 16 : 128 * index + 112]
        print_row(str(level), [100 * (r[band].mean() / noisy[band].mean() - 1) for r in results])


def run_quality(device: Device) -> None:
    unseen_scenes(device)
    print("\nEach pair of figures below is diffusion's, then the network's.")
    flat_fields(device)
    faint_spots(device)
    bias(device)
