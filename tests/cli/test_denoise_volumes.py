"""denoise in three dimensions."""

import itertools
import re

import numpy as np
import pytest
from diffusion import Step, numbers_in
from program import json_lines
from scenes import psnr
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve


def bodies(shape, seed=1):
    """Smooth bodies of 180 on a ground of 60."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 4)
    return ndimage.gaussian_filter(60.0 + 120 * (field > field.std() / 3), 0.8)


def with_noise(clean, sigma):
    return np.float32(clean + np.random.default_rng(2).normal(0, sigma, clean.shape))


def gradients(shape, sides):
    """For each of the eight octants: the three one-sided differences, as sparse matrices."""
    index = np.arange(np.prod(shape)).reshape(shape)
    identity = sparse.identity(index.size, format="csr")

    def difference(axis, sign):
        beside = np.take(index, np.arange(shape[axis]) + sign, axis, mode="clip")
        return sign * (identity[beside.ravel()] - identity) / sides[axis]

    for signs in itertools.product((-1, 1), repeat=3):
        yield [difference(axis, sign) for axis, sign in enumerate(signs)]


def tensors(u, step, curve, sides, is_isotropic):
    """D for each voxel, as (N, 3, 3)."""
    smooth = ndimage.gaussian_filter(u, step.presmooth / sides).ravel()
    slopes = np.array([[d @ smooth for d in octant] for octant in gradients(u.shape, sides)])
    j = np.einsum("oin,ojn->nij", slopes, slopes) / 8 / step.contrasts[0] ** 2
    j = (j / curve(smooth)[:, None, None]).reshape(*u.shape, 3, 3)
    j = ndimage.gaussian_filter(j, [*step.rho / sides, 0, 0]).reshape(-1, 3, 3)
    trace = np.trace(j, axis1=1, axis2=2)[:, None, None]
    inverse = np.linalg.inv(np.eye(3) + j / (1 + trace / 1000))
    d = np.eye(3) / (1 + trace) if is_isotropic else inverse @ inverse
    linear = step.linear / (1 + (step.fade * trace) ** 4)
    return (1 - linear) * d + linear * np.eye(3)


def truncated_solution(matrix, b, largest):
    """The exact solution, plus the fifth of the first error that the iteration may leave."""
    exact = spsolve(matrix.tocsc(), b)
    middle = (largest + 1) / (largest - 1)
    shifted = middle * sparse.identity(len(b)) - 2 * matrix / (largest - 1)
    count = int(np.ceil(np.arccosh(5) / np.arccosh(middle)))
    previous, error = b - exact, shifted @ (b - exact)
    for _ in range(count - 1):
        previous, error = error, 2 * shifted @ error - previous
    return exact + error / np.cosh(count * np.arccosh(middle))


def follow(volume, report, log, sides, is_isotropic):
    knots, deviations = np.transpose(report.get("noise_curve", [[0, report["noise"]]]))

    def curve(values):
        return np.interp(values, knots, (deviations / report["noise"]) ** 2)

    u = volume.astype(float)
    for n in map(numbers_in, re.findall(r"level 0: (.*)", log)):
        step = Step(n[:3], n[3:6], *n[6:])
        d = tensors(u, step, curve, sides, is_isotropic)
        flow = sum(
            octant[i].T @ sparse.diags(d[:, i, k] / 8) @ octant[k]
            for octant in gradients(u.shape, sides)
            for i, k in itertools.product(range(3), repeat=2)
        )
        matrix = sparse.identity(u.size) + step.times[0] * flow
        b = (u + step.pull * (volume - u)).ravel()
        largest = 1 + 4 * step.times[0] * (sides**-2.0).sum()
        u = truncated_solution(matrix, b, largest).reshape(u.shape)
    return u


@pytest.mark.parametrize("kernels", ["strips", "tiles"])
@pytest.mark.parametrize(
    ("shape", "spacing", "options"),
    [
        ((2, 1, 9), (1, 1, 1), "--noise 20"),
        ((9, 7, 1), (1, 1, 1), "--noise 20"),
        ((7, 9, 19), (1, 1, 1), "--noise 20 --method perona-malik"),
        ((6, 11, 17), (2, 1, 3), "--noise 20"),
        ((4, 24, 33), (1, 1, 2), "--noise-model photon"),
    ],
)
def test_a_volume_follows_the_model(gpuimg, monkeypatch, kernels, shape, spacing, options):
    monkeypatch.setenv("GPUIMG_KERNEL_SHAPE", kernels)
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", "loops")
    noisy = np.float32(3 * np.random.default_rng(3).poisson(bodies(shape) / 3))
    np.save("in.npy", noisy)
    line = f"denoise --volume --spacing {','.join(map(str, spacing))} {options}"
    run = gpuimg.attempt(f"{line} -v in.npy -o out.npy --report -")
    (report,) = json_lines(run.stdout)
    sides = np.array(spacing[::-1]) / min(spacing)
    expected = follow(noisy, report, run.stderr.decode(), sides, "perona" in options)
    assert np.std(expected - noisy) > 2
    assert 0 < report["residual"] < 0.2  # the factor by which a solve reduces its error
    np.testing.assert_allclose(np.load("out.npy"), expected, atol=0.3)


def test_it_beats_denoising_slice_by_slice(gpuimg):
    clean = bodies((40, 56, 64))
    noisy = with_noise(clean, 30)
    slices = gpuimg.apply("denoise", noisy.reshape(-1, 64)).reshape(clean.shape)
    result = gpuimg.apply("denoise --volume", noisy)
    assert psnr(result, clean) > psnr(slices, clean) + 3
    assert result.mean() == pytest.approx(noisy.mean(), rel=1e-5)


def test_missing_voxels_stay_missing_and_do_not_spread(gpuimg):
    noisy = with_noise(np.full((20, 30, 40), 200.0), 10)
    noisy[5:9, 10:20, 10:30] = noisy[0, 0, 0] = np.nan
    result = gpuimg.apply("denoise --volume", noisy)
    assert np.array_equal(np.isnan(result), np.isnan(noisy))
    assert np.nanstd(result) < 2
    assert np.nanmean(result) == pytest.approx(np.nanmean(noisy), rel=1e-5)


def test_slabs_leave_no_seam(gpuimg):
    np.save("in.npy", with_noise(bodies((120, 32, 48)), 30))
    gpuimg("denoise --volume in.npy -o whole.npy")
    run = gpuimg.attempt("denoise --volume in.npy -o slabs.npy -v --device-memory 12M")
    assert b"denoise goes through slabs" in run.stderr
    assert np.abs(np.load("whole.npy") - np.load("slabs.npy")).max() < 0.5


@pytest.mark.parametrize("options", ["--method tikhonov", "--solver cg"])
def test_what_has_no_3d_form_says_so(gpuimg, options):
    np.save("in.npy", with_noise(bodies((5, 6, 7)), 30))
    assert "no 3-D form" in gpuimg.fails(2, f"denoise --volume {options} in.npy -o out.npy")
