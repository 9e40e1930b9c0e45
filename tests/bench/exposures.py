"""The kinds of noise on which denoise is measured, each with random parameters.

A kind takes a scene, RGB from 0 to 255, and gives a noisy picture and its truth.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sensors import (
    Camera,
    PhotonCounter,
    Pixels,
    Random,
    blur,
    draw_cells,
    enlarge,
    jpeg,
    log_uniform,
    to_bytes,
)

Pair = tuple[Pixels, Pixels]
SIDE = 384


def psnr(result: Pixels, truth: Pixels) -> float:
    """The peak is 255 for bytes, and otherwise the truth's range."""
    peak = 255 if result.dtype == np.uint8 else np.ptp(truth)
    return float(10 * np.log10(peak**2 / max(np.mean((result - truth.astype(float)) ** 2), 1e-3)))


def crop(scene: Pixels, random: Random, zoom: float = 1) -> Pixels:
    """A part that has at most SIDE pixels a side once it is enlarged by `zoom`."""
    side = int(SIDE / zoom)
    top, left = (random.integers(max(length - side, 0) + 1) for length in scene.shape[:2])
    part = scene[top : top + side, left : left + side].astype(float)
    return part if zoom == 1 else np.asarray(np.clip(enlarge(part, zoom), 0, 255))


def grey(scene: Pixels) -> Pixels:
    return np.asarray(scene @ [0.299, 0.587, 0.114])


def camera(scene: Pixels, random: Random) -> Pair:
    """A camera that resolves all of the scene."""
    return Camera.at_random(random).shoot(crop(scene, random), random)


def soft_camera(scene: Pixels, random: Random) -> Pair:
    """A camera with more pixels than its lens resolves, as most have."""
    model = Camera.at_random(random)
    model = replace(model, electrons=min(model.electrons, 2000))
    return model.shoot(crop(scene, random, random.uniform(1.5, 3.5)), random)


def photons(scene: Pixels, random: Random) -> Pair:
    """The scene as a fluorescent specimen, behind a lens that blurs."""
    light = blur(grey(crop(scene, random)) ** 2, log_uniform(random, 0.5, 3))
    return PhotonCounter.at_random(random).count(light / np.quantile(light, 0.999), random)


def cells(_scene: Pixels, random: Random) -> Pair:
    """Drawn cells in place of the scene."""
    light = draw_cells(random, SIDE, log_uniform(random, 1, 4))
    return PhotonCounter.at_random(random).count(light, random)


def add_white(truth: Pixels, random: Random, sigma: float | Pixels) -> Pair:
    return to_bytes(truth + sigma * random.standard_normal(truth.shape)), truth


def white_grey(scene: Pixels, random: Random) -> Pair:
    return add_white(grey(crop(scene, random)), random, log_uniform(random, 5, 50))


def white_colour(scene: Pixels, random: Random) -> Pair:
    return add_white(crop(scene, random), random, log_uniform(random, 5, 50))


def unequal_channels(scene: Pixels, random: Random) -> Pair:
    return add_white(crop(scene, random), random, np.exp(random.uniform(1, 3.5, 3)))


def compressed(scene: Pixels, random: Random) -> Pair:
    """White noise, saved as JPEG."""
    truth = crop(scene, random, random.uniform(1, 2))
    truth = truth if random.random() < 0.6 else grey(truth)
    noisy, _ = add_white(truth, random, log_uniform(random, 8, 30))
    return jpeg(noisy, random.choice([50, 65, 80, 90])), truth


def enlarged(scene: Pixels, random: Random) -> Pair:
    """White noise, enlarged with the picture."""
    zoom = random.uniform(1.3, 3)
    truth = crop(scene, random)[: int(SIDE / zoom), : int(SIDE / zoom)]
    truth = truth if random.random() < 0.6 else grey(truth)
    noisy, _ = add_white(truth, random, log_uniform(random, 5, 25))
    return to_bytes(enlarge(noisy, zoom)), np.clip(enlarge(truth, zoom), 0, 255)


def clean(scene: Pixels, _random: Random) -> Pair:
    return scene, scene


KINDS: dict[str, Callable[[Pixels, Random], Pair]] = {
    kind.__name__.replace("_", " "): kind
    for kind in (
        camera,
        soft_camera,
        photons,
        cells,
        white_grey,
        white_colour,
        unequal_channels,
        compressed,
        enlarged,
        clean,
    )
}
