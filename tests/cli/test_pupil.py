"""gpuimg pupil, on exact ellipses, on drawn eyes and films, and on those of $GPUIMG_TEST_DATA."""

import csv
import functools
import io
import sys

import numpy as np
import pytest
from pictures import pnm, put
from program import ROOT, json_lines, members
from scipy import ndimage

sys.path.insert(0, str(ROOT / "samples"))
from draw_eye import Look, draw_eye, draw_film

FLAT = np.full((150, 200), 128, np.uint8)


def disk(x=90.3, y=70.6, a=30.0, b=24.0, angle=30.0, shape=FLAT.shape, lid=-1):
    """A dark ellipse, with a bright lid over the rows above `lid`."""
    rows, columns = (np.indices((3 * shape[0], 3 * shape[1]), "f4") - 1) / 3
    turned = (columns - x + 1j * (rows - y)) * np.exp(-1j * np.radians(angle))
    grey = np.where(np.hypot(turned.real / a, turned.imag / b) < 1, 30.0, 110.0)
    grey = np.where(rows < lid, 170, grey).reshape(shape[0], 3, shape[1], 3).mean(axis=(1, 3))
    noise = np.random.default_rng(1).normal(0, 2, shape)
    return np.rint(ndimage.gaussian_filter(grey, 0.6) + noise).astype("u1")


@functools.cache
def film():
    return list(draw_film(3, 30, 200, 150))


def measure_all(gpuimg, images, options=""):
    for i, image in enumerate(images):
        np.save(f"{i}.npy", np.ascontiguousarray(image))
    return gpuimg.lines(f"pupil {options}", *(f"{i}.npy" for i in range(len(images))))


def track(gpuimg, images, options=""):
    put("film.pgm", b"".join(map(pnm, images)))
    return gpuimg.lines(f"pupil film.pgm {options}")


def ellipse(row):
    return np.array([row[name] for name in "xyab"], float)


def is_right(row, truth):
    x, y, a, b = ellipse(row)
    radius = np.sqrt(truth[2] * truth[3])
    off = np.hypot(x - truth[0], y - truth[1])
    return off < 0.2 * radius and abs(np.sqrt(a * b) / radius - 1) < 0.1


def test_the_row(gpuimg):
    [row] = measure_all(gpuimg, [disk()], "--report report.jsonl")
    assert ",".join(row) == "input,frame,state,x,y,a,b,angle,diameter,confidence,visible"
    assert members([row], "state", "diameter", "visible") == [("open", 2 * row["a"], 1)]
    assert row["confidence"] > 0.95
    assert json_lines("report.jsonl")[0]["diameter"] == row["diameter"]


def test_ellipses_of_every_size_and_angle_to_a_fraction_of_a_pixel(gpuimg):
    truths = [
        (90.3, 70.6, 30, 24, 30),
        (120.7, 60.2, 20, 11, 115),
        (100.1, 74.5, 82, 66, 172),
        (33.4, 101.8, 7, 5, 90),
        (150.5, 40.2, 3.2, 3, 0),
        (12.5, 80, 25, 22, 80),
    ]
    rows = measure_all(gpuimg, [disk(*truth) for truth in truths])
    for row, truth in zip(rows, truths):
        np.testing.assert_allclose(ellipse(row), truth[:4], atol=0.3)
    np.testing.assert_allclose([row["angle"] for row in rows[:4]], [30, 115, 172, 90], atol=2)
    assert [row["state"] for row in rows] == ["open"] * 5 + ["partial"]


def test_a_small_pupil_in_a_large_frame(gpuimg):
    image = np.pad(disk(a=4, b=3.5), ((200, 130), (300, 140)), mode="mean")
    [row] = measure_all(gpuimg, [image])
    np.testing.assert_allclose(ellipse(row), [390.3, 270.6, 4, 3.5], atol=0.3)


def test_a_falling_lid_makes_it_partial_and_not_smaller(gpuimg):
    depths = np.array([-0.9, -0.75, -0.3, -0.1, 0.3, 0.6, 1.1])
    rows = measure_all(gpuimg, [disk(a=30, b=30, lid=70.6 + 30 * depth) for depth in depths])
    assert [row["state"] for row in rows[:4]] == ["open", "open", "partial", "partial"]
    assert "open" not in [row["state"] for row in rows[4:]]
    assert rows[-1]["state"] == "none"
    for row, depth in zip(rows[:4], depths):
        assert row["diameter"] == pytest.approx(60, rel=0.03)
        assert row["visible"] == pytest.approx(np.arccos(depth) / np.pi, abs=0.1)


@pytest.mark.parametrize(
    ("look", "options"),
    [
        (Look(slant=0.24, cover=-0.2), ""),
        (Look(is_rodent=True, pupil=0.6), ""),
        (Look(is_pale=True, has_rim_glint=True, cover=-0.2), ""),
        (Look(is_bright=True, cover=-0.2), "--bright"),
    ],
)
def test_drawn_eyes(gpuimg, look, options):
    eyes = [draw_eye(seed, 160, 120, 40, look=look) for seed in range(500, 512)]
    rows = measure_all(gpuimg, [e.image for e in eyes], options)
    assert sum(is_right(row, e.pupil_ellipse) for row, e in zip(rows, eyes)) >= 10
    for row, e in zip(rows, eyes):
        assert row["state"] != "open" or row["a"] == pytest.approx(e.pupil_ellipse[2], rel=0.15)


def test_a_glint_is_not_given_as_an_open_bright_pupil(gpuimg):
    y, x = np.indices((240, 320))
    noise = np.random.default_rng(1).normal(0, 2, x.shape)
    glint = ndimage.gaussian_filter(60 + 190.0 * (np.hypot(x - 170, y - 110) < 6), 0.8) + noise
    image = glint.astype("f4")
    [row] = measure_all(gpuimg, [image], "--bright")
    assert row["state"] != "open"
    [row] = measure_all(gpuimg, [image], "--bright --pupil-radius 3:12")
    assert (row["state"], row["a"]) == ("open", pytest.approx(6, abs=0.5))


def test_depth_colour_exposure_and_polarity_hardly_matter(gpuimg):
    grey = film()[0].image
    images = [grey, grey.astype("u2") * 16, grey / np.float32(3e3) - 7, grey // 3]
    first, *others = measure_all(gpuimg, images)
    for row in [*others, *measure_all(gpuimg, [255 - grey], "--bright")]:
        np.testing.assert_allclose(ellipse(row), ellipse(first), atol=0.15)


def test_no_pupil_is_data(gpuimg):
    noise = np.random.default_rng(8).integers(0, 255, FLAT.shape, "u1")
    shut = [draw_eye(seed, 160, 120, look=Look(cover=3)).image for seed in range(4)]
    odd = [FLAT[:1, :1], noise[:1], noise[:, :2], np.full((40, 40), np.nan, "f4")]
    for row in measure_all(gpuimg, [FLAT, noise, *shut, *odd]):
        assert members([row], "state", "x", "a", "angle", "diameter", "visible") == [
            ("none", None, None, None, None, 0)
        ]
    result = gpuimg.attempt("pupil 0.npy --min-confidence 0 --csv")
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.endswith(b"\n0.npy,0,none,,,,,,,0,0\n")


@pytest.mark.parametrize("options", ["", "--no-tracking"])
def test_a_film_with_a_blink_and_a_saccade(gpuimg, options):
    rows = track(gpuimg, [e.image for e in film()], options)
    assert sum(e.visible == 0 for e in film()) >= 3
    for row, e in zip(rows, film()):
        if e.visible > 0.8 or row["state"] == "open":
            assert row["state"] == "open"
            np.testing.assert_allclose(ellipse(row), e.pupil_ellipse[:4], atol=0.5)
        elif e.visible == 0:
            assert row["state"] == "none"


def test_tracking_stays_on_its_pupil_but_not_into_the_next_file(gpuimg):
    faint = (disk(50, 70, 20, 20, lid=53) // 2 + 55).astype("u1")
    both = np.minimum(faint, disk(150, 70, 30, 30, lid=20))
    assert [round(row["x"]) for row in track(gpuimg, [faint, both])] == [50, 50]
    assert [round(row["x"]) for row in track(gpuimg, [faint, both], "--no-tracking")] == [50, 150]
    assert [round(row["x"]) for row in measure_all(gpuimg, [faint, both])] == [50, 150]


def test_a_blink_does_not_jump_to_a_distant_dark_patch(gpuimg):
    patch = disk(160, 70, 20, 20, lid=73)
    assert track(gpuimg, [patch])[0]["state"] == "partial"
    rows = track(gpuimg, [disk(50, 70, 20, 20), patch, disk(160, 70, 20, 20)])
    assert [row["state"] for row in rows] == ["open", "none", "open"]


def test_a_followed_frame_takes_no_search(gpuimg):
    def fits(frames, options=""):
        put("film.pgm", pnm(disk()) * frames)
        return gpuimg.attempt(f"pupil -v film.pgm {options}").stderr.count(b"gpuimg: ellipse")

    assert fits(5) == fits(1) + 4


def test_tracking_recovers_from_another_size_and_another_frame_size(gpuimg):
    rows = track(gpuimg, [disk(), disk(60, 50, 12, 12), disk(40, 30, 9, 9, shape=(60, 70)), FLAT])
    np.testing.assert_allclose([row["a"] for row in rows[:3]], [30, 12, 9], atol=0.3)
    assert rows[3]["state"] == "none"


def test_times_and_millimetres(gpuimg):
    put("a.pgm", pnm(disk()) + pnm(FLAT) + pnm(disk()))
    text = gpuimg("pupil --fps 8 --mm-per-pixel 0.05 --csv a.pgm a.pgm").decode()
    rows = list(csv.DictReader(io.StringIO(text)))
    assert members(rows, "frame", "time") == [("0", "0"), ("1", "0.125"), ("2", "0.25")] * 2
    assert float(rows[0]["diameter_mm"]) == pytest.approx(3, abs=0.02)
    assert rows[1]["diameter_mm"] == ""


def test_a_region_and_radii_choose_between_two_pupils(gpuimg):
    both = np.minimum(disk(50, 70, 25, 25), disk(150, 80, 12, 12))
    for options, x in [
        ("--roi 100x150+0+0", 50),
        ("--roi 999x999+100+20", 150),
        ("--pupil-radius 20:30", 50),
        ("--pupil-radius 5:15", 150),
    ]:
        assert measure_all(gpuimg, [both], options)[0]["x"] == pytest.approx(x, abs=0.2)
    for options in ["--pupil-radius 40:60", "--min-confidence 1"]:
        assert measure_all(gpuimg, [both], options)[0]["state"] == "none"
    assert "outside the image" in gpuimg.fails(1, "pupil 0.npy --roi 9x9+200+0")


def test_the_overlay_adds_only_the_ellipse(gpuimg):
    images = [disk(), disk(lid=66), FLAT]
    rows = track(gpuimg, images, "--overlay {frame}.npy --roi 170x140+20+5")
    y, x = np.indices(FLAT.shape)
    for i, ink in enumerate([(26, 255, 77), (255, 51, 204)]):
        row, overlay = rows[i], np.load(f"000{i}.npy").astype(int)
        turned = (x - row["x"] + 1j * (y - row["y"])) * np.exp(-1j * np.radians(row["angle"]))
        off = abs(np.hypot(turned.real / row["a"], turned.imag / row["b"]) - 1)
        assert abs(overlay[off < 0.004] - ink).max() <= 1
        assert (overlay[off > 0.07] == images[i][off > 0.07, None]).all()
    assert (np.load("0002.npy") == 128).all()


@pytest.mark.parametrize("options", ["--fps 0", "--mm-per-pixel -1", "--min-confidence 2"])
@pytest.mark.usefixtures("no_driver")
def test_usage_errors(gpuimg, options):
    assert options.split()[0] in gpuimg.fails(2, f"pupil {options}")


def test_varied_real_eyes(gpuimg, data):
    with (data / "eyes-varied/truth.csv").open() as table:
        labels = list(csv.DictReader(table))
    rows = gpuimg.lines("pupil", *(data / "eyes-varied" / label["file"] for label in labels))
    right = []
    for row, label in zip(rows, labels):
        if label["eye"] == "none":
            assert row["state"] == "none"
            continue
        truth = [float(label[f"pupil_{name}"]) for name in ("cx", "cy", "a", "b")]
        right.append(is_right(row, truth))
        assert row["state"] != "open" or row["a"] == pytest.approx(truth[2], rel=0.15)
    assert np.mean(right) > 0.9
