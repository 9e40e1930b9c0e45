"""Iris segmentation: its speed, step by step, and its accuracy."""

from __future__ import annotations

import os
import re
import statistics
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from types import ModuleType

import eyes
import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row

SIZES = [(320, 240), (640, 480), (1280, 960), (1920, 1440), (2560, 1920)]

# The launch with which each step begins.
STEPS = {
    "fill_levels": "grey pyramid and statistics",
    "threshold": "invert, square, threshold, dilate, erode",
    "stack_masks": "label and measure",
    "unroll": "circles, with kurtosis",
    "sample_sheets": "lids, lashes and glints",
}


def hough_circles(cv2: ModuleType, case: eyes.Case) -> None:
    """It is told each radius to within a quarter, which makes it many times faster."""
    smooth = cv2.medianBlur(case.image, 5)
    for radius, edge in zip((case.truth or ())[2::3], (100, 50)):
        limits = {"minRadius": int(0.75 * radius), "maxRadius": int(1.25 * radius)}
        cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT, 2, 1e4, param1=edge, param2=30, **limits)


def circles_of(job: Job) -> eyes.Circles:
    return tuple(job.figure(circle, member) for circle in ("pupil", "iris") for member in "xyr")


def segment(job: Job, image: Pixels) -> None:
    """From host memory to the circles in host memory."""
    job.measure(job.device.upload(image))


def round_trip(device: Device, image: Pixels) -> None:
    device.upload(image).download()


def run_whole(device: Device, cases: list[eyes.Case]) -> None:
    job = Job(device, "iris-segment")
    cv2 = None if device.is_gpu else optional("cv2")
    ours = []
    for case in cases:
        ours.append(median_ms(partial(segment, job, case.image), seconds=0.05))
        if not case.truth or eyes.error_of(circles_of(job), case.truth) > 0.1:
            raise SystemExit("iris-segment: the circles are wrong")
    height, width = cases[0].image.shape
    peers = {}
    if cv2 and width <= 640:
        theirs = [median_ms(partial(hough_circles, cv2, case), seconds=0.05) for case in cases]
        peers["OpenCV's Hough circles"] = statistics.median(theirs)
    row(f"{width}x{height}", statistics.median(ours), peers, f"slowest {max(ours):.3g} ms")


def run_steps(device: Device, image: Pixels) -> None:
    lines: list[str] = []
    job = Job(Device(device.build, device.choice, lines.append), "iris-segment")
    for _ in range(5):
        lines.clear()
        segment(job, image)
    times: Counter[str] = Counter()
    step = ""
    for kernel, ms in re.findall(r"^(\w+): .* in ([\d.]+) ms$", "\n".join(lines), re.M):
        step = STEPS.get(kernel, step)
        times[step] += round(float(ms) * 1000)
    for step, microseconds in times.items():
        row(step, microseconds / 1000, {})


def run_speed(device: Device) -> None:
    heading("Iris segmentation of seven drawn eyes, with the upload")
    drawn = [eyes.drawn_at(seed, 640, 480) for seed in range(20, 27)]
    for width, _ in SIZES:
        run_whole(device, [eyes.resized(case, width / 640) for case in drawn])
    heading("Time in its kernels, at 1280x960")
    run_steps(device, eyes.rescaled(drawn[0].image, 2))
    run_paper(device)


def run_paper(device: Device) -> None:
    """Broussard and Ives's tables 1 and 2: the pupil's first steps, on the whole image."""
    heading("The iris paper's steps at full size, in ms")
    steps = {
        "invert, square": Job(device, "calc", expression="(1-a)^2"),
        "threshold": Job(device, "calc", expression="a > mean(a) + 2*std(a)"),
        "dilate 15": Job(device, "dilate", shape="square", radius=15),
        "erode 15": Job(device, "erode", shape="square", radius=15),
        "kurtosis 15x15": Job(device, "kurtosis", radius=7),
    }
    print(f"  {'':<10}" + "".join(f"{name:>16}" for name in [*steps, "label", "transfers"]))
    eye = eyes.drawn_at(20, 640, 480).image
    for width, height in SIZES:
        image = eyes.rescaled(eye, width / 640)
        source = array = device.upload(image)
        times = []
        for name, job in steps.items():
            is_pupil = not name.startswith("kurtosis")
            times.append(median_ms(partial(job, array if is_pupil else source), seconds=0.1))
            array = job(array) if is_pupil else array
        times.append(median_ms(array.label, seconds=0.1))
        times.append(median_ms(partial(round_trip, device, image), seconds=0.1))
        print(f"  {f'{width}x{height}':<10}" + "".join(f"{ms:>16.3f}" for ms in times))


def separation(right: Pixels, wrong: Pixels) -> float:
    """The chance that a right answer has a higher confidence than a wrong one."""
    return float(np.mean(np.sign(right[:, None] - wrong) / 2 + 0.5))


def judge(name: str, program: list[str], cases: list[eyes.Case]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        records, _ = eyes.segment([*program, "--mask", "{stem}-mask.npy"], cases, Path(folder))
        found = [eyes.circles_of(record) for record in records]
        masks = [np.load(f"{folder}/{i}-mask.npy") > 0 if f else None for i, f in enumerate(found)]
    given = np.array([circles is not None for circles in found])
    if not cases[0].truth:
        print(f"  {name}: an eye in {given.sum()} of {len(cases)}")
        return

    errors = np.array(
        [eyes.error_of(f, c.truth) if f and c.truth else 9 for f, c in zip(found, cases)]
    )
    confidence = np.array([record["confidence"] for record in records])
    right, wrong = errors < 0.1, given & (errors >= 0.1)
    print(
        f"  {name}: of {len(cases)}, {right.mean():.1%} within 10%, {np.mean(errors < 0.05):.1%} "
        f"within 5%, {wrong.sum()} wrong, {np.sum(~given)} refused"
    )
    offs = [np.abs(np.subtract(f, c.truth or ())) for f, c in zip(found, cases) if f]
    print(f"    median error in pixels of x, y and r: {np.median(offs, axis=0).round(2)}")
    if wrong.any():
        print(
            f"    mean confidence {confidence[right].mean():.3f} if right, "
            f"{confidence[wrong].mean():.3f} if wrong; higher in "
            f"{separation(confidence[right], confidence[wrong]):.1%} of pairs"
        )
    shares = [
        np.sum(mask & case.usable) / np.maximum([mask.sum(), case.usable.sum()], 1)
        for mask, case in zip(masks, cases)
        if mask is not None and case.usable is not None
    ]
    if shares:
        pure, kept = np.mean(shares, axis=0)
        print(f"    {pure:.1%} of a mask is usable iris, and it holds {kept:.1%} of that")


def run_accuracy(device: Device) -> None:
    heading("Iris segmentation: both centres and both radii, relative to the iris's radius")
    path = str((device.build / "cli/gpuimg").resolve())
    program = [path, "iris-segment", "--device", device.choice]
    data = Path(os.environ.get("GPUIMG_TEST_DATA", "/nonexistent"))
    for table in sorted(data.glob("eyes-*/truth.csv")):
        every = list(eyes.labelled(path, table.parent))
        cases = [case for case in every if case.truth]
        if shut := [case for case in every if not case.pupil]:
            judge(f"{table.parent.name}, shut", program, shut)
        judge(table.parent.name, program, cases)
        judge("the same, altered", program, list(eyes.altered(cases)))
        judge("the same, cut by the border", program, list(eyes.cut(cases * 3)))
    judge("drawn eyes", program, list(eyes.drawn(range(20_000, 20_500))))
    varied = list(eyes.varied(range(40_000, 40_400)))
    judge("varied ones", program, [case for case in varied if case.truth])
    judge("rodents and nearly shut eyes", program, [case for case in varied if not case.truth])
    judge("closed ones", program, list(eyes.drawn(range(21_000, 21_100), closed=True)))
    judge("dark spots", program, list(eyes.spots(100, seed=2)))
    if photographs := [
        eyes.read_grey(path, file) for file in sorted(data.glob("denoise/**/*.png"))
    ]:
        judge("other photographs", program, [eyes.Case(image) for image in photographs])
        judge("parts of them", program, list(eyes.crops(photographs, 300, seed=2)))
