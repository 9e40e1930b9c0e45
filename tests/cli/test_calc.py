"""calc as users run it, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from formulas import fault
from program import files

pytestmark = pytest.mark.usefixtures("_served")

RANDOM = np.random.default_rng(6)
GREY = RANDOM.integers(0, 256, (19, 37), np.uint8)
COLOUR = RANDOM.integers(0, 256, (19, 37, 3), np.uint8)


@pytest.fixture(autouse=True)
def _images(_own_folder):
    np.save("grey.npy", GREY)
    np.save("colour.npy", COLOUR)


def test_the_iris_papers_first_steps(gpuimg):
    squared = gpuimg.apply("calc (1-a)^2", GREY)
    assert squared.dtype == np.uint8
    assert np.array_equal(squared, np.rint((1 - GREY / 255) ** 2 * 255))
    bright = gpuimg.apply("calc 'a > mean(a) + 2*std(a)'", squared)
    assert np.array_equal(bright, 255 * (squared > squared.mean() + 2 * squared.std()))
    assert bright.any()


def test_a_flat_image_is_not_above_its_mean(gpuimg):
    flat = np.full((9, 9), 77, np.uint8)
    assert not gpuimg.apply("calc 'a > mean(a) + 2*std(a)'", flat).any()


def test_pnm_keeps_its_maxval(gpuimg):
    assert gpuimg("calc 1-a", stdin=b"P2 3 1 15 0 4 15\n") == b"P5\n3 1\n15\n\x0f\x0b\x00"


def test_a_range_is_in_the_values_of_the_expression(gpuimg):
    line = "calc a-b --with b=colour.npy"
    difference = (GREY[..., None] / 255 - COLOUR / 255).astype(np.float32)
    np.testing.assert_allclose(gpuimg.apply(f"{line} --depth float", GREY), difference, atol=1e-7)
    assert np.array_equal(gpuimg.apply(line, GREY), np.rint(255 * difference.clip(0)))
    mapped = gpuimg.apply(f"{line} --range -1:1", GREY)
    assert mapped.dtype == np.uint8
    assert np.abs(mapped - 127.5 * (difference + 1)).max() <= 0.501


def test_colours_mix_and_alpha_passes(gpuimg):
    image = np.dstack([COLOUR, GREY])
    mixed = gpuimg.apply("calc 'rgb(a.b, a, a.alpha)'", image)
    assert np.array_equal(mixed, image[..., [2, 1, 3, 3]])
    grey = gpuimg.apply("calc a.grey", image).astype(int)
    assert np.abs(grey - gpuimg.apply("convert --grey", image)).max() <= 1


def test_comparisons_and_choices(gpuimg):
    image = np.array([[0, 0.25, 0.5, 1, -3, np.nan]], np.float32)
    text = "rgb(0.25 <= a < 1, if(a > 0.5 || a == 0, x, -1), clamp(a, 0, 0.3) + max(a, 0.4, x/10))"
    expected = [[0, 1, 1, 0, 0, 0], [0, -1, -1, 3, -1, -1], [0.4, 0.65, 0.8, 1.3, 0.4, np.nan]]
    np.testing.assert_allclose(gpuimg.apply(f"calc '{text}'", image)[0].T, expected, 1e-6)


def test_loops_and_remainders(gpuimg):
    result = gpuimg.apply("calc 'sum(k=1..3, a^k) + iterate(2, a/2) + x % 3' --depth float", GREY)
    a = GREY / 255
    np.testing.assert_allclose(result, a + a**2 + a**3 + a / 4 + np.arange(37) % 3, 1e-6)


def test_figures_of_the_whole_image(gpuimg):
    """NaN is left out, and a large mean does not drown the deviation."""
    image = (1e4 + RANDOM.standard_normal((21, 13))).astype(np.float32)
    image[3, 4] = np.nan
    other = np.resize(COLOUR, (21, 13, 3))
    np.save("floats.npy", image)
    np.save("other.npy", other)
    a = image[~np.isnan(image)].astype(float)
    cases = {
        "min(a)": a.min(),
        "max(a)": a.max(),
        "sum(a)": a.sum(),
        "var(a)": a.var(),
        "norm(a, 3)": np.sum(a**3) ** (1 / 3),
        "mean(b)": other.mean() / 255,
        "norm(a - 10000, 1)": np.abs(a - 1e4).sum(),
        "norm(a - 10000, inf)": np.abs(a - 1e4).max(),
        "std(a - 10000)": a.std(),
    }
    (report,) = gpuimg.lines(
        "calc --with b=other.npy floats.npy -o out.npy --report - -e", "+".join(cases)
    )
    assert dict(zip(cases, report["summaries"], strict=True)) == pytest.approx(cases, rel=2e-5)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_percentiles_and_otsus_level(gpuimg, dtype):
    """The image has several bands, and floats share the upper half of their bits or do not."""
    values = np.random.default_rng(3).gamma(2, 20, (300, 200)).clip(0, 255)
    image = {"u1": values, "u2": values * 200, "f4": values - 30}[dtype].astype(dtype)
    if dtype == "f4":
        image[0, :3] = [np.nan, np.inf, -np.inf]
    np.save("in.npy", image)
    white = 1 if dtype == "f4" else np.iinfo(dtype).max
    a = image[~np.isnan(image)].astype(float) / white
    (mask,) = gpuimg.lines("threshold in.npy -o mask.npy --report -")
    cases = {
        "median(a)": np.median(a),
        "percentile(a, 0.01)": np.percentile(a, 0.01),
        "percentile(a, 99.99)": np.percentile(a, 99.99),
        "percentile(-2a, 25)": -2 * np.percentile(a, 75),
        "percentile(x, 100)": 199,
        "otsu(a)": mask["level"] / white,
        "otsu(0 x + 3)": 3,
        "median(x/0 - x/0)": None,
    }
    (report,) = gpuimg.lines("calc -q in.npy -o out.npy --report - -e", "+".join(cases))
    assert dict(zip(cases, report["summaries"], strict=True)) == pytest.approx(cases, rel=2e-7)


def test_a_mask_by_otsus_level_is_that_of_threshold(gpuimg):
    np.testing.assert_array_equal(
        gpuimg.apply("calc a>otsu(a)", GREY), gpuimg.apply("threshold", GREY)
    )


def test_a_name_may_hide_a_statistic(gpuimg):
    line = "calc --with median=grey.npy --set otsu=1 -e otsu*median"
    np.testing.assert_array_equal(gpuimg.apply(line, 0 * GREY), GREY)


def test_a_figure_within_a_figure(gpuimg):
    result = gpuimg.apply("calc 'mean(|a - mean(a)|)' --depth float", GREY)
    np.testing.assert_allclose(result, np.abs(GREY - GREY.mean()).mean() / 255, 1e-5)


def test_a_batch_takes_each_images_own_figures(gpuimg):
    np.save("dark.npy", GREY // 4)
    gpuimg("calc a/max(a) grey.npy dark.npy -o out/")
    assert np.load("out/grey.npy").max() == np.load("out/dark.npy").max() == 255


def test_a_sweep(gpuimg):
    gpuimg("calc a>t grey.npy --sweep t=0.25:0.75 --frames 3 -o {frame}.npy")
    for frame, level in enumerate([0.25, 0.5, 0.75]):
        assert np.array_equal(np.load(f"000{frame}.npy"), 255 * (level < GREY / 255))


def test_an_expression_by_letter_leaves_every_word_an_input(gpuimg):
    gpuimg("calc grey.npy -e -a+1 -o out.npy")
    assert np.array_equal(np.load("out.npy"), 255 - GREY)


def test_a_name_may_stand_for_standard_input_or_a_path_with_an_equals_sign(gpuimg):
    Path("grey.npy").rename("r=1.npy")
    line = "calc if(mask>0.5,a,other) colour.npy --with mask=- --with other=r=1.npy -o out.npy"
    gpuimg(line, stdin=Path("r=1.npy").read_bytes())
    assert np.array_equal(
        np.load("out.npy"), np.where(GREY[..., None] > 127, COLOUR, GREY[..., None])
    )


def test_another_size_is_refused_and_the_batch_goes_on(gpuimg):
    np.save("small.npy", GREY[:5])
    message = gpuimg.fails(1, "calc a-b --with b=colour.npy small.npy grey.npy -o out/")
    assert "small.npy: its size is 37x5, and that of the --with image b 37x19" in message
    assert [name for name in files() if name.startswith("out/")] == ["out/grey.npy"]


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("-a", 2, "put -e before it"),
        ("-e a -e 1-a", 2, "takes one EXPR"),
        ("a --with grey.npy", 2, "NAME=FILE"),
        ("a --with b=", 2, "NAME=FILE"),
        ("a --with 2b=grey.npy", 2, "cannot give the name '2b'"),
        ("a --with x=grey.npy", 2, "has a meaning already"),
        ("a --with b=grey.npy --set b=1", 2, "has a meaning already"),
        ("a --with b=-", 2, "both read standard input"),
        ("a --with b=missing.png", 1, "missing.png"),
        ("a" + "".join(f" --with b{n}=grey.npy" for n in range(16)), 2, "at most 15"),
    ],
    ids=lambda value: str(value)[:32],
)
def test_misuse(gpuimg, line, status, words):
    assert words in gpuimg.fails(status, f"calc {line}")


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a+b", "--with"),
        ("a.red", "unknown name 'a.red'"),
        ("2i", "unknown name 'i'"),
        ("sum(k=1..2, mean(a^k))", "within a loop"),
        ("norm(a, a)", "must be a constant"),
        ("norm(a, 0)", "at least 0.1"),
        ("percentile(a, a)", "percentage must be a constant"),
        ("percentile(a, 101)", "from 0 to 100"),
        ("mean(iterate(1e5, a))", "10000 steps"),
    ],
)
def test_faults(gpuimg, text, words):
    assert words in fault(gpuimg, "calc grey.npy -e", text)[0]
