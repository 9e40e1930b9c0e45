"""No output replaces a file that the command reads, and text never takes an image's place."""

import os

import numpy as np
import pytest
from pictures import flat, get, png, put
from program import files


def contents():
    return {name: get(name) for name in files() if os.path.exists(name)}


@pytest.fixture
def refuses(gpuimg):
    """Runs a line that must be refused before any file changes, and returns the message."""

    def run(line, **options):
        before = contents()
        message = gpuimg.fails(2, line, **options)
        assert contents() == before
        return message

    for name in ("a.png", "b.png", "scan", "slices/0.png", "slices/1.png"):
        put(name, png(np.eye(4) * 200))
    put("cross", b"0 1 0\n1 1 1\n0 1 0\n")
    put("list", b"a.png\n")
    np.save("ball.npy", np.linalg.norm(np.mgrid[-2:3, -2:3, -2:3], axis=0).astype(np.float32))
    return run


@pytest.mark.parametrize(
    "name",
    [
        "a.png",
        "new.PNG",
        "new.tif",
        "new.ply",
        "new.cube",
        "new.nii.gz",
        "new.webp",
        "scan",
        "link",
    ],
)
def test_text_never_goes_to_the_name_of_an_image(refuses, name):
    os.symlink("later.png", "link")
    assert ".jsonl" in refuses(f"dilate --report {name} b.png -o out/")
    assert ".jsonl" in refuses(f"stats b.png -o {name}")
    assert ".csv" in refuses(f"iris-segment b.png --csv -o {name}")


def test_nor_to_a_name_that_a_template_makes(refuses):
    assert "out/a.png" in refuses("stats a.png b.png -o out/{name}")


@pytest.mark.parametrize(
    "line",
    [
        "calc a-b --with b=b.png a.png --report b.png -o c.png",
        "calc a-b --with b=b.png a.png -o b.png",
        "calc a-b --with b=b.png a.png b.png -o ./",
        "dilate + calc a-b --with b=b.png a.png -o ./slices/../b.png",
        "dilate --element cross a.png -o c.png --report cross",
        "dilate --element cross a.png -o cross",
        "stats --against scan a.png -o scan",
        "dilate --files-from list -o c.png --report list",
        "iris-segment a.png --mask a.png",
        "iris-segment a.png b.png --overlay ./",
        "isosurface slices -o slices/1.png",
        "isosurface slices/0.png slices/1.png -o slices/1.png",
        "isosurface ball.npy --color-by slices/ -o slices/0.png",
    ],
)
def test_no_output_replaces_a_file_that_is_read(refuses, line):
    message = refuses(line)
    assert "is an input" in message or "not an image" in message


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_under_another_name(refuses, link):
    link("cross", "other")
    assert "is an input" in refuses("dilate --element cross a.png -o c.png --report other")
    assert "is an input" in refuses("dilate --element other a.png -o cross")


def test_nor_the_samples_of_a_detached_header(refuses):
    fields = "type: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: samples\n"
    put("v.nhdr", f"NRRD0004\n{fields}".encode())
    put("samples", bytes(range(8)))
    assert "is an input" in refuses("isosurface v.nhdr -o v.ply --report samples")


def test_nor_through_a_redirection(gpuimg):
    put("a.pgm", flat(1))
    put("cross", b"1\n")
    line = "dilate --element - a.pgm --report cross"
    with open("cross", "rb") as element, gpuimg.start(line, stdin=element) as process:
        assert process.wait() == 2
    with open("a.pgm", "ab") as output:
        assert gpuimg.attempt("dilate a.pgm", stdout=output).returncode == 2
    with open("out", "wb") as output:
        assert gpuimg.attempt("dilate a.pgm --report out", stdout=output).returncode == 2
    assert contents() == {"a.pgm": flat(1), "cross": b"1\n", "out": b""}


def test_two_outputs_meet_at_the_end_of_a_dangling_link(refuses):
    os.symlink("result", "link")
    assert "both --report and -o" in refuses("dilate a.png -o link --report result")


def test_an_image_may_be_replaced_by_its_own_result(gpuimg):
    put("a.pgm", flat(10))
    os.link("a.pgm", "twin.pgm")
    gpuimg("calc 2*a a.pgm twin.pgm -o ./")
    gpuimg("calc a+b --with b=a.pgm a.pgm -o a.pgm")
    assert contents() == {"a.pgm": flat(40), "twin.pgm": flat(20)}


def test_a_mesh_may_go_into_the_folder_of_its_slices(gpuimg, refuses):
    for _ in range(2):
        gpuimg("isosurface slices --level 100 -o slices/mesh.ply")
    assert get("slices/mesh.ply").startswith(b"ply")


@pytest.mark.parametrize(
    "line",
    [
        "convert s.pgm s0001.pgm -o {stem}{frame}.pgm",
        "convert s0001.pgm s.pgm -o {stem}{frame}.pgm --skip-existing",
        "calc a-b --with b=s0001.pgm s.pgm -o s{frame}.pgm",
        "convert s.pgm -o x{frame} --report x0001",
    ],
)
def test_a_later_frame_is_foreseen(refuses, line):
    put("s.pgm", flat(1, 2))
    put("s0001.pgm", flat(9))
    assert "0001" in refuses(line)


def test_a_frame_that_never_comes_is_no_obstacle(gpuimg):
    put("s.pgm", flat(1, 2))
    put("s0002.pgm", flat(9))
    gpuimg("convert s.pgm s0002.pgm -o {stem}{frame}.pgm")
    assert [get(f"s{number}.pgm") for number in ("0001", "0002", "00020000")] == [
        flat(2),
        flat(9),
        flat(9),
    ]


def test_a_frame_that_cannot_be_foreseen_is_refused_when_it_comes(gpuimg):
    put("dark.pgm", flat(0))
    os.symlink("dark.pgm", "0001.pgm")
    line = "calc a-b --with b=dark.pgm -o {frame}.pgm"
    assert "is an input" in gpuimg.fails(2, line, stdin=flat(1, 2, 3))
    assert contents() == {"0000.pgm": flat(1), "0001.pgm": flat(0), "dark.pgm": flat(0)}

    put("t0002.pgm", flat(7))
    assert "is an input" in gpuimg.fails(
        2, "calc t --sweep t=0:1 --frames 4 t0002.pgm -o t{frame}.pgm"
    )
    assert get("t0002.pgm") == flat(7)


@pytest.mark.parametrize("output", ["./", "{dir}/{name}", "{stem}.png"])
def test_a_batch_in_place_cannot_be_resumed(refuses, output):
    assert "--skip-existing" in refuses(f"dilate a.png b.png -o {output} --skip-existing")


@pytest.mark.parametrize("name", ["t.3mf", "t.3DS", "t.blend", "t.gltf", "t.x3d", "t.7z"])
def test_an_unknown_extension_is_refused(refuses, name):
    assert ".glb" in refuses(f"isosurface ball.npy -o {name}")
    assert ".png" in refuses(f"dilate a.png -o {name}")


def test_a_video_as_output_is_shown_the_pipe(refuses):
    assert "| ffmpeg" in refuses("dilate a.png -o out.mp4")


@pytest.mark.parametrize("name", ["frame.0001", "r2.5um", "tmp.h3Tq9ZkX1c", "v1.2"])
def test_a_dot_need_not_begin_an_extension(gpuimg, name):
    gpuimg(f"convert -o {name}", stdin=flat(1))
    assert get(name) == flat(1)
