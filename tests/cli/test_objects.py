"""threshold, label, measure, distance, fill, reconstruct, watershed and median, against SciPy and
scikit-image."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from program import json_lines, members
from scipy import ndimage
from skimage import filters, measure, morphology, segmentation

pytestmark = pytest.mark.usefixtures("_served")

TYPES = ["u1", "u2", "f4"]
SHAPES = [(61, 83), (11, 30, 37)]
SPACING = (2.5, 1.5, 1)


def relief(shape, dtype="f4", seed=1, sigma=2):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    unit = (smooth - smooth.min()) / np.ptp(smooth)
    return (unit * (1 if dtype == "f4" else np.iinfo(dtype).max)).astype(dtype)


def blobs(shape, seed=1):
    field = relief(shape, seed=seed)
    return (field > np.quantile(field, 0.7)).astype("u1") * 255


def volume(array):
    return " --volume" if array.ndim == 3 else ""


def spaced(array):
    return volume(array) + " --spacing " + ",".join(map(str, SPACING[::-1][: array.ndim]))


def neighbourhood(array, connectivity):
    return ndimage.generate_binary_structure(array.ndim, 1 if connectivity == "face" else 3)


def serpentine(side):
    mask = np.zeros((side, side), "u1")
    mask[::2] = mask[1::4, -1] = mask[3::4, 0] = 255
    return mask


def reported(gpuimg, line, array, name):
    np.save("in.npy", array)
    gpuimg(line + volume(array), "in.npy", "-o", "out.npy", "--report", "report.jsonl")
    return np.load("out.npy"), json_lines("report.jsonl")[0][name]


def table(gpuimg, line):
    rows = gpuimg.lines(line)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("method", ["otsu", "li", "triangle"])
def test_levels(gpuimg, method, dtype, shape):
    image = relief(shape, dtype)
    image = (image * relief(shape) ** 2).astype(dtype) + np.array(3, dtype)
    mask, level = reported(gpuimg, f"threshold --method {method}", image, "level")
    expected = getattr(filters, f"threshold_{method}")(image)
    # Otsu's criterion is flat at its top, where scikit-image's own rounding decides.
    is_exact = dtype == "u1" or (dtype == "u2" and method != "otsu")
    assert level == pytest.approx(expected, abs=1e-3 if is_exact else 1e-4 * np.ptp(image))
    np.testing.assert_array_equal(mask, 255 * (image.astype(float) > level))
    assert mask.dtype == np.uint8


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", TYPES)
def test_sauvola(gpuimg, dtype, shape):
    image = relief(shape, dtype)
    levels = filters.threshold_sauvola(image, 9, 0.05)
    mask = gpuimg.apply("threshold --method sauvola -r 4 --weight 0.05" + volume(image), image)
    is_clear = abs(image - levels) > 1e-5 * image.max()
    np.testing.assert_array_equal(mask[is_clear] > 0, (image > levels)[is_clear])
    assert 0.05 < np.mean(mask > 0) < 0.95


def test_a_given_level_and_samples_that_are_no_numbers(gpuimg):
    row = np.array([[np.nan, -np.inf, 0, 0.25, 0.75, 1, np.inf]], "f4")
    assert list(gpuimg.apply("threshold --level 25%", row)[0] > 0) == [0, 0, 0, 0, 1, 1, 1]
    below = gpuimg.apply("threshold --level 0.25 --below", row)
    assert list(below[0] > 0) == [0, 1, 1, 1, 0, 0, 0]
    assert reported(gpuimg, "threshold", row, "level")[1] == filters.threshold_otsu(row[:, 2:6])
    mask, level = reported(gpuimg, "threshold", row[:, :1], "level")
    assert (mask.max(), level) == (0, None)


@pytest.mark.parametrize("method", ["otsu", "li", "triangle"])
@pytest.mark.parametrize("value", [np.uint8(9), np.float32(0), np.float32(-2.5)])
def test_a_flat_image_has_no_foreground(gpuimg, method, value):
    mask, level = reported(gpuimg, f"threshold --method {method}", np.full((4, 5), value), "level")
    assert (mask.max(), level) == (0, value)


@pytest.mark.parametrize(
    ("objects", "noise", "warns"), [(20, 2, True), (0, 5, False), (0, 0.3, False), (0, 0, False)]
)
def test_hot_pixels_that_hide_objects_get_a_warning(gpuimg, objects, noise, warns):
    """A lone bright spot on an empty ground is the object, and gets none."""
    image = np.random.default_rng(3).normal(100, noise, (400, 410)).round()
    image[20:60, 30:80] += objects
    image[70, 80] = 60000
    np.save("in.npy", image.astype("u2"))
    for line in ["blur --sigma 2 + threshold", "threshold"]:
        result = gpuimg.attempt(line, "in.npy", "-o", "mask.npy")
        assert (result.returncode, b"hot pixels" in result.stderr) == (0, warns)
    assert np.count_nonzero(np.load("mask.npy")) == 1
    if warns:
        rows = gpuimg.lines("median + threshold + label + measure in.npy")
        assert members(rows, "left", "top", "right", "bottom") == [(30, 20, 79, 59)]


def test_colours_are_taken_by_their_luma(gpuimg):
    colours = np.array([[[255, 0, 0, 9], [0, 255, 0, 0], [0, 0, 255, 255]]], "u1")
    assert gpuimg.apply("threshold --level 100", colours).tolist() == [[0, 255, 0]]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("connectivity", ["face", "full"])
@pytest.mark.parametrize("dtype", [*TYPES, "u4"])
def test_label(gpuimg, dtype, connectivity, shape):
    mask = (np.random.default_rng(2).random(shape) < 0.9 / len(shape) ** 1.6).astype(dtype)
    expected, count = ndimage.label(mask, neighbourhood(mask, connectivity))
    labels, objects = reported(gpuimg, f"label --connectivity {connectivity}", mask, "objects")
    np.testing.assert_array_equal(labels, expected)
    assert (labels.dtype, objects) == (np.uint32, count)


@pytest.mark.parametrize("shape", SHAPES)
def test_objects_are_dropped_before_they_are_numbered(gpuimg, shape):
    mask = relief(shape, sigma=1) > np.quantile(relief(shape, sigma=1), 0.92)
    labels = segmentation.clear_border(measure.label(mask))
    sizes = np.bincount(labels.ravel())[labels]
    expected = measure.label((labels > 0) & (sizes >= 3) & (sizes <= 20))
    line = "label --min-size 3 --max-size 20 --clear-border" + volume(mask)
    assert 2 < expected.max() < measure.label(mask).max()
    np.testing.assert_array_equal(gpuimg.apply(line, mask.astype("u1")), expected)


def test_expanded_labels_are_the_nearest(gpuimg):
    mask = (relief(SHAPES[1]) > 0.8).astype("u1")
    labels = measure.label(mask)
    got = gpuimg.apply("label --expand 4.2" + spaced(mask), mask)
    each = np.array(
        [ndimage.distance_transform_edt(labels != n + 1, SPACING) for n in range(labels.max())]
    )
    np.testing.assert_array_equal(got > 0, each.min(0) <= 4.2)
    chosen = np.take_along_axis(each, np.maximum(got, 1)[None] - 1, 0)[0]
    np.testing.assert_allclose(chosen[got > 0], each.min(0)[got > 0])


def test_split_parts_touching_disks_and_leaves_long_objects_whole(gpuimg):
    y, x = np.mgrid[:120, :260]
    mask = (np.hypot(x - 30, y - 30) < 20) | (np.hypot(x - 62, y - 30) < 20)
    for centre, angle in [(60, 0.1), (140, 0.8), (215, 2.1)]:
        turned = (x - centre + 1j * (y - 80)) * np.exp(-1j * angle)
        mask |= np.hypot(turned.real / 42, turned.imag / 11) < 1
    labels = gpuimg.apply("label --split", mask.astype("u1"))
    assert labels.max() == 5
    assert {*labels[:51, :46].ravel()} == {0, 1}
    assert {*labels[:51, 47:85].ravel()} == {0, 2}
    assert gpuimg.apply("label --split --split-height 9", mask.astype("u1")).max() == 4


def test_split_follows_the_spacing(gpuimg):
    z, y, x = np.mgrid[:24, :30, :30] * np.array([3, 1, 1])[:, None, None, None]
    across = np.hypot(x - 15, y - 15)
    mask = (np.hypot(across, z - 24) < 13) | (np.hypot(across, z - 45) < 13)
    labels = gpuimg.apply("label --split --volume --spacing 1,1,3", mask.astype("u1"))
    assert (labels.max(), labels[8, 15, 15], labels[15, 15, 15]) == (2, 1, 2)


def test_more_labels_than_a_png_holds(gpuimg):
    np.save("board.npy", (np.indices((400, 400)).sum(0) % 2).astype("u1"))
    line = "label --connectivity face board.npy"
    assert "65535" in gpuimg.fails(1, line, "-o", "labels.png")
    assert not Path("labels.png").exists()
    rows = gpuimg("label --connectivity face + measure --csv board.npy").splitlines()
    assert len(rows) == 80001
    assert rows[-1].startswith(b"board.npy,0,80000,1,1,px,398,399,0,")


def test_the_overlay_shows_outlines_on_the_input_of_the_line(gpuimg):
    image = np.tile(np.arange(1000, 1040, dtype="u2"), (30, 1))
    image[10:20, 10:20] = 1100
    np.save("in.npy", image)
    gpuimg("threshold --level 1050 + label --overlay seen.npy in.npy -o labels.png")
    seen = np.load("seen.npy").astype(int)
    outline = (image == 1100) & ~ndimage.binary_erosion(image == 1100)
    np.testing.assert_array_equal(np.ptp(seen, axis=2) > 0, outline)
    np.testing.assert_allclose(seen[~outline, 0], (image[~outline] - 1000) * 2.55, atol=0.51)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", TYPES)
def test_measure(gpuimg, dtype, shape):
    labels, image = measure.label(blobs(shape)), relief(shape, dtype, seed=5)
    np.save("labels.npy", labels.astype("u4"))
    np.save("image.npy", image)
    got = table(gpuimg, "measure --intensity image.npy labels.npy" + volume(image))
    regions = measure.regionprops(labels, image.astype(float))
    assert len(regions) == len(got["label"]) > 3
    for i, region in enumerate(regions):
        values = image[labels == region.label].astype(float)
        moments = np.linalg.eigvalsh(np.cov(region.coords.T, bias=True)).clip(0)
        axes = np.sqrt(moments * (16 if labels.ndim == 2 else 20))
        expected = {
            "label": region.label,
            "pixels": region.area,
            "size": region.area,
            **dict(zip("xyz", region.centroid[::-1], strict=False)),
            **dict(zip(["left", "top", "front"], region.coords.min(0)[::-1], strict=False)),
            **dict(zip(["right", "bottom", "back"], region.coords.max(0)[::-1], strict=False)),
            "diameter": region.equivalent_diameter_area,
            "major": axes[-1],
            "minor": axes[0],
            **{name: getattr(values, name)() for name in ["mean", "std", "min", "max", "sum"]},
        }
        if labels.ndim == 2:
            expected["perimeter"] = region.perimeter
            expected["major"] = region.axis_major_length
            turn = np.radians(got["angle"][i]) + region.orientation - np.pi / 2
            # scikit-image before 0.22 mirrors an axis that is exactly diagonal.
            assert abs(np.sin(turn)) < 1e-6 or np.ptp(region.coords.var(0)) < 1e-9
        assert {name: got[name][i] for name in expected} == pytest.approx(expected, 1e-7, 1e-6)


@pytest.mark.usefixtures("_tiff")
def test_sizes_are_in_the_unit_of_the_file(gpuimg):
    stack = np.zeros((6, 20, 30), "u2")
    stack[1:4, 5:10, 10:20] = 700
    metadata = {"unit": "um", "spacing": 2, "axes": "ZYX"}
    tifffile.imwrite("cell.tif", stack, imagej=True, resolution=(4, 2), metadata=metadata)
    rows = gpuimg.lines("threshold + label + measure --volume cell.tif")
    assert members(rows, "size", "unit", "x", "z", "sum") == [(37.5, "um", 14.5, 2, 105000)]
    assert rows[0]["major"] == pytest.approx(np.sqrt(20 * np.var([0, 2, 4])))
    rows = gpuimg.lines("threshold + label + measure cell.tif")
    assert members(rows, "frame", "size", "unit") == [(n, 6.25, "um") for n in (1, 2, 3)]
    assert rows[0]["perimeter"] == pytest.approx(2 * (9 * 0.25 + 4 * 0.5))

    gpuimg("threshold + label --volume cell.tif -o labels.tif")
    assert members(gpuimg.lines("measure --volume labels.tif"), "size", "unit") == [(37.5, "um")]


def test_tables_keep_their_header_and_the_order_of_the_inputs(gpuimg):
    names = ["b.npy", "empty.npy", "a, 1.npy"]
    for name, count in zip(names, [2, 0, 1], strict=True):
        np.save(name, np.array([[9, 0] * count + [0]], "u1"))
    rows = list(csv.DictReader(io.StringIO(gpuimg("label + measure --csv", *names).decode())))
    assert members(rows, "input", "label") == [("b.npy", "1"), ("b.npy", "2"), ("a, 1.npy", "1")]
    assert gpuimg("label + measure --csv empty.npy").decode() == ",".join(rows[0]) + "\n"


def test_extreme_labels_and_intensities(gpuimg):
    np.save("labels.npy", np.array([[4294967295, 4294967295, 7, 7, 9, 9, 8, 8]], "u4"))
    np.save("image.npy", np.array([[3e38, 1e38, 1e-30, 3e-30, np.nan, 1, 1e7, 1e7 + 2]], "f4"))
    got = table(gpuimg, "measure --intensity image.npy labels.npy")
    assert list(got["label"]) == [7, 8, 9, 4294967295]
    assert list(got["mean"]) == pytest.approx([2e-30, 1e7 + 1, None, 2e38], 1e-7, 0)
    assert list(got["std"]) == pytest.approx([1e-30, 1, None, 1e38], 2e-7, 0)


@pytest.mark.parametrize("shape", [*SHAPES, (150, 210)])
def test_distance(gpuimg, shape):
    mask = blobs(shape) if shape in SHAPES else (relief(shape, sigma=30) > 0.1).astype("u2")
    exact = ndimage.distance_transform_edt(mask).astype("f4")
    np.testing.assert_array_equal(gpuimg.apply("distance" + volume(mask), mask), exact)
    expected = ndimage.distance_transform_edt(mask, SPACING[-mask.ndim :])
    np.testing.assert_allclose(gpuimg.apply("distance" + spaced(mask), mask), expected, 1e-6)


def test_physical_distances(gpuimg):
    mask = blobs(SHAPES[1])
    expected = ndimage.distance_transform_edt(mask, (0.7, 0.2, 0.2))
    line = "distance --volume --spacing 0.2,0.2,0.7um"
    np.testing.assert_allclose(gpuimg.apply(line + " --physical", mask), expected, 1e-6)
    np.testing.assert_allclose(gpuimg.apply(line, mask), expected / 0.2, 1e-6)


def test_a_picture_of_distances(gpuimg):
    row = np.array([[0, 1, 1, 1, 1, 1, 1]], "u1")
    got = gpuimg.apply("distance --range 0:5 --depth 8", row)
    assert got.tolist() == [[0, 51, 102, 153, 204, 255, 255]]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", TYPES)
def test_fill(gpuimg, dtype, shape):
    image = relief(shape, dtype, sigma=1)
    mask = (image > np.quantile(image, 0.25)).astype(dtype)
    expected = ndimage.binary_fill_holes(mask)
    assert expected.sum() > mask.sum()
    np.testing.assert_array_equal(gpuimg.apply("fill" + volume(mask), mask), expected)

    seed = image.copy()
    seed[(slice(1, -1),) * image.ndim] = image.max()
    for connectivity in ["face", "full"]:
        footprint = neighbourhood(image, connectivity)
        np.testing.assert_array_equal(
            gpuimg.apply(f"fill --connectivity {connectivity}" + volume(image), image),
            morphology.reconstruction(seed, image, "erosion", footprint),
        )


def test_nan_drains_a_basin_and_stops_a_marker(gpuimg):
    image = np.full((3, 7), 5, "f4")
    image[1] = [5, 1, np.nan, 5, 2, 3, 5]
    np.testing.assert_array_equal(gpuimg.apply("fill", image)[1], [5, 1, np.nan, 5, 5, 5, 5])
    got = gpuimg.apply("reconstruct --height 2", np.array([[9, 8, np.nan, 4, 1]], "f4"))
    np.testing.assert_array_equal(got, [[7, 7, np.nan, 2, 1]])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", TYPES)
def test_reconstruct(gpuimg, dtype, shape):
    image = relief(shape, dtype)
    marker = np.minimum(image, relief(shape, dtype, seed=3))
    np.save("marker.npy", marker)
    np.testing.assert_array_equal(
        gpuimg.apply("reconstruct --marker marker.npy --connectivity face" + volume(image), image),
        morphology.reconstruction(marker, image, footprint=neighbourhood(image, "face")),
    )
    height = np.array(0.25 if dtype == "f4" else 60, dtype)
    lowered = image - (height if dtype == "f4" else np.minimum(image, height))
    np.testing.assert_array_equal(
        gpuimg.apply(f"reconstruct --height {height}" + volume(image), image),
        morphology.reconstruction(lowered, image),
    )


def test_a_mask_marks_an_image_of_another_depth_and_in_colour(gpuimg):
    image = np.dstack([relief(SHAPES[0], "u2", seed) for seed in range(4)])
    np.save("marker.npy", blobs(SHAPES[0]))
    got = gpuimg.apply("reconstruct --marker marker.npy", image)
    np.testing.assert_array_equal(got[..., 3], image[..., 3])
    for plane, result in zip(image.T[:3], got.T[:3], strict=True):
        expected = morphology.reconstruction(plane * (blobs(SHAPES[0]).T > 0), plane)
        np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", ["u2", "f4", "u4"])
def test_watershed(gpuimg, dtype, shape):
    ranks = relief(shape).ravel().argsort().argsort().reshape(shape).astype(dtype)
    markers = measure.label(np.random.default_rng(4).random(shape) < 0.004).astype("u2")
    mask = 255 - blobs(shape, seed=7)
    np.save("markers.npy", markers)
    np.save("mask.npy", mask)
    line = "watershed --markers markers.npy" + volume(mask)
    np.testing.assert_array_equal(gpuimg.apply(line, ranks), segmentation.watershed(ranks, markers))
    np.testing.assert_array_equal(
        gpuimg.apply(line + " --mask mask.npy", ranks),
        segmentation.watershed(ranks, markers, mask=mask > 0),
    )


def test_a_checkerboard_has_as_many_basins_as_an_image_can(gpuimg):
    pits = np.indices((75, 97)).sum(0) % 2 == 1
    image = np.where(pits, 0, 100) + np.random.default_rng(6).integers(0, 99, pits.shape)
    seed = image.copy()
    seed[1:-1, 1:-1] = 255
    expected = morphology.reconstruction(seed, image, "erosion", neighbourhood(image, "face"))
    np.testing.assert_array_equal(gpuimg.apply("fill", image.astype("u1")), expected)
    labels = gpuimg.apply("label --split --connectivity face", pits.astype("u1"))
    np.testing.assert_array_equal(labels, ndimage.label(pits)[0])


def test_a_lane_that_fills_the_image(gpuimg):
    lane = serpentine(501)
    seed = np.zeros_like(lane)
    seed[-1, 0] = 200
    np.save("seed.npy", seed)
    np.save("lane.npy", lane)
    expected = lane // 255 * 200
    np.testing.assert_array_equal(gpuimg.apply("label --connectivity face", lane), lane // 255)
    np.testing.assert_array_equal(gpuimg.apply("reconstruct --marker seed.npy", lane), expected)
    got = gpuimg.apply("watershed --markers seed.npy --mask lane.npy", lane)
    np.testing.assert_array_equal(got, expected)

    walls = np.pad(255 - lane, 1, constant_values=255)
    walls[0, 1] = 40
    np.testing.assert_array_equal(gpuimg.apply("fill", walls), np.maximum(walls, 40))


@pytest.mark.parametrize("value", [0, 255])
def test_empty_and_full_masks(gpuimg, value):
    mask = np.full((50, 70), value, "u1")
    for line in ["label", "label --split --expand 3", "fill"]:
        np.testing.assert_array_equal(gpuimg.apply(line, mask) > 0, mask > 0)
    assert gpuimg.apply("label --split", mask).max() == (value > 0)
    np.testing.assert_array_equal(gpuimg.apply("distance -q", mask), np.inf if value else 0)


@pytest.mark.parametrize("dtype", [*TYPES, "u4"])
@pytest.mark.parametrize(
    ("options", "footprint", "percentile"),
    [
        ("--size 3x3", np.ones((3, 3)), 50),
        ("--size 4x2", np.ones((2, 4)), 50),
        ("-r 7", morphology.disk(7), 50),
        ("-r 6 --shape diamond --percentile 90", morphology.diamond(6), 90),
    ],
)
def test_median(gpuimg, options, footprint, percentile, dtype):
    image = np.dstack([relief(SHAPES[0], dtype, seed, sigma=0) for seed in range(4)])
    expected = ndimage.percentile_filter(
        image, percentile, footprint=footprint[..., None], mode="nearest"
    )
    expected[..., 3] = image[..., 3]
    np.testing.assert_array_equal(gpuimg.apply(f"median {options}", image), expected)


@pytest.mark.parametrize(
    ("options", "footprint", "percentile"),
    [
        ("--size 5x5", np.ones((5, 5)), 50),
        ("--size 7x7", np.ones((7, 7)), 10),
        ("--size 1x6", np.ones((6, 1)), 100),
        ("--size 19x1", np.ones((1, 19)), 30),
        ("-r 2", morphology.disk(2), 0),
        ("-r 3", morphology.disk(3), 90),
    ],
)
def test_rows_share_the_sorting_of_a_small_window(gpuimg, options, footprint, percentile):
    """The height is odd, so that the last row has no partner."""
    image = relief((37, 70), "u1", sigma=0)
    expected = ndimage.percentile_filter(image, percentile, footprint=footprint, mode="nearest")
    found = gpuimg.apply(f"median {options} --percentile {percentile}", image)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("dtype", "width"), [("u1", 1), ("u1", 43), ("u1", 64), ("u2", 22)])
def test_a_median_reaches_beyond_the_ends_of_coloured_rows(gpuimg, dtype, width):
    image = relief((5, width, 3), dtype, sigma=0)
    expected = ndimage.median_filter(image, (1, 15, 1), mode="nearest")
    np.testing.assert_array_equal(gpuimg.apply("median --size 15x1", image), expected)


@pytest.mark.parametrize("radius", [2.5, 5])
def test_the_median_of_a_ball(gpuimg, radius):
    image = relief(SHAPES[1], "u2", sigma=0)
    offsets = np.mgrid[-2:3, -3:4, -5:6] * np.array(SPACING)[:, None, None, None]
    ball = (offsets**2).sum(0) <= radius**2
    expected = ndimage.median_filter(image, footprint=ball, mode="nearest")
    np.testing.assert_array_equal(
        gpuimg.apply(f"median -r {radius}" + spaced(image), image), expected
    )


def test_both_kernel_shapes_give_the_same_table(gpuimg):
    np.save("in.npy", relief((150, 170), sigma=4))
    line = "threshold + fill + label --split --expand 2 + measure in.npy"
    environment = {**os.environ, "POCL_WORK_GROUP_METHOD": "loops"}
    tables = [
        gpuimg(line, env={**environment, "GPUIMG_KERNEL_SHAPE": s}) for s in ("strips", "tiles")
    ]
    assert tables[0] == tables[1]
    assert tables[0].count(b"\n") > 10


@pytest.mark.parametrize(
    ("status", "line", "words"),
    [
        (2, "threshold --level 3 --method li", "only one"),
        (2, "threshold -r 3", "sauvola"),
        (2, "label --split-height 2", "needs --split"),
        (2, "label --min-size 9 --max-size 3", "must not exceed"),
        (2, "reconstruct", "--marker or --height"),
        (2, "watershed", "--markers"),
        (2, "median -r 2 --size 3x3", "one way"),
        (1, "median -r 200", "65535"),
        (1, "measure", "whole numbers"),
        (1, "watershed --markers in.npy", "whole numbers"),
        (1, "reconstruct --marker small.npy", "must match"),
        (1, "threshold + label + measure --intensity small.npy", "must match"),
    ],
)
def test_refusals(gpuimg, status, line, words):
    np.save("in.npy", relief((9, 9)))
    np.save("small.npy", relief((8, 9)))
    assert words in gpuimg.fails(status, line, "in.npy")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("threshold + measure", "label before measure"),
        ("threshold --level 0.5", "50%"),
        ("distance", "infinite"),
        ("threshold + distance --physical", "--spacing"),
    ],
)
def test_warnings(gpuimg, line, words):
    np.save("in.npy", relief((9, 9), "u1") | 1)
    result = gpuimg.attempt(line, "in.npy")
    assert (result.returncode, result.stderr.count(b"\n")) == (0, 1)
    assert words in result.stderr.decode()
