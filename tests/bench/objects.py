"""From a picture to a table: labels, measurements, distances, floods and medians."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from filters import apply, on_device
from library import Device, Job, Pixels, Volume
from measure import heading, median_ms, optional, require_equal, row

Peers = dict[str, Callable[[], Any]]

# cuCIM is asked for the cheapest properties, and for all that gpuimg's table holds.
BOXES = ("label", "area", "centroid", "bbox")
SHAPES = (
    "equivalent_diameter_area",
    "axis_major_length",
    "axis_minor_length",
    "orientation",
    "perimeter",
)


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

    def cucim(self, name: str) -> Any:
        return optional(f"cucim.{name}") if self.cupy else None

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
        """Takes a volume too. Unless told otherwise, every peer must give the same result."""
        work = partial(apply, job, on_device(self.device, pixels))
        for key, peer in peers.items() if checked else ():
            theirs = peer().get() if self.cupy else np.asarray(peer())
            ours = work().download().reshape(pixels.shape)
            if theirs.dtype == bool:
                require_equal(ours > 0, theirs, f"{name}, {key}")
            elif not np.allclose(ours, theirs, rtol=1e-6, atol=0):
                raise SystemExit(f"{name}, {key}: the results differ")
        self.time(name, work, peers)

    def labels(self, name: str, mask: Pixels) -> None:
        full = np.ones((3,) * mask.ndim)
        peers: Peers = {}
        if ndimage := self.peer("cupyx.scipy.ndimage"):
            there = self.cupy.asarray(mask)
            peers["CuPy"] = lambda: ndimage.label(there, full)[0]
        if cucim := self.cucim("skimage.measure"):
            peers["cuCIM"] = lambda: cucim.label(there)
        if cc3d := self.peer("cc3d"):
            peers["cc3d"] = lambda: cc3d.connected_components(mask)
        self.image(f"label, {name}", Job(self.device, "label"), mask, peers)
        self.image(f"label --split, {name}", Job(self.device, "label", split=None), mask, {})

        peers = {}
        if ndimage:
            peers["CuPy"] = lambda: ndimage.distance_transform_edt(there, float64_distances=False)
        if cucim := self.cucim("core.operations.morphology"):
            peers["cuCIM"] = lambda: cucim.distance_transform_edt(there)
        if edt := self.peer("edt"):
            peers["edt"] = lambda: edt.edt(mask, parallel=0)
        if (cv2 := self.peer("cv2")) and mask.ndim == 2:
            peers["OpenCV"] = lambda: cv2.distanceTransform(
                mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE
            )
        self.image(f"distance, {name}", Job(self.device, "distance"), mask, peers)

    def measurements(self, mask: Pixels) -> None:
        array = self.device.upload(mask)
        label, measure = Job(self.device, "label"), Job(self.device, "measure")
        peers: Peers = {}
        if cv2 := self.peer("cv2"):
            peers["OpenCV"] = lambda: cv2.connectedComponentsWithStats(mask)
            measure.measure(label(array))
            require_equal(np.array(measure.figure("objects") + 1), peers["OpenCV"]()[0], "objects")
        tables: Peers = {}
        if cucim := self.cucim("skimage.measure"):
            there = self.cupy.asarray(label(array).download())
            for name, wanted in ("cuCIM's boxes", BOXES), ("cuCIM", BOXES + SHAPES):
                tables[name] = partial(cucim.regionprops_table, there, properties=wanted)
            measure.measure(label(array))
            rows = len(tables["cuCIM"]()["label"])
            require_equal(np.array(measure.figure("objects")), np.array(rows), "rows")
        self.time("measure", partial(measure.measure, label(array)), tables)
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
        lowered = grey - np.minimum(grey, 20)
        if cucim := self.cucim("skimage.morphology"):
            marker, ceiling = self.cupy.asarray(lowered), self.cupy.asarray(grey)
            peers["cuCIM"] = lambda: cucim.reconstruction(marker, ceiling)
        if dip := self.peer("diplib"):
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

    def nuclei(self, field: Pixels) -> None:
        """The peer parts its objects in another way and makes no table, so only counts compare."""
        stack = (np.clip(field - 1, 0, 1) * 4000).astype(np.uint16)
        source = Volume(self.device, stack)
        steps = [
            Job(self.device, "blur", sigma=2),
            Job(self.device, "threshold"),
            Job(self.device, "label", split=None),
        ]
        measure = Job(self.device, "measure")

        def work() -> None:
            volume = source
            for step in steps:
                volume = Volume(self.device, apply(step, volume), len(stack))
            measure.survey(volume, False)

        work()
        peers: Peers = {}
        if self.device.is_gpu and (cle := optional("pyclesperanto")):
            chosen = cle.select_device(device_type="gpu")
            cle.wait_for_kernel_to_finish(True, chosen)
            label = partial(
                cle.voronoi_otsu_labeling, cle.push(stack), spot_sigma=2, outline_sigma=2
            )
            peers[f"clesperanto on {chosen.name}"] = label
            if not 0.5 < cle.pull(label()).max() / measure.figure("objects") < 2:
                raise SystemExit("clesperanto finds quite another number of objects")
        self.time("blur, threshold, split, measure", work, peers)

    def median(self, pixels: Pixels, side: int) -> None:
        peers: Peers = {}
        if ndimage := self.peer("cupyx.scipy.ndimage"):
            there = self.cupy.asarray(pixels)
            peers["CuPy"] = lambda: ndimage.median_filter(there, side, mode="nearest")
        if cucim := self.cucim("skimage.filters"):
            square = self.cupy.ones((side, side), bool)
            peers["cuCIM"] = lambda: cucim.median(there, square, mode="nearest")
        if (cv2 := self.peer("cv2")) and pixels.dtype == np.uint8:
            peers["OpenCV"] = lambda: cv2.medianBlur(pixels, side)
        job = Job(self.device, "median", size=f"{side}x{side}")
        name = f"median {side}x{side}, {8 * pixels.itemsize} bits"
        if peers or not (dip := self.peer("diplib")):
            self.image(name, job, pixels, peers)
            return
        # DIPlib takes so long that it runs once. It mirrors the border.
        results: list[Pixels] = []
        window, inner = dip.Kernel(side, "rectangular"), np.s_[side:-side, side:-side]
        ms = median_ms(lambda: results.append(np.asarray(dip.MedianFilter(pixels, window))), 0, 1)
        work = partial(job, self.device.upload(pixels))
        require_equal(work().download()[inner], results[0][inner], name)
        row(name, median_ms(work), {"DIPlib": ms})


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
    field = blurred_noise((depth, 512, 512), 4)
    bench.labels("a volume", (field > 1.3).astype(np.uint8) * 255)
    bench.nuclei(field)


def medians(device: Device) -> None:
    side = 8192 if device.is_gpu else 4096
    heading(f"Medians of {side}x{side} noise")
    words = np.random.default_rng(8).integers(0, 1 << 16, (side, side), np.uint16)
    for window in (3, 5, 15):
        Bench(device).median(words.astype(np.uint8), window)
    Bench(device).median(words, 15)
