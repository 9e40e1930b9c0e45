"""denoise with no options, beside peers that are told the noise and tuned for it."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import exposures
import numpy as np
from filters import apply, volume_shape
from library import Device, Job, Pixels, Volume
from measure import heading, median_ms, optional, row
from pictures import add_noise, photograph
from sensors import Camera, PhotonCounter, Random, blur

Denoiser = Callable[[Pixels], Pixels]


def score(denoiser: Denoiser, pairs: list[tuple[Pixels, Pixels]]) -> float:
    results = ((np.clip(np.rint(denoiser(noisy)), 0, 255), clean) for noisy, clean in pairs)
    return float(np.mean([exposures.psnr(got.astype(np.uint8), clean) for got, clean in results]))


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

    def ours(method: str, noisy: Pixels) -> Pixels:
        return Job(device, "denoise", method=method)(device.upload(noisy)).download()

    for name, pictures in picture_sets(cv2, samples).items():
        for sigma in (15, 25, 50):
            pairs = [(add_noise(clean, sigma, seed), clean) for seed, clean in enumerate(pictures)]
            entrants: dict[str, list[Denoiser]] = {
                "gpuimg": [partial(ours, "anisotropic")],
                "learned": [partial(ours, "learned")],
            }
            scores = [
                f"{entrant} {max(score(denoiser, pairs) for denoiser in settings):.2f}"
                for entrant, settings in (entrants | peers(restoration, sigma)).items()
            ]
            print(f"  {f'{name}, sigma {sigma}':<30}" + "   ".join(scores), flush=True)


def counted_micrographs(cv2: Any, data: Path, random: Random) -> list[exposures.Pair]:
    """The larger micrographs, each under six photon counters."""
    pairs = []
    for path in sorted(data.glob("microscopy/xy_*bit*__*.tif")):
        light = blur(cv2.imread(str(path), cv2.IMREAD_ANYDEPTH).astype(float), 1.5)
        for _ in range(6 if min(light.shape) >= 128 and "binary" not in path.name else 0):
            counter = PhotonCounter.at_random(random)
            pairs.append(counter.count((light - light.min()) / np.ptp(light), random))
    return pairs


def simulated_pairs(cv2: Any, data: Path) -> dict[str, list[exposures.Pair]]:
    """A quarter of the photographs, and the micrographs."""
    random = np.random.default_rng(1)
    scenes = [cv2.imread(str(path))[..., ::-1] for path in sorted(data.glob("photos/*.jpg"))[1::4]]
    sets = {kind: [make(s, random) for s in scenes] for kind, make in exposures.KINDS.items()}
    sets["micrographs"] = counted_micrographs(cv2, data, random)
    return sets


def simulated_quality(device: Device, cv2: Any, data: Path) -> None:
    heading("Mean PSNR in dB on simulated noise; explicit is each picture's best --noise")

    def scores(noisy: Pixels, truth: Pixels) -> list[float]:
        deviation = np.sqrt(np.mean((noisy - truth.astype(float)) ** 2))
        settings = [{}, *({"noise": deviation * 1.2**power} for power in range(-2, 7))]
        image = device.upload(noisy)
        results = [noisy, *(Job(device, "denoise", **s)(image).download() for s in settings)]
        before, automatic, *explicit = (exposures.psnr(result, truth) for result in results)
        return [before, automatic, max(explicit)]

    for kind, pairs in simulated_pairs(cv2, data).items():
        before, automatic, explicit = np.mean([scores(*pair) for pair in pairs], axis=0)
        print(f"  {kind:<20}noisy {before:.2f}   gpuimg {automatic:.2f}   explicit {explicit:.2f}")


def high_iso(height: int, width: int) -> Pixels:
    """A colour photograph whose sides are multiples of 4."""
    scene = np.dstack([photograph(height // 4, width // 4) * tint for tint in (1, 0.9, 0.7)])
    return np.tile(Camera().shoot(scene, np.random.default_rng(1))[0], (4, 4, 1))


def file_to_file(device: Device, cv2: Any, method: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, target, peak = (f"{folder}/{name}" for name in ("in.jpg", "out.png", "peak"))
        cv2.imwrite(source, high_iso(3000, 4000))
        program = [str(device.build / "cli/gpuimg"), "denoise", "--device", device.choice]
        program += ["--method", method]
        line = ["/usr/bin/time", "-f%M", "-o", peak] if Path("/usr/bin/time").exists() else []
        ms = median_ms(partial(subprocess.run, [*line, *program, source, "-o", target], check=True))
        theirs = median_ms(
            lambda: cv2.imwrite(target, cv2.fastNlMeansDenoisingColored(cv2.imread(source))), runs=1
        )
        memory = f"{int(Path(peak).read_text()) / 1000:.0f} MB" if line else ""
        row("4000x3000 camera, file to file", ms, {"OpenCV's non-local means": theirs}, memory)


def run_speed(device: Device) -> None:
    heading("Denoising 8-bit images, with the estimate; white noise has a sigma of 25")
    restoration = optional("skimage.restoration")
    grey = photograph(2160, 3840)
    images = {
        "512x512 grey": add_noise(photograph(512, 512), 25),
        "3840x2160 grey": add_noise(grey, 25),
        "3840x2160 colour": add_noise(np.dstack([grey, grey * 0.9, grey * 0.7]), 25),
        "3840x2160 camera": high_iso(2160, 3840),
    }
    job = Job(device, "denoise")
    for name, noisy in images.items():
        rivals = peers(restoration, 25) if restoration and len(noisy) == 512 else {}
        times = {rival: median_ms(partial(f[0], noisy)) for rival, f in rivals.items()}
        ms = median_ms(partial(job, device.upload(noisy)))
        row(name, ms, times, f"{job.figure('iterations'):.0f} iterations")
    shape = volume_shape(device)
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    bodies = np.sin(x / 9) + np.sin(y / 11) + np.sin(z / 7) > 0.5
    volume = Volume(device, bodies + np.random.default_rng(1).standard_normal(shape, "f4") / 4)
    row(f"{'x'.join(map(str, shape[::-1]))} floats", median_ms(partial(apply, job, volume)), {})
    if (cv2 := optional("cv2")) and not device.is_gpu:
        file_to_file(device, cv2, "anisotropic")


def run_quality(device: Device) -> None:
    modules = [optional(name) for name in ("cv2", "skimage.data", "skimage.restoration")]
    if all(modules):
        quality(device, *modules)
    if modules[0] and (data := os.environ.get("GPUIMG_TEST_DATA")):
        simulated_quality(device, modules[0], Path(data))
