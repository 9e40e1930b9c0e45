"""gpuimg iris-segment, on drawn eyes and on the labelled ones of $GPUIMG_TEST_DATA."""

import csv
import functools
import io
import sys

import numpy as np
import pytest
from pictures import get, pnm, put
from program import ROOT, files, json_lines, members
from scipy import ndimage

sys.path.insert(0, str(ROOT / "samples"))
from draw_eye import Look, draw_eye

FLAT = np.full((240, 320), 128, np.uint8)


@functools.cache
def eye(seed=3, width=320, height=240, radius=80):
    return draw_eye(seed, width, height, radius)


def circles(record):
    return np.array([[record[circle][member] for member in "xyr"] for circle in ("pupil", "iris")])


def error(record, pupil, iris):
    """The worst of both centres and both radii, in radii of the iris."""
    if record["status"] != "ok":
        return np.inf
    off = circles(record) - [pupil, iris]
    return max(*np.hypot(off[:, 0], off[:, 1]), *abs(off[:, 2])) / iris[2]


def segment_all(gpuimg, images, options=""):
    for i, image in enumerate(images):
        np.save(f"{i}.npy", np.ascontiguousarray(image))
    result = gpuimg.attempt(f"iris-segment {options}", *(f"{i}.npy" for i in range(len(images))))
    records = json_lines(result.stdout)
    assert len(records) == len(images), result.stderr
    assert result.returncode == (0 if all(r["status"] == "ok" for r in records) else 4)
    return records


def segment(gpuimg, image, options=""):
    return segment_all(gpuimg, [image], options)[0]


def test_the_record(gpuimg):
    put("eye.pgm", pnm(eye().image))
    [record] = gpuimg.lines("iris-segment eye.pgm --report report.jsonl")
    assert list(record) == [
        "input",
        "frame",
        "status",
        "pupil",
        "iris",
        "confidence",
        "usable_fraction",
        "pupil_ellipse",
        "iris_ellipse",
        "sharpness",
    ]
    assert members([record], "input", "frame", "status") == [("eye.pgm", 0, "ok")]
    np.testing.assert_allclose(circles(record)[0], eye().pupil, atol=0.3)
    np.testing.assert_allclose(circles(record)[1], eye().iris, atol=2)
    assert 0.9 < record["confidence"] <= 1
    assert json_lines("report.jsonl")[0]["iris"] == record["iris"]
    assert gpuimg.lines("iris-segment eye.pgm") == [record]


def test_drawn_eyes_and_the_confidence_in_them(gpuimg):
    eyes = [draw_eye(seed, 240, 200) for seed in range(100, 220)]
    records = segment_all(gpuimg, [e.image for e in eyes], "--mask {stem}-mask.npy")
    errors = np.array([error(r, e.pupil, e.iris) for r, e in zip(records, eyes)])
    confidence = np.array([record["confidence"] for record in records])
    right = errors < 0.1
    assert right.mean() > 0.88
    assert np.median(errors) < 0.025
    assert confidence[~right].mean() < confidence[right].mean() - 0.2

    pairs = [(np.load(f"{i}-mask.npy") > 0, eyes[i].usable) for i in np.flatnonzero(right)]
    assert np.mean([(mask & usable).sum() / mask.sum() for mask, usable in pairs]) > 0.93
    assert np.mean([(mask & usable).sum() / usable.sum() for mask, usable in pairs]) > 0.88


@pytest.mark.parametrize(
    ("width", "height", "radius"), [(160, 120, 25), (1280, 960, 25), (1100, 900, 400)]
)
def test_the_smallest_and_largest_irises(gpuimg, width, height, radius):
    e = eye(3, width, height, radius)
    assert error(segment(gpuimg, e.image), e.pupil, e.iris) < 0.05


def test_the_ellipses_of_an_eye_seen_at_an_angle(gpuimg):
    e = draw_eye(3, 320, 240, 70, look=Look(slant=0.2, cover=-0.3, parallax=0.2))
    record = segment(gpuimg, e.image, "--roi 310x235+10+5")
    for name, truth, pixels in [("pupil", e.pupil_ellipse, 0.4), ("iris", e.iris_ellipse, 3)]:
        found = record[f"{name}_ellipse"]
        assert list(found) == ["x", "y", "a", "b", "angle"]
        np.testing.assert_allclose(list(found.values())[:4], truth[:4], atol=pixels)
        assert found["angle"] == pytest.approx(truth[4], abs=4)


@pytest.mark.parametrize(
    "look",
    [
        Look(roll=np.pi / 2, cover=-0.2),
        Look(roll=-0.8, cover=-0.2),
        Look(is_pale=True, halo=0.4, cover=-0.2),
    ],
    ids=["sideways", "slanting", "pale"],
)
def test_the_limbus_of_harder_eyes(gpuimg, look):
    eyes = [draw_eye(seed, 180, 180, 50, look=look) for seed in range(600, 612)]
    records = segment_all(gpuimg, [e.image for e in eyes])
    assert sum(error(r, e.pupil, e.iris) < 0.1 for r, e in zip(records, eyes)) >= 9


def test_the_lids_of_a_sideways_eye_are_masked(gpuimg):
    e = draw_eye(3, 240, 240, 70, look=Look(roll=np.pi / 2, cover=0.05))
    segment(gpuimg, e.image, "--mask m.npy")
    mask = np.load("m.npy") > 0
    assert (mask & e.usable).sum() > 0.9 * mask.sum()
    assert (mask & e.usable).sum() > 0.8 * e.usable.sum()


def test_no_limbus_is_put_on_a_blurred_rim_or_on_fur(gpuimg):
    y, x = np.indices((150, 200))
    beyond = np.maximum(np.hypot(x - 100, y - 75) - 25, 0)
    noise = np.random.default_rng(3).normal(0, 1, x.shape)
    halos = [160 - 60 * (beyond == 0) - 70 * np.exp(-beyond / reach) + noise for reach in (4, 8)]
    rodents = [draw_eye(s, 160, 120, 45, look=Look(is_rodent=True)).image for s in range(600, 636)]
    records = segment_all(gpuimg, [*(halo.astype("f4") for halo in halos), *rodents])
    assert [record["status"] for record in records[:2]] == ["no_result"] * 2
    assert sum(record["status"] == "ok" for record in records) <= len(rodents) / 6
    assert max(record["confidence"] for record in records) < 0.9


def plain_eye():
    y, x = np.indices((200, 260))
    distance = np.hypot(x - 130, y - 100)
    grey = np.select(
        [y < 45 + (x - 130) ** 2 / 500, distance < 25, distance < 70], [160, 20, 110], 200
    )
    return grey.astype("f4")


def test_sharpness_is_the_reciprocal_of_the_width_of_the_edge(gpuimg):
    sigmas = np.array([1.5, 2.5])
    images = [ndimage.gaussian_filter(plain_eye(), sigma) for sigma in sigmas]
    *records, darker = segment_all(gpuimg, [*images, images[1] / 9])
    # A Gaussian edge takes 1.68 deviations from 20% to 80%, and pixels add to its variance.
    widths = 1.68 * np.sqrt(sigmas**2 + 1 / 4)
    np.testing.assert_allclose([1 / record["sharpness"] for record in records], widths, rtol=0.06)
    assert darker["sharpness"] == pytest.approx(records[1]["sharpness"], abs=0.002)


def test_faint_lashes_are_masked(gpuimg):
    image = plain_eye()
    lashes = np.s_[45:68, [110, 111, 112, 145, 146, 147]]
    image[lashes] -= 18
    noise = np.random.default_rng(3).normal(0, 1.5, image.shape).astype("f4")
    segment(gpuimg, ndimage.gaussian_filter(image, 0.7) + noise, "--mask m.npy")
    mask = np.load("m.npy") > 0
    assert not mask[50:63, [111, 146]].any()
    assert mask[53:66, 120:138].all()


def test_depth_colour_and_exposure_hardly_matter(gpuimg):
    grey = eye().image
    colour = np.dstack([grey, grey // 2, grey // 3, np.full_like(grey, 9)])
    images = [grey, grey.astype("u2") * 16, grey / np.float32(3e3) - 7, colour, grey // 3]
    first, *others = segment_all(gpuimg, images)
    for record in others:
        np.testing.assert_allclose(circles(record), circles(first), atol=0.5)


@pytest.mark.parametrize("name", ["eye.jpg", "eye.bmp"])
def test_the_formats_of_iris_collections(gpuimg, name):
    gpuimg("convert -o", name, stdin=pnm(eye().image))
    [record] = gpuimg.lines("iris-segment --mask masks/", name)
    assert error(record, eye().pupil, eye().iris) < 0.05
    assert files() == [name, "masks/eye.png"]


def test_images_without_an_eye(gpuimg):
    random = np.random.default_rng(8)
    y, x = np.indices(FLAT.shape)
    spot = np.where(np.hypot(x - 150, y - 110) < 40, 20, 180) + random.normal(0, 3, FLAT.shape)
    clouds = [ndimage.gaussian_filter(random.random(FLAT.shape, "f4"), s) for s in (0, 2, 6, 15)]
    closed = [draw_eye(seed, 320, 240, closed=True).image for seed in range(4)]
    odd = [FLAT[:1, :1], x[:1].astype("u2"), y[:, :2].astype("u1"), np.full((40, 40), np.nan, "f4")]
    for record in segment_all(gpuimg, [FLAT, spot.astype("f4"), *clouds, *closed, *odd]):
        assert members([record], "status", "pupil", "iris", "usable_fraction") == [
            ("no_result", None, None, None)
        ]
        assert members([record], "pupil_ellipse", "iris_ellipse", "sharpness") == [(None,) * 3]
        assert 0 <= record["confidence"] <= 0.5


def test_no_eye_says_so_and_leaves_no_picture(gpuimg):
    put("flat.pgm", pnm(FLAT))
    put("mask.pgm", b"old")
    result = gpuimg.attempt(
        "iris-segment flat.pgm --mask mask.pgm --overlay {frame}.png --unwrap u/"
    )
    assert result.returncode == 4
    assert result.stderr.startswith(b"gpuimg: flat.pgm: found no iris")
    assert files() == ["flat.pgm", "mask.pgm"]
    assert get("mask.pgm") == b"old"


def test_the_report_times_a_search_that_finds_nothing(gpuimg):
    segment(gpuimg, FLAT, "--report report.jsonl")
    [entry] = json_lines("report.jsonl")
    assert entry["status"] == "no_result"
    assert entry["compute_ms"] > 0


def test_a_blink_keeps_a_stream_of_masks_in_step(gpuimg):
    gpuimg("iris-segment --mask one.pgm", stdin=pnm(eye().image))
    frames = pnm(FLAT) + pnm(eye().image) + pnm(FLAT)
    result = gpuimg.attempt("iris-segment --csv --mask all.pgm --unwrap {frame}.png", stdin=frames)
    assert result.returncode == 4
    rows = list(csv.DictReader(io.StringIO(result.stdout.decode())))
    assert members(rows, "frame", "status") == [("0", "no_result"), ("1", "ok"), ("2", "no_result")]
    assert get("all.pgm") == pnm(0 * FLAT) + get("one.pgm") + pnm(0 * FLAT)
    assert files() == ["0001.png", "all.pgm", "one.pgm"]


def test_csv_is_the_record_flattened_and_names_stay_text(gpuimg):
    names = ['a,"b"\n.pgm', "=1+1.pgm", "flat.pgm"]
    for name in names:
        put(name, pnm(FLAT if name == "flat.pgm" else eye().image))
    [record] = gpuimg.lines("iris-segment", names[0])
    text = gpuimg.attempt("iris-segment --csv", *names).stdout
    header, *rows = csv.reader(io.StringIO(text.decode(), newline=""))
    assert ",".join(header) == (
        "input,frame,status,pupil_x,pupil_y,pupil_r,iris_x,iris_y,iris_r,confidence,usable_fraction,"
        "pupil_ellipse_x,pupil_ellipse_y,pupil_ellipse_a,pupil_ellipse_b,pupil_ellipse_angle,"
        "iris_ellipse_x,iris_ellipse_y,iris_ellipse_a,iris_ellipse_b,iris_ellipse_angle,sharpness"
    )
    assert [row[0] for row in rows] == [names[0], "./=1+1.pgm", "flat.pgm"]
    assert list(map(float, rows[0][3:9])) == list(circles(record).flat)
    assert rows[2][2:] == ["no_result", *[""] * 6, "0", *[""] * 12]
    gpuimg.attempt("iris-segment -o all.CSV", *names)
    assert get("all.CSV") == text


def sheet_points(record, width, height):
    angle = np.arange(width) * 2 * np.pi / width
    share = np.linspace(0, 1, height)[:, None, None]
    pupil, iris = (
        np.array([y - r * np.sin(angle), x + r * np.cos(angle)]) for x, y, r in circles(record)
    )
    return np.moveaxis(pupil + share * (iris - pupil), 1, 0)


def test_the_rubber_sheet_and_the_masks(gpuimg):
    image = np.dstack([eye().image, eye().image // 2, eye().image // 4]).astype("u2") * 99
    record = segment(gpuimg, image, "--mask m.npy --unwrap u.npy --unwrap-mask um.npy")
    mask, sheet, sheet_mask = np.load("m.npy"), np.load("u.npy"), np.load("um.npy")
    assert (sheet.shape, sheet.dtype, sheet_mask.shape) == ((64, 512, 3), np.uint16, (64, 512))
    points = sheet_points(record, 512, 64)
    expected = ndimage.map_coordinates(image[..., 1].astype(float), points, order=1)
    np.testing.assert_allclose(sheet[..., 1], expected, atol=100)
    assert (
        np.mean((ndimage.map_coordinates(mask, points, order=1) > 127) == (sheet_mask > 0)) > 0.95
    )

    assert set(np.unique(mask)) == set(np.unique(sheet_mask)) == {0, 255}
    (_, _, pupil), (_, _, iris) = circles(record)
    share = np.sum(mask > 0) / (np.pi * (iris**2 - pupil**2))
    assert record["usable_fraction"] == pytest.approx(share, abs=0.02)


def test_a_small_sheet_is_averaged(gpuimg):
    noisy = eye().image + np.random.default_rng(2).normal(0, 10, FLAT.shape).astype("f4")
    record = segment(gpuimg, noisy, "--unwrap u.npy --unwrap-size 40x6")
    fine = sheet_points(record, 40 * 9, 5 * 9 + 1)
    means = ndimage.uniform_filter(ndimage.map_coordinates(noisy, fine, order=1), 9, mode="wrap")
    assert np.std(np.load("u.npy")[1:-1] - means[9:-1:9, ::9]) < 2.5


def test_the_overlay_adds_only_circles_and_red(gpuimg):
    record = segment(gpuimg, eye().image, "--overlay o.npy --mask m.npy")
    overlay = np.load("o.npy").astype(int)
    y, x = np.indices(FLAT.shape)
    pupil, iris = (np.hypot(x - cx, y - cy) - r for cx, cy, r in circles(record))
    assert abs(overlay[abs(pupil) < 0.2] - [255, 191, 26]).max() <= 1
    assert abs(overlay[abs(iris) < 0.2] - [26, 230, 255]).max() <= 1
    hidden = (pupil > 0) & (iris < 0) & (np.load("m.npy") == 0)
    clear = np.minimum(abs(pupil), abs(iris)) > 2
    assert (overlay[clear & ~hidden] == eye().image[clear & ~hidden, None]).all()
    assert (overlay[..., 0] > overlay[..., 1] + 50)[clear & hidden].all()


def test_stages_follow_the_paper(gpuimg):
    record = segment(gpuimg, eye().image, "--stages steps -f npy")
    names = ["1a-inverted", "1b-thresholded", "1c-dilated", "1d-eroded", "1e-objects"]
    names += ["1f-pupil", "2a-kurtosis", "2b-arcs", "2c-annulus"]
    assert files() == ["0.npy", *(f"steps/0-0000-{name}.npy" for name in names)]
    _, low, dilated, eroded, objects, _, kurtosis, arcs, _ = (np.load(name) for name in files()[1:])
    square = np.ones((5, 5, 1), bool)
    assert ((dilated[::2, ::2] > 0) == ndimage.binary_dilation(low[::2, ::2], square)).all()
    assert (objects.any(axis=2) == eroded.all(axis=2)).all()
    side = tuple(np.rint(sheet_points(record, 360, 2)[:, 1, 160:200]).astype(int))
    assert np.mean(arcs[side] > 128) > 0.8 > 0.5 > np.mean(arcs > 128)
    assert np.median(kurtosis[side]) < 128


def test_a_region_chooses_between_two_eyes(gpuimg):
    both = np.hstack([eye().image, eye().image])
    alone = circles(segment(gpuimg, eye().image))
    assert (circles(segment(gpuimg, both, "--roi 320x240+0+0")) == alone).all()
    right = segment(gpuimg, both, "--roi 999x999+320+0 --mask m.npy")
    np.testing.assert_allclose(circles(right), alone + np.array([320, 0, 0]), atol=0.011)
    assert np.load("m.npy")[:, 320:].any()
    assert not np.load("m.npy")[:, :320].any()
    assert "outside the image" in gpuimg.fails(1, "iris-segment 0.npy --roi 9x9+640+0")


def test_radii_steer_the_search(gpuimg):
    small = eye(3, 320, 240, 45)
    both = np.hstack([eye().image, small.image])
    assert error(segment(gpuimg, both, "--iris-radius 60:100"), eye().pupil, eye().iris) < 0.05
    for option in ["--iris-radius 30:55", f"--pupil-radius 0:{small.pupil[2] + 2}"]:
        assert segment(gpuimg, both, option)["iris"]["x"] == pytest.approx(
            320 + small.iris[0], abs=2
        )
    assert segment(gpuimg, both, "--iris-radius 300:400")["status"] == "no_result"


def test_close_sets_the_square(gpuimg):
    segment(gpuimg, eye().image, "--close 0 --stages . -f npy")
    assert get("0-0000-1b-thresholded.npy") == get("0-0000-1c-dilated.npy")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--roi 10x10", "LEFT+TOP"),
        ("--roi 0x5+1+1", "LEFT+TOP"),
        ("--iris-radius 50", "MIN:MAX"),
        ("--pupil-radius 9:3", "in that order"),
        ("--pupil-radius 90:99 --iris-radius 20:80", "fits"),
        ("--stages -", "needs a folder"),
        ("--mask -", "standard output"),
        ("--csv -o out.png", "CSV, not an image"),
    ],
)
@pytest.mark.usefixtures("no_driver")
def test_usage_errors(gpuimg, options, words):
    assert words in gpuimg.fails(2, f"iris-segment {options}")


@pytest.mark.parametrize(
    ("folder", "shares"), [("eyes-synthetic", (0.98, 0.9)), ("eyes-real", (0.9, 0.5))]
)
@pytest.mark.parametrize("change", ["none", "flipped", "rescaled", "darkened", "noisy"])
def test_labelled_eyes(gpuimg, data, folder, shares, change):
    images, truths = [], []
    with (data / folder / "truth.csv").open() as table:
        rows = list(csv.reader(table))[1:]
    gpuimg("convert -f npy -o in/", *(data / folder / row[0] for row in rows))
    for name, *numbers in rows:
        image, truth = np.load(f"in/{name[:-4]}.npy"), np.reshape(numbers, (2, 3)).astype(float)
        if change == "flipped":
            image, truth[:, :2] = image[::-1, ::-1], np.flip(image.shape) - 1 - truth[:, :2]
        elif change == "rescaled" and truth[1, 2] > 100:
            image, truth = ndimage.uniform_filter(image, 2)[1::2, 1::2], (truth - [0.5, 0.5, 0]) / 2
        elif change == "rescaled":
            image, truth = image.repeat(2, 0).repeat(2, 1), truth * 2 + [0.5, 0.5, 0]
        elif change == "darkened":
            image = image // 3
        elif change == "noisy":
            image = image + np.random.default_rng(5).normal(0, 6, image.shape).astype("f4")
        images.append(image)
        truths.append(truth)
    errors = np.array([error(r, *truth) for r, truth in zip(segment_all(gpuimg, images), truths)])
    assert np.mean(errors < 0.1) >= shares[0]
    assert np.mean(errors < 0.05) >= shares[1]
