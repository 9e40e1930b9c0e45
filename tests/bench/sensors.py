"""Simulated cameras and photon counters, for the tests and benchmarks of denoise.

Each gives a noisy picture and its truth: the picture that averaging many exposures would give.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

Pixels = NDArray[Any]
Random = np.random.Generator

TO_YCBCR = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]]
)


def blur(image: Pixels, sigma: float) -> Pixels:
    return np.asarray(ndimage.gaussian_filter(image, (sigma, sigma, 0)[: image.ndim]))


def enlarge(image: Pixels, factor: float) -> Pixels:
    factors = (factor, factor, 1)[: image.ndim]
    layers = np.atleast_3d(image).astype(float).transpose(2, 0, 1)
    zoomed = [ndimage.zoom(layer, factor, grid_mode=True, mode="reflect") for layer in layers]
    return np.dstack(zoomed) if len(factors) == 3 else np.asarray(zoomed[0])


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def to_bytes(image: Pixels) -> Pixels:
    return np.asarray(np.clip(np.rint(image), 0, 255), np.uint8)


def quantise_blocks(plane: Pixels, steps: Pixels) -> Pixels:
    height, width = plane.shape
    padded = np.pad(plane, ((0, -height % 8), (0, -width % 8)), mode="edge")
    blocks = padded.reshape(len(padded) // 8, 8, -1, 8)
    steps = steps[:, None, :]
    coefficients = np.rint(fft.dctn(blocks, axes=(1, 3), norm="ortho") / steps) * steps
    restored = fft.idctn(coefficients, axes=(1, 3), norm="ortho")
    return np.asarray(restored.reshape(padded.shape)[:height, :width])


def jpeg(image: Pixels, quality: float, subsampling: tuple[int, int] = (2, 2)) -> Pixels:
    """What JPEG loses. The quantisation steps approximate the standard's example tables."""
    scale = 50 / quality if quality < 50 else 2 - quality / 50
    frequency = np.hypot(*np.mgrid[:8, :8])
    luma_steps = np.maximum(np.rint(scale * np.clip(11 + 1.55 * frequency**2, 0, 105)), 1)
    chroma_steps = np.maximum(np.rint(scale * np.clip(17 + 1.1 * frequency**3, 0, 99)), 1)
    if image.ndim == 2:
        return to_bytes(quantise_blocks(image - 128.0, luma_steps) + 128)

    height, width = image.shape[:2]
    down, across = subsampling
    padded = np.pad(image, ((0, -height % down), (0, -width % across), (0, 0)), mode="edge")
    luma, *chromas = (padded @ TO_YCBCR.T).transpose(2, 0, 1)
    planes = [quantise_blocks(luma - 128, luma_steps) + 128]
    for chroma in chromas:
        small = chroma.reshape(len(chroma) // down, down, -1, across).mean(axis=(1, 3))
        coded = quantise_blocks(small, chroma_steps)
        planes.append(ndimage.zoom(coded, subsampling, order=1, grid_mode=True, mode="nearest"))
    return to_bytes(np.dstack(planes) @ np.linalg.inv(TO_YCBCR).T)[:height, :width]


def bayer_sites(shape: tuple[int, ...]) -> Pixels:
    """For each pixel and colour: whether the sensor measures that colour there."""
    y, x = np.indices(shape[:2]) % 2
    return np.asarray((y + x)[..., None] == np.arange(3))


def demosaic(raw: Pixels, shares_detail: bool) -> Pixels:
    """Bilinear interpolation, of red and blue themselves or of their differences from green."""
    sites = bayer_sites(raw.shape)
    cross = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
    square = np.outer([1, 2, 1], [1, 2, 1]) / 4
    green = ndimage.convolve(raw * sites[..., 1], cross, mode="mirror")
    if shares_detail:
        curvature = np.zeros((5, 5))
        curvature[2, ::2] = curvature[::2, 2] = -1 / 8
        curvature[2, 2] = 1 / 2
        green += ~sites[..., 1] * ndimage.convolve(raw, curvature, mode="mirror")
    base = green if shares_detail else 0
    red, blue = (
        base + ndimage.convolve((raw - base) * sites[..., colour], square, mode="mirror")
        for colour in (0, 2)
    )
    return np.dstack([red, green, blue])


@dataclass(frozen=True)
class Camera:
    """A colour camera at high ISO, from linear light to its JPEG."""

    electrons: float = 600  # in a white green pixel
    read_noise: float = 2  # in electrons
    white_balance: tuple[float, float, float] = (2, 1, 1.6)
    crosstalk: float = 0.2  # which the colour matrix undoes
    shares_detail: bool = True
    contrast: float = 0.3  # of the tone curve
    chroma_blur: float = 0  # the camera's own noise reduction, in pixels
    luma_blur: float = 1.1  # the same, in flat areas alone
    luma_smoothing: float = 0  # how much of that blur is mixed in
    sharpening: float = 0.5
    quality: float = 92  # 0 stands for a lossless file
    subsampling: tuple[int, int] = (1, 2)

    @staticmethod
    def at_random(random: Random) -> Camera:
        reduces_noise = random.random() < 0.6
        return Camera(
            electrons=log_uniform(random, 150, 5000),
            read_noise=random.uniform(0.7, 3),
            white_balance=(random.uniform(1.3, 2.4), 1, random.uniform(1.3, 2.6)),
            crosstalk=random.uniform(0.05, 0.35),
            shares_detail=random.random() < 0.75,
            contrast=random.uniform(0, 0.6),
            chroma_blur=reduces_noise * random.uniform(1, 4),
            luma_blur=random.uniform(0.8, 2),
            luma_smoothing=reduces_noise * random.uniform(0.3, 1),
            sharpening=random.uniform(0, 1),
            quality=random.choice([0, 75, 85, 90, 94, 97]),
            subsampling=[(1, 1), (1, 2), (2, 2)][random.integers(3)],
        )

    def colour_matrix(self) -> Pixels:
        return (1 - self.crosstalk) * np.eye(3) + self.crosstalk / 3

    def develop(self, raw: Pixels) -> Pixels:
        """From a white-balanced mosaic to YCbCr."""
        linear = demosaic(raw, self.shares_detail) @ np.linalg.inv(self.colour_matrix()).T
        # The curve has a straight foot, as sRGB has, which continues below black.
        tone = np.where(linear < 0.018, 4.5 * linear, 1.099 * np.abs(linear) ** 0.45 - 0.099)
        bounded = np.clip(tone, 0, 1)
        tone += self.contrast * bounded * (1 - bounded) * (2 * bounded - 1)
        return np.asarray(255 * tone @ TO_YCBCR.T)

    def finish(self, ycbcr: Pixels, flatness: Pixels) -> Pixels:
        luma = ycbcr[..., 0]
        luma = luma + self.luma_smoothing * flatness * (blur(luma, self.luma_blur) - luma)
        luma += self.sharpening * (luma - blur(luma, 1))
        chroma = blur(ycbcr[..., 1:], self.chroma_blur)
        return np.asarray(np.clip(np.dstack([luma, chroma]) @ np.linalg.inv(TO_YCBCR).T, 0, 255))

    def shoot(self, scene: Pixels, random: Random) -> tuple[Pixels, Pixels]:
        """Takes RGB from 0 to 255."""
        light = (np.clip(scene, 0, 255) / 255) ** 2 @ self.colour_matrix().T
        sites = bayer_sites(scene.shape)
        per_white = self.electrons / (sites @ self.white_balance)
        expected = (light * sites).sum(axis=2) * per_white
        counted = random.poisson(expected) + random.normal(0, self.read_noise, expected.shape)
        clean, noisy = (self.develop(raw / per_white) for raw in (expected, counted))
        slope = ndimage.gaussian_gradient_magnitude(clean[..., 0], 1)
        flatness = 1 / (1 + (slope / 4) ** 2)
        picture = self.finish(noisy, flatness)
        saved = jpeg(picture, self.quality, self.subsampling) if self.quality else to_bytes(picture)
        return saved, self.finish(clean, flatness)


@dataclass(frozen=True)
class PhotonCounter:
    """A microscope's camera or photomultiplier."""

    peak: float = 100  # photons in the brightest pixel
    background: float = 0  # photons in every pixel
    gain: float = 1  # sample units for each photon
    gain_variance: float = 0  # relative, from photon to photon
    read_noise: float = 0  # in photons
    offset: float = 0  # in sample units
    maxval: int = 65535

    @staticmethod
    def at_random(random: Random) -> PhotonCounter:
        """A confocal microscope that writes 8 bits, or a widefield camera that writes 16."""
        if random.random() < 0.5:
            peak = log_uniform(random, 8, 200)
            return PhotonCounter(
                peak=peak,
                background=peak * log_uniform(random, 0.001, 0.05),
                gain=random.uniform(130, 280) / peak,
                gain_variance=random.uniform(0, 0.5),
                read_noise=random.uniform(0, 0.15),
                offset=random.choice([0, 2, 6]),
                maxval=255,
            )
        peak = log_uniform(random, 8, 1500)
        return PhotonCounter(
            peak=peak,
            background=peak * log_uniform(random, 0.003, 0.5),
            gain=log_uniform(random, 0.5, 12),
            read_noise=random.uniform(0.8, 4),
            offset=random.choice([100, 400, 1600]),
        )

    def count(self, scene: Pixels, random: Random) -> tuple[Pixels, Pixels]:
        """Takes light from 0 to 1."""
        expected = self.peak * np.maximum(scene, 0) + self.background
        photons = random.poisson(expected).astype(float)
        if self.gain_variance:
            photons = random.gamma(photons / self.gain_variance, self.gain_variance)
        photons += random.normal(0, self.read_noise, scene.shape)
        noisy, truth = (
            np.clip(self.offset + self.gain * counts, 0, self.maxval)
            for counts in (photons, expected)
        )
        return np.rint(noisy).astype("u1" if self.maxval < 256 else "u2"), truth


def draw_cells(random: Random, side: int, softness: float) -> Pixels:
    """Nuclei, filaments and spots on a dark ground, from 0 to 1, blurred by `softness` pixels."""
    y, x = np.mgrid[:side, :side]
    grain = blur(random.standard_normal((side, side)), 2)
    scene = np.zeros((side, side))
    for _ in range(random.integers(1, 3 + side**2 // 6000)):
        (row, column), (tall, wide) = random.uniform(0, side, 2), random.uniform(10, 35, 2)
        inside = np.hypot((y - row) / tall, (x - column) / wide) < 1
        scene[inside] = random.uniform(0.15, 0.6) * (1 + 1.5 * grain[inside])
    for _ in range(random.integers(side // 4)):
        heading = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.04, side // 2))
        path = random.uniform(0, side, (2, 1)) + np.cumsum([np.sin(heading), np.cos(heading)], 1)
        scene[tuple(path.astype(int) % side)] += random.uniform(0.1, 0.5) * softness
    spots = random.integers(side, size=(2, random.integers(side // 3)))
    scene[tuple(spots)] += random.uniform(1, 4, spots.shape[1]) * softness**2
    scene = blur(scene, softness) + random.uniform(0, 0.6) * blur(scene, 12)
    return np.asarray(scene / np.quantile(scene, 0.999))
