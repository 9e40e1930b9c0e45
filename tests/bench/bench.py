#!/usr/bin/env python3
"""Times gpuimg beside a plain copy and whichever peers are installed, checking their results first.

Needs NumPy. The peers are OpenCV, vips, SciPy, scikit-image, DIPlib, VTK, CuPy, cuCIM,
pyclesperanto, NPP and GNU Octave.
See gpuimg-performance(7).
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import batches
import denoising
import expressions
import files
import filters
import growth
import iris
import kurtosis
import learned
import morphology
import objects
import papers
import parallel
import pupil
import solvers
import surfaces
import viewer
import volumes
from library import Device


def main() -> None:
    groups: dict[str, Callable[[Device], None]] = {
        "morphology": morphology.run,
        "balls": filters.balls,
        "blur": filters.blur,
        "heat": filters.short_heat,
        "parallel": parallel.run,
        "labelling": parallel.labelling,
        "objects": objects.run,
        "median": objects.medians,
        "kurtosis": kurtosis.run,
        "iris": iris.run_speed,
        "accuracy": iris.run_accuracy,
        "pupil": pupil.run_speed,
        "pupils": pupil.run_accuracy,
        "files": files.run,
        "solvers": solvers.run,
        "papers": papers.run,
        "expressions": expressions.run,
        "denoise": denoising.run_speed,
        "quality": denoising.run_quality,
        "learned": learned.run_speed,
        "fidelity": learned.run_quality,
        "surfaces": surfaces.run,
        "viewer": viewer.run,
        "volumes": volumes.run,
        "compression": files.compression,
        "batches": batches.run,
        "growth": growth.run,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(groups)}")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--trace", action="store_true", help="print the time of every launch")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(groups):
        parser.error(f"no such group: {', '.join(unknown)}")

    # PoCL is set up as the program does it.
    if len(os.sched_getaffinity(0)) == os.cpu_count():
        os.environ.setdefault("POCL_AFFINITY", "1")
    if "GPUIMG_KERNEL_SHAPE" not in os.environ:
        os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    device = Device(arguments.build, arguments.device, print if arguments.trace else None)
    # A loader may cut OCL_ICD_FILENAMES short as it reads it, and so hide a GPU from our children.
    os.environ.update(os.environ.copy())
    print(f"gpuimg on {device.name}. Median wall times; in brackets, each peer's over gpuimg's.")
    for name in arguments.groups or groups:
        groups[name](device)


if __name__ == "__main__":
    main()
