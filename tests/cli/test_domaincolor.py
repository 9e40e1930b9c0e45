"""domaincolor as users run it. The unit suite holds its colours to their formulas."""

import io
from pathlib import Path

import numpy as np
import pytest
from formulas import RATIONAL, fault, picture, tabulate
from program import files, json_lines, members

pytestmark = pytest.mark.usefixtures("_served")

SMALL = "--size 8x6"


def phase_turns(image):
    """From the hue of a picture in pure colours."""
    red, green, blue = np.moveaxis(image, -1, 0)
    return np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue) / (2 * np.pi)


def test_zeros_and_poles_of_the_papers_function(gpuimg):
    """Around each, the hue turns as often as its order. Zeros are dark, and the pole is light."""
    image = picture(gpuimg, RATIONAL, "--size 601x601 --domain -3.005:3.005")
    ring = 0.3 * np.exp(2j * np.pi * np.arange(65) / 64)
    for centre, order in {2: 2, -1 + 2j: 1, -2 - 2j: 1, 0: -3, 1 + 1j: 0}.items():
        places = np.rint(100 * (centre + ring)).conj() + 300 + 300j
        turns = phase_turns(image[places.imag.astype(int), places.real.astype(int)])
        assert np.sum((np.diff(turns) + 0.5) % 1 - 0.5) == pytest.approx(order)
        middle = image[300 - round(100 * centre.imag), 300 + round(100 * centre.real)].mean()
        assert middle < 80 if order > 0 else middle > 220 if order < 0 else 80 < middle < 220


@pytest.mark.parametrize("height", [120, 121])
def test_the_cut_of_log_is_a_jump_and_no_contour(gpuimg, height):
    """A row on the cut is a blend of its neighbours, and those are like their own."""
    image = picture(gpuimg, "log(z)", f"--size 60x{height} --domain -2:-0.5,-1.5:1.5")
    above, below = image[59], image[-60]
    assert np.abs(above - below).max(axis=1).min() > 100
    assert np.abs(above - image[58]).max() <= 4
    assert np.abs(below - image[-59]).max() <= 4
    if height % 2:
        assert np.abs(image[60] - (above + below) / 2).max() <= 4


def test_zero_infinity_and_nan_have_their_colours(gpuimg):
    for text, grey in {"0": 0, "1/0": 255, "0/0": 128}.items():
        assert np.all(picture(gpuimg, text, SMALL) == grey)


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("zeta(z) --domain -9:9,990:1010", True),
        ("zeta(z) --domain -9:9,100:300", True),
        ("zeta(z) --domain -9:9,0:210", False),
        ("zeta(z) --domain -9:9,990:1010 -f npy", False),
        ("'if(|z| < 1, z, nan)'", False),
    ],
)
def test_a_picture_that_is_largely_undefined_gets_a_warning(gpuimg, line, warns):
    (report,) = gpuimg.lines(f"domaincolor {line} --size 17x40 -q -o out --report -")
    assert ["range" in warning for warning in report["warnings"]] == [True] * warns


def test_a_constant_modulus_does_not_speckle(gpuimg):
    image = picture(gpuimg, "z/|z|", "--size 64x64 --samples 1 --scheme spectrum")
    assert np.all(image.max(axis=2) == 153)


def test_samples_average_a_finer_picture(gpuimg):
    fine = picture(gpuimg, RATIONAL, "--size 96x48 --samples 1")
    coarse = picture(gpuimg, RATIONAL, "--size 32x16 --samples 3")
    assert np.abs(coarse - fine.reshape(16, 3, 32, 3, 3).mean(axis=(1, 3))).max() <= 1


def test_values_lie_at_the_centres_of_pixels_with_y_upwards(gpuimg):
    (z,) = tabulate(gpuimg, ["z"], "--size 4x2 --domain 0:8,-pi:pi")
    assert z.dtype == np.complex64
    np.testing.assert_allclose(z, np.add.outer([0.5j * np.pi, -0.5j * np.pi], [1, 3, 5, 7]), 1e-6)


def test_the_default_domain_has_square_pixels(gpuimg):
    (wide,), (tall,) = (tabulate(gpuimg, ["z"], f"--size {size}") for size in ("6x3", "3x6"))
    assert (wide[0, 0], wide[-1, -1]) == (-5 + 2j, 5 - 2j)
    assert (tall[0, 0], tall[-1, -1]) == (-2 + 5j, 2 - 5j)


def test_a_png_of_1024_pixels_is_the_default(gpuimg):
    png = gpuimg("domaincolor", RATIONAL)
    assert png.startswith(b"\x89PNG")
    assert gpuimg("convert -f ppm", stdin=png).startswith(b"P6\n1024 1024\n255\n")


def test_values_beside_the_picture(gpuimg):
    gpuimg(f"domaincolor z {SMALL} -o z.ppm --values z.npy")
    assert np.array_equal(np.load("z.npy"), tabulate(gpuimg, ["z"], SMALL)[0])
    assert Path("z.ppm").read_bytes() == gpuimg(f"domaincolor z {SMALL} -f ppm")


def test_a_sweep_is_numbered_files_or_a_stream(gpuimg):
    line = f"domaincolor z+t {SMALL} --sweep t=-1:1+2i --frames 3"
    report = gpuimg.lines(f"{line} -o film/{{frame}}.ppm --report -")
    assert files() == [f"film/000{frame}.ppm" for frame in range(3)]
    assert members(report, "frame", "sweep") == [(0, [[-1, 0]]), (1, [[0, 1]]), (2, [[1, 2]])]
    frames = [Path(name).read_bytes() for name in files()]
    assert gpuimg(f"{line} -f ppm") == b"".join(frames)
    assert gpuimg(f"domaincolor z+t {SMALL} --set t=i -f ppm") == frames[1]


def test_the_reported_domain_draws_the_same_picture(gpuimg):
    line = "domaincolor 1/z --size 30x20 -o"
    (report,) = gpuimg.lines(f"{line} first.npy --domain -1/3:pi --report -")
    x0, x1, y0, y1 = report["domain"]
    assert (y0, y1) == (-1 / 3, np.pi)
    assert (x0 + x1, x1 - x0) == pytest.approx((y0 + y1, 1.5 * (y1 - y0)), rel=1e-15)
    gpuimg(f"{line} second.npy --domain {x0}:{x1},{y0}:{y1}")
    assert Path("first.npy").read_bytes() == Path("second.npy").read_bytes()


def test_expressions_keep_their_order_and_their_text(gpuimg):
    texts = ["1", "-2", "f(z) =\t3 \N{MINUS SIGN} 0"]
    gpuimg("domaincolor --size 1x1 -o {frame}.npy --report r.jsonl", texts[0], "-e", *texts[1:])
    assert [np.load(f"000{frame}.npy").item() for frame in range(3)] == [1, -2, 3]
    assert [line["expression"] for line in json_lines("r.jsonl")] == texts


def test_a_loop_may_be_swept_within_its_limit(gpuimg):
    frames = tabulate(gpuimg, ["sum(k=1..n, k)"], "--size 1x1 --sweep n=0:10000 --frames 3")
    assert [frame.item() for frame in frames] == pytest.approx([0, 12502500, 50005000], rel=1e-3)
    assert (
        "10000 steps" in fault(gpuimg, "domaincolor 'sum(k=1..n, k)' --sweep n=0:10001 -f ppm")[0]
    )


def test_a_costly_picture_takes_several_launches_and_has_no_seams(gpuimg):
    (z,) = tabulate(gpuimg, ["z"], "--size 256x400")
    (same,) = tabulate(gpuimg, ["iterate(10000, conj(z))"], "--size 256x400")
    assert np.array_equal(same, z)


def test_z_shows_a_texture_as_it_is(gpuimg):
    texture = np.random.default_rng(6).integers(0, 256, (6, 8, 3), np.uint8)
    np.save("texture.npy", texture)
    options = "--texture texture.npy --samples 1"
    assert np.array_equal(picture(gpuimg, "z", f"{options} {SMALL} --domain -1:1"), texture)
    tiled = picture(gpuimg, "z", f"{options} --size 24x18")
    assert np.array_equal(tiled, np.tile(texture, (3, 3, 1)))


def test_ticks_stand_at_their_values_and_the_key_shows_the_phases(gpuimg):
    options = "--size 301x301 --domain -3.01:3.01 --scheme phase"
    image = picture(gpuimg, "-1", f"{options} --axes --key")
    is_ink = image[..., 0] > 200
    assert np.flatnonzero(is_ink[-3]).tolist() == [0, 50, 100, 150, 200, 250, 300]
    assert np.flatnonzero(is_ink[:-9, 0]).tolist() == [0, 50, 100, 150, 200, 250]
    assert np.all(image[160:270, 160:] == [0, 255, 255])
    around = [image[53 - y, 247 + x] for x, y in [(20, 0), (0, 20), (-20, 0), (0, -20)]]
    assert phase_turns(np.array(around)) % 1 == pytest.approx([0, 0.25, 0.5, 0.75], abs=0.02)

    for size in ("1x1", "9x300"):
        assert picture(gpuimg, "-1", f"{options} --axes --key --size {size}").shape[2] == 3


def test_16_bits_are_finer_than_8(gpuimg):
    deep = np.load(io.BytesIO(gpuimg(f"domaincolor z {SMALL} --depth 16 -f npy")))
    assert np.abs(deep / 257 - picture(gpuimg, "z", SMALL)).max() <= 0.51
    assert np.any(deep % 257)


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "needs EXPR"),
        ("-z^2", "put -e before it"),
        ("-exp(z)", "put -e before it"),
        ("-floor(z)", "put -e before it"),
        ("-0.5z", "put -e before it"),
        ("z z -o two.png", "{frame}"),
        ("z --values z.png", ".npy"),
        ("z z -f ppm --values z.npy", "{frame}"),
        ("z --domain 1:0", "empty"),
        ("z --domain 1:1.00001", "floats cannot tell apart"),
        ("z --frames 3", "needs a --sweep"),
        ("z --sweep t=0:1 -f ppm", "no expression uses"),
        ("z --set x=1", "has a meaning already"),
        ("z --set t=1 --set t=2", "has a meaning already"),
    ],
)
def test_misuse(gpuimg, line, words):
    assert words in gpuimg.fails(2, f"domaincolor {line}")
    assert not files()


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("option", "rest"),
    [
        ("--domain 0:1,2", ""),
        ("--domain 0:1:2", ":2"),
        ("--domain 0:i", "i"),
        ("--set t", ""),
        ("--set t=2z", "z"),
        ("--set t=1/0", "1/0"),
        ("--sweep t=0,1", ",1"),
    ],
)
def test_a_fault_in_an_option_is_shown_with_a_caret(gpuimg, option, rest):
    message, quoted = fault(gpuimg, f"domaincolor z -f ppm {option}")
    assert option.split()[0] in message
    assert quoted == rest


@pytest.mark.usefixtures("no_driver")
def test_max_pixels_holds_for_what_is_drawn(gpuimg):
    assert "--max-pixels" in gpuimg.fails(1, "domaincolor z --size 11x10 --max-pixels 100")


def test_a_folder_takes_numbered_files(gpuimg):
    gpuimg(f"domaincolor 1 2 {SMALL} -o out/ --values out/")
    assert files() == ["out/0000.npy", "out/0000.png", "out/0001.npy", "out/0001.png"]
