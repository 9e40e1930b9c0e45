"""Pictures and measures that the tests of denoise share."""

import numpy as np


def scene(height, width, channels=1):
    """A ramp, a disk and stripes, from 30 to 225."""
    y, x = np.mgrid[:height, :width]
    layers = [
        50
        + (60 - 25 * c) * x / width
        + (95 - 30 * c) * (np.hypot(x - 0.4 * width, y - 0.5 * height) < 0.3 * min(height, width))
        + 20 * np.sin((x + 2 * y) / 3) * (x > 0.75 * width)
        for c in range(channels)
    ]
    return np.dstack(layers) if channels > 1 else layers[0]


def add_noise(clean, sigma, seed=1):
    noise = np.random.default_rng(seed).normal(0, sigma, clean.shape)
    return np.clip(np.rint(clean + noise), 0, 255).astype(np.uint8)


def psnr(result, clean):
    return 10 * np.log10(255**2 / np.mean((result.astype(float) - clean) ** 2))


def report(gpuimg, line, image):
    np.save("in.npy", image)
    return gpuimg.lines(f"denoise {line} in.npy -o out.npy --report -")[0]
