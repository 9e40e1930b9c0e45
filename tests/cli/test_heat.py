"""heat, against exact solutions from SciPy."""

import os
import pty
import select

import numpy as np
import pytest
from pictures import get, noise, pnm, put, read_png, read_pnm
from program import PATIENCE, files, json_lines
from scipy import linalg, sparse
from steady import steady_state
from systems import (
    BOUNDARIES,
    IDENTITY,
    SOLVERS,
    STIFFNESS,
    blocks,
    conduction,
    eigenvalues,
    error,
    filtered,
    matrix,
    run,
    solution,
    uniform,
)

pytestmark = pytest.mark.usefixtures("_served")

SHAPE = (23, 29)
IMAGE = uniform(SHAPE)
FIXED = np.uint8(uniform(SHAPE, 2) < 0.1)
CONDUCTIVITY = 1000 ** -uniform(SHAPE, 3)


def euler(image, time, steps):
    return filtered(image, (1 + time / steps * eigenvalues(STIFFNESS, image.shape)) ** -steps)


def flow(image, time):
    return filtered(image, np.exp(-time * eigenvalues(STIFFNESS, image.shape)))


def driven_flow(operator, image, heat, time, fixed):
    """Solves u' = f - L u in the free pixels, through L's eigenvectors."""
    free, u = fixed.ravel() == 0, image.ravel().astype(float)
    rates, vectors = linalg.eigh(operator.toarray()[np.ix_(free, free)])
    rates = np.maximum(rates, 1e-30)
    slope = (heat.ravel() - operator @ u)[free]
    u[free] += vectors @ (-np.expm1(-time * rates) / rates * (vectors.T @ slope))
    return u.reshape(image.shape)


@pytest.mark.parametrize("shape", [(1, 1), (1, 37), (37, 1), (2, 3), (61, 127)])
@pytest.mark.parametrize(("time", "steps"), [(2, 1), (30, 7), (5000, 2)])
def test_implicit_steps(gpuimg, shape, time, steps):
    image = uniform(shape)
    got = gpuimg.apply(f"heat --time {time} --steps {steps}", image)
    assert error(got, euler(image, time, steps)) < 1e-4


@pytest.mark.parametrize("time", [0, 1e-9, 0.01, 2, 12, 14, 31, 77, 1400, 2600, 1e5, 1e12])
@pytest.mark.parametrize("picture", [uniform, blocks])
def test_the_exact_flow(gpuimg, picture, time):
    image = picture((211, 307))
    got = gpuimg.apply(f"heat --time {time}", image)
    assert abs(got - flow(image, time)).max() < 0.002
    assert got.mean(dtype=float) == pytest.approx(image.mean(dtype=float), abs=2e-6)


def test_the_cost_of_the_exact_flow_hardly_grows_with_time(gpuimg):
    image = blocks((211, 307))
    short, long = (run(gpuimg, f"heat --time {time}", image)[1] for time in (1e4, 1e8))
    assert 0 < long["iterations"] <= 2 * short["iterations"]


def test_steps_are_of_first_order_in_time(gpuimg):
    image = blocks(SHAPE)
    errors = [error(gpuimg.apply(f"heat --steps {n}", image), flow(image, 2)) for n in (8, 16, 32)]
    assert np.log2(errors[:-1]) - np.log2(errors[1:]) == pytest.approx([1, 1], abs=0.05)


@pytest.mark.parametrize("solver", ["auto", "jacobi", "cg", "multigrid"])
def test_steps_that_change_less_than_the_tolerance_still_add_up(gpuimg, solver):
    image = np.float32(flow(blocks((128, 128)), 200))
    got = gpuimg.apply(f"heat --time 2 --steps 1000 --solver {solver}", image)
    assert error(got, euler(image, 2, 1000)) < 1e-4


@pytest.mark.parametrize("solver", ["auto", "cg", "multigrid"])
def test_a_plate_cools_to_nothing(gpuimg, solver):
    line = f"heat --time 2e4 --steps 200 --boundary dirichlet --solver {solver}"
    assert abs(gpuimg.apply(line, IMAGE)).max() < 1e-12


def test_elements_are_of_second_order_in_space(gpuimg):
    errors = []
    for side in 8, 16, 32:
        wave = np.cos(2 * np.pi * (np.arange(side) + 0.5) / side)
        image = np.float32(np.outer(wave, wave))
        source = image * np.float32(8 * np.pi**2 / side**2)
        errors.append(error(run(gpuimg, "heat --steady", 0 * image, source=source)[0], image))
    assert np.log2(errors[:-1]) - np.log2(errors[1:]) == pytest.approx([2, 2], abs=0.1)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_every_solver_reaches_the_tolerance(gpuimg, solver, boundary):
    line = f"heat --time 40 --steps 1 --boundary {boundary} --solver {solver}"
    got, report = run(gpuimg, line, IMAGE)
    assert error(got, solution(matrix(IDENTITY + 40 * STIFFNESS, SHAPE, boundary), IMAGE)) < 1e-4
    assert report["iterations"] > 0
    assert 0 < report["residual"] <= 1e-4

    got, _ = run(gpuimg, line, IMAGE, conductivity=CONDUCTIVITY)
    system = sparse.identity(IMAGE.size) + 40 * conduction(CONDUCTIVITY, boundary)
    assert error(got, solution(system, IMAGE)) < 1e-4


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_follows_the_exact_flow(gpuimg, solver):
    image = blocks(SHAPE)
    assert (
        abs(gpuimg.apply(f"heat --time 9 --solver {solver}", image) - flow(image, 9)).max() < 2e-3
    )


def test_counted_iterations_are_jacobis_from_the_image_itself(gpuimg):
    system = matrix(IDENTITY + 3 * STIFFNESS, SHAPE)
    x = b = IMAGE.ravel().astype(float)
    for _ in range(7):
        x = x + (b - system @ x) / system.diagonal()
    got, report = run(gpuimg, "heat --time 3 --steps 1 --solver jacobi --iterations 7", IMAGE)
    assert abs(got.ravel() - x).max() < 1e-6
    assert report["iterations"] == 7


@pytest.mark.parametrize("solver", ["auto", "gauss-seidel"])
@pytest.mark.parametrize(("precision", "one"), [("q8", 127), ("q16", 32767)])
def test_fixed_point_does_for_a_short_step(gpuimg, solver, precision, one):
    got = gpuimg.apply(
        f"heat --time 0.5 --steps 1 --precision {precision} --solver {solver}", IMAGE
    )
    assert abs(got - euler(IMAGE, 0.5, 1)).max() < 1e-4 + 2 / one
    assert abs(got * one - np.rint(got * one)).max() < 0.01


def test_eight_bits_fail_on_a_smooth_flow_and_sixteen_do_not(gpuimg):
    image = np.float32(flow(blocks((128, 128)), 200))
    line = "heat --time 100 --steps 100 --iterations 30 --precision"
    exact = euler(image, 100, 100)
    change = abs(image - exact).max()
    assert abs(gpuimg.apply(f"{line} q8", image) - exact).max() > change / 2
    assert abs(gpuimg.apply(f"{line} q16", image) - exact).max() < change / 10


def test_fixed_point_fails_a_tolerance_that_it_cannot_reach(gpuimg):
    line = "heat --steps 1 --precision q8 --tol 1e-4"
    assert "--precision" in gpuimg.fails(4, line, stdin=pnm(noise(SHAPE)))


@pytest.mark.parametrize("time", [0.5, 40, 3000, 1e6])
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("varies", [False, True])
def test_heaters_coolers_fixed_pixels_and_conductivity(gpuimg, time, boundary, varies):
    pictures = {"source": uniform(SHAPE, 4), "sink": uniform(SHAPE, 5)}
    operator, fixed = matrix(STIFFNESS, SHAPE, boundary), 0 * FIXED
    if varies:
        operator, fixed = conduction(CONDUCTIVITY, boundary), FIXED
        pictures |= {"conductivity": CONDUCTIVITY, "fixed": FIXED}
    line = f"heat --time {time} --boundary {boundary} --source-scale {1 / time}"
    heat = (pictures["source"] - pictures["sink"]) / time
    got, _ = run(gpuimg, line, IMAGE, **pictures)
    assert abs(got - driven_flow(operator, IMAGE, heat, time, fixed)).max() < 0.002


def test_integer_pictures_count_from_0_to_1(gpuimg):
    source, conductivity = noise(SHAPE, np.uint16), noise(SHAPE, seed=2)
    got, _ = run(gpuimg, "heat", IMAGE, source=source, conductivity=conductivity)
    exact = driven_flow(conduction(conductivity / 255), IMAGE, source / 65535, 2, 0 * FIXED)
    assert abs(got - exact).max() < 0.002


@pytest.mark.parametrize("options", ["--time 50", "--time 1e5", "--time 1e9 --steps 2"])
def test_a_black_wall_insulates(gpuimg, options):
    wall = np.ones(SHAPE, np.float32)
    wall[:, 10] = 0
    image = IMAGE * (np.arange(SHAPE[1]) <= 10).astype(np.float32)
    got, _ = run(gpuimg, f"heat {options}", image, conductivity=wall)
    assert abs(got[:, 10:] - image[:, 10:]).max() < 0.002
    assert got[:, :10].mean() == pytest.approx(image[:, :10].mean(), abs=0.002)


@pytest.mark.parametrize("time", [1e3, 1e5, 1e7])
@pytest.mark.parametrize("pattern", ["cells", "specks"])
def test_pockets_between_walls_keep_their_own_heat(gpuimg, time, pattern):
    image = uniform((67, 71))
    y, x = np.indices(image.shape)
    conducts = (x % 9 > 0) & (y % 7 > 0) if pattern == "cells" else uniform(image.shape, 2) < 0.7
    got, _ = run(gpuimg, f"heat --time {time} --steps 1", image, conductivity=np.float32(conducts))
    system = sparse.identity(image.size) + time * conduction(conducts)
    assert error(got, solution(system, image)) < 1e-4


@pytest.mark.parametrize("options", ["--time 50", "--time 1e5", "--time 500 --steps 20"])
def test_varying_conductivity_conserves_the_mean(gpuimg, options):
    got, _ = run(gpuimg, f"heat {options}", IMAGE, conductivity=CONDUCTIVITY)
    assert got.mean(dtype=float) == pytest.approx(IMAGE.mean(dtype=float), abs=2e-6)


@pytest.mark.parametrize(
    "options",
    ["--time 30", "--time 1e5", "--steps 9", "--steady", "--steps 2 --precision q8"],
)
def test_fixed_pixels_keep_their_bits(gpuimg, options):
    got, _ = run(gpuimg, f"heat {options}", IMAGE, fixed=FIXED)
    assert np.array_equal(got[FIXED == 1], IMAGE[FIXED == 1])
    assert got[FIXED == 0].std() < IMAGE.std() / 2


@pytest.mark.parametrize("options", ["", "--steady", "--time 1e5"])
def test_all_pixels_may_be_fixed(gpuimg, options):
    assert np.array_equal(run(gpuimg, f"heat {options}", IMAGE, fixed=FIXED | 1)[0], IMAGE)


@pytest.mark.parametrize("solver", SOLVERS)
def test_steady_states(gpuimg, solver):
    line = f"heat --steady --solver {solver}"
    operator = matrix(STIFFNESS, SHAPE)
    filled = driven_flow(operator, IMAGE, 0 * IMAGE, 1e12, FIXED)
    assert error(run(gpuimg, line, IMAGE, fixed=FIXED)[0], filled) < 1e-4
    assert error(gpuimg.apply(line, IMAGE), np.full(SHAPE, IMAGE.mean())) < 1e-4
    assert abs(gpuimg.apply(f"{line} --boundary dirichlet", IMAGE)).max() < 1e-6

    got, _ = run(gpuimg, f"{line} --boundary dirichlet", IMAGE, source=IMAGE)
    assert error(got, solution(matrix(STIFFNESS, SHAPE, "dirichlet"), IMAGE)) < 1e-4

    got, _ = run(gpuimg, line, IMAGE, source=IMAGE, sink=IMAGE[::-1])
    rates = eigenvalues(STIFFNESS, SHAPE)
    rates[0, 0] = np.inf
    assert error(got, filtered(IMAGE - IMAGE[::-1], 1 / rates) + IMAGE.mean()) < 1e-4


# At this contrast, the rounding of floats alone brings the bound on the error to about 1e-4.
@pytest.mark.parametrize(
    "options", ["", "--precision f32 --tol 5e-4", "--solver cg", "--solver jacobi"]
)
def test_poor_conductors_in_series(gpuimg, options):
    image, ends = np.uint8([[255, 0, 0, 0, 0]]), np.uint8([[1, 0, 0, 0, 1]])
    conductivity = np.uint16([[65535, 1, 65535, 4, 65535]])
    got, _ = run(gpuimg, f"heat --steady {options}", image, fixed=ends, conductivity=conductivity)
    assert abs(got - [255, 153, 51, 25.5, 0]).max() <= 0.5


@pytest.mark.parametrize("contrast", [1.6e4, 1e7, 1e11])
@pytest.mark.parametrize("pattern", ["specks", "rings", "graded"])
def test_steady_states_at_a_high_contrast(gpuimg, contrast, pattern):
    y, x = np.indices(SHAPE)
    exponents = {
        "specks": uniform(SHAPE, 7) < 0.7,
        "rings": np.maximum(abs(x - 14), abs(y - 11)) % 4 == 2,
        "graded": uniform(SHAPE, 7),
    }
    conductivity = np.float32(contrast ** -np.float64(exponents[pattern]))
    pictures = {"fixed": np.uint8(x % 28 == 0), "conductivity": conductivity}
    for source in 0 * IMAGE, IMAGE / np.float32(contrast):
        got, _ = run(gpuimg, "heat --steady", IMAGE, source=source, **pictures)
        assert error(got, steady_state(conductivity, IMAGE, pictures["fixed"], source)) < 1e-4


@pytest.mark.parametrize(
    ("worst", "options", "words"),
    [
        (1e-15, "", "a factor of 1e+15"),
        (1e-9, "--precision f32", "did not converge"),
        (1e-5, "--precision q16", "fixed point cannot"),
    ],
)
def test_a_contrast_that_cannot_be_resolved_is_refused(gpuimg, worst, options, words):
    np.save("in.npy", IMAGE)
    np.save("k.npy", np.where(uniform(SHAPE, 7) < 0.7, worst, 1))
    np.save("fixed.npy", FIXED)
    line = f"heat in.npy --steady --conductivity k.npy --fixed fixed.npy {options}"
    assert words in gpuimg.fails(4, line)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("has_fixed", [False, True])
def test_insulated_regions_settle_at_their_own_means(gpuimg, boundary, has_fixed):
    y, x = np.indices(SHAPE)
    conductivity = CONDUCTIVITY * ((x % 9 != 4) & (y % 7 != 3))
    fixed = np.uint8(has_fixed * FIXED * (x < 13))
    heat = np.zeros(SHAPE, np.float32)
    heat[5, 15], heat[8, 20] = 0.01, -0.01
    line = f"heat --steady --boundary {boundary}"
    got, _ = run(gpuimg, line, IMAGE, conductivity=conductivity, fixed=fixed, source=heat)
    exact = driven_flow(conduction(conductivity, boundary), IMAGE, heat, 1e7, fixed)
    assert error(got, exact) < 1e-4

    np.save("in.npy", IMAGE)
    np.save("source.npy", np.roll(heat, 4, axis=1))
    line += " in.npy --conductivity conductivity.npy --source source.npy"
    assert "insulated region at x = 14, y = 4" in gpuimg.fails(4, line)


@pytest.mark.parametrize("width", range(2, 8))
def test_cg_settles_a_few_pixels(gpuimg, width):
    image = uniform((1, width), width)
    assert abs(gpuimg.apply("heat --steady --solver cg", image) - image.mean()).max() < 1e-5


@pytest.mark.parametrize(("precision", "slack"), [("q8", 0.1), ("q16", 0.001)])
def test_a_steady_state_in_fixed_point(gpuimg, precision, slack):
    got, _ = run(gpuimg, f"heat --steady --precision {precision}", IMAGE, fixed=FIXED)
    filled = driven_flow(matrix(STIFFNESS, SHAPE), IMAGE, 0 * IMAGE, 1e12, FIXED)
    assert abs(got - filled).max() < slack


def test_a_small_hole_in_a_large_picture_is_filled_accurately(gpuimg):
    ramp = np.float32(np.indices((600, 800)).sum(axis=0) / 1400)
    intact = np.ones(ramp.shape, np.uint8)
    intact[100:130, 200:240] = 0
    got, _ = run(gpuimg, "heat --steady", ramp * intact, fixed=intact)
    assert abs(got - ramp).max() < 2e-4


@pytest.mark.parametrize(("time", "steps"), [(80, 1), (800, 10), (1600, 30), (1e5, 30)])
@pytest.mark.parametrize("ground", [0, 1])
def test_heat_flows_in_a_small_hole_of_a_large_picture(gpuimg, time, steps, ground):
    image = np.full((300, 400), ground, np.float32)
    hole = np.s_[100:106, 200:207]
    image[hole] = 0
    heater, fixed = np.full_like(image, 0.1), np.ones(image.shape, np.uint8)
    fixed[hole] = 0
    got, _ = run(gpuimg, f"heat --time {time} --steps {steps}", image, fixed=fixed, source=heater)
    step = matrix(IDENTITY + time / steps * STIFFNESS, (6, 7), "dirichlet")
    exact = image[hole] - ground
    for _ in range(steps):
        exact = solution(step, exact + 0.1 * time / steps)
    assert error(got[hole], exact + ground) < 1e-4


def test_multigrid_takes_as_many_iterations_at_any_size(gpuimg):
    counts = []
    for side in 64, 257, 1021, 4096:
        image = uniform((side, side))
        time = side * side / 100
        got, report = run(gpuimg, f"heat --time {time} --steps 1 --solver multigrid", image)
        assert error(got, euler(image, time, 1)) < 1e-4
        counts.append(report["iterations"])
    assert max(counts) <= counts[0] + 2 <= 8


@pytest.mark.parametrize("pattern", ["smooth", "chessboard", "discs"])
def test_multigrid_copes_with_a_thousandfold_conductivity(gpuimg, pattern):
    counts = []
    for side in 64, 257, 1021:
        y, x = np.indices((side, side)) / side
        exponents = {
            "smooth": (1 + np.sin(7 * x) * np.cos(5 * y)) / 2,
            "chessboard": (np.floor(7 * x) + np.floor(7 * y)) % 2,
            "discs": np.sin(19 * x) * np.sin(23 * y) < 0.3,
        }
        conductivity, heat = np.float32(0.001 ** exponents[pattern]), uniform((side, side))
        line = "heat --steady --boundary dirichlet"
        got, report = run(gpuimg, line, heat, source=heat, conductivity=conductivity)
        if side < 1000:
            assert error(got, solution(conduction(conductivity, "dirichlet"), heat)) < 1e-4
        counts.append(report["iterations"])
    assert max(counts) <= 2 * counts[0] <= 30


@pytest.mark.parametrize("value", [np.uint8(77), np.uint16(65535), np.float32(0.3)])
@pytest.mark.parametrize("options", ["--steps 100", "--time 1e4 --steps 100", "--time 100"])
def test_a_constant_stays_constant(gpuimg, value, options):
    image = np.full((13, 17), value)
    got = gpuimg.apply(f"heat {options}", image)
    assert np.ptp(got) == 0
    assert got[0, 0] == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("options", ["", "--time 1e4", "--steps 3 --solver cg"])
def test_runs_repeat_bit_for_bit(gpuimg, options):
    first, second = (gpuimg.apply(f"heat {options}", uniform((301, 517))) for _ in range(2))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("scale", [1e-30, -1e-6, 1e30])
def test_floats_of_any_magnitude(gpuimg, scale):
    image = IMAGE * np.float32(scale)
    exact = euler(IMAGE, 40, 1)
    assert error(gpuimg.apply("heat --time 40 --steps 1", image) / scale, exact) < 1e-4
    got, _ = run(gpuimg, "heat --time 40 --steps 1", 0 * image, source=image / 40)
    assert error(got / scale, exact) < 1e-4


@pytest.mark.parametrize(("dtype", "channels"), [(np.uint8, 3), (np.uint8, 2), (np.uint16, 4)])
@pytest.mark.parametrize("is_opaque", [False, True])
def test_colours_flow_weighted_by_alpha_which_stays(gpuimg, dtype, channels, is_opaque):
    image = noise((*SHAPE, channels), dtype)
    colours = 3 if channels > 2 else 1
    if is_opaque:
        image[..., colours:] = np.iinfo(dtype).max
    alpha = image[..., colours].astype(float) if channels > colours else np.ones(SHAPE)
    got = gpuimg.apply("heat --steps 1 --tol 1e-6", image)
    assert got.dtype == dtype
    for channel in range(colours):
        exact = euler(alpha * image[..., channel], 2, 1) / euler(alpha, 2, 1)
        assert abs(got[..., channel] - exact).max() < 0.7
    assert np.array_equal(got[..., colours:], image[..., colours:])


@pytest.mark.parametrize(
    "options", ["", "--time 300", "--time 1e5", "--steps 3", "--steady", "--precision q16"]
)
def test_a_white_square_on_transparent_black_stays_white(gpuimg, options):
    image = np.zeros((40, 50, 4), np.uint8)
    image[10:20, 15:22] = 255
    got = gpuimg.apply(f"heat {options}", image)
    assert (got[10:20, 15:22] == 255).all()
    assert np.array_equal(got[..., 3], image[..., 3])


@pytest.mark.parametrize("time", [2, 500, 5000])
def test_lone_faint_pixels_follow_the_exact_flow(gpuimg, time):
    colour = uniform((211, 307))
    alpha = np.float32(uniform(colour.shape, 2) < 3e-4) * uniform(colour.shape, 3)
    got = gpuimg.apply(f"heat --time {time}", np.dstack([colour, alpha]))[..., 0]
    seen = alpha > 0
    exact = flow(alpha * colour, time)[seen] / flow(alpha, time)[seen]
    assert abs(got[seen] - exact).max() < 0.002


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_weights_go_with_sources_fixed_pixels_and_a_cold_border(gpuimg, boundary):
    alpha, heat = uniform(SHAPE, 6), uniform(SHAPE, 4) / 40
    operator = conduction(CONDUCTIVITY, boundary)
    pictures = {"source": heat, "conductivity": CONDUCTIVITY, "fixed": FIXED}
    line = f"heat --time 40 --boundary {boundary}"
    got = run(gpuimg, line, np.dstack([IMAGE, alpha]), **pictures)[0][..., 0]
    weighted, transparency, added = (
        driven_flow(operator, start, source, 40, FIXED)
        for start, source in [(alpha * IMAGE, 0 * heat), (1 - alpha, 0 * heat), (0 * heat, heat)]
    )
    assert abs(got - weighted / (1 - transparency) - added).max() < 0.002
    assert np.array_equal(got[FIXED == 1], IMAGE[FIXED == 1])


@pytest.mark.parametrize("options", ["", "--time 1e4", "--steady", "--precision f64"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_nan_stays_and_changes_no_other_sample(gpuimg, options, dtype):
    image = np.full(SHAPE, 1e4, dtype)
    image[FIXED == 1] = np.nan
    np.testing.assert_allclose(gpuimg.apply(f"heat {options}", image), image, rtol=1e-4)
    assert np.isnan(gpuimg.apply(f"heat {options}", image * np.nan)).all()


def test_each_channel_has_its_own_missing_samples(gpuimg):
    image = uniform((*SHAPE, 3))
    missing = uniform(image.shape, 2) < 0.2
    got = gpuimg.apply("heat --time 5", np.where(missing, np.float32("nan"), image))
    assert np.array_equal(np.isnan(got), missing)
    for channel in range(3):
        known = ~missing[..., channel]
        exact = flow(known * image[..., channel], 5) / flow(known, 5)
        assert abs(got[..., channel] - exact)[known].max() < 0.002


def test_a_source_heats_each_colour_or_all_alike(gpuimg):
    black = np.zeros((*SHAPE, 3), np.float32)
    grey = np.full(SHAPE, 0.25, np.float32)
    got, _ = run(gpuimg, "heat", black, source=black + np.float32([0.25, 0.5, 0]), sink=grey)
    assert abs(got - [0, 0.5, -0.5]).max() < 0.001


def test_maxval_survives_and_integers_are_clamped(gpuimg):
    put("heater.pgm", pnm([[0, 1]], 1))
    line = "heat --time 0.01 --source heater.pgm --source-scale 150"
    samples, maxval = read_pnm(gpuimg(line, stdin=pnm([[0, 0]], 4095)))
    assert (samples[0, 1], maxval) == (4095, 4095)


def test_depth_float_is_not_rounded(gpuimg):
    image = noise(SHAPE)
    got = gpuimg.apply("heat --steps 1 --depth float", image)
    assert got.dtype == np.float32
    assert error(got, euler(image / 255, 2, 1)) < 1e-4


def test_float64_is_kept_in_doubles(gpuimg):
    image = noise(SHAPE, np.float64)
    got = gpuimg.apply("heat --time 50 --steps 1 --precision f64 --tol 1e-12", image)
    assert got.dtype == np.float64
    assert error(got, euler(image, 50, 1)) < 1e-12
    assert gpuimg.apply("heat", image).dtype == np.float32


@pytest.mark.parametrize("steps", [None, 6])
def test_frames_are_evenly_spaced(gpuimg, steps):
    np.save("in.npy", IMAGE)
    gpuimg(
        "heat in.npy --time 6 --frames 3 -o {frame}.npy" + (f" --steps {steps}" if steps else "")
    )
    assert files() == ["0000.npy", "0001.npy", "0002.npy", "in.npy"]
    for frame, time in enumerate([2, 4, 6]):
        exact = euler(IMAGE, time, time) if steps else flow(IMAGE, time)
        assert abs(np.load(f"{frame:04}.npy") - exact).max() < 0.002


def test_many_frames_add_up_to_the_exact_flow(gpuimg):
    image = blocks(SHAPE)
    stream = gpuimg("heat --time 30 --frames 2000", stdin=pnm(image * 65535, 65535))
    last, _ = read_pnm(stream[-len(stream) // 2000 :])
    assert abs(last / 65535 - flow(image, 30)).max() < 0.002


@pytest.mark.parametrize(
    ("name", "ends"),
    [
        ("grey", "000000ffffff"),
        ("hot", "000000ffffff"),
        ("coolwarm", "3050c0b01028"),
        ("viridis", "440154fde725"),
        ("inferno", "000004fcffa4"),
        ("magma", "000004fcfdbf"),
    ],
)
def test_colour_maps_run_from_0_to_1(gpuimg, name, ends):
    line = f"heat --time 0 --colormap {name}"
    assert gpuimg.apply(line, np.uint8([[0, 255]])).tobytes().hex() == ends
    assert gpuimg.apply(line, np.float32([[-5000, 1]])).tobytes().hex() == ends


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_colour_map_spans_the_range(gpuimg, dtype):
    line = "heat --time 0 --colormap hot --range 100:130"
    result = gpuimg.apply(line, np.array([[90, 100, 110, 120, 200]], dtype))
    assert result.tobytes().hex(" ", 3) == "000000 000000 ff0000 ffff00 ffffff"


def test_a_colour_map_keeps_16_bits(gpuimg):
    image = noise(SHAPE, np.uint16)
    gpuimg("heat --time 0 --colormap grey -o out.png", stdin=pnm(image, 65535))
    assert np.array_equal(read_png(get("out.png")), np.dstack([image] * 3))


def test_a_solve_that_does_not_converge_gives_its_residual_and_no_image(gpuimg):
    put("in.pgm", pnm(noise(SHAPE)))
    line = (
        "heat in.pgm --time 99 --steps 1 --solver jacobi --max-iterations 5 --report r -o out.pgm"
    )
    message = gpuimg.fails(4, line)
    (report,) = json_lines("r")
    assert (report["status"], report["iterations"]) == ("no_result", 5)
    assert f"the residual is {report['residual']:.3g} after 5 iterations" in message
    assert files() == ["in.pgm", "r"]


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_pixel_that_is_no_number_is_named(gpuimg, value):
    image = IMAGE.copy()
    image[4, 7] = value
    np.save("bad.npy", image)
    np.save("good.npy", IMAGE)
    if np.isinf(value):
        assert "x = 7, y = 4 is infinite" in gpuimg.fails(1, "heat bad.npy")
    assert "the source or the sink" in gpuimg.fails(1, "heat good.npy --sink bad.npy")
    assert "conductivity at x = 7, y = 4" in gpuimg.fails(1, "heat good.npy --conductivity bad.npy")


@pytest.mark.parametrize(
    ("status", "options", "words"),
    [
        (4, "--steady --source in.pgm", "steady state is singular"),
        (4, "--steady --source in.pgm --conductivity in.pgm", "steady state is singular"),
        (1, "--source small.pgm", "29x23, and that of the --source image 3x2"),
        (1, "--sink small.pgm", "--sink image 3x2"),
        (1, "--fixed small.pgm", "--fixed image 3x2"),
        (1, "--conductivity small.pgm", "--conductivity image 3x2"),
        (1, "--source colour.ppm", "in colour"),
        (2, "--steady --time 1", "--steady has no time"),
        (2, "--steps 2 --frames 3", "at least as many --steps"),
        (2, "--iterations 2 --tol 0.1", "makes no test"),
        (2, "--precision q8 --solver cg", "cannot work in fixed point"),
    ],
)
def test_refusals(gpuimg, status, options, words):
    put("in.pgm", pnm(noise(SHAPE)))
    put("small.pgm", pnm(noise((2, 3))))
    put("colour.ppm", pnm(noise((*SHAPE, 3))))
    assert words in gpuimg.fails(status, f"heat in.pgm {options}")


def test_a_colour_map_needs_grey(gpuimg):
    assert "grey image" in gpuimg.fails(1, "heat --colormap hot", stdin=pnm(noise((2, 3, 3))))


@pytest.mark.parametrize("options", ["--steps 1 --solver jacobi --iterations", "--steps"])
def test_a_long_run_shows_progress(gpuimg, options):
    put("in.pgm", pnm(noise((64, 64))))
    screen, terminal = pty.openpty()
    with gpuimg.start(f"heat in.pgm -o out.pgm {options} 1000000000", stderr=terminal):
        os.close(terminal)
        assert select.select([screen], [], [], PATIENCE)[0]
        assert os.read(screen, 1) == b"["
    os.close(screen)
