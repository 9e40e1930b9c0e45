#!/usr/bin/env python3
"""Draws a random eye as a PGM on standard output. The tests and the benchmark import it too.

Usage: draw_eye.py [SEED [FRAMES]]. With FRAMES, it draws a film in which the pupil changes its size
and the eye blinks. Needs NumPy and SciPy.
"""

from __future__ import annotations

import cmath
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Pixels = NDArray[Any]
Circle = tuple[float, float, float]
Ellipse = tuple[float, float, float, float, float]  # x, y, a, b, and the angle of a in degrees

# Enlarges a periodic table of 64 values to 256.
ZOOM = ndimage.zoom(np.eye(64), (4, 1), mode="grid-wrap", grid_mode=True)


@dataclass(frozen=True)
class Look:
    """What to draw. A None is left to chance."""

    slant: float | None = None  # the axes of a circle are in the ratio (1 - slant) / (1 + slant)
    pupil: float | None = None  # its radius, in iris radii
    cover: float | None = None  # the fraction of the pupil's height behind the upper lid
    shift: float = 0  # of the whole eye to the right, in pixels
    roll: float = 0  # of the whole eye, in radians from x towards y
    oblong: complex = 0  # the pupil's own slant, with twice the angle of its longer axis
    parallax: float = 0  # moves the pupil along the shorter axis, in iris radii
    halo: float = 0  # the fraction of the pupil's darkness that fades slowly into the iris
    collar: float = 0  # how much brighter the iris is near the pupil, as a fraction
    has_reflection: bool = False  # a faint ring or patch on the cornea
    is_pale: bool = False  # the iris is about as bright as the white, and has a darker rim
    is_rodent: bool = False  # a dark iris fills the opening, and fur surrounds it
    is_bright: bool = False  # the pupil shines, as under coaxial light
    has_rim_glint: bool = False
    has_mascara: bool = False


@dataclass
class Eye:
    image: Pixels
    pupil: Circle
    iris: Circle
    usable: Pixels  # the iris, where no lid, lash or glint hides it
    pupil_ellipse: Ellipse
    iris_ellipse: Ellipse
    visible: float  # the fraction of the pupil's outline that is in the image and not hidden


class Sketch:
    """Lengths are in iris radii from the iris's centre, and greys run from 0 to 1."""

    def __init__(
        self, seed: int, width: int, height: int, radius: float | None, look: Look
    ) -> None:
        self.look = look
        self.random = np.random.default_rng(seed)
        self.radius = radius or max(25, height * self.between(0.11, 0.42))
        self.x = width / 2 + self.between(-1, 1) * max(0, 0.6 * (width / 2 - self.radius))
        self.y = height / 2 + self.between(-1, 1) * max(0, 0.6 * (height / 2 - self.radius))
        self.x += look.shift
        rows, columns = np.indices((height, width), np.float32)
        u, v = (columns - self.x) / self.radius, (rows - self.y) / self.radius
        # Seen from one side, the eye is shorter in that direction.
        slant, angle = self.between(0, 0.11) * self.happens(0.35), self.between(0, 6.3)
        slant = slant if look.slant is None else look.slant
        self.wide, self.skew = slant * math.cos(angle), slant * math.sin(angle)
        u, v = u - self.wide * u - self.skew * v, v + self.wide * v - self.skew * u
        cos, sin = math.cos(look.roll), math.sin(look.roll)
        self.u, self.v = cos * u + sin * v, cos * v - sin * u
        self.grey = np.zeros((height, width), np.float32)
        self.hidden = np.zeros((height, width), bool)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def happens(self, chance: float) -> bool:
        return self.between(0, 1) < chance

    def mottle(self, a: Pixels, b: Pixels) -> Pixels:
        """Smooth noise with features of size 1 in the coordinates given, and a period of 64."""
        table = ZOOM @ self.random.normal(size=(64, 64)) @ ZOOM.T
        return np.asarray(ndimage.map_coordinates(table, [a * 4, b * 4], order=1, mode="grid-wrap"))

    def paint(self, depth: Pixels, grey: Pixels | float, softness: float = 0) -> Pixels:
        """Covers what has a positive depth, and returns where."""
        cover = np.clip(0.5 + depth / (softness + 1 / self.radius), 0, 1)
        self.grey += cover * (grey - self.grey)
        return np.asarray(depth > 0)

    def pixel(self, u: Any, v: Any) -> tuple[Any, Any]:
        cos, sin = math.cos(self.look.roll), math.sin(self.look.roll)
        u, v = cos * u - sin * v, cos * v + sin * u
        x, y = u + self.wide * u + self.skew * v, v - self.wide * v + self.skew * u
        return self.x + self.radius * x, self.y + self.radius * y

    def ellipse(self, u: float, v: float, radius: float, oblong: complex = 0) -> Ellipse:
        """What the camera sees of a disk."""
        slant, turn = complex(self.wide, self.skew), cmath.rect(1, -self.look.roll)
        x, y = self.pixel(u / (1 - abs(slant) ** 2), v / (1 - abs(slant) ** 2))
        # A point z of the image lies at own z - mirrored conj(z) in the disk.
        own, mirrored = turn + oblong / turn * slant.conjugate(), turn * slant + oblong / turn
        a, b = (radius * self.radius / (abs(own) + sign * abs(mirrored)) for sign in (-1, 1))
        return x, y, a, b, math.degrees(cmath.phase(mirrored / own)) / 2 % 180

    def visible(self, ellipse: Ellipse) -> float:
        x, y, a, b, angle = ellipse
        turn = np.linspace(0, 2 * np.pi, 90, endpoint=False)
        z = (a * np.cos(turn) + 1j * b * np.sin(turn)) * cmath.rect(1, math.radians(angle))
        shows = np.uint8(~self.hidden)
        return float(ndimage.map_coordinates(shows, [y + z.imag, x + z.real], order=0).mean())

    def disk(self, u: float, v: float, radius: float, oblong: complex = 0) -> Pixels:
        x, y, wide, skew = self.u - u, self.v - v, oblong.real, oblong.imag
        return np.asarray(radius - np.hypot(x - wide * x - skew * y, y + wide * y - skew * x))

    def hairs(self, roots: Pixels, upwards: float, length: float, grey: float) -> None:
        ink = np.zeros_like(self.grey)
        along = np.linspace(0, 1, int(length * self.radius * 3) + 2)
        for u, v in roots:
            size = length * self.between(0.4, 1)
            lean, curl = 0.3 * u + self.between(-0.4, 0.4), self.between(-0.4, 0.4)
            x, y = self.pixel(u + size * along * (lean + curl * along), v - size * along * upwards)
            inside = (x >= 0) & (x < ink.shape[1] - 1) & (y >= 0) & (y < ink.shape[0] - 1)
            ink[np.rint(y[inside]).astype(int), np.rint(x[inside]).astype(int)] = 1
        thickness = self.radius * self.between(0.012, 0.03) * (1 + self.look.has_mascara)
        cover = np.minimum(ndimage.gaussian_filter(ink, thickness / 3) * thickness * 1.2, 1)
        self.grey += cover * (grey - self.grey)
        self.hidden |= cover > 0.4


def draw_ball(s: Sketch, sclera: float, iris: float) -> tuple[Circle, Pixels]:
    """Returns the pupil, and where the iris shows."""
    pupil = (s.between(-0.08, 0.08), s.between(-0.06, 0.06), 0.17 + 0.6 * s.between(0, 1) ** 1.3)
    size = s.look.pupil or pupil[2]
    shorter = math.atan2(s.skew, s.wide) / 2 + math.pi / 2 - s.look.roll
    moved = cmath.rect(s.look.parallax * (1 - size), shorter)
    pupil = (pupil[0] + moved.real, pupil[1] + moved.imag, size)
    s.grey[:] = sclera * (1 - s.between(0, 0.08) * np.minimum(s.u**2, 6))
    s.grey *= 1 + 0.02 * s.mottle(s.u * 3, s.v * 9)

    turn = (np.arctan2(s.v, s.u) / np.pi + 1) * 32
    outwards = -s.disk(*pupil) / (1 - pupil[2])
    fibres = s.mottle(turn * 2, outwards * 2) + s.mottle(s.u * 8, s.v * 8)
    collar = np.tanh((s.between(0.2, 0.45) + 0.04 * s.mottle(turn / 2, 0 * turn) - outwards) * 12)
    shade = 1 + s.between(0.02, 0.07) * fibres + s.between(-0.07, 0.1) * collar
    shade += s.look.collar * (collar + 1) / 2
    shade -= s.between(0, 0.6) ** 2 * np.clip(outwards, 0, 1) ** 4
    if s.look.is_pale:
        shade -= s.between(0.05, 0.25) * np.exp(-((s.disk(0, 0, 0.97) / 0.08) ** 2))
    shows = s.paint(s.disk(0, 0, 1 + s.look.is_rodent), iris * shade, s.between(0.02, 0.2))
    darkness = iris * s.between(0.05, 0.55)
    if s.look.is_rodent:
        darkness = iris * s.between(0.2, 0.75)
    if s.look.is_bright:
        darkness = min(iris + s.between(0.15, 0.6), 0.95)
    depth = s.disk(*pupil, s.look.oblong)
    if s.look.halo:
        reach = size * s.between(0.08, 0.4)
        s.grey += s.look.halo * (darkness - iris) * np.exp(np.minimum(depth, 0) / reach)
    return pupil, shows & ~s.paint(depth, darkness, s.between(0, 0.25) ** 2)


def draw_glints(s: Sketch, pupil: Circle) -> None:
    if s.look.has_reflection:
        patch = s.disk(s.between(-0.5, 0.5), s.between(-0.5, 0.5), s.between(0.15, 0.5))
        patch = np.minimum(patch, s.between(0.05, 0.4) - patch)
        s.paint(patch, s.grey + s.between(0.02, 0.12), s.between(0.03, 0.3))
    if s.look.has_rim_glint:
        angle = s.between(0, 6.3)
        reach, size = pupil[2] * s.between(0.7, 1.1), pupil[2] * s.between(0.12, 0.4)
        glint = s.disk(pupil[0] + reach * np.cos(angle), pupil[1] + reach * np.sin(angle), size)
        s.paint(glint, s.grey + s.between(0, 0.2), 2 * size)
        s.hidden |= s.paint(glint - 0.2 * size, 1.5)
        return
    u, v = pupil[0] + s.between(-0.2, 0.2), pupil[1] + s.between(-0.2, 0.2)
    if s.happens(0.2):
        window = np.minimum(0.35 - abs(s.u - u), 0.18 - abs(s.v + s.between(0.15, 0.5)))
        s.paint(window, s.grey + s.between(0.05, 0.25) * (1 + 0.3 * s.mottle(s.u * 20, s.v)), 0.04)
        s.hidden |= window > 0
        return
    count = int(s.random.choice([1, 2, 2, 4, 8]))
    spread, start = s.between(0.08, 0.3), s.between(0, 6.3)
    size = s.between(0.03, 0.12) / count**0.4
    for angle in start + np.arange(count) * 2 * np.pi / count:
        s.hidden |= s.paint(
            s.disk(u + spread * np.cos(angle), v + spread * np.sin(angle), size), 1.5
        )


def draw_face(s: Sketch, skin: float, hair: float, pupil: Circle) -> None:
    gaze, width, tilt = s.between(-0.6, 0.6), s.between(1.9, 2.6), s.between(-0.15, 0.15)
    top = pupil[2] * s.between(0.45, 1.2) if s.happens(0.2) else s.between(0.6, 1.15)
    top, bottom = max(top, 0.2), s.between(0.72, 1.2)
    if s.look.is_rodent:
        gaze, width = gaze / 3, 0.6 * width
        top, bottom = (max(s.between(0.6, 1), pupil[2] * s.between(0.85, 1.2)) for _ in range(2))
    if s.look.cover is not None:
        top = pupil[2] * (1 - 2 * s.look.cover) - pupil[1]
        top = max(top if s.look.cover > 0 else max(top, 0.9), -bottom)

    def lid(u: Pixels, height: float) -> Pixels:
        return np.asarray(
            height * (1 - ((u - gaze) / width) ** 2) + tilt * u + 0.1 * (u / width) ** 2
        )

    upper, lower = lid(s.u, -top) - s.v, s.v - lid(s.u, bottom)
    s.grey *= 1 + s.between(0, 0.2) * np.tanh(s.between(-1, 1) * s.u + s.between(-1, 1) * s.v)
    s.grey *= 1 - s.between(0, 0.55) * np.exp(np.minimum(upper, 0) / s.between(0.1, 0.5))
    face = skin * (1 + 0.05 * s.mottle(s.u, s.v) + 0.02 * s.mottle(s.u * 14, s.v * 14))
    face *= 1 + s.between(0, 0.25) * s.mottle(s.u * 0.6, s.v)
    face *= 1 - s.between(0.1, 0.5) * np.exp(-(((upper - s.between(0.3, 0.7)) / 0.06) ** 2))
    face *= 1 - s.between(0, 0.6) * np.exp(-((upper / 0.05) ** 2))
    if s.look.is_rodent:
        beyond = np.maximum(upper, lower)
        face *= 1 + s.between(0.05, 0.2) * s.mottle(s.u * 5, (s.v + 0.2 * s.u**2) * 30)
        face *= 1 - s.between(0.3, 0.8) * np.exp(-np.maximum(beyond, 0) / s.between(0.1, 0.4))
        face *= 1 + s.between(0, 0.12) * s.mottle(s.u * 12, s.v * 12)
        face += s.mottle(s.u * 20, s.v * 20) > s.between(2.3, 4)
        s.hidden |= s.paint(beyond, face, 0.05)
        return
    s.hidden |= s.paint(np.maximum(upper, lower), face, 0.02)

    # Lashes that rise, lashes that droop, the lower ones, and the brow.
    for height, shift, count, upwards, length in [
        (-top, -0.03, s.between(20, 120), s.between(0.4, 1), 0.5),
        (-top, -0.03, s.between(0, 30), -1, s.between(0.15, 0.45)),
        (bottom, 0.12, s.between(0, 30), -1, 0.25),
        (-0.5, -s.between(1.6, 2.6), s.between(100, 500), 0.5, 1),
    ]:
        u = gaze + s.random.uniform(-width, width, int(count))
        s.hairs(np.stack([u, lid(u, height) + shift], axis=1), upwards, length, hair)


def photograph(s: Sketch) -> Pixels:
    height, width = s.grey.shape
    rows, columns = np.indices((height, width), np.float32)
    across, down = 2 * columns / width - 1, 2 * rows / height - 1
    s.grey *= 1 + s.between(-0.25, 0.25) * across + s.between(-0.15, 0.15) * down
    s.grey *= 1 - s.between(0, 0.3) * (across**2 + down**2)
    if s.happens(0.25):
        s.paint(np.minimum(np.hypot(across, down) - 1.1, -s.disk(0, 0, 1.3)), 0.01, 0.1)
    blurred = ndimage.gaussian_filter(s.grey, s.between(0.5, 1.1) + s.radius * s.between(0, 0.012))
    lifted = 255 * blurred + s.between(0, 15)
    noise = (4 if s.look.is_rodent else 12) ** s.between(0, 1)
    noisy = lifted + s.random.normal(0, noise, blurred.shape)
    return np.asarray(np.clip(np.rint(noisy), 0, 255), np.uint8)


def draw_eye(
    seed: int,
    width: int = 640,
    height: int = 480,
    radius: float | None = None,
    closed: bool = False,
    look: Look | None = None,
) -> Eye:
    """A closed eye keeps its circles, which nothing shows."""
    s = Sketch(seed, width, height, radius, look or Look())
    skin = s.between(0.35, 0.85)
    sclera = skin * s.between(0.75, 1.2)
    iris = sclera * (s.between(0.2, 0.4) if s.happens(0.2) else s.between(0.5, 0.88))
    if s.look.is_pale:
        iris = sclera * s.between(0.82, 1.02)
    if s.look.is_rodent:
        iris = skin * s.between(0.15, 0.5)
    if s.look.is_bright:
        skin, sclera, iris = 0.6 * skin, 0.6 * sclera, 0.6 * iris
    pupil, shows = draw_ball(s, sclera, iris)
    draw_glints(s, pupil)
    if closed:
        s.grey[:] = skin * (1 + 0.05 * s.mottle(s.u, s.v))
    draw_face(s, skin, iris * s.between(0.1, 0.6), pupil)
    circle = (*s.pixel(pupil[0], pupil[1]), pupil[2] * s.radius)
    outlines = s.ellipse(*pupil, s.look.oblong), s.ellipse(0, 0, 1)
    visible = 0 if closed else s.visible(outlines[0])
    return Eye(photograph(s), circle, (s.x, s.y, s.radius), shows & ~s.hidden, *outlines, visible)


def draw_film(
    seed: int, frames: int, width: int = 320, height: int = 240, look: Look | None = None
) -> Iterator[Eye]:
    """The pupil widens and narrows. In every 40 frames the eye blinks once, and jumps twice."""
    for i in range(frames):
        now = replace(
            look or Look(),
            pupil=0.4 + 0.1 * math.sin(i / 10),
            cover=max(1.75 - 0.5 * abs(i % 40 - 12), -0.5),
            shift=width * (0.1 * (i % 40 >= 25) + 0.005 * math.sin(i / 3)),
        )
        yield draw_eye(seed, width, height, 0.3 * height, look=now)


if __name__ == "__main__":
    seed, frames = [*map(int, sys.argv[1:]), 0, 0][:2]
    for eye in draw_film(seed, frames, 400, 300) if frames else [draw_eye(seed, 400, 300)]:
        sys.stdout.buffer.write(b"P5\n400 300\n255\n" + eye.image.tobytes())
