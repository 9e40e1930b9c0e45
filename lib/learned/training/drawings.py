"""Pictures of what the photographs lack: text, gratings and sharp overlapping shapes."""

from __future__ import annotations

import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sensors import Pixels, Random, blur, log_uniform

OVERSAMPLING = 2


def random_colour(random: Random) -> Pixels:
    return np.asarray(np.clip(random.uniform(0, 255) + random.normal(0, 25, 3), 0, 255))


def grating(random: Random, y: Pixels, x: Pixels) -> Pixels:
    """Stripes or a weave from -1 to 1, which bend a little, as on cloth."""
    period, angle = OVERSAMPLING * log_uniform(random, 2.5, 20), random.uniform(0, np.pi)
    angle = random.choice([angle, angle, 0, np.pi / 2])
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    u = u + random.uniform(0, 12) * np.sin(v / random.uniform(25, 120) + u / 150)
    wave = np.sin(2 * np.pi * u / period)
    if random.random() < 0.3:
        wave = wave * np.sin(2 * np.pi * v / (period * random.uniform(1, 3)))
    return np.asarray(np.tanh(log_uniform(random, 0.7, 4) * wave))


def add_shape(canvas: Pixels, random: Random) -> None:
    """A shaded ellipse or rectangle. Small ones are the most frequent, as in natural scenes."""
    side = len(canvas)
    radius = min(side / 40 / random.uniform(0.002, 1) ** 0.55, side / 2)
    row, column = random.integers(side, size=2)
    box = tuple(slice(max(int(c - 1.5 * radius), 0), int(c + 1.5 * radius)) for c in (row, column))
    y, x = np.indices(canvas[box].shape[:2], np.float32)
    y, x = y + box[0].start - row, x + box[1].start - column
    angle = random.uniform(0, np.pi) * (random.random() < 0.8)
    u = (x * np.cos(angle) + y * np.sin(angle)) / radius
    v = (y * np.cos(angle) - x * np.sin(angle)) / (radius * log_uniform(random, 0.08, 1))
    inside = (np.hypot(u, v) if random.random() < 0.5 else np.maximum(abs(u), abs(v))) < 1
    shade = random.normal(0, 20) * u[inside] + random.normal(0, 10) * v[inside] ** 2
    if random.random() < 0.4:
        shade += log_uniform(random, 6, 70) * grating(random, y[inside], x[inside])
    canvas[box][inside] = random_colour(random) + shade[:, None]


def add_text(canvas: Pixels, random: Random) -> None:
    side = len(canvas)
    size = int(OVERSAMPLING * log_uniform(random, 8, 40))
    letters = list(string.ascii_letters + string.digits + " " * 12)
    lines = ["".join(random.choice(letters, 2 * side // size)) for _ in range(side // size)]
    ink = Image.new("L", (side, side))
    ImageDraw.Draw(ink).text((0, 0), "\n".join(lines), 255, ImageFont.load_default(size))
    cover = np.asarray(ink.rotate(random.choice([0, random.uniform(-40, 40)])))[..., None] / 255
    canvas += cover * (random_colour(random) - canvas)


def draw_picture(random: Random, side: int) -> Pixels:
    """RGB from 0 to 255."""
    canvas = np.full((OVERSAMPLING * side,) * 2 + (3,), random_colour(random), np.float32)
    has_text = random.random() < 0.2
    for _ in range(random.integers(20) if has_text else random.integers(150, 700)):
        add_shape(canvas, random)
    if has_text:
        add_text(canvas, random)
    soft = blur(canvas, log_uniform(random, 0.5, 1.8))[::OVERSAMPLING, ::OVERSAMPLING]
    return np.asarray(np.clip(soft, 0, 255))
