"""denoise by diffusion: its model, and what it must keep."""

import re

import numpy as np
import pytest
from diffusion import diffuse, follow
from program import json_lines
from scenes import add_noise, psnr, scene
from sensors import Camera, PhotonCounter, blur


@pytest.fixture(params=["strips", "tiles"])
def _both_shapes(request, monkeypatch):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", request.param)
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", "loops")  # which compiles tiles far sooner


@pytest.mark.usefixtures("_both_shapes")
@pytest.mark.parametrize(
    "shape", [(1, 9, 1), (9, 1, 1), (2, 2, 1), (3, 16, 1), (31, 17, 3), (67, 129, 1), (40, 64, 3)]
)
def test_a_given_noise_follows_the_plain_model(gpuimg, shape):
    noisy = add_noise(scene(*shape), 25).astype(np.float32)
    for method in "anisotropic", "perona-malik":
        result = gpuimg.apply(f"denoise --method {method} --noise 25 --color joint", noisy)
        np.testing.assert_allclose(result, diffuse(noisy, 25, method), atol=0.1)


def counted():
    light = blur(scene(67, 93) - 30, 2) / 200
    return PhotonCounter(peak=60, gain=3).count(light, np.random.default_rng(1))[0]


def photographed():
    camera = Camera(electrons=300, chroma_blur=2, quality=0)
    return camera.shoot(scene(131, 142, 3), np.random.default_rng(2))[0]


def blurred_noise():
    return scene(141, 130) + blur(np.random.default_rng(3).normal(0, 30, (141, 130)), 1.5)


def with_holes():
    image = photographed().astype(float)
    image[40:60, 50:90] = image[0, 0] = image[100, 3] = np.nan
    return image


@pytest.mark.usefixtures("_both_shapes")
@pytest.mark.parametrize(
    ("make", "model"),
    [
        (counted, "photon"),
        (photographed, "coarse"),
        (blurred_noise, "coarse"),
        (with_holes, "coarse"),
    ],
)
def test_an_estimated_noise_follows_the_whole_model(gpuimg, make, model):
    noisy = make().astype(np.float32)
    np.save("in.npy", noisy)
    run = gpuimg.attempt("denoise --tol 1e-5 -v in.npy -o out.npy --report -")
    (report,), log = json_lines(run.stdout), run.stderr.decode()
    assert report["noise_model"] == model
    assert bool(re.search("level [12]:", log)) == (model == "coarse")
    exact = np.load("out.npy")
    np.testing.assert_allclose(exact, follow(noisy, report, log), atol=0.15)
    # By default, the systems are solved only roughly.
    removed = np.nanstd(noisy - exact)
    assert np.nanstd(gpuimg.apply("denoise", noisy) - exact) < 0.15 * removed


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
        gpuimg.apply(f"denoise --noise 20 {line}", noisy), diffuse(noisy, 20, **options), atol=0.1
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
    result = gpuimg.apply(f"denoise --noise 25 --solver {solver}", noisy)
    exact = diffuse(noisy, 25)
    assert np.linalg.norm(result - exact) < 2e-4 * np.linalg.norm(exact)


def test_doubles(gpuimg):
    noisy = add_noise(scene(29, 33, 3), 25).astype(np.float64)
    result = gpuimg.apply("denoise --noise 25 --precision f64 --tol 1e-12", noisy)
    assert result.dtype == np.float64
    np.testing.assert_allclose(result, diffuse(noisy, 25), atol=1e-4)


@pytest.mark.parametrize(("precision", "levels"), [("q8", 1), ("q16", 0.01)])
def test_the_papers_own_setting(gpuimg, precision, levels):
    clean = scene(128, 128)
    noisy = add_noise(clean, 25)
    line = "denoise --solver jacobi --iterations 10 --depth float --precision"
    coarse, fine = (255 * gpuimg.apply(f"{line} {name}", noisy) for name in (precision, "f32"))
    assert 0 < np.abs(coarse - fine).mean() < 2 * levels
    assert psnr(coarse, clean) > psnr(noisy, clean) + 8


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


@pytest.mark.parametrize("line", ["", "--noise 20", "--method tikhonov --mu 1e-3"])
def test_transparent_pixels_do_not_darken_opaque_ones(gpuimg, line):
    image = np.zeros((70, 80, 4), np.uint8)
    image[20:50, 20:60] = np.dstack(
        [add_noise(np.full((30, 40, 3), 200), 10), np.full((30, 40), 255)]
    )
    result = gpuimg.apply(f"denoise {line}", image)
    assert np.array_equal(result[..., 3], image[..., 3])
    for edge in result[20, 20:60], result[49, 20:60], result[20:50, 20], result[20:50, 59]:
        assert edge[:, :3].mean() == pytest.approx(200, abs=2)


def test_missing_samples_stay_missing_and_do_not_spread(gpuimg):
    clean = scene(90, 100)
    noisy = add_noise(clean, 20).astype(np.float32)
    noisy[10:30, 40:70] = noisy[60, 5] = np.nan
    result = gpuimg.apply("denoise", noisy)
    assert np.array_equal(np.isnan(result), np.isnan(noisy))
    assert np.nanstd(result - clean) < 5
    assert np.nanmean(result) == pytest.approx(np.nanmean(noisy), rel=1e-5)
    assert np.isnan(gpuimg.apply("denoise", np.full((20, 20), np.nan, np.float32))).all()


@pytest.mark.parametrize("options", ["", "--noise 8"])
def test_tiles_leave_no_seam(gpuimg, options):
    """A CPU takes tiles for its cache, and any device those that its memory holds."""
    small = Camera(electrons=300).shoot(scene(150, 250, 3), np.random.default_rng(1))[0]
    np.save("in.npy", np.tile(small, (5, 3, 1)))
    line = f"denoise {options} in.npy --depth float -o"
    gpuimg(f"{line} cached.npy")
    log = gpuimg.attempt(f"{line} divided.npy -v --device-memory 38M").stderr
    assert b"denoise goes through tiles" in log
    assert 255 * np.abs(np.load("cached.npy") - np.load("divided.npy")).max() < 0.5


def test_wrong_input(gpuimg):
    assert "--method tikhonov" in gpuimg.fails(2, "denoise --mu 1")
    assert "perona-malik" in gpuimg.fails(2, "denoise --method tikhonov --time 1")
    np.save("nan.npy", np.float32([[1, 2], [np.nan, 4]]))
    assert "x = 0, y = 1 is NaN" in gpuimg.fails(1, "denoise --method tikhonov nan.npy")
    np.save("inf.npy", np.float32([[1, 2], [-np.inf, 4]]))
    assert "infinite" in gpuimg.fails(1, "denoise inf.npy")
    np.save("noisy.npy", add_noise(scene(30, 30), 20))
    assert "residual" in gpuimg.fails(4, "denoise --max-iterations 2 noisy.npy")
