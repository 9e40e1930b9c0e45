"""denoise --method learned as a user meets it. ../unit/learned.c checks its arithmetic."""

import numpy as np
import pytest
from exposures import KINDS
from exposures import psnr as psnr_at_any_depth
from numpy.testing import assert_allclose, assert_array_equal
from pictures import read_pnm
from scenes import add_noise, psnr, report, scene
from sensors import Camera, draw_cells

pytestmark = pytest.mark.usefixtures("_served")

LEARNED = "denoise --method learned"


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.mark.parametrize("channels", [1, 3])
def test_it_beats_diffusion(gpuimg, channels):
    clean = scene(120, 150, channels)
    noisy = add_noise(clean, 25)
    learned, diffused = (gpuimg.apply(line, noisy) for line in (LEARNED, "denoise"))
    assert psnr(learned, clean) > psnr(diffused, clean) + 0.5


@pytest.mark.parametrize(
    ("dtype", "factor", "offset"),
    [("u2", 257, 0), ("u2", 4, 30000), ("f4", 1e-12, 0), ("f4", 1e12, -3e14)],
)
def test_depths_scales_and_offsets_denoise_alike(gpuimg, dtype, factor, offset):
    noisy = add_noise(scene(70, 90, 3), 20).astype(float)
    line = f"{LEARNED} --noise-model white"  # the choice of a model looks at the brightness
    expected = gpuimg.apply(line, noisy.astype("f4"))
    result = gpuimg.apply(line, (factor * noisy + offset).astype(dtype))
    assert result.dtype == dtype
    assert_allclose((result - float(offset)) / factor, expected, atol=0.3)


def test_noise_and_strength_say_how_much_to_remove(gpuimg):
    noisy = add_noise(scene(80, 80), 20)
    changes = [
        np.std(gpuimg.apply(f"{LEARNED} --strength {strength}", noisy) - 1.0 * noisy)
        for strength in (0, 0.5, 1)
    ]
    assert 0 == changes[0] < changes[1] < changes[2] - 2
    assert changes[2] == pytest.approx(20, rel=0.06)
    doubled = gpuimg.apply(f"{LEARNED} --noise 10 --strength 2", noisy)
    assert_array_equal(gpuimg.apply(f"{LEARNED} --noise 20", noisy), doubled)


def test_the_report_has_the_noise_model(gpuimg, random):
    noisy, _ = Camera().shoot(scene(100, 100, 3), random)
    learned, diffused = (report(gpuimg, line, noisy) for line in ("--method learned", ""))
    for field in "noise", "noise_model", "noise_spectrum", "noise_luminance":
        assert learned[field] == diffused[field]
    assert np.linalg.norm(learned["noise_luminance"]) == pytest.approx(1)


def test_a_picture_without_noise_is_left_alone(gpuimg):
    drawing = np.uint8(200 * (scene(60, 60) > 100))
    for image in drawing, np.full((9, 9, 3), 77, np.uint8), np.uint8([[1, 9, 4]]):
        assert_array_equal(gpuimg.apply(LEARNED, image), image)
    smooth = np.rint(scene(100, 100, 3)).astype(np.uint8)
    assert np.abs(gpuimg.apply(LEARNED, smooth) - 1.0 * smooth).mean() < 0.3


def test_nothing_grows_out_of_pure_noise(gpuimg):
    rest = gpuimg.apply(LEARNED, add_noise(np.full((200, 200), 128), 25)) - 128.0
    assert rest.std() < 0.08 * 25
    assert np.abs(rest).max() < 0.7 * 25


@pytest.mark.parametrize("contrast", [1e2, 1e3])
def test_faint_noise_on_a_bright_scene_is_not_made_worse(gpuimg, random, contrast):
    clean = contrast * draw_cells(random, 160, 1.5)
    noisy = (clean + random.standard_normal(clean.shape)).astype(np.float32)
    errors = gpuimg.apply(f"{LEARNED} --noise 1", noisy) - clean
    assert errors.std() < 1
    assert np.abs(errors).max() < 6


def test_no_sample_moves_by_more_than_six_deviations(gpuimg, random):
    image = (1e6 * draw_cells(random, 100, 1.5)).astype(np.float32)
    assert np.abs(gpuimg.apply(f"{LEARNED} --noise 1", image) - image).max() < 6.5


@pytest.mark.parametrize("level", [0.3, 1, 2, 4])
def test_a_dim_empty_frame_keeps_its_mean(gpuimg, random, level):
    noisy = random.poisson(level, (200, 200)).astype(np.float32)
    assert gpuimg.apply(LEARNED, noisy).mean() == pytest.approx(noisy.mean(), abs=0.07)


def test_the_means_of_few_photons_stay(gpuimg, random):
    noisy = random.poisson(np.tile(np.repeat([0.5, 2, 10, 100], 96), (256, 1))).astype(np.float32)
    result = gpuimg.apply(LEARNED, noisy)
    for left in range(16, 384, 96):
        band = np.s_[:, left : left + 64]
        assert result[band].mean() == pytest.approx(noisy[band].mean(), rel=0.01, abs=0.02)


def test_missing_samples_stay_missing_and_do_not_spread(gpuimg):
    clean = scene(90, 90)
    noisy = add_noise(clean, 15).astype(np.float32)
    noisy[10, 10] = noisy[40:60, 5:20] = np.nan
    result = gpuimg.apply(LEARNED, noisy)
    assert_array_equal(np.isnan(result), np.isnan(noisy))
    beside = np.s_[38:62, 3:22]
    assert np.sqrt(np.nanmean((result - clean)[beside] ** 2)) < 6
    assert abs(result - clean)[9:12, 9:12:2].max() < 8


def test_alpha_passes_and_hidden_colours_take_no_part(gpuimg):
    image = np.dstack([add_noise(scene(64, 80, 3), 15), np.full((64, 80), 255, np.uint8)])
    image[:, :30, 3] = 0
    other = image.copy()
    other[:, :30, :3] = 128
    result = gpuimg.apply(LEARNED, image)
    assert_array_equal(result[..., 3], image[..., 3])
    assert_array_equal(result[:, :30], image[:, :30])
    assert_array_equal(result[:, 30:], gpuimg.apply(LEARNED, other)[:, 30:])
    assert psnr(result[:, 30:33, :3], scene(64, 80, 3)[:, 30:33]) > 32


def test_separate_channels_are_images_of_their_own(gpuimg):
    noisy = add_noise(scene(60, 70, 3), np.array([5, 15, 30])).astype(np.float32)
    noisy[0, :2] = [[-1], [256]]
    result = gpuimg.apply(f"{LEARNED} --color separate", noisy)
    for channel in range(3):
        alone = gpuimg.apply(LEARNED, noisy[..., channel].copy())
        assert_allclose(result[..., channel], alone, atol=0.2)


def test_a_device_with_little_memory_gives_the_same(gpuimg):
    np.save("in.npy", add_noise(scene(403, 611), 20))
    line = f"{LEARNED} --noise 20 in.npy --depth float -o"
    gpuimg(f"{line} whole.npy")
    log = gpuimg.attempt(f"{line} divided.npy -v --device-memory 36M").stderr
    assert b"denoise goes through tiles" in log
    assert_allclose(np.load("divided.npy"), np.load("whole.npy"), atol=2e-5)


def test_wrong_input(gpuimg):
    assert "--method anisotropic" in gpuimg.fails(2, f"{LEARNED} --time 3")
    assert "--method tikhonov" in gpuimg.fails(2, f"{LEARNED} --mu 1")
    assert "leave out --precision" in gpuimg.fails(2, f"{LEARNED} --precision f64")
    np.save("volume.npy", np.zeros((5, 6, 7), np.uint8))
    assert "no 3-D form of learned" in gpuimg.fails(2, f"{LEARNED} --volume volume.npy -o out.npy")
    np.save("inf.npy", np.float32([[1, 2], [-np.inf, 4]]))
    assert "infinite" in gpuimg.fails(1, f"{LEARNED} inf.npy")


@pytest.mark.parametrize(("sigma", "least"), [(15, 32.35), (25, 30.0), (50, 26.9)])
def test_quality_on_set12(gpuimg, data, sigma, least):
    scores = []
    for seed, path in enumerate(sorted((data / "denoise/Set12").glob("*.png"))):
        clean, _ = read_pnm(gpuimg("convert --grey -f pgm", path))
        scores.append(psnr(gpuimg.apply(LEARNED, add_noise(clean, sigma, seed)), clean))
    assert len(scores) == 12
    assert np.mean(scores) > least


@pytest.mark.parametrize("kind", ["camera", "soft camera", "photons", "cells", "compressed"])
def test_it_beats_diffusion_on_sensors(gpuimg, data, random, kind):
    gains = []
    for name in 2 * ["kodim03", "kodim23"]:
        photo, _ = read_pnm(gpuimg("convert -f ppm", data / f"denoise/{name}.png"))
        noisy, truth = KINDS[kind](photo, random)
        learned, diffused = (gpuimg.apply(line, noisy) for line in (LEARNED, "denoise"))
        gains.append(psnr_at_any_depth(learned, truth) - psnr_at_any_depth(diffused, truth))
    assert np.mean(gains) > 0.3
