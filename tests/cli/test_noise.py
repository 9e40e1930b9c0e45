"""The noise that denoise estimates, in images, stacks and streams, and how well it removes it."""

import numpy as np
import pytest
import tifffile
from exposures import KINDS
from exposures import psnr as psnr_at_any_depth
from pictures import pnm, put, read_pnm
from program import json_lines
from scenes import add_noise, psnr, report, scene
from sensors import Camera, PhotonCounter, blur, draw_cells, enlarge, jpeg, to_bytes

pytestmark = pytest.mark.usefixtures("_served")


@pytest.fixture
def random():
    return np.random.default_rng(7)


def disk(side, radius):
    return np.hypot(*(np.mgrid[:side, :side] - side / 2)) < radius


@pytest.mark.parametrize("sigma", [3, 15, 50, 75])
@pytest.mark.parametrize("channels", [1, 3])
def test_white_noise_is_found_as_it_was_before_clipping(gpuimg, sigma, channels):
    found = report(gpuimg, "--time 0", add_noise(scene(150, 200, channels) - 30, sigma))
    assert found["noise"] == pytest.approx(sigma, rel=0.06)
    assert found["noise_model"] == "white"


@pytest.mark.parametrize("quiet", ["black", "white", "grey bars", "faint noise"])
def test_quiet_regions_do_not_mislead_the_estimate(gpuimg, quiet):
    level = {"black": 0, "white": 255, "grey bars": 100, "faint noise": 16}[quiet]
    image = add_noise(np.full((300, 300), level), quiet == "faint noise", seed=2)
    image[70:230, 70:230] = noisy = add_noise(scene(160, 160), 12)
    inside = gpuimg.apply("denoise", image)[78:222, 78:222]
    alone, clean = (a[8:-8, 8:-8] for a in (gpuimg.apply("denoise", noisy), scene(160, 160)))
    assert psnr(inside, clean) > psnr(alone, clean) - 1.5


def test_photon_noise_gives_its_gain_and_offset(gpuimg, random):
    counter = PhotonCounter(peak=400, background=5, gain=4, read_noise=3, offset=100)
    found = report(gpuimg, "", counter.count(draw_cells(random, 300, 3), random)[0])
    assert found["noise_model"] == "photon"
    assert found["noise_gain"] == pytest.approx(4, rel=0.12)
    for level in 150, 1000:
        variance = found["noise_gain"] * level + found["noise_offset"]
        assert variance == pytest.approx(4 * (level - 100) + 12**2, rel=0.12)


@pytest.mark.parametrize(("peak", "ground"), [(100, 0), (100, 1), (5, 0.2), (3000, 20)])
def test_a_disk_of_photons_beats_a_blur_and_keeps_its_intensity(gpuimg, random, peak, ground):
    inside = disk(200, 45)
    truth = np.where(inside, peak, ground)
    noisy = random.poisson(truth).astype(np.float32)
    result = gpuimg.apply("denoise", noisy)
    assert psnr(result, truth) > psnr(blur(noisy, 1), truth) + 2
    for region in disk(200, 38), ~disk(200, 60):
        assert result[region].mean() == pytest.approx(noisy[region].mean(), abs=0.01 * peak)
    assert result.mean() == pytest.approx(noisy.mean(), rel=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("how", ["compressed", "enlarged"])
def test_coarse_noise_is_removed(gpuimg, how, channels):
    clean = scene(160, 200, channels)
    noisy = add_noise(clean, 12)
    if how == "compressed":
        noisy = jpeg(noisy, 50)
    else:
        noisy, clean = to_bytes(enlarge(noisy, 2)), enlarge(clean, 2)
    assert report(gpuimg, "", noisy)["noise_model"] == "coarse"
    told = gpuimg.apply("denoise --noise 12", noisy)
    assert psnr(np.load("out.npy"), clean) > psnr(told, clean) - 0.5


def test_a_cameras_flat_areas_keep_no_blotches_of_colour(gpuimg, random):
    grey = np.full((256, 256, 3), 110.0)
    grey[:, 200:] = 190
    noisy, _ = Camera(electrons=300, chroma_blur=2).shoot(grey, random)
    before, after = (
        np.std(image[:, :180, 0] - 1.0 * image[:, :180, 2])
        for image in (noisy, gpuimg.apply("denoise", noisy))
    )
    assert after < before / 4


def test_a_model_can_be_asked_for_and_scaled(gpuimg, random):
    noisy, _ = Camera().shoot(scene(150, 150, 3), random)
    assert report(gpuimg, "--noise-model white", noisy)["noise_model"] == "white"
    assert report(gpuimg, "--noise-model photon", noisy)["noise_model"] != "coarse"
    for line, model in ("--noise 9", "white"), ("--noise 9 --noise-model coarse", "coarse"):
        found = report(gpuimg, line, noisy)
        assert (found["noise"], found["noise_model"]) == (pytest.approx(9), model)


def test_one_noisy_channel_does_not_blur_the_others(gpuimg):
    clean = scene(150, 200, 3)
    noisy = add_noise(clean, np.array([4, 4, 40]))
    errors = (gpuimg.apply("denoise", noisy) - clean).std(axis=(0, 1))
    assert (errors < [2, 2, 6]).all()


def test_stains_are_not_taken_for_colour(gpuimg, random):
    light = np.dstack([draw_cells(random, 200, 1.5), disk(200, 50), np.zeros((200, 200))])
    noisy = random.poisson(200 * light + 10).astype(np.float32)
    found = report(gpuimg, "", noisy)
    assert found["color"] == "separate"
    assert found["noise_channels"][2] == pytest.approx(np.sqrt(10), rel=0.05)
    for channel in range(3):
        alone = gpuimg.apply("denoise", noisy[..., channel].copy())
        np.testing.assert_allclose(np.load("out.npy")[..., channel], alone, atol=0.2)
    assert report(gpuimg, "--color joint", noisy)["color"] == "joint"


def test_grey_in_three_channels_stays_grey(gpuimg):
    result = gpuimg.apply("denoise", np.dstack(3 * [add_noise(scene(90, 100), 20)]))
    assert np.ptp(result, axis=2).mean() < 1e-3
    assert psnr(result[..., 0], scene(90, 100)) > 34


def stream(*sigmas):
    return b"".join(pnm(add_noise(scene(80, 80), s, seed)) for seed, s in enumerate(sigmas))


def noises(gpuimg, line):
    gpuimg(f"denoise {line} --report report.json")
    return np.array([row["noise"] for row in json_lines("report.json")])


def test_a_stream_follows_changes_of_scene(gpuimg):
    put("a.pgm", pnm(np.zeros((80, 80), np.uint8)) + stream(5, 5, 30, 30, 5))
    np.testing.assert_allclose(noises(gpuimg, "a.pgm -o b.pgm"), [0, 5, 5, 30, 30, 5], rtol=0.08)


def test_a_steady_stream_does_not_flicker(gpuimg):
    put("a.pgm", stream(*20 * [15]))
    assert np.abs(np.diff(noises(gpuimg, "a.pgm -o b.pgm")[5:])).max() < 0.01 * 15


def test_files_do_not_affect_each_other(gpuimg):
    put("a.pgm", stream(15, 15))
    put("b.pgm", stream(16))
    assert noises(gpuimg, "a.pgm b.pgm -o out/")[2] == noises(gpuimg, "b.pgm -o out/")[0]


@pytest.mark.usefixtures("_tiff")
def test_each_channel_of_a_hyperstack_has_its_own_noise(gpuimg):
    sigmas = 4 * [4, 20, 21.5]
    pages = [add_noise(scene(160, 160), s, seed) for seed, s in enumerate(sigmas)]
    stack = np.reshape(pages, (4, 3, 160, 160))
    tifffile.imwrite("a.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    np.testing.assert_allclose(noises(gpuimg, "a.tif -o b.tif")[6:], sigmas[6:], rtol=0.03)


@pytest.mark.parametrize(("sigma", "least"), [(15, 31.95), (25, 29.45), (50, 25.85)])
def test_quality_on_set12(gpuimg, data, sigma, least):
    scores = []
    for seed, path in enumerate(sorted((data / "denoise/Set12").glob("*.png"))):
        clean, _ = read_pnm(gpuimg("convert --grey -f pgm", path))
        scores.append(psnr(gpuimg.apply("denoise", add_noise(clean, sigma, seed)), clean))
    assert len(scores) == 12
    assert np.mean(scores) > least


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("camera", 34.4),
        ("soft camera", 37.65),
        ("photons", 37.4),
        ("white colour", 32.15),
        ("unequal channels", 35.85),
        ("compressed", 34.1),
        ("enlarged", 36.4),
        ("clean", 46.5),
    ],
)
def test_quality_on_photographs(gpuimg, data, random, kind, least):
    scores = []
    for path in sorted((data / "photos").glob("*.jpg"))[7::18]:
        noisy, truth = KINDS[kind](read_pnm(gpuimg("convert -f ppm", path))[0], random)
        scores.append(psnr_at_any_depth(gpuimg.apply("denoise", noisy), truth))
    assert len(scores) == 8
    assert np.mean(scores) > least


def test_quality_on_micrographs(gpuimg, data, random):
    scores = []
    for name in "xy_8bit__nuclei_PLK1_control", "xy_calibrated_16bit__cells_eres_noisy":
        light = blur(tifffile.imread(data / f"microscopy/{name}.tif").astype(float), 1.5)
        light = (light - light.min()) / np.ptp(light)
        for _ in range(3):
            noisy, truth = PhotonCounter.at_random(random).count(light, random)
            scores.append(psnr_at_any_depth(gpuimg.apply("denoise", noisy), truth))
    assert np.mean(scores) > 39.9
