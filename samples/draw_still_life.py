#!/usr/bin/env python3
"""Prints a PPM: three balls on a chequered table, with white noise of deviation 25."""

import math
import random
import sys

WIDTH, HEIGHT = 384, 256
HORIZON = 96
NOISE = 25

Colour = tuple[float, ...]

# From back to front: centre, radius and colour.
BALLS = [
    (285, 112, 52, (60, 120, 215)),
    (110, 140, 72, (220, 70, 50)),
    (226, 192, 38, (235, 195, 60)),
]


def scaled(colour: Colour, light: float, glint: float = 0) -> Colour:
    return tuple(channel * light + glint for channel in colour)


def ball(x: float, y: float, colour: Colour) -> Colour:
    """The point (x, y) of a unit ball with wavy bands, lit from the upper left."""
    z = math.sqrt(1 - x * x - y * y)
    light = max(0.0, -0.45 * x - 0.55 * y + 0.7 * z)
    band = 0.78 if math.sin(14 * (y + 0.4 * x) + 3 * z) > 0.55 else 1
    return scaled(colour, band * (0.25 + 0.75 * light), 150 * light**60)


def table(x: float, y: float) -> Colour:
    depth = 260 / (y - HORIZON + 60)
    is_dark = (math.floor((x - WIDTH / 2) * depth / 70) + math.floor(depth * 2.5)) % 2
    light = 1.0
    for centre_x, centre_y, radius, _ in BALLS:
        away = math.hypot((x - centre_x) / radius - 0.35, ((y - centre_y) / radius - 0.9) * 3)
        light *= min(1.0, 0.45 + 0.55 * away**4)
    return scaled((120, 105, 90) if is_dark else (200, 190, 170), light)


def scene(x: float, y: float) -> Colour:
    for centre_x, centre_y, radius, colour in reversed(BALLS):
        if math.hypot(x - centre_x, y - centre_y) < radius:
            return ball((x - centre_x) / radius, (y - centre_y) / radius, colour)
    return table(x, y) if y > HORIZON else scaled((130, 160, 150), 1.15 - x / 900 - y / 400)


def main() -> None:
    generator = random.Random(1)
    pixels = bytearray()
    for y in range(HEIGHT):
        for x in range(WIDTH):
            points = [scene(x + dx, y + dy) for dx in (0.25, 0.75) for dy in (0.25, 0.75)]
            for values in zip(*points, strict=True):
                pixels.append(min(255, max(0, round(generator.gauss(sum(values) / 4, NOISE)))))
    sys.stdout.buffer.write(f"P6\n{WIDTH} {HEIGHT}\n255\n".encode() + pixels)


if __name__ == "__main__":
    main()
