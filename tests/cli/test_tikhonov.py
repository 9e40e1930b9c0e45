"""denoise --method tikhonov, against its exact solution in the DCT's basis."""

import numpy as np
import pytest
from pictures import noise
from systems import IDENTITY, LAPLACIAN, SOLVERS, blocks, eigenvalues, error, filtered, run, uniform

BLURS = ["none", "approx", "exact"]


def picture(shape):
    return (blocks(shape) + uniform(shape)) / 2


def restored(image, mu, blur):
    k = eigenvalues(IDENTITY + LAPLACIAN / 8, image.shape)
    penalty = -mu * max(image.shape) ** 2 * eigenvalues(LAPLACIAN, image.shape)
    left, right = {"none": (1, 1), "approx": (k, k), "exact": (k * k, k)}[blur]
    return filtered(image, right / (left + penalty))


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize("mu", [1e-6, 1e-3, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 31), (2, 3), (127, 61), (256, 256)])
def test_the_three_blur_models(gpuimg, shape, mu, blur):
    image = picture(shape)
    got = gpuimg.apply(f"denoise --method tikhonov --mu {mu} --blur {blur}", image)
    assert error(got, restored(image, mu, blur)) < 1e-4
    assert got.mean(dtype=float) == pytest.approx(image.mean(dtype=float), abs=2e-6)


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_reaches_the_tolerance(gpuimg, solver, blur):
    image = picture((47, 64))
    line = f"denoise --method tikhonov --mu 1e-3 --blur {blur} --solver {solver}"
    got, report = run(gpuimg, line, image)
    assert error(got, restored(image, 1e-3, blur)) < 1e-4
    assert 0 < report["residual"] <= 1e-4


def test_multigrid_takes_as_many_iterations_at_any_size(gpuimg):
    counts = []
    for side in 64, 257, 1021, 4096:
        image = picture((side, side))
        line = "denoise --method tikhonov --mu 1e-3 --blur approx --solver multigrid"
        got, report = run(gpuimg, line, image)
        assert error(got, restored(image, 1e-3, "approx")) < 1e-4
        counts.append(report["iterations"])
    assert max(counts) <= counts[0] + 2 <= 8


def test_colours_are_restored_and_alpha_stays(gpuimg):
    image = noise((23, 29, 4))
    alpha = image[..., 3] / 255
    got = gpuimg.apply("denoise --method tikhonov --mu 1e-3 --blur exact", image)
    for channel in range(3):
        weighted, weights = (
            restored(a, 1e-3, "exact") for a in (image[..., channel] * alpha, alpha)
        )
        assert abs(got[..., channel] - np.clip(weighted / weights, 0, 255)).max() < 0.6
    assert np.array_equal(got[..., 3], image[..., 3])
