#!/usr/bin/env python3
"""Fits the weights in lib/iris/confidence.c, from the cues that `gpuimg iris-segment -v` prints.

Run it after any change to how outlines are found or measured. It learns from drawn eyes, and from
closed ones, dark spots and parts of scikit-image's photographs. It needs SciPy and scikit-image.
"""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

import eyes
import numpy as np
from library import Pixels
from scipy import optimize, special

PROGRAM = str(Path(__file__).resolve().parents[2] / "build/cli/gpuimg")


def examples(cases: list[eyes.Case]) -> tuple[Pixels, Pixels]:
    """The cues of each candidate that is clearly right or clearly wrong, and which it is."""
    with tempfile.TemporaryDirectory() as folder:
        _, log = eyes.segment([PROGRAM, "iris-segment", "-v"], cases, Path(folder))
    cues, is_right = [], []
    for text, case in zip(re.split(r"^gpuimg: \d+\.npy.*$", log, flags=re.M), cases):
        for line in re.findall(r"^gpuimg: pupil .*$", text, re.M):
            numbers = [float(number) for number in re.findall(r"-?[\d.]+", line)]
            error = eyes.error_of(tuple(numbers[:6]), case.truth) if case.truth else 1
            if not 0.08 < error < 0.14:
                cues.append(numbers[7:])
                is_right.append(error < 0.1)
    return np.array(cues), np.array(is_right)


def main() -> None:
    cases = [
        *eyes.drawn(range(10_000, 11_200)),
        *eyes.cut(eyes.drawn(range(11_200, 11_400))),
        *eyes.drawn(range(12_000, 12_150), closed=True),
        *eyes.spots(600, seed=1),
        *eyes.crops(eyes.scikit_photographs(PROGRAM), 1600, seed=1),
    ]
    cues, is_right = examples(cases)
    ridge = 3 * cues.var(axis=0)

    def loss(weights: Pixels) -> tuple[float, Pixels]:
        odds = cues @ weights
        value = np.logaddexp(0, odds).sum() - odds[is_right].sum() + ridge @ weights**2
        return value, cues.T @ (special.expit(odds) - is_right) + 2 * ridge * weights

    weights = optimize.minimize(loss, np.zeros(cues.shape[1]), jac=True).x
    print("\n".join(f"{weight:.2f}" for weight in weights))


if __name__ == "__main__":
    main()
