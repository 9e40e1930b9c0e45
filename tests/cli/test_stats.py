"""stats, against NumPy."""

import numpy as np
import pytest
from pictures import flat, get, noise, pnm, put
from program import files, json_lines, members


def stats(gpuimg, image, options=""):
    np.save("image.npy", image)
    (line,) = gpuimg.lines(f"stats image.npy {options}")
    return line


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_figures(gpuimg, dtype, channels):
    image = noise((53, 67, channels), dtype)
    x = image[..., :3].astype(float).ravel()
    line = stats(gpuimg, image, "--norm 3")
    assert (line["min"], line["max"], line["linf"]) == (x.min(), x.max(), abs(x).max())
    assert line["mean"] == pytest.approx(x.mean(), abs=1e-6)
    assert line["std"] == pytest.approx(x.std(), rel=1e-5)
    for name, power in {"l1": 1, "l2": 2, "norm": 3}.items():
        assert line[name] == pytest.approx(np.linalg.norm(x, power), rel=1e-5)


def test_the_line_says_first_what_it_is_about(gpuimg):
    start = b'{"input": "-", "frame": 0, "status": "ok", "min": 7, "max": 7, "mean": 7, "std": 0, '
    assert gpuimg("stats", stdin=flat(7)).startswith(start)


def test_nan_is_left_out_and_counted(gpuimg):
    line = stats(gpuimg, np.float32([[1, np.nan, 3]]))
    assert members([line], "min", "max", "mean", "nan_count") == [(1, 3, 2, 1)]


def test_what_is_not_finite_is_null(gpuimg):
    assert stats(gpuimg, np.float32([[np.nan]]))["min"] is None
    assert members([stats(gpuimg, np.float32([[1, np.inf]]))], "min", "max") == [(1, None)]


def test_histogram(gpuimg):
    image = noise((40, 50))
    counts = np.bincount(image.ravel(), minlength=256)
    assert stats(gpuimg, image, "--histogram")["histogram"] == counts.tolist()

    line = stats(gpuimg, image, "--histogram --bins 4 --cumulative")
    coarse = counts.reshape(4, -1).sum(1)
    assert line["histogram"] == coarse.tolist()
    assert line["cumulative"] == (coarse.cumsum() - coarse).tolist()


def test_find(gpuimg):
    image = noise((20, 30, 3))
    found = np.argwhere(image >= 250)[:, [1, 0, 2]].tolist()
    assert stats(gpuimg, image, "--find 250")["found"] == found
    assert stats(gpuimg, image, "--find 98%")["found"] == found
    assert stats(gpuimg, image // 2, "--find 250")["found"] == []


def test_against(gpuimg):
    a, b = noise((20, 30)), noise((20, 30), seed=2)
    put("b.pgm", pnm(b))
    line = stats(gpuimg, a, "--against b.pgm")
    difference = a.astype(float) - b
    assert line["psnr"] == pytest.approx(10 * np.log10(255**2 / (difference**2).mean()), rel=1e-5)
    assert line["max_error"] == abs(difference).max()
    assert line["dot"] == (a.astype(int) * b).sum()
    assert members([stats(gpuimg, b, "--against b.pgm")], "psnr", "max_error") == [(None, 0)]


def test_against_an_image_of_another_size(gpuimg):
    put("a.pgm", flat(1))
    put("b.pgm", pnm([[1]]))
    assert "a.pgm: " in gpuimg.fails(1, "stats a.pgm --against b.pgm")


def test_where_lines_go(gpuimg):
    put("a.pgm", flat(1, 2))
    put("b.pgm", flat(3))
    lines = gpuimg.lines("stats a.pgm b.pgm")
    assert members(lines, "input", "frame", "max") == [
        ("a.pgm", 0, 1),
        ("a.pgm", 1, 2),
        ("b.pgm", 0, 3),
    ]
    gpuimg("stats a.pgm b.pgm -o all.jsonl")
    gpuimg("stats a.pgm b.pgm -o each/")
    assert json_lines("all.jsonl") == lines
    assert [json_lines(f"each/{stem}.jsonl") for stem in "ab"] == [lines[:2], lines[2:]]


def test_lines_may_go_to_a_terminal(gpuimg):
    put("a.pgm", flat(1))
    status, screen, _ = gpuimg.on_terminal("stdout", "stats a.pgm")
    assert status == 0
    assert screen.startswith(b'{"input": "a.pgm"')


def test_a_failed_input_leaves_the_old_lines(gpuimg):
    put("old.jsonl", b"precious")
    gpuimg.fails(1, "stats -o old.jsonl", stdin=flat(1, 2)[:-1])
    assert (files(), get("old.jsonl")) == (["old.jsonl"], b"precious")
