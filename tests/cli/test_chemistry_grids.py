"""The text grids of VASP, XCrySDen and OpenDX."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import put
from volumes import Converter, samples

CELL = np.array([[4, 0, 0], [1, 6, 0], [0.5, 1, 5]])
BLOCKS = samples("f4", 4, 2, 3, 4)
BLOCKS[0] = abs(BLOCKS[0])
FRACTIONS = np.array([[0, 0, 0], [0.5, 0.25, 0], [0.5, 0.5, 0.75]])


@pytest.fixture
def convert(build):
    return Converter(build)


def rows(numbers, columns=3):
    words = [f"{number:.9E}" for number in np.ravel(numbers)]
    return "".join(" ".join(words[i : i + columns]) + "\n" for i in range(0, len(words), columns))


def chgcar(title="a cell", scale="1.0", cell=CELL, symbols="Fe O\n", atoms=None, blocks=BLOCKS):
    atoms = atoms or "Direct\n" + rows(FRACTIONS)
    between = "augmentation occupancies   1   3\n 4.0 3.0 2.0\n" + rows([4, 3, 2])
    grids = between.join(" 4 3 2\n" + rows(block, 5) for block in blocks)
    return f"{title}\n{scale}\n{rows(cell)}{symbols}1 2\n{atoms}\n{grids}"


def xsf(structure="ATOMS\nFe 0 0 0\n8 2.25 1.5 0 0.1 0.1 0.1\n# a comment\no 2.875 3.75 3.75\n"):
    head = "4 3 2\n1 -2 3\n" + rows(CELL)
    grids = [f"BEGIN_DATAGRID_3D_a\n{head}{rows(b, 7)}END_DATAGRID_3D\n" for b in BLOCKS[:2]]
    grids[1] = grids[1].removeprefix("BEGIN_")
    plane = "BEGIN_DATAGRID_2D_a\n1 1\n0 0 0\n1 0 0\n0 1 0\n5\nEND_DATAGRID_2D\n"
    return (
        f"# a comment\n{structure}BEGIN_BLOCK_DATAGRID_2D\nplane\n{plane}END_BLOCK_DATAGRID_2D\n"
        f"BEGIN_BLOCK_DATAGRID_3D\nDATAGRID_3D_name\n{''.join(grids)}END_BLOCK_DATAGRID_3D\n"
    )


def opendx(array="type double rank 0 items 24 data follows", data=None):
    deltas = "".join(f"delta {rows(step)}" for step in CELL)
    return (
        f"# a comment\nobject 1 class gridpositions counts 4 3 2\norigin 1 -2 3\n{deltas}"
        f"object 2 class gridconnections counts 4 3 2\nobject 3 class array {array}\n"
        f'{data or rows(BLOCKS[0].T)}attribute "dep" string "positions"\n'
        'object "a field" class field\ncomponent "positions" value 1\n'
    )


def write(text, name="in"):
    put(name, text.encode("latin-1"))
    return name


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"title": ""},
        {"title": "P2 1 1 255"},
        {"title": "Fe O", "symbols": ""},
        {"symbols": "Fe_pv/7a2b O/\n"},
        {"scale": "2", "cell": CELL / 2, "atoms": "Cartesian\n" + rows(FRACTIONS @ CELL / 2)},
        {"scale": "-120", "cell": CELL / 3},
        {"scale": "1 2 4", "cell": CELL / [1, 2, 4]},
        {"atoms": "Selective dynamics\ndirect\n" + rows(FRACTIONS).replace("\n", " T T F\n")},
    ],
)
def test_every_header_of_vasp(convert, parts):
    volume = convert.read(write(chgcar(**parts)))
    assert_allclose(volume.values, BLOCKS[0] / 120, 1e-6)
    volume.assert_placed(CELL / [[4], [3], [2]], [0, 0, 0], "angstrom")
    elements, positions = convert.atoms("in")
    assert elements == [26, 8, 8]
    assert_allclose(positions, FRACTIONS @ CELL, 1e-6)


def test_the_magnetisation_follows_the_augmentation(convert):
    write(chgcar())
    for number, block in enumerate(BLOCKS, 1):
        assert_allclose(convert.read("in", dataset=number).values, block / 120, 1e-6)
    assert "from 1 to 4" in convert.refusal("in", dataset=5)


@pytest.mark.parametrize(
    ("name", "values", "divisor", "warning"),
    [
        ("LOCPOT", BLOCKS[0], 1, ""),
        ("water.elfcar", BLOCKS[0] / 200, 1, ""),
        ("CHGCAR_diff", BLOCKS[1], 120, ""),
        ("AECCAR0", BLOCKS[1], 120, ""),
        ("in", BLOCKS[1], 1, "CHGCAR, LOCPOT"),
        ("in", BLOCKS[0] / 200, 1, "CHGCAR, LOCPOT"),
    ],
)
def test_only_a_density_is_divided_by_the_cell(convert, name, values, divisor, warning):
    found = convert.read(write(chgcar(blocks=[values]), name), warning=warning).values
    assert_allclose(found, values / divisor, 1e-6)


PRIMCOORD = "3 1\n26 0 0 0\n8 2.25 1.5 0\n8 2.875 3.75 3.75\n"


@pytest.mark.parametrize(
    "text",
    [
        xsf(),
        xsf(f"CRYSTAL\nPRIMVEC\n{rows(CELL)}PRIMCOORD\n{PRIMCOORD}CONVCOORD\n1 1\n1 0 0 0\n"),
        xsf(f"ANIMSTEPS 2\nSLAB\nPRIMCOORD 1\n{PRIMCOORD}PRIMCOORD 2\n1 1\n1 0 0 0\n"),
        xsf(f"DIM-GROUP\n3 1\nPRIMCOORD\n{PRIMCOORD}ATOMS\n1 0 0 0\n"),
    ],
    ids=["molecule", "crystal", "animation", "old"],
)
def test_the_grids_and_atoms_of_xsf(convert, text):
    write(text)
    for number in (1, 2):
        volume = convert.read("in", dataset=number)
        assert_array_equal(volume.values, BLOCKS[number - 1])
        volume.assert_placed(CELL / [[3], [2], [1]], [1, -2, 3], "angstrom")
    assert "from 1 to 2" in convert.refusal("in", dataset=3)
    elements, positions = convert.atoms("in")
    assert elements == [26, 8, 8]
    assert_allclose(positions, FRACTIONS @ CELL, 1e-6)


@pytest.mark.parametrize("title", ["ATOMS", "CRYSTAL", "MOLECULE 1", "Fe O"])
def test_a_cube_file_may_have_any_title(convert, title):
    text = f"{title}\n1.0\n0 0.0 0 0\n1 1 0 0\n1 0 1 0\n2 0 0 1\n0.5 1.5\n"
    assert convert.read(write(text)).values.ravel().tolist() == [0.5, 1.5]


def binary(dtype):
    return BLOCKS[0].T.astype(dtype).tobytes().decode("latin-1") + "\n"


@pytest.mark.parametrize(
    ("text", "dataset"),
    [
        (opendx(), 1),
        (opendx('type "float" rank 0 items 24 follows'), 1),
        (opendx("type double rank 0 items 24 binary data follows", binary("<f8")), 1),
        (opendx("type float rank 0 items 24 msb ieee data follows", binary(">f4")), 1),
        (opendx("rank 1 shape 2 items 24 data follows", rows(BLOCKS[1::-1].T)), 2),
    ],
    ids=["text", "quoted", "doubles", "big-endian", "vectors"],
)
def test_every_array_of_opendx(convert, text, dataset):
    volume = convert.read(write(text), dataset=dataset)
    assert_array_equal(volume.values, BLOCKS[0])
    volume.assert_placed(CELL, [1, -2, 3], "angstrom")


@pytest.mark.parametrize("make", [chgcar, xsf, opendx])
def test_editors_and_gzip_change_nothing(convert, make):
    text = make()
    plain = convert.read(write(text))
    ends = [text.replace("\n", end) for end in ("\r\n", "\r", "\n\n", " \t\n", "\n  ")]
    others = ["\xef\xbb\xbf" + text, "\n\n" + text, text[:-1], text.replace(" ", "\t")]
    packed = gzip.compress(text.encode()).decode("latin-1")
    for variant in [*ends, *others, packed]:
        np.testing.assert_equal(vars(convert.read(write(variant))), vars(plain))
    assert "gzip" in convert.refusal(write(packed[:-8] + "\0\0\0\0" + packed[-4:]))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (chgcar(blocks=[]), "no grid"),
        (chgcar(blocks=BLOCKS[:1])[:-16], "expected 24 values but found 23"),
        (chgcar(atoms="Direct\n0 0 0\nnone"), "line 10: expected an atom"),
        (chgcar().replace(" 4 3 2", "4 3 2.5"), "counts of grid points"),
        (chgcar().replace(" 4 3 2", "9999 9999 9999"), "over the limit"),
        (chgcar(scale="0"), "span no volume"),
        (xsf().split("BEGIN_BLOCK_DATAGRID_3D")[0], "no DATAGRID_3D"),
        (xsf().replace("4 3 2", "4 3 1"), "END_DATAGRID_3D"),
        (xsf().replace("4 3 2", "4 3 3"), '"END_DATAGRID_3D" is not a number'),
        (xsf().split("END_DATAGRID_3D")[0][:-2], "truncated"),
        (opendx("type double items 6 data follows"), "as many items"),
        (opendx("type double items 24 data file a.bin"), "data follows"),
        (opendx("type short items 24 binary data follows"), "float or double"),
        (opendx(data=rows(range(25))), "no more values"),
        (opendx().replace("origin 1", "origin"), "origin of three"),
    ],
    ids=lambda text: "" if "\n" in text else text,
)
def test_a_fault_is_named(convert, text, words):
    assert words in convert.refusal(write(text))


def test_real_grids(convert, data):
    path = data / "volume/CHGCAR.Fe3O4.gz"
    density = convert.read(path)
    electrons = density.values.sum() * np.linalg.det(density.axes)
    assert electrons == pytest.approx(round(electrons), abs=0.01)
    assert convert.atoms(path, dataset=2)[0] == [26] * 6 + [8] * 8
    assert convert.atoms(data / "volume/mol-urea.xsf")[0] == [6, 8, 7, 7, 1, 1, 1, 1]
    assert convert.read(data / "volume/mol-urea.xsf").values.shape == (29, 32, 26)
    expected = np.loadtxt(data / "volume/esp.dx", skiprows=7).reshape(57, 52, 26).T
    assert_array_equal(convert.read(data / "volume/esp.dx").values, np.float32(expected))


def test_ase_agrees(convert, data):
    vasp = pytest.importorskip("ase.calculators.vasp")
    put("CHGCAR", gzip.decompress((data / "volume/CHGCAR.Fe3O4.gz").read_bytes()))
    theirs = vasp.VaspChargeDensity("CHGCAR")
    assert_allclose(convert.read("CHGCAR").values, theirs.chg[0].T, 1e-6)
    assert_allclose(convert.read("CHGCAR", dataset=2).values, theirs.chgdiff[0].T, 1e-6)
    assert_allclose(convert.atoms("CHGCAR")[1], theirs.atoms[0].positions, 1e-6)
    values, atoms = pytest.importorskip("ase.io.cube").read_cube_data("seen.cube")
    assert_allclose(values, theirs.chg[0], 1e-6)
    assert_allclose(atoms.cell, theirs.atoms[0].cell, 1e-6)
    pytest.importorskip("ase.io").write("a.xsf", atoms, data=values)
    assert_allclose(convert.read("a.xsf").values[:36, :36, :36], values.T, atol=1e-6)
