#!/usr/bin/env python3
"""Computes an orbital, and prints it as a Gaussian CUBE file.

./orbitals.py benzene                       the highest occupied orbital in Hückel's theory
./orbitals.py hydrogen N L M [real|imag]    one part of the wave function with e^(i M phi)
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

Point = tuple[float, float, float]
Wave = Callable[[float, float, float], float]


def laguerre(degree: int, order: int, x: float) -> float:
    return sum(
        math.comb(degree + order, degree - k) * (-x) ** k / math.factorial(k)
        for k in range(degree + 1)
    )


def legendre_derivative(degree: int, order: int, x: float) -> float:
    """The Legendre polynomial, differentiated `order` times."""
    before, value = 0.0, float(math.prod(range(1, 2 * order, 2)))
    for k in range(order + 1, degree + 1):
        before, value = value, ((2 * k - 1) * x * value - (k + order - 1) * before) / (k - order)
    return value


def hydrogen(n: int, degree: int, m: int, part: str) -> Wave:
    """Normalised, in atomic units."""
    order = abs(m)
    radial_norm = (2 / n) ** 3 / (2 * n * math.perm(n + degree, 2 * degree + 1))
    angular_norm = (2 * degree + 1) / (4 * math.pi * math.perm(degree + order, 2 * order))
    norm = math.sqrt(radial_norm * angular_norm) * (-1) ** max(m, 0)

    def wave(x: float, y: float, z: float) -> float:
        r = math.hypot(x, y, z) or 1e-9
        rho = 2 * r / n
        radial = math.exp(-rho / 2) * rho**degree * laguerre(n - degree - 1, 2 * degree + 1, rho)
        turn = (complex(x, y if m > 0 else -y) / r) ** order
        value = norm * radial * legendre_derivative(degree, order, z / r) * turn
        return float(value.imag if part == "imag" else value.real)

    return wave


def hexagon(radius: float) -> list[Point]:
    angles = [(k + 0.5) * math.pi / 3 for k in range(6)]
    return [(radius * math.cos(a), radius * math.sin(a), 0) for a in angles]


def benzene(x: float, y: float, z: float) -> float:
    """A sum of Slater's 2p orbitals, one on each carbon atom."""
    return sum(
        0.36 * atom[1] * z * math.exp(-1.625 * math.dist((x, y, z), atom)) for atom in CARBONS
    )


CARBONS = hexagon(2.63)


def print_cube(wave: Wave, atoms: list[tuple[int, Point]], reach: float, points: int) -> None:
    step = 2 * reach / (points - 1)
    print(" ".join(sys.argv[1:]), "in atomic units", sep="\n")
    print(len(atoms), -reach, -reach, -reach)
    for axis in range(3):
        print(points, *(f"{step * (k == axis):.6f}" for k in range(3)))
    for element, place in atoms:
        print(element, element, *(f"{length:.6f}" for length in place))
    places = [k * step - reach for k in range(points)]
    for x in places:
        for y in places:
            print(*(f"{wave(x, y, z):.5E}" for z in places))


def main(words: list[str]) -> None:
    if words == ["benzene"]:
        print_cube(benzene, [(6, p) for p in CARBONS] + [(1, p) for p in hexagon(4.69)], 6, 40)
    elif len(words) in (4, 5) and words[0] == "hydrogen":
        n, degree, m = map(int, words[1:4])
        if not abs(m) <= degree < n:
            sys.exit("orbitals.py: |M| must be at most L, and L less than N")
        print_cube(hydrogen(n, degree, m, words[-1]), [(1, (0, 0, 0))], 2.2 * n * n + 3, 56)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
