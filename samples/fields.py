#!/usr/bin/env python3
"""Computes the volumes that figures.sh draws, from simple models, into a folder.

./fields.py FOLDER [NAME...]    NAME is orbitals, potential, contacts, crystal or particle
"""

from __future__ import annotations

import itertools
import math
import random
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

Point = tuple[float, float, float]
Atom = tuple[int, Point]
Shell = tuple[Point, float, float]  # an atom's place, its density there, and the exponent

BOHR = 0.529177  # in ångströms
H, B, C, N, OXYGEN = 1, 5, 6, 7, 8

# The valence electrons of a free atom, and the exponent a of their density exp(-a r), in 1/bohr.
# The exponent gives the mean radius that Slater's rules give.
SHELLS = {H: (1, 2.0), B: (3, 1.56), C: (4, 1.95), N: (5, 2.34), OXYGEN: (6, 2.73)}


class Grid(NamedTuple):
    """Lengths are in bohr."""

    origin: Point
    axes: tuple[Point, Point, Point]
    counts: tuple[int, int, int]

    def points(self) -> Iterator[Point]:
        rows = list(zip(self.origin, *self.axes))
        for i, j, k in itertools.product(*map(range, self.counts)):
            x, y, z = (start + i * a + j * b + k * c for start, a, b, c in rows)
            yield x, y, z


def cubic(step: float) -> tuple[Point, Point, Point]:
    return (step, 0, 0), (0, step, 0), (0, 0, step)


def grid_around(atoms: list[Atom], margin: float, step: float) -> Grid:
    sides = list(zip(*(place for _, place in atoms)))
    x, y, z = (min(side) - margin for side in sides)
    nx, ny, nz = (math.ceil((max(side) - min(side) + 2 * margin) / step) + 1 for side in sides)
    return Grid((x, y, z), cubic(step), (nx, ny, nz))


def write_cube(
    path: Path, grid: Grid, atoms: list[Atom], values: Iterable[float], orbitals: int = 0
) -> None:
    """With `orbitals`, each point has so many values, and they are numbered from 1."""
    with path.open("w") as file:
        print(path.stem, "in atomic units", sep="\n", file=file)
        print(-len(atoms) if orbitals else len(atoms), *grid.origin, file=file)
        for count, axis in zip(grid.counts, grid.axes):
            print(count, *axis, file=file)
        for element, place in atoms:
            print(element, float(element), *place, file=file)
        if orbitals:
            print(orbitals, *range(1, orbitals + 1), file=file)
        file.writelines(f"{value:.4E}\n" for value in values)


def atom_at(element: int, x: float, y: float, z: float = 0) -> Atom:
    """An atom from coordinates in ångströms."""
    return element, (x / BOHR, y / BOHR, z / BOHR)


def benzene(z: float = 0) -> list[Atom]:
    return [
        atom_at(element, radius * math.cos(k * math.pi / 3), radius * math.sin(k * math.pi / 3), z)
        for element, radius in ((C, 1.39), (H, 2.48))
        for k in range(6)
    ]


def shells_of(atoms: list[Atom]) -> list[Shell]:
    return [
        (place, SHELLS[element][0] * SHELLS[element][1] ** 3 / (8 * math.pi), SHELLS[element][1])
        for element, place in atoms
    ]


def density(point: Point, shells: list[Shell]) -> float:
    return sum(peak * math.exp(-a * math.dist(point, place)) for place, peak, a in shells)


def orbitals(folder: Path) -> None:
    """Benzene's six pi orbitals in Hückel's theory, in the order of their energies."""
    atoms = benzene()
    waves = [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (3, 0)]
    rows = [[math.cos((m * k / 3 - odd / 2) * math.pi) for k in range(6)] for m, odd in waves]
    rows = [[weight / math.hypot(*row) for weight in row] for row in rows]

    def values() -> Iterator[float]:
        for point in grid.points():
            basis = [1.9 * point[2] * math.exp(-1.625 * math.dist(point, c)) for _, c in atoms[:6]]
            for row in rows:
                yield sum(weight * value for weight, value in zip(row, basis))

    grid = grid_around(atoms[:6], 3.6, 0.36)
    write_cube(folder / "orbitals.cube", grid, atoms, values(), len(rows))


def potential(folder: Path) -> None:
    """Formamide: the sum of its atoms' densities, and the potential of partial charges."""
    model = [
        (atom_at(C, 0, 0.42), 0.50),
        (atom_at(OXYGEN, 1.20, 0.23), -0.50),
        (atom_at(N, -0.94, -0.56), -0.76),
        (atom_at(H, -0.44, 1.43), 0.00),
        (atom_at(H, -0.65, -1.53), 0.38),
        (atom_at(H, -1.93, -0.35), 0.38),
    ]
    atoms = [atom for atom, _ in model]
    shells = shells_of(atoms)
    grid = grid_around(atoms, 4.4, 0.4)
    write_cube(folder / "density.cube", grid, atoms, (density(p, shells) for p in grid.points()))
    esp = (
        sum(charge / max(math.dist(point, place), 0.5) for (_, place), charge in model)
        for point in grid.points()
    )
    write_cube(folder / "esp.cube", grid, atoms, esp)


def nci_at(point: Point, shells: list[Shell]) -> tuple[float, float]:
    """The reduced density gradient, and the density times the sign of its middle curvature."""
    rho = gx = gy = gz = xx = yy = zz = xy = xz = yz = 0.0
    for place, peak, a in shells:
        r = math.dist(point, place) or 1e-9
        if r > 7:
            continue
        x, y, z = point[0] - place[0], point[1] - place[1], point[2] - place[2]
        term = peak * math.exp(-a * r)
        slope = -a * term / r
        bend = (a * a * term - slope) / (r * r)
        rho += term
        gx, gy, gz = gx + slope * x, gy + slope * y, gz + slope * z
        xx, yy, zz = xx + bend * x * x + slope, yy + bend * y * y + slope, zz + bend * z * z + slope
        xy, xz, yz = xy + bend * x * y, xz + bend * x * z, yz + bend * y * z
    gradient = math.hypot(gx, gy, gz) / (2 * (3 * math.pi**2) ** (1 / 3) * rho ** (4 / 3))

    # Descartes' rule of signs counts the Hessian's positive eigenvalues.
    minors = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz
    determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    terms = [1, -(xx + yy + zz), minors, -determinant]
    positives = sum(first * second < 0 for first, second in zip(terms, terms[1:]))

    # Covalent bonds have a small gradient too, so it is raised where the density is high.
    return gradient + min((rho / 0.08) ** 6, 10), rho if positives >= 2 else -rho


def contacts(folder: Path) -> None:
    """A dimer of formic acid above benzene: hydrogen bonds, stacking, and a ring's repulsion."""
    acid = [(C, -1.89, -0.18), (OXYGEN, -1.49, 1.07), (OXYGEN, -1.17, -1.17)]
    acid += [(H, -2.98, -0.26), (H, -0.50, 1.11)]
    atoms = benzene(-1.6)
    atoms += [atom_at(element, s * x, s * y, 1.6) for s in (1, -1) for element, x, y in acid]
    shells = shells_of(atoms)
    grid = Grid((-5.6, -4.4, -4.4), cubic(0.2), (57, 45, 45))
    gradient, signed = zip(*(nci_at(point, shells) for point in grid.points()))
    write_cube(folder / "gradient.cube", grid, atoms, gradient)
    write_cube(folder / "signed-density.cube", grid, atoms, signed)


def crystal(folder: Path) -> None:
    """One cell of hexagonal boron nitride, with the sum of its atoms' densities."""
    a, c = 2.504 / BOHR, 6.661 / BOHR

    def place(u: float, v: float, w: float) -> Point:
        return a * (u - v / 2), a * v * math.sqrt(0.75), c * w

    sites = [(B, 1 / 3, 2 / 3, 1 / 4), (N, 2 / 3, 1 / 3, 1 / 4)]
    sites += [(element, v, u, 3 / 4) for element, u, v, _ in sites]
    images = [
        (element, place(u + i, v + j, w))
        for element, u, v, w in sites
        for i, j in itertools.product(range(-2, 3), repeat=2)
    ]
    shells = shells_of(images)
    grid = Grid((0, 0, 0), (place(1 / 15, 0, 0), place(0, 1 / 15, 0), (0, 0, c / 36)), (15, 15, 36))
    atoms = [(element, place(u, v, w)) for element, u, v, w in sites]
    write_cube(folder / "crystal.cube", grid, atoms, (density(p, shells) for p in grid.points()))


def residues() -> Iterator[Point]:
    """A ring of seven subunits, each of four alpha helices and the loops between, in ångströms."""
    # The two ends of each helix: their radius, their angle in degrees and their height.
    helices = [
        ((13, 0, -24), (17, 32, 22)),
        ((27, 34, 24), (24, 10, -12)),
        ((33, 6, -12), (37, 26, 18)),
        ((43, 12, 12), (40, -14, -6)),
    ]
    for subunit in range(7):
        ends = []
        for radius, degrees, z in itertools.chain(*helices):
            angle = math.radians(degrees + subunit * 360 / 7)
            ends.append((radius * math.cos(angle), radius * math.sin(angle), z))
        for index, (start, end) in enumerate(zip(ends, ends[1:])):
            rise, coil = (2.2, 0) if index % 2 else (1.5, 2.3)
            count = round(math.dist(start, end) / rise)
            for k in range(count):
                x, y, height = (a + (b - a) * k / count for a, b in zip(start, end))
                turn = math.radians(100 * k + subunit * 360 / 7)
                yield x + coil * math.cos(turn), y + coil * math.sin(turn), height


def write_mrc(path: Path, side: int, step: float, values: list[float]) -> None:
    sizes, cell = [side] * 3, [side * step] * 3 + [90] * 3
    header = struct.pack("<10i6f3i", *sizes, 2, 0, 0, 0, *sizes, *cell, 1, 2, 3)
    header = (header.ljust(208, b"\0") + b"MAP DD").ljust(1024, b"\0")
    path.write_bytes(header + struct.pack(f"<{side**3}f", *values))


def particle(folder: Path) -> None:
    """A cryo-EM map of that ring, with white noise; and the distance from its axis."""
    side, step = 72, 1.5
    noise = random.Random(1)
    values = [noise.gauss(0, 0.25) for _ in range(side**3)]
    for place in residues():
        centre = [length / step + side / 2 for length in place]
        for point in itertools.product(*(range(round(c) - 3, round(c) + 4) for c in centre)):
            index = (point[2] * side + point[1]) * side + point[0]
            values[index] += math.exp(-0.4 * math.dist(point, centre) ** 2)
    write_mrc(folder / "map.mrc", side, step, values)
    radii = [
        step * math.hypot(x - side / 2, y - side / 2) for y in range(side) for x in range(side)
    ]
    write_mrc(folder / "radius.mrc", side, step, radii * side)


def main(words: list[str]) -> None:
    makers = {maker.__name__: maker for maker in (orbitals, potential, contacts, crystal, particle)}
    if not words or not Path(words[0]).is_dir() or set(words[1:]) - set(makers):
        sys.exit(__doc__)
    for name in words[1:] or makers:
        makers[name](Path(words[0]))


if __name__ == "__main__":
    main(sys.argv[1:])
