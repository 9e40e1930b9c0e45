#!/usr/bin/env python3
"""Draws cells.png: bright cells with dark nuclei, and specks, on an unevenly lit ground.

Only integers and a generator of its own are used, so that the picture is the same everywhere:

    ./draw_cells.py | gpuimg convert -o cells.png
"""

import sys

WIDTH, HEIGHT = 320, 240


class Dice:
    """The linear congruential generator of Park and Miller."""

    def __init__(self) -> None:
        self.state = 2026

    def roll(self, low: int, high: int) -> int:
        self.state = self.state * 48271 % 2147483647
        return low + self.state % (high - low + 1)


def paint_disk(layer: list[list[int]], x: int, y: int, radius: int, level: int) -> None:
    for row in range(max(y - radius, 0), min(y + radius + 1, HEIGHT)):
        for column in range(max(x - radius, 0), min(x + radius + 1, WIDTH)):
            if (column - x) ** 2 + (row - y) ** 2 <= radius * (radius + 1):
                layer[row][column] = level


def draw_objects() -> list[list[int]]:
    dice = Dice()
    layer = [[0] * WIDTH for _ in range(HEIGHT)]
    for top in range(0, HEIGHT, 40):
        for left in range(0, WIDTH, 40):
            x, y = left + dice.roll(15, 25), top + dice.roll(15, 25)
            radius = dice.roll(8, 14)
            paint_disk(layer, x, y, radius, dice.roll(90, 130))
            paint_disk(layer, x + dice.roll(-1, 1), y + dice.roll(-1, 1), radius // 4, 30)
    for _ in range(120):
        paint_disk(layer, dice.roll(0, WIDTH), dice.roll(0, HEIGHT), dice.roll(0, 1), 135)
    return layer


def lighting(x: int, y: int) -> int:
    return 120 - ((x - 70) ** 2 + (y - 60) ** 2) // 850


def main() -> None:
    layer = draw_objects()
    pixels = bytes(lighting(x, y) + layer[y][x] for y in range(HEIGHT) for x in range(WIDTH))
    sys.stdout.buffer.write(f"P5\n{WIDTH} {HEIGHT}\n255\n".encode() + pixels)


if __name__ == "__main__":
    main()
