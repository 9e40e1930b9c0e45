"""denoise by diffusion: the model, the estimate of the noise, and the quality."""

import numpy as np
import pytest
from diffusion import diffuse, estimate_noise
from pictures import pnm, read_pnm
from program import json_lines


def scene(height, width, channels=1):
    """A ramp, a disk and stripes, from 30 to 225."""
    y, x = np.mgrid[:height, :width]
    layers = [
        50
        + (60 - 25 * c) * x / width
        + (95 - 30 * c) * (np.hypot(x - 0.4 * width, y - 0.5 * height) < 0.3 * min(height, width))
        + 20 * np.sin((x + 2 * y) / 3) * (x > 0.75 * width)
        for c in range(channels)
    ]
    return np.dstack(layers) if channels > 1 else layers[0]


def add_noise(clean, sigma, seed=1):
    noise = np.random.default_rng(seed).normal(0, sigma, clean.shape)
    return np.clip(np.rint(clean + noise), 0, 255).astype(np.uint8)


def psnr(result, clean):
    return 10 * np.log10(255**2 / np.mean((result.astype(float) - clean) ** 2))


def report(gpuimg, line, image):
    np.save("in.npy", image)
    return gpuimg.lines(f"denoise {line} in.npy -o out.npy --report -")[0]


@pytest.fixture(params=["strips", "tiles"])
def _both_shapes(request, monkeypatch):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", request.param)
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", "loops")  # which compiles tiles far sooner


@pytest.mark.usefixtures("_both_shapes")
@pytest.mark.parametrize(
    "shape", [(1, 9, 1), (9, 1, 1), (2, 2, 1), (3, 16, 1), (31, 17, 3), (67, 129, 1), (40, 64, 3)]
)
def test_the_defaults_follow_the_model(gpuimg, shape):
    noisy = add_noise(scene(*shape), 25).astype(np.float32)
    for method in "anisotropic", "perona-malik":
        result = gpuimg.apply(f"denoise --method {method} --noise 25", noisy)
        np.testing.assert_allclose(result, diffuse(noisy, method, noise=25), atol=0.1)


@pytest.mark.usefixtures("_both_shapes")
@pytest.mark.parametrize("shape", [(3, 3, 1), (9, 16, 1), (61, 83, 1), (45, 130, 3)])
@pytest.mark.parametrize("sigma", [4, 70])
def test_the_estimate_follows_its_definition(gpuimg, shape, sigma):
    noisy = add_noise(scene(*shape), sigma)
    found = report(gpuimg, "--time 0", noisy)["noise"]
    assert found == pytest.approx(estimate_noise(noisy), rel=2e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"strength": 1.5},
        {"time": 3, "steps": 2},
        {"contrast": 6, "presmooth": 0, "fidelity": 0},
        {"presmooth": 1, "fidelity": 0.05},
    ],
)
def test_the_models_own_parameters_override(gpuimg, options):
    noisy = add_noise(scene(37, 41), 20).astype(np.float32)
    line = " ".join(f"--{name} {value}" for name, value in options.items())
    np.testing.assert_allclose(
        gpuimg.apply(f"denoise {line}", noisy), diffuse(noisy, **options), atol=0.1
    )


def test_a_wide_presmoothing_hides_fine_edges(gpuimg):
    stripes = np.tile(np.repeat(np.float32([0, 100]), 3), (40, 10))
    line = "denoise --noise 20 --presmooth"
    assert np.ptp(gpuimg.apply(f"{line} 0.5", stripes)[:, 24:36]) > 90
    assert np.ptp(gpuimg.apply(f"{line} 4", stripes)[:, 24:36]) < 30


@pytest.mark.parametrize(
    "solver", ["jacobi", "gauss-seidel", "cg", "multigrid", "multigrid-cg", "chebyshev"]
)
def test_every_solver_gives_the_same(gpuimg, solver):
    noisy = add_noise(scene(45, 38), 25).astype(np.float32)
    result = gpuimg.apply(f"denoise --solver {solver}", noisy)
    exact = diffuse(noisy)
    assert np.linalg.norm(result - exact) < 2e-4 * np.linalg.norm(exact)


def test_doubles(gpuimg):
    noisy = add_noise(scene(29, 33, 3), 25).astype(np.float64)
    result = gpuimg.apply("denoise --noise 25 --precision f64 --tol 1e-12", noisy)
    assert result.dtype == np.float64
    np.testing.assert_allclose(result, diffuse(noisy, noise=25), atol=1e-4)


@pytest.mark.parametrize(("precision", "levels"), [("q8", 1), ("q16", 0.01)])
def test_the_papers_own_setting(gpuimg, precision, levels):
    clean = scene(128, 128)
    noisy = add_noise(clean, 25)
    line = "denoise --solver jacobi --iterations 10 --depth float --precision"
    coarse, fine = (255 * gpuimg.apply(f"{line} {name}", noisy) for name in (precision, "f32"))
    assert 0 < np.abs(coarse - fine).mean() < 2 * levels
    assert psnr(coarse, clean) > psnr(noisy, clean) + 8


@pytest.mark.parametrize("sigma", [3, 15, 50, 75])
@pytest.mark.parametrize("channels", [1, 3])
def test_the_estimate_allows_for_clipping(gpuimg, sigma, channels):
    dark = scene(150, 200, channels) - 30
    assert report(gpuimg, "--time 0", add_noise(dark, sigma))["noise"] == pytest.approx(
        sigma, rel=0.06
    )


def test_a_flat_frame_does_not_fool_the_estimate(gpuimg):
    framed = np.pad(add_noise(scene(100, 100), 12), 50)
    assert report(gpuimg, "--time 0", framed)["noise"] == pytest.approx(12, rel=0.06)


@pytest.mark.parametrize("line", ["", "--noise 10 --contrast 3 --method perona-malik"])
def test_a_constant_stays_constant_and_runs_repeat(gpuimg, line):
    constant = np.full((13, 17), 0.3, np.float32)
    assert np.array_equal(gpuimg.apply(f"denoise --steps 100 {line}", constant), constant)
    noisy = add_noise(scene(50, 70), 20).astype(np.float32)
    assert np.array_equal(*(gpuimg.apply(f"denoise {line}", noisy) for _ in range(2)))


@pytest.mark.parametrize(("dtype", "factor"), [("u2", 257), ("u2", 16), ("f4", 1e-9), ("f4", 1e20)])
def test_depths_and_scales_denoise_alike(gpuimg, dtype, factor):
    noisy = add_noise(scene(80, 90), 25)
    scaled = gpuimg.apply("denoise", (noisy * np.float64(factor)).astype(dtype))
    assert np.abs(scaled / factor - gpuimg.apply("denoise", noisy)).max() <= 1


def test_a_clean_image_comes_back_nearly_unchanged(gpuimg):
    drawing = np.uint8(200 * (scene(90, 120) > 120))
    assert np.array_equal(gpuimg.apply("denoise", drawing), drawing)
    shaded = np.rint(scene(90, 120, 3)).astype(np.uint8)
    assert np.abs(gpuimg.apply("denoise", shaded) - shaded.astype(int)).max() <= 1


@pytest.mark.parametrize("channels", [1, 3])
def test_symmetry_and_the_mean(gpuimg, channels):
    noisy = add_noise(scene(53, 70, channels), 25).astype(np.float32)
    result = gpuimg.apply("denoise", noisy)
    means = [image.mean(axis=(0, 1), dtype=float) for image in (result, noisy)]
    np.testing.assert_allclose(*means, rtol=2e-6)
    for turn in np.flipud, np.fliplr, lambda image: image.swapaxes(0, 1):
        np.testing.assert_allclose(turn(gpuimg.apply("denoise", turn(noisy))), result, atol=0.02)


def test_colour_edges_get_no_fringes_and_alpha_passes(gpuimg):
    clean = np.where((np.arange(80) < 37)[:, None], [200, 60, 60], [60, 80, 190]) * np.ones(
        (60, 1, 1)
    )
    alpha = add_noise(np.full((60, 80), 128), 40, seed=2)
    result = gpuimg.apply("denoise", np.dstack([add_noise(clean, 20), alpha]))
    assert np.array_equal(result[..., 3], alpha)
    assert np.abs((result[..., :3] - clean).mean(axis=0)).max() < 6


def test_the_first_image_of_a_stream_sets_the_noise(gpuimg, tmp_path):
    faint, strong = (pnm(add_noise(scene(80, 80), sigma)) for sigma in (5, 30))
    (tmp_path / "a.pgm").write_bytes(faint + strong)
    (tmp_path / "b.pgm").write_bytes(strong)
    gpuimg("denoise a.pgm b.pgm -o out/ --report report.json")
    first, second, other = (line["noise"] for line in json_lines("report.json"))
    assert first == second == pytest.approx(5, rel=0.1)
    assert other == pytest.approx(30, rel=0.1)


def test_wrong_input(gpuimg):
    assert "--method tikhonov" in gpuimg.fails(2, "denoise --mu 1")
    assert "perona-malik" in gpuimg.fails(2, "denoise --method tikhonov --time 1")
    np.save("nan.npy", np.float32([[1, 2], [np.nan, 4]]))
    assert "x = 0, y = 1 is NaN" in gpuimg.fails(1, "denoise nan.npy")
    np.save("noisy.npy", add_noise(scene(30, 30), 20))
    assert "residual" in gpuimg.fails(4, "denoise --max-iterations 2 noisy.npy")


@pytest.mark.parametrize(("sigma", "least"), [(15, 30.6), (25, 28.7), (50, 24.6)])
def test_quality_on_set12(gpuimg, data, sigma, least):
    """At 15 and 50, just above what total variation reaches with its best weight."""
    scores = []
    for seed, path in enumerate(sorted((data / "denoise/Set12").glob("*.png"))):
        clean, _ = read_pnm(gpuimg("convert --grey -f pgm", path))
        scores.append(psnr(gpuimg.apply("denoise", add_noise(clean, sigma, seed)), clean))
    assert len(scores) == 12
    assert np.mean(scores) > least
