#!/usr/bin/env python3
"""Fits the weights in lib/iris/confidence.c, from the cues that gpuimg prints with -v.

Usage: fit_iris.py iris-segment|pupil. Run it after any change to how outlines are found or
measured. It learns from drawn eyes, and from closed ones, dark spots and parts of photographs:
scikit-image's, and those in $GPUIMG_TEST_DATA/photos. It needs SciPy and scikit-image.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import eyes
import numpy as np
from library import Pixels
from scipy import optimize, special

PROGRAM = str(Path(__file__).resolve().parents[2] / "build/cli/gpuimg")


def candidates(command: str, cases: list[eyes.Case]) -> Iterator[tuple[eyes.Case, Pixels, Pixels]]:
    """Each outline that was weighed, with its cues."""
    with tempfile.TemporaryDirectory() as folder:
        _, log = eyes.segment([PROGRAM, command, "-v"], cases, Path(folder))
    for text, case in zip(re.split(r"^gpuimg: \d+\.npy.*$", log, flags=re.M), cases):
        for outline, cues in re.findall(
            r"^gpuimg: (?:circles|ellipse) (.*), cues (.*)$", text, re.M
        ):
            yield case, np.array(outline.split(), float), np.array(cues.split(), float)


def regress(examples: list[tuple[Pixels, bool]], penalty: float) -> Pixels:
    """Logistic regression, with a ridge penalty on the standardised weights.

    No weight but the first may be negative.
    """
    cues = np.array([cues for cues, _ in examples])
    is_right = np.array([is_right for _, is_right in examples])
    ridge = penalty * cues.var(axis=0)

    def loss(weights: Pixels) -> tuple[float, Pixels]:
        odds = cues @ weights
        value = np.logaddexp(0, odds).sum() - odds[is_right].sum() + ridge @ weights**2
        return value, cues.T @ (special.expit(odds) - is_right) + 2 * ridge * weights

    bounds = [(None, None)] + [(0, None)] * (cues.shape[1] - 1)
    return np.asarray(optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x)


def fit_circles(cases: list[eyes.Case]) -> list[Pixels]:
    """Leaves out the candidates that are neither clearly right nor clearly wrong."""
    examples = []
    for case, circles, cues in candidates("iris-segment", cases):
        error = eyes.error_of(tuple(circles), case.truth) if case.truth else 1
        if not 0.08 < error < 0.14:
            examples.append((cues, error < 0.1))
    return [regress(examples, 3)]


def fit_ellipses(cases: list[eyes.Case]) -> list[Pixels]:
    """The weights for lying on the pupil, and for having its size."""
    found, exact = [], []
    for case, ellipse, cues in candidates("pupil", cases):
        centre, radius, diameter = (
            eyes.pupil_errors(list(ellipse), case.pupil) if case.pupil else (9, 9, 9)
        )
        is_on = centre < 0.6 and diameter < 0.3 and radius < 0.4
        if is_on or centre > 0.9 or diameter > 0.4:
            found.append((cues, is_on))
        if is_on:
            exact.append((cues, centre < 0.2 and max(radius, diameter) < 0.1))
    return [regress(found, 15), regress(exact, 5)]


def main() -> None:
    cases = [
        *eyes.varied(range(30_000, 31_200)),
        *eyes.drawn(range(10_000, 10_400)),
        *eyes.cut(eyes.drawn(range(11_200, 11_280))),
        *eyes.drawn(range(12_000, 12_060), closed=True),
    ]
    cases += list(eyes.defocused(cases[:600]))
    others = list(eyes.crops(eyes.scikit_photographs(PROGRAM), 400, seed=1))
    if sys.argv[1:] == ["pupil"]:
        resized = [*eyes.cropped(cases[600:1200]), *eyes.shrunk(cases[:1600])]
        columns = fit_ellipses([*cases, *others, *resized])
    else:
        cut = eyes.cut(case for case in cases[600:1000] if case.truth)
        paths = sorted(Path(os.environ["GPUIMG_TEST_DATA"], "photos").glob("*.jpg"))
        others += eyes.crops([eyes.read_grey(PROGRAM, path) for path in paths], 800, seed=3)
        others += [*eyes.spots(300, seed=1), *eyes.rodents(range(700, 1000))]
        columns = fit_circles([*cases, *cut, *others])
    for weights in zip(*columns):
        print(", ".join(f"{weight:.2f}" for weight in weights))


if __name__ == "__main__":
    main()
