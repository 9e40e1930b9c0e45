"""From a picture to a table: labels, measurements, distances, floods and medians."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import Device, Job, Pixels, Volume
from measure import heading, median_ms, optional, require_equal, row

Peers = dict[str, Callable[[], Any]]


def blurred_noise(shape: tuple[int, ...], sigma: float) -> Pixels:
    """With a deviation of 1."""
    noise = np.random.default_rng(7).standard_normal(shape, np.float32)
    field: Pixels = importlib.import_module("scipy.ndimage").gaussian_filter(noise, sigma)
    field /= field.std()
    return field


def serpentine(side: int) -> Pixels:
    """One lane that winds through every other row."""
    mask = np.zeros((side, side), np.uint8)
    mask[::2] = mask[1::4, -1] = mask[3::4, 0] = 255
    return mask


class Bench:
    """On a GPU the peers are cuCIM and CuPy, with their data on the device."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.cupy: Any = optional("cupy") if device.is_gpu else None

    def peer(self, name: str) -> Any:
        is_for_gpu = name.startswith("cu")
        return optional(name) if is_for_gpu == self.device.is_gpu else None

    def time(self, name: str, work: Callable[[], object], peers: Peers) -> None:
        def finished(peer: Callable[[], object]) -> None:
            peer()
            if self.cupy:
                self.cupy.cuda.Device().synchronize()

        times = {key: median_ms(partial(finished, peer), runs=2) for key, peer in peers.items()}
        row(name, median_ms(work), times)

    def image(
        self, name: str, job: Job, pixels: Pixels, peers: Peers, checked: bool = True
    ) -> None:
        """Unless told otherwise, the first peer must give the same result."""
        array = self.device.upload(pixels)
        if peers and checked:
            theirs = next(iter(peers.values()))()
            theirs = theirs.get() if self.cupy else np.asarray(theirs)
            ours = job(array).download()
            if theirs.dtype == bool:
                require_equal(ours > 0, theirs, name)
            elif not np.allclose(ours, theirs, rtol=1e-6, atol=0):
                raise SystemExit(f"{name}: the results differ")
        self.time(name, partial(job, array), peers)

    def either(self, name: str, job: Job, pixels: Pixels, peers: Peers) -> None:
        if pixels.ndim == 2:
            self.image(name, job, pixels, peers)
        else:
            self.time(name, partial(job.survey, Volume(self.device, pixels), False), peers)

    def labels(self, name: str, mask: Pixels) -> None:
        full = np.ones((3,) * mask.ndim)
        peers: Peers = {}
        if ndimage := self.peer("cupyx.scipy.ndimage"):
            there = self.cupy.asarray(mask)
            peers["CuPy"] = lambda: ndimage.label(there, full)[0]
        if cucim := self.peer("cucim.skimage.measure"):
            peers["cuCIM"] = lambda: cucim.label(there)
        if cc3d := self.peer("cc3d"):
            peers["cc3d"] = lambda: cc3d.connected_components(mask)
        self.either(f"label, {name}", Job(self.device, "label"), mask, peers)
        self.either(f"label --split, {name}", Job(self.device, "label", split=None), mask, {})

        peers = {}
        if ndimage:
            peers["CuPy"] = lambda: ndimage.distance_transform_edt(there, float64_distances=False)
        if edt := self.peer("edt"):
            peers["edt"] = lambda: edt.edt(mask, parallel=0)
        if (cv2 := self.peer("cv2")) and mask.ndim == 2:
            peers["OpenCV"] = lambda: cv2.distanceTransform(
                mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE
            )
        self.either(f"distance, {name}", Job(self.device, "distance"), mask, peers)

    def measurements(self, mask: Pixels) -> None:
        array = self.device.upload(mask)
        label, measure = Job(self.device, "label"), Job(self.device, "measure")
        peers: Peers = {}
        if cv2 := self.peer("cv2"):
            peers["OpenCV"] = lambda: cv2.connectedComponentsWithStats(mask)
            measure.measure(label(array))
            require_equal(np.array(measure.figure("objects") + 1), peers["OpenCV"]()[0], "objects")
        self.time("measure", partial(measure.measure, label(array)), {})
        self.time("label + measure", lambda: measure.measure(label(array)), peers)

    def floods(self, field: Pixels, mask: Pixels) -> None:
        device = self.device
        lane = serpentine(len(mask))
        peers: Peers = {}
        if ndimage := self.peer("cupyx.scipy.ndimage") or self.peer("scipy.ndimage"):
            there = self.cupy.asarray(mask) if self.cupy else mask
            peers["CuPy" if self.cupy else "SciPy"] = lambda: ndimage.binary_fill_holes(there)
        self.image("fill", Job(device, "fill"), mask, peers)
        self.image("fill, a maze", Job(device, "fill"), 255 - lane, {})

        grey = np.clip(field[:2048, :2048] * 30 + 128, 0, 255).astype(np.uint8)
        peers = {}
        if dip := self.peer("diplib"):
            lowered = grey - np.minimum(grey, 20)
            peers["DIPlib"] = lambda: dip.MorphologicalReconstruction(lowered, grey, 2)
        self.image("reconstruct, 2048x2048", Job(device, "reconstruct", height=20), grey, peers)
        seed = np.zeros_like(lane)
        seed[2046, 0] = 255
        job = Job(device, "reconstruct", marker=seed[:2048, :2048])
        self.image("reconstruct, a maze", job, serpentine(2048), {})

        distances = Job(device, "distance")(device.upload(mask))
        peaks = (distances.download() == Job(device, "dilate", radius=7)(distances).download()) & (
            mask > 0
        )
        markers = Job(device, "label")(device.upload(peaks.view(np.uint8))).download()
        relief = -distances.download()
        peers = {}
        if dip:
            peers["DIPlib"] = lambda: dip.SeededWatershed(
                relief, markers, mask > 0, 1, -1, flags={"labels", "no gaps"}
            )
        job = Job(device, "watershed", markers=markers, mask=mask)
        self.image("watershed", job, relief, peers, checked=False)
        job = Job(device, "watershed", markers=seed, mask=lane)
        self.image("watershed, a maze", job, lane, {})

    def median(self, pixels: Pixels, side: int) -> None:
        peers: Peers = {}
        if ndimage := self.peer("cupyx.scipy.ndimage"):
            there = self.cupy.asarray(pixels)
            peers["CuPy"] = lambda: ndimage.median_filter(there, side, mode="nearest")
        if (cv2 := self.peer("cv2")) and pixels.dtype == np.uint8:
            peers["OpenCV"] = lambda: cv2.medianBlur(pixels, side)
        job = Job(self.device, "median", size=f"{side}x{side}")
        self.image(f"median {side}x{side}, {8 * pixels.itemsize} bits", job, pixels, peers)


def run(device: Device) -> None:
    bench = Bench(device)
    field = blurred_noise((4096, 4096), 6)
    mask = (field > 0.5).astype(np.uint8) * 255
    heading("Objects in a 4096x4096 mask")
    bench.labels("an image", mask)
    bench.measurements(mask)
    bench.floods(field, mask)

    depth = 256 if device.is_gpu else 64
    heading(f"Objects in a 512x512x{depth} mask")
    bench.labels("a volume", (blurred_noise((depth, 512, 512), 4) > 1.3).astype(np.uint8) * 255)


def medians(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    heading(f"Medians of {side}x{side} noise")
    words = np.random.default_rng(8).integers(0, 1 << 16, (side, side), np.uint16)
    for window in (3, 5, 15):
        Bench(device).median(words.astype(np.uint8), window)
    Bench(device).median(words, 15)
