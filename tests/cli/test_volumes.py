"""Volumes through commands and chains, and side inputs that go with each input."""

import os

import numpy as np
import pytest
from pictures import flat, get, noise, pnm, put
from program import files, members

pytestmark = pytest.mark.usefixtures("_served")

BLOCK = noise((6 * 7, 9)).reshape(6, 7, 9)
CUBE = b"\n\n1 1 2 3\n2 0.5 0 0\n2 0 1 0\n2 0 0 2\n8 8.0 1 1 1\n%s\n"


def nrrd(name):
    """The fields and the bytes of a file that gpuimg wrote."""
    header, _, samples = get(name).partition(b"\n\n")
    return dict(line.split(": ") for line in header.decode().split("\n") if ": " in line), samples


def directions(name):
    vectors = nrrd(name)[0]["space directions"].split()
    return np.array([vector.strip("()").split(",") for vector in vectors], float)


@pytest.fixture
def tifffile(_tiff):
    return pytest.importorskip("tifffile")


@pytest.fixture
def hyperstack(tifffile):
    """TZCYX, with voxels of 0.25 x 0.25 x 2 um."""
    array = noise((2 * 4 * 3 * 5, 6), np.uint16).reshape(2, 4, 3, 5, 6)
    facts = {"axes": "TZCYX", "spacing": 2, "unit": "um"}
    tifffile.imwrite("in.tif", array, imagej=True, resolution=(4, 4), metadata=facts)
    return array


@pytest.mark.parametrize("name", ["a.nrrd", "a.mrc", "a.nii.gz", "a.cube", "a.pgm"])
def test_a_volume_goes_through_every_format(gpuimg, name):
    np.save("in.npy", BLOCK)
    gpuimg(f"convert --volume in.npy -o {name}")
    gpuimg(f"convert --volume {name} -o out.npy")
    assert np.array_equal(np.load("out.npy"), BLOCK)


def test_a_format_of_volumes_implies_one_by_its_name_or_its_content(gpuimg):
    put("pages.pgm", b"".join(pnm(page) for page in BLOCK))
    gpuimg("convert pages.pgm -o a.nrrd")
    assert (nrrd("a.nrrd")[0]["sizes"], nrrd("a.nrrd")[1]) == ("9 7 6", BLOCK.tobytes())
    piped = gpuimg("convert a.nrrd")
    assert members(gpuimg.lines("stats", stdin=piped), "l1") == [(BLOCK.sum(),)]
    assert len(gpuimg.lines("stats pages.pgm")) == 6


def test_slices_are_one_volume_and_volumes_are_a_batch(gpuimg):
    os.mkdir("slices")
    for z, page in enumerate(BLOCK):
        put(f"slices/{z}.pgm", pnm(page))
    gpuimg("convert --volume slices -o a.nrrd")
    gpuimg("convert --volume -o b.mrc", *files()[1:])
    assert members(gpuimg.lines("stats --volume a.nrrd b.mrc"), "l1") == [(BLOCK.sum(),)] * 2
    gpuimg("calc 1-a a.nrrd b.mrc -o out/")
    assert nrrd("out/a.nrrd")[1] == (255 - BLOCK).tobytes()
    assert sorted(os.listdir("out")) == ["a.nrrd", "b.mrc"]


def test_calc_and_stats_know_z(gpuimg):
    np.save("in.npy", np.zeros((4, 3, 5), np.float32))
    gpuimg("calc --volume x+10*y+100*z+1000*height in.npy -o out.npy")
    z, y, x = np.mgrid[:4, :3, :5]
    assert np.array_equal(np.load("out.npy"), x + 10 * y + 100 * z + 3000)
    assert gpuimg.lines("stats --volume out.npy --find 3323")[0]["found"] == [[3, 2, 3], [4, 2, 3]]


def test_a_users_names_hide_z_and_input(gpuimg):
    put("b.pgm", flat(7))
    assert gpuimg("calc input*z --set z=2 --with input=b.pgm", stdin=flat(1)) == flat(14)
    assert gpuimg("calc sum(z=1..3,z)/255", stdin=flat(1)) == flat(6)


def test_a_difference_density_keeps_its_lattice_and_atoms(gpuimg):
    put("whole.cube", CUBE % b"1 2 3 4 5 6 7 8")
    put("parts.cube", CUBE % b"1 1 1 1 1 1 1 9")
    gpuimg("calc a-b --with b=parts.cube whole.cube -o out.cube")
    numbers = [float(word) for word in b" ".join(get("out.cube").split(b"\n")[2:]).split()]
    expected = [float(word) for word in (CUBE % b"0 1 2 3 4 5 6 -1").split()]
    assert numbers == pytest.approx(expected)


def test_spacing_replaces_that_of_the_file(gpuimg):
    np.save("in.npy", BLOCK)
    gpuimg("convert in.npy --spacing 0.1,0.2,0.5um -o a.nrrd")
    assert np.diag(directions("a.nrrd")) == pytest.approx([0.1, 0.2, 0.5])
    assert "um" in nrrd("a.nrrd")[0]["space units"]
    gpuimg("calc a a.nrrd --spacing 300,400nm -o b.nrrd")
    assert np.diag(directions("b.nrrd")) == pytest.approx([0.3, 0.4, 0.5])


@pytest.mark.parametrize("spacing", ["0", "1,", "1,2,3,4", "1um,2um", "1,1,-1", "2 furlongs"])
def test_a_bad_spacing(gpuimg, spacing):
    assert "--spacing takes" in gpuimg.fails(2, "convert --spacing", spacing, stdin=flat(1))


def test_a_hyperstack_goes_volume_by_volume_and_keeps_its_axes(gpuimg, tifffile, hyperstack):
    sums = hyperstack.sum(axis=(1, 3, 4), dtype=int).ravel()
    assert [line["l1"] for line in gpuimg.lines("stats --volume in.tif")] == list(sums)
    gpuimg("calc --volume 'a == max(a)' in.tif -o out.tif")
    with tifffile.TiffFile("out.tif") as out:
        assert (out.series[0].axes, out.imagej_metadata["spacing"]) == ("TZCYX", 2)
        peaks = hyperstack == hyperstack.max(axis=(1, 3, 4), keepdims=True)
        assert np.array_equal(out.asarray(), 65535 * peaks)
    assert "{frame}" in gpuimg.fails(2, "convert in.tif -o out.nrrd")
    gpuimg("convert in.tif --pages 4 -o out.nrrd")
    assert nrrd("out.nrrd")[1] == hyperstack[1, :, 1].tobytes()
    assert np.diag(directions("out.nrrd")) == pytest.approx([0.25, 0.25, 2])


@pytest.mark.parametrize("volume", ["", "--volume"])
def test_a_channel_of_a_hyperstack(gpuimg, tifffile, hyperstack, volume):
    gpuimg(f"convert {volume} --channel 2 in.tif -o out.tif")
    with tifffile.TiffFile("out.tif") as out:
        assert out.series[0].axes == "TZYX"
        assert np.array_equal(out.asarray(), hyperstack[:, :, 2])
    assert "has 3 channels" in gpuimg.fails(1, f"convert {volume} --channel 3 in.tif -o out.tif")


def test_a_channel_of_colours(gpuimg):
    colours = noise((4, 5, 3))
    assert gpuimg("convert --channel 1", stdin=pnm(colours)) == pnm(colours[..., 1])
    assert gpuimg("convert --volume --channel 2", stdin=2 * pnm(colours)) == 2 * pnm(
        colours[..., 2]
    )
    assert b"made grey" in gpuimg.attempt("convert --volume", stdin=2 * pnm(colours)).stderr


def test_a_projection_of_each_volume(gpuimg, tifffile, hyperstack):
    gpuimg("project in.tif -o out.tif")
    assert np.array_equal(tifffile.imread("out.tif").reshape(2, 3, 5, 6), hyperstack.max(axis=1))
    gpuimg("project --statistic mean --axis x --depth float --dataset 1 in.tif -o out.npy")
    assert np.load("out.npy") == pytest.approx(hyperstack[0, :, 0].mean(axis=2) / 65535)


def test_a_surface_follows_a_filter_in_a_chain(gpuimg):
    np.save("in.npy", np.linalg.norm(np.mgrid[-4:5, -4:5, -4:5], axis=0).astype(np.float32))
    gpuimg("calc --volume 4-a in.npy -o between.npy")
    surface = "isosurface --level 1 --lobes one --spacing 1,1,2 -f obj"
    assert gpuimg(f"calc 4-a + {surface} in.npy") == gpuimg(f"{surface} between.npy")


def test_slabs_give_the_same_bytes(gpuimg):
    np.save("a.npy", noise((40 * 50, 60)).reshape(40, 50, 60))
    np.save("b.npy", noise((40 * 50, 60), seed=3).reshape(40, 50, 60))
    line = "calc a*b/mean(a*b)/4 --with b=b.npy + calc input-a+z/99 --volume a.npy -f npy"
    result = gpuimg.attempt(f"{line} --device-memory 120K -v")
    assert result.stderr.count(b"goes through slabs") >= 2
    assert result.stdout == gpuimg(line)


def test_what_has_no_3d_form_says_so(gpuimg):
    np.save("in.npy", BLOCK)
    gpuimg("convert in.npy -o a.nrrd")
    assert "no 3-D form" in gpuimg.fails(2, "kurtosis a.nrrd -o b.nrrd")
    assert "no 3-D form" in gpuimg.fails(2, "kurtosis + isosurface in.npy -o b.ply")
    assert "does not apply" in gpuimg.fails(2, "kurtosis --volume in.npy")
    assert "cannot hold a volume" in gpuimg.fails(2, "convert a.nrrd -o b.png")
    assert "is an input" in gpuimg.fails(2, "convert a.nrrd -o a.nrrd")
    assert "6 slices" in gpuimg.fails(1, "calc a*b --with b=- a.nrrd", stdin=2 * pnm(BLOCK[0]))
    assert files() == ["a.nrrd", "in.npy"]


def test_input_is_what_the_line_began_with(gpuimg):
    image = noise((300, 200))
    gpuimg("dilate -o grown.pgm", stdin=pnm(image))
    expected = gpuimg("calc b-a+mean(a)/9 --with b=grown.pgm", stdin=pnm(image))
    for limit in ("", "--device-memory 120K"):
        assert gpuimg(f"dilate + calc a-input+mean(input)/9 {limit}", stdin=pnm(image)) == expected
    assert gpuimg("calc input", stdin=pnm(image)) == pnm(image)
    assert "no input" in gpuimg.fails(1, "domaincolor z --size 8x8 + calc input")


def test_a_side_input_may_be_a_template(gpuimg):
    os.mkdir("flat")
    for name, level in {"a": 10, "b": 20, "c": 30}.items():
        put(f"{name}.pgm", flat(level, 2 * level))
    put("flat/b.pgm", flat(1))
    put("flat/c.pgm", flat(2, 3))
    result = gpuimg.attempt("calc a-f --with f=flat/{name} a.pgm b.pgm c.pgm -o out/")
    assert (result.returncode, result.stderr.count(b"\n")) == (1, 1)
    assert b"a.pgm: flat/a.pgm: cannot open" in result.stderr
    assert (get("out/b.pgm"), get("out/c.pgm")) == (flat(19, 39), flat(28, 57))
    assert "is an input" in gpuimg.fails(2, "calc a-f --with f=flat/{name} b.pgm c.pgm -o flat/")


def test_a_side_input_may_have_a_page_for_each(gpuimg):
    put("b.pgm", flat(1, 2, 3))
    line = "calc a+b --with b=b.pgm"
    assert gpuimg(line, stdin=flat(10, 20, 30)) == flat(11, 22, 33)
    assert gpuimg(f"{line} --pages 1", stdin=flat(10, 20, 30)) == flat(22)
    assert "more than the input" in gpuimg.fails(1, f"{line} -o out.pgm", stdin=flat(10, 20))
    assert "only 3 images" in gpuimg.fails(1, f"{line} -o out.pgm", stdin=flat(1, 2, 3, 4))
    assert files() == ["b.pgm"]


def test_a_file_whose_name_looks_like_a_template(gpuimg):
    put("{name}", flat(5))
    assert gpuimg("calc a+b --with b={name}", stdin=flat(1)) == flat(6)
