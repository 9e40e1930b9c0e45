"""solve, against SciPy's sparse matrices."""

import numpy as np
import pytest
from pictures import noise, pnm, put
from program import ROOT, files
from scipy import ndimage
from systems import (
    BIHARMONIC,
    BOUNDARIES,
    IDENTITY,
    LAPLACIAN,
    SOLVERS,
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
UPWIND = np.array([[0, -1, 0], [-3, 6.25, -1], [0, -1, 0]])
SKEWED = np.array([[-1, -1, -0.25], [-1, 7, -1], [-0.25, -1, -1]])


def command(stencil, options=""):
    np.savetxt("stencil.txt", stencil)
    return f"solve --stencil stencil.txt {options}"


def balanced(shape):
    image = uniform(shape)
    return image - image.mean()


def exact(stencil, b, boundary):
    if boundary == "dirichlet":
        return solution(matrix(stencil, b.shape, boundary), b)
    values = eigenvalues(stencil, b.shape)
    values[0, 0] = values[0, 0] or np.inf
    return filtered(b, 1 / values)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), SHAPE])
@pytest.mark.parametrize(("boundary", "mode"), [("neumann", "reflect"), ("dirichlet", "constant")])
def test_apply_lays_the_stencil_on_as_it_is_written(gpuimg, shape, boundary, mode):
    stencil = noise((3, 5), np.float64)
    line = command(stencil, f"--apply --boundary {boundary}")
    image = uniform(shape)
    assert error(gpuimg.apply(line, image), ndimage.correlate(image, stencil, mode=mode)) < 1e-5


def test_integers_count_from_0_to_1_and_alpha_stays(gpuimg):
    image = noise((*SHAPE, 4))
    for options, expected in {"--apply": 2, "": 0.5}.items():
        got = gpuimg.apply(command(2 * IDENTITY, options), image)
        assert got.dtype == np.float32
        assert error(got, image / 255 * [expected, expected, expected, 1]) < 1e-4


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("stencil", "options", "averages"),
    [
        (abs(SKEWED), "--apply", True),
        (-abs(SKEWED), "--apply", True),
        (LAPLACIAN, "--apply", False),
        (IDENTITY / 2 - 3 * LAPLACIAN, "--tol 1e-6", True),
        (abs(LAPLACIAN) + IDENTITY, "--tol 1e-6", False),
    ],
)
def test_colours_are_weighted_by_alpha_where_they_are_averaged(
    gpuimg, boundary, stencil, options, averages
):
    a = matrix(stencil, SHAPE, boundary)

    def result(b):
        return (a @ b.ravel()).reshape(SHAPE) if options == "--apply" else solution(a, b)

    image = uniform((*SHAPE, 4))
    alpha = image[..., 3].astype(float)
    gain = stencil.sum() if options == "--apply" else 1 / stencil.sum()
    got = gpuimg.apply(command(stencil, f"{options} --boundary {boundary}"), image)
    for channel in range(3):
        expected = result(image[..., channel])
        if averages:
            expected = result(alpha * image[..., channel]) / (1 - result(1 - alpha) / gain)
        assert error(got[..., channel], expected) < 1e-4
    assert np.array_equal(got[..., 3], image[..., 3])


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_every_solver_on_poissons_equation(gpuimg, solver, boundary):
    b = balanced(SHAPE)
    got, report = run(gpuimg, command(LAPLACIAN, f"--solver {solver} --boundary {boundary}"), b)
    assert error(got, exact(LAPLACIAN, b, boundary)) < 1e-4
    assert 0 < report["residual"] <= 1e-4


@pytest.mark.parametrize("shape", [(1, 9), (37, 29), (90, 100), (131, 257)])
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("name", "stencil"), [("laplacian", LAPLACIAN), ("biharmonic", BIHARMONIC)]
)
def test_the_sample_stencils(gpuimg, shape, boundary, name, stencil):
    b = balanced(shape)
    got = gpuimg.apply(f"solve --stencil '{ROOT}/samples/{name}.txt' --boundary {boundary}", b)
    assert got.dtype == np.float32
    assert error(got, exact(stencil, b, boundary)) < 1e-4


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_multigrid_takes_as_many_iterations_at_any_size(gpuimg, boundary):
    counts = []
    for shape in (64, 64), (257, 257), (1021, 1021), (7, 1999):
        b = balanced(shape)
        got, report = run(gpuimg, command(LAPLACIAN, f"--boundary {boundary}"), b)
        if boundary == "neumann":
            assert error(got, exact(LAPLACIAN, b, boundary)) < 1e-4
        counts.append(report["iterations"])
    assert max(counts) <= counts[0] + 2 <= 8


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    "stencil",
    [
        UPWIND,
        SKEWED,
        np.array([[0, -1, 0], [-4, 4.25, 2], [0, -1, 0]]),
        np.array([[0, -0.001, 0], [-1, 2.003, -1], [0, -0.001, 0]]),
        1e20 * (LAPLACIAN - IDENTITY),
        1e-20 * (IDENTITY - LAPLACIAN),
        np.array([[-1, 2.01, -1]]),
        np.array([[4]]),
    ],
    ids=["upwind", "skewed", "central", "anisotropic", "huge", "tiny", "row", "point"],
)
def test_auto_solves_other_stencils(gpuimg, stencil, boundary):
    got = gpuimg.apply(command(stencil, f"--boundary {boundary}"), IMAGE)
    assert error(got, solution(matrix(stencil, SHAPE, boundary), IMAGE)) < 1e-4


@pytest.mark.parametrize("shape", [(1, 67), (2, 8), SHAPE])
@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(
    ("ridge", "solver"), [(0.1, "auto"), (0.0002, "auto"), (0.0002, "multigrid")]
)
def test_a_blur_is_undone(gpuimg, shape, boundary, ridge, solver):
    stencil = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256 + ridge * np.pad(IDENTITY, 1)
    b = uniform(shape)
    got = gpuimg.apply(command(stencil, f"--boundary {boundary} --solver {solver}"), b)
    assert error(got, exact(stencil, b, boundary)) < 1e-4


def test_counted_iterations_start_from_zero(gpuimg):
    system, x = matrix(UPWIND, SHAPE), np.zeros(IMAGE.size)
    for _ in range(4):
        x += (IMAGE.ravel() - system @ x) / system.diagonal()
    got = gpuimg.apply(command(UPWIND, "--solver jacobi --iterations 4"), IMAGE)
    assert error(got.ravel(), x) < 1e-6


@pytest.mark.parametrize(("precision", "one"), [("q8", 127), ("q16", 32767)])
@pytest.mark.parametrize("sign", [1, -1])
def test_fixed_point_holds_a_solution_within_its_range(gpuimg, precision, one, sign):
    stencil = sign * (IDENTITY - LAPLACIAN)
    got = gpuimg.apply(command(stencil, f"--precision {precision}"), IMAGE)
    assert abs(got - exact(stencil, IMAGE, "neumann")).max() < 3 / one


def test_float64_is_kept_in_doubles(gpuimg):
    b = noise(SHAPE, np.float64)
    line = command(LAPLACIAN, "--boundary dirichlet --precision f64")
    got = gpuimg.apply(f"{line} --tol 1e-12", b)
    assert got.dtype == np.float64
    assert error(got, exact(LAPLACIAN, b, "dirichlet")) < 1e-12
    assert error(gpuimg.apply(f"{line} --apply", got), b) < 1e-10


def test_a_tolerance_beyond_floats_is_no_result(gpuimg):
    line = command(LAPLACIAN, "--boundary dirichlet --tol 1e-12 -o out.npy")
    message = gpuimg.fails(4, line, stdin=pnm(noise(SHAPE)))
    assert "the residual is" in message
    assert "--precision" in message
    assert files() == ["stencil.txt"]


@pytest.mark.parametrize(
    "text",
    [
        b"0 -1/4 0\n-1/2 3 -1\n0 -1.25 0",
        b"0\t-0.25\t0\n-.5\t+3\t-1\n0\t-125e-2\t0\n",
        b"0,-0.25,0\r\n-0.5, 3, -1\r\n0,-5/4,0\r\n",
        b"0;-0,25;0\n-0,5;3;-1\n0;-1,25;0\n",
        b"\xef\xbb\xbf# weights\n\n  0 -0.25 0  # north\n-0.5 3 -1\n% south\n0 -1.25 0\n\n",
        b"[0 -1/4 0; -1/2 3 -1; 0 -5/4 0]",
    ],
    ids=["fractions", "tabs", "commas", "semicolons", "comments", "brackets"],
)
def test_spellings_of_a_stencil(gpuimg, text):
    put("stencil.txt", text)
    got = gpuimg.apply("solve --stencil stencil.txt --apply", np.float32(IDENTITY))
    assert got[::-1, ::-1].tolist() == [[0, -0.25, 0], [-0.5, 3, -1], [0, -1.25, 0]]


@pytest.mark.parametrize("third", ["1/3", "0.3333333333333333"])
def test_thirds_sum_to_zero(gpuimg, third):
    put("stencil.txt", "-X -X -X\n-X 8/3 -X\n-X -X -X\n".replace("X", third).encode())
    b = balanced(SHAPE)
    got = gpuimg.apply("solve --stencil stencil.txt", b)
    assert error(got, exact(3 * IDENTITY - 1 / 3, b, "neumann")) < 1e-4


@pytest.mark.parametrize(
    ("status", "stencil", "options", "words"),
    [
        (4, LAPLACIAN, "", f"subtract its mean of {noise(SHAPE).mean():.2f}"),
        (1, LAPLACIAN + IDENTITY, "", "which is indefinite"),
        (1, [[-1, 2, -1]], "", "which is singular"),
        (1, [[-1, 1, 0]], "", "singular"),
        (1, [[-1, 0, 1]], "", "centre is 0"),
        (1, [[1, 2], [3, 4]], "", "odd sides"),
        (1, np.ones((1, 33)), "", "at most 31"),
        (2, UPWIND, "--solver cg", "cg cannot handle this stencil"),
        (2, SKEWED, "--solver multigrid", "not symmetric in each axis"),
        (2, UPWIND, "--solver chebyshev --boundary dirichlet", "not symmetric about its centre"),
        (2, BIHARMONIC, "--solver jacobi --boundary dirichlet", "too light a centre"),
    ],
)
def test_unsuitable_stencils_are_named(gpuimg, status, stencil, options, words):
    assert words in gpuimg.fails(status, command(stencil, options), stdin=pnm(noise(SHAPE)))


def test_a_stencil_is_needed(gpuimg):
    assert "--stencil" in gpuimg.fails(2, "solve", stdin=pnm(noise(SHAPE)))


def test_nan_stops_a_solve_and_spoils_only_its_windows_in_a_product(gpuimg):
    image = uniform((*SHAPE, 3))
    image[4, 7, 1] = np.nan
    np.save("in.npy", image)
    assert "x = 7, y = 4 is NaN" in gpuimg.fails(1, command(UPWIND, "in.npy"))
    for picture in image, image[..., 1]:
        assert np.isnan(gpuimg.apply(command(UPWIND, "--apply"), picture)).sum() == 5
