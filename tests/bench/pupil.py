"""Pupil detection: its speed on stills and on a film, and its accuracy."""

from __future__ import annotations

import os
import statistics
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import eyes
import numpy as np
from library import Device, Job, Pixels
from measure import heading, median_ms, optional, row


def measure(job: Job, image: Pixels) -> None:
    """From host memory to the row in host memory."""
    job.measure(job.device.upload(image))


def play(detect: Callable[[Pixels], object], film: list[eyes.Case]) -> None:
    for case in film:
        detect(case.image)


def require_right(job: Job, cases: list[eyes.Case]) -> None:
    for case in cases:
        measure(job, case.image)
        if case.pupil and case.visible > 0.8:
            error = abs(job.figure("diameter") / (2 * case.pupil[2]) - 1)
            if not error < 0.1:
                raise SystemExit("pupil: the diameter is wrong")


def run_speed(device: Device) -> None:
    heading("The pupil at 640x480, for a frame, with the upload")
    module = None if device.is_gpu else optional("pupil_detectors")
    peers = {"pupil-detectors": module.Detector2D().detect} if module else {}

    stills = [eyes.drawn_at(seed, 640, 480) for seed in range(20, 27)]
    job = Job(device, "pupil", no_tracking=None)
    require_right(job, stills)

    def each_ms(detect: Callable[[Pixels], object]) -> list[float]:
        return [median_ms(partial(detect, case.image), seconds=0.05) for case in stills]

    ours = each_ms(partial(measure, job))
    theirs = {name: statistics.median(each_ms(detect)) for name, detect in peers.items()}
    row("seven stills", statistics.median(ours), theirs, f"slowest {max(ours):.3g} ms")

    frames = [eyes.enlarged(case, 2) for case in eyes.film(3, 40)]
    for name, film in [
        ("a film of an open eye", frames[26:] + frames[:25:-1]),
        ("with a blink in 40 frames", frames),
    ]:
        job = Job(device, "pupil")
        require_right(job, film)
        ms = median_ms(partial(play, partial(measure, job), film)) / len(film)
        theirs = {who: median_ms(partial(play, f, film)) / len(film) for who, f in peers.items()}
        row(name, ms, theirs, f"{1000 / ms:.0f} frames a second")


def judge(name: str, cases: list[eyes.Case], rows: Sequence[dict[str, Any]]) -> None:
    """A pupil is clear if 70% of its outline shows."""
    errors = np.full((len(cases), 3), np.inf)
    for i, (case, found) in enumerate(zip(cases, rows)):
        if case.pupil and found["state"] != "none":
            errors[i] = eyes.pupil_errors([found[member] for member in "xyab"], case.pupil)
    states = np.array([found["state"] for found in rows])
    is_shut = np.array([not case.pupil for case in cases])
    is_clear = ~is_shut & [case.visible >= 0.7 for case in cases]
    is_right = (errors[:, 0] < 0.2) & (errors[:, 1] < 0.1)
    print(
        f"  {name}: of {is_clear.sum()} clear, {is_right[is_clear].sum()} right and "
        f"{np.sum(states[is_clear] == 'open')} open; of {is_shut.sum()} shut, "
        f"{np.sum(states[is_shut] != 'none')} answered; of all {len(cases)}, "
        f"{np.sum((states == 'open') & (errors[:, 2] > 0.15))} wrongly open"
    )


def peer_rows(detector: Callable[[], Any], cases: list[eyes.Case]) -> list[dict[str, Any]]:
    """Its makers' software keeps what has a confidence of 0.6."""
    rows = []
    for case in cases:
        found = detector().detect(np.array(case.image))
        (x, y), (b, a) = found["ellipse"]["center"], sorted(found["ellipse"]["axes"])
        state = "open" if found["confidence"] >= 0.6 else "partial" if a > 0 else "none"
        rows.append({"state": state, "x": x, "y": y, "a": a / 2, "b": b / 2})
    return rows


def run_accuracy(device: Device) -> None:
    heading("The pupil: the radius within 10%, and the centre within 20% of it")
    path = str((device.build / "cli/gpuimg").resolve())
    data = Path(os.environ.get("GPUIMG_TEST_DATA", "/nonexistent"))
    module = optional("pupil_detectors")

    def run(name: str, cases: list[eyes.Case], *options: str) -> None:
        program = [path, "pupil", "--device", device.choice, *options]
        with tempfile.TemporaryDirectory() as folder:
            judge(name, cases, eyes.segment(program, cases, Path(folder))[0])

    for table in sorted(data.glob("eyes-*/truth.csv")):
        cases = list(eyes.labelled(path, table.parent))
        run(table.parent.name, cases)
        if module:
            judge("  by pupil-detectors", cases, peer_rows(module.Detector2D, cases))
    varied = list(eyes.varied(range(40_000, 40_400)))
    run("drawn eyes", varied)
    run("the same, defocused", list(eyes.defocused(varied)))
    run("the same, tightly cropped", list(eyes.cropped(varied)))
    run("the same, shrunk", list(eyes.shrunk(varied)))
    run("bright pupils", list(eyes.varied(range(41_000, 41_100), is_bright=True)), "--bright")
