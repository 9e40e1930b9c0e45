"""Sets of images with and without an eye, and how far off the answers for them are."""

from __future__ import annotations

import csv
import json
import math
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from library import Pixels
from measure import optional
from scipy import ndimage

sys.path.insert(0, str(Path(__file__).parents[2] / "samples"))
from draw_eye import Ellipse, Look, draw_eye, draw_film

# x, y and r of the pupil, then of the iris.
Circles = tuple[float, ...]


@dataclass
class Case:
    image: Pixels
    truth: Circles | None = None  # None if there is no eye
    usable: Pixels | None = None
    pupil: Ellipse | None = None  # None if none of it shows
    visible: float = 1


def error_of(found: Circles, truth: Circles) -> float:
    """The worst of both centres and both radii, in radii of the iris."""
    off = np.subtract(found, truth)
    return float(max(np.hypot(*off[:2]), abs(off[2]), np.hypot(*off[3:5]), abs(off[5])) / truth[5])


def pupil_errors(found: Sequence[float], truth: Sequence[float]) -> tuple[float, float, float]:
    """Of the centre and the mean radius, in true mean radii; and of the diameter, as a fraction."""
    radius = math.sqrt(truth[2] * truth[3])
    return (
        math.dist(found[:2], truth[:2]) / radius,
        abs(math.sqrt(found[2] * found[3]) / radius - 1),
        abs(found[2] / truth[2] - 1),
    )


def circles_of(record: dict[str, Any]) -> Circles | None:
    if record["status"] != "ok":
        return None
    return tuple(record[circle][member] for circle in ("pupil", "iris") for member in "xyr")


def segment(
    program: list[str], cases: list[Case], folder: Path
) -> tuple[list[dict[str, Any]], str]:
    """Runs a command line on all cases at once. Returns its records and its standard error."""
    for i, case in enumerate(cases):
        np.save(folder / f"{i}.npy", np.ascontiguousarray(case.image))
    names = [f"{i}.npy" for i in range(len(cases))]
    run = subprocess.run(
        [*program, *names], cwd=folder, capture_output=True, text=True, check=False
    )
    if run.returncode not in (0, 4):
        raise SystemExit(run.stderr)
    return [json.loads(line) for line in run.stdout.splitlines()], run.stderr


def drawn_at(
    seed: int, width: int, height: int, radius: float | None = None, closed: bool = False
) -> Case:
    eye = draw_eye(seed, width, height, radius, closed)
    if closed:
        return Case(eye.image)
    return Case(eye.image, eye.pupil + eye.iris, eye.usable, eye.pupil_ellipse, eye.visible)


def drawn(seeds: Iterable[int], closed: bool = False) -> Iterator[Case]:
    """One in eight is about as small as an iris may be."""
    for seed in seeds:
        width, height = [(320, 240), (640, 480), (400, 400), (320, 280), (192, 192)][seed % 5]
        yield drawn_at(seed, width, height, 25 + seed % 11 if seed % 8 == 0 else None, closed)


def varied(seeds: Iterable[int], is_bright: bool = False) -> Iterator[Case]:
    """People and rodents: off-axis, pale, sideways, half closed, shut, tiny or tightly cropped.

    Only a person's open eye has a `truth`.
    """
    for seed in seeds:
        random = np.random.default_rng([seed, 1])
        chance = random.random(13)
        is_rodent = chance[0] < 0.25
        slant = random.uniform(0, 0.25 if chance[1] < 0.4 else 0.08)
        look = Look(
            slant=slant,
            roll=random.normal(0, 0.5 if chance[9] < 0.2 else 0.1),
            oblong=complex(*random.normal(0, 0.025, 2)),
            parallax=random.uniform(-1, 1) * (0.2 + 0.6 * slant),
            halo=random.uniform(0, 0.45) * (chance[10] < 0.4),
            collar=random.uniform(-0.3, 0.35) * (chance[12] < 0.3),
            has_reflection=chance[11] < (0.5 if is_rodent else 0.15),
            pupil=random.uniform(0.12, 0.9) if is_rodent else random.uniform(0.17, 0.72),
            cover=random.uniform(0, 1.5) ** 1.4 if chance[2] < 0.3 else None,
            is_pale=chance[3] < 0.35,
            is_rodent=is_rodent,
            is_bright=is_bright,
            has_rim_glint=chance[4] < 0.4,
            has_mascara=chance[5] < 0.25,
        )
        width, height = [(320, 240), (192, 192), (240, 180), (160, 150)][seed % 4]
        largest = 0.55 if is_rodent else 0.4
        radius = (
            random.uniform(18, 30) if chance[6] < 0.12 else height * random.uniform(0.17, largest)
        )
        eye = draw_eye(seed, width, height, radius, look=look)
        image, (x, y, a, b, angle) = eye.image, eye.pupil_ellipse
        circles = [(*e[:2], (e[2] + e[3]) / 2) for e in (eye.pupil_ellipse, eye.iris_ellipse)]
        if chance[7] < 0.1:
            image, x, y, angle = image.T, y, x, (90 - angle) % 180
            circles = [(v, u, r) for u, v, r in circles]
        if chance[8] < 0.3:
            image = to_bytes(255 * (image / 255) ** random.uniform(0.6, 1.8))
        has_limbus = not is_rodent and eye.visible > 0.3
        yield Case(
            image,
            circles[0] + circles[1] if has_limbus else None,
            pupil=(x, y, a, b, angle) if eye.visible > 0 else None,
            visible=eye.visible,
        )


def rodents(seeds: Iterable[int]) -> Iterator[Case]:
    """Seen from the front, where the lids are most like a limbus."""
    for seed in seeds:
        yield Case(draw_eye(seed, 160, 120, 45, look=Look(is_rodent=True)).image)


def read_grey(program: str, path: Path) -> Pixels:
    command = [program, "convert", "--grey", "--depth", "8", "-f", "pgm", str(path)]
    _, size, _, raster = subprocess.run(command, capture_output=True, check=True).stdout.split(
        b"\n", 3
    )
    return np.frombuffer(raster, np.uint8).reshape(-1, int(size.split()[0]))


def labelled(program: str, folder: Path) -> Iterator[Case]:
    """The files that a folder's truth.csv names, with two circles, or an ellipse and a circle."""
    with (folder / "truth.csv").open() as table:
        for name, *cells in list(csv.reader(table))[1:]:
            image = read_grey(program, folder / name)
            numbers = [float(cell) for cell in cells[:8] if cell]
            if len(cells) == 6:
                numbers[3:3] = [numbers[2], 0]
            if not numbers:
                yield Case(image)
                continue
            x, y, a, b, angle, *limbus = numbers
            circles = (x, y, (a + b) / 2, *limbus) if limbus else None
            yield Case(image, circles, pupil=(x, y, a, b, angle))


def film(seed: int, frames: int) -> Iterator[Case]:
    for eye in draw_film(seed, frames):
        yield Case(eye.image, pupil=eye.pupil_ellipse if eye.visible else None, visible=eye.visible)


def to_bytes(values: Pixels) -> Pixels:
    return np.asarray(np.clip(np.rint(values), 0, 255), np.uint8)


def rescaled(image: Pixels, factor: float) -> Pixels:
    smooth = ndimage.gaussian_filter(image.astype(np.float32), 0.3 / factor * (factor < 1))
    return to_bytes(ndimage.zoom(smooth, factor, order=2, mode="nearest", grid_mode=True))


def resized(case: Case, factor: float) -> Case:
    """The sides must come out whole."""
    shift = np.tile([0.5, 0.5, 0], 2) * (factor - 1)
    return Case(rescaled(case.image, factor), tuple(np.multiply(case.truth or (), factor) + shift))


def enlarged(case: Case, factor: int) -> Case:
    """For the pupil alone."""
    image = rescaled(case.image, factor)
    if not case.pupil:
        return Case(image)
    x, y, a, b, angle = case.pupil
    shift = (factor - 1) / 2
    pupil = (x * factor + shift, y * factor + shift, a * factor, b * factor, angle)
    return Case(image, pupil=pupil, visible=case.visible)


def cut(cases: Iterable[Case]) -> Iterator[Case]:
    """With the iris at the right or the bottom border, or by up to a quarter radius beyond it."""
    random = np.random.default_rng(6)
    for case in cases:
        x, y, r = (case.truth or ())[3:]
        reach = r * random.uniform(0.75, 1.05)
        part = np.s_[:, : int(x + reach)] if random.random() < 0.7 else np.s_[: int(y + reach)]
        yield Case(case.image[part], case.truth, pupil=case.pupil)


def cropped(cases: Iterable[Case]) -> Iterator[Case]:
    """The larger pupils, with little around them, and some cut by the border."""
    random = np.random.default_rng(9)
    for case in cases:
        if not case.pupil or case.pupil[3] < 14 or case.visible < 0.7:
            continue
        x, y, a, b, angle = case.pupil
        sides = np.add([x, y, x, y], a * random.uniform(0.8, 1.6, 4) * [-1, -1, 1, 1])
        left, top, right, bottom = np.maximum(sides, 0).astype(int)
        pupil = (x - left, y - top, a, b, angle)
        yield Case(case.image[top:bottom, left:right], pupil=pupil, visible=case.visible)


def shrunk(cases: Iterable[Case]) -> Iterator[Case]:
    """To a pupil with a radius of 3 to 6 pixels, in the corner of a frame of the same size."""
    random = np.random.default_rng(10)
    for case in cases:
        if not case.pupil or case.pupil[3] < 8 or case.visible < 0.7:
            continue
        factor = round(case.pupil[3] / random.uniform(3, 6))
        height, width = (side // factor for side in case.image.shape)
        blocks = case.image[: height * factor, : width * factor].reshape(height, factor, width, -1)
        image = np.full_like(case.image, np.median(case.image))
        image[:height, :width] = to_bytes(blocks.mean(axis=(1, 3)))
        x, y, a, b, angle = case.pupil
        pupil = ((x + 0.5) / factor - 0.5, (y + 0.5) / factor - 0.5, a / factor, b / factor, angle)
        yield Case(image, pupil=pupil, visible=case.visible)


def defocused(cases: Iterable[Case]) -> Iterator[Case]:
    """Each one blurred, more in one direction, with less contrast and with new noise.

    Some get a black margin, as some cameras leave.
    """
    random = np.random.default_rng(7)
    for case in cases:
        radius = case.pupil[3] if case.pupil else 20
        sigmas = min(radius, 30) * random.uniform(0.03, 0.2) * random.uniform(0.6, 1.2, 2)
        blurred = ndimage.gaussian_filter(case.image.astype(np.float32), sigmas)
        grain = ndimage.gaussian_filter(random.normal(size=blurred.shape), random.uniform(0, 1))
        noisy = blurred * random.uniform(0.5, 1) + grain / grain.std() * random.uniform(0.5, 3)
        if random.random() < 0.3:
            noisy += random.uniform(0, 50)
            noisy[-4:] = noisy[:, -4:] = 0
        yield replace(case, image=to_bytes(noisy))


def altered(cases: Iterable[Case]) -> Iterator[Case]:
    """Each one flipped both ways, at other sizes, darkened in two ways, and with noise."""
    random = np.random.default_rng(4)
    for case in cases:
        height, width = (side // 4 * 4 for side in case.image.shape)
        image, truth = case.image[:height, :width], np.reshape(case.truth or (), (2, 3))
        yield Case(image[:, ::-1], tuple((truth * [-1, 1, 1] + [width - 1, 0, 0]).flat))
        yield Case(image[::-1], tuple((truth * [1, -1, 1] + [0, height - 1, 0]).flat))
        for factor in (0.5, 0.75, 1.5, 2.5):
            if 25 <= truth[1, 2] * factor <= 400:
                yield resized(Case(image, case.truth), factor)
        yield Case(to_bytes(image * 0.35), case.truth)
        yield Case(to_bytes(255 * (image / 255) ** 1.8), case.truth)
        yield Case(to_bytes(image + random.normal(0, 10, image.shape)), case.truth)


def crops(photographs: list[Pixels], count: int, seed: int) -> Iterator[Case]:
    """Random parts, turned, and some of them inverted."""
    random = np.random.default_rng(seed)
    for i in range(count if photographs else 0):
        whole = photographs[i % len(photographs)]
        height = int(random.uniform(0.25, 1) * whole.shape[0])
        width = min(whole.shape[1], height * 4 // 3)
        top, left = random.integers(np.subtract(whole.shape, (height, width)) + 1)
        part = rescaled(
            whole[top : top + height, left : left + width], random.uniform(240, 480) / height
        )
        yield Case(np.rot90(255 - part if random.random() < 0.3 else part, int(random.integers(4))))


def scikit_photographs(program: str) -> list[Pixels]:
    """Those that show no eye."""
    skimage = optional("skimage")
    names = "brick camera clock_motion coffee coins grass gravel ihc moon motorcycle_left page text"
    paths = [Path(skimage.__path__[0], "data", f"{name}.png") for name in names.split() if skimage]
    return [read_grey(program, path) for path in paths if path.exists()]


def spots(count: int, seed: int) -> Iterator[Case]:
    """A dark disk on a shaded and noisy ground: a pupil with no iris."""
    random = np.random.default_rng(seed)
    y, x = np.indices((240, 320))
    for _ in range(count):
        disk = np.hypot(x - random.uniform(100, 220), y - 120) < random.uniform(8, 70)
        clouds = ndimage.gaussian_filter(random.normal(size=x.shape), random.uniform(1, 20))
        ground = random.uniform(90, 220) + clouds / clouds.std() * random.uniform(0, 12)
        grey = ndimage.gaussian_filter(np.where(disk, 20, ground), 1)
        yield Case(to_bytes(grey + random.normal(0, random.uniform(0, 8), x.shape)))
