"""Parsing, help and usage errors, none of which may need a driver."""

import re

import numpy as np
import pytest
from pictures import flat, get, png, put
from program import files

pytestmark = pytest.mark.usefixtures("no_driver")


def test_version(gpuimg):
    assert re.fullmatch(rb"gpuimg \d+\.\d+\.\d+\n", gpuimg("--version"))
    assert gpuimg("dilate --version") == gpuimg("--version")


def test_every_way_to_ask_for_help(gpuimg):
    assert gpuimg("help") == gpuimg("--help") == gpuimg("-h")
    assert b"  dilate " in gpuimg("help")
    assert gpuimg("help erode") == gpuimg("erode --help") == gpuimg("erode a.png -r 2 -h")
    assert b"-r, --radius R" in gpuimg("help erode")


def test_help_lists_only_options_that_apply(gpuimg):
    assert b"--depth" in gpuimg("help dilate")
    assert b"--depth" not in gpuimg("help stats")
    assert b"--output" not in gpuimg("help devices")


def test_help_that_cannot_be_written_fails(gpuimg):
    with open("/dev/full", "wb") as full:
        assert "standard output" in gpuimg.fails(1, "help", stdout=full)


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("dialte", "'dilate'"),
        ("Erode", "'erode'"),
        ("erosion", "'erode'"),
        ("opening", "'open'"),
        ("top-hat", "'tophat'"),
        ("help stat", "'stats'"),
        ("dilate --raduis 3", "--radius"),
        ("dilate --rad=3", "--radius"),
        ("dilate -radius 3", "--radius"),
        ("dilate -output x.png", "--output"),
        ("convert --gray", "--grey"),
        ("dilate --shape sqare", "'square'"),
        ("dilate --shape disc", "'disk'"),
        ("convert --depth flaot", "'float'"),
        ("convert -f tifff", "'tiff'"),
    ],
)
def test_suggestions(gpuimg, line, meant):
    assert f"did you mean {meant}?" in gpuimg.fails(2, line)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("", "gpuimg help"),
        ("xylophone", "'gpuimg help' lists them"),
        ("-v dilate", "the command comes first"),
        ("dilate --xylophone", "see 'gpuimg help dilate'"),
        ("dilate -z", "unknown option -z"),
        ("dilate -r", "--radius needs a value"),
        ("dilate -o ''", "--output needs a value"),
        ("dilate ''", "name is empty"),
        ("dilate -r -1", "--radius"),
        ("dilate -r 1,5", "--radius"),
        ("dilate -r nan", "--radius"),
        ("dilate --size 3", "--size"),
        ("dilate --size 0x3", "--size"),
        ("dilate --quiet=yes", "--quiet takes no value"),
        ("dilate +", "write ./+"),
        ("dilate + erdoe", "did you mean 'erode'"),
        ("stats + dilate", "stats gives no image"),
        ("dilate + domaincolor z", "cannot follow dilate"),
        ("dilate + devices", "cannot follow dilate"),
        ("domaincolor z + dilate a.png", "domaincolor takes no input"),
        ("domaincolor z + dilate --pages 1", "--pages does not apply to domaincolor"),
        ("dilate -f png + stats", "--format does not apply to stats"),
        ("dilate + erode --statistic mean", "see 'gpuimg help erode'"),
        ("dilate -j 0", "--jobs"),
        ("dilate --compression 10", "1 to 9"),
        ("dilate --device-memory 64X", "64M"),
        ("dilate --device-memory 0", "64M"),
        ("serve --stop --detach", "no other option"),
        ("serve --idle soon", "--idle"),
        ("serve --device 0,1", "one device"),
        ("serve -o a.png", "does not apply"),
        ("help --completions csh", "bash, zsh or fish"),
        ("dilate -0", "--files-from"),
        ("stats --depth 8", "--depth does not apply to stats"),
        ("stats -o a.png", "JSON lines"),
        ("devices a.png", "takes no input"),
        ("convert --depth 12", "8, 16, 32 or float"),
        ("convert --depth float -o a.png", "cannot hold --depth float"),
        ("convert --range 5", "LO:HI"),
        ("convert --range 0:inf", "LO:HI"),
        ("convert --range 5:5", "empty"),
        ("convert --range 0:9 --keep-values", "only one"),
        ("convert --pages 3:2", "--pages"),
        ("convert --pages=-1", "--pages"),
        ("convert --shard 0/2", "--shard"),
        ("convert --shard 3/2", "--shard"),
        ("convert --max-pixels 0", "--max-pixels"),
        ("convert --max-pixels 1.5", "--max-pixels"),
        ("convert -o a.webp", ".webp"),
        ("convert -o {steam}.png", "{steam}"),
        ("convert -o {frame:04}.png", "{frame:04}"),
    ],
)
def test_usage_errors(gpuimg, line, says):
    assert says in gpuimg.fails(2, line)
    assert files() == []


@pytest.mark.parametrize(
    "options",
    ["--size 3x3 -r 1", "--size 3x3 --shape disk", "--element e -r 2", "--element e --size 3x3"],
)
def test_the_element_is_given_in_one_way(gpuimg, options):
    put("e", b"1\n")
    assert "--size" in gpuimg.fails(2, f"dilate {options}")


@pytest.mark.parametrize(
    "line",
    [
        "dilate - -",
        "dilate - /dev/stdin",
        "dilate --element -",
        "dilate --element - --files-from -",
        "dilate --files-from - - -o out/",
        "stats --against - -",
        "dilate a.pgm --report -",
        "dilate a.pgm --report /dev/stdout -o -",
        "stats a.pgm --report -",
    ],
)
def test_two_users_of_one_stream(gpuimg, line):
    assert re.search("standard (in|out)put", gpuimg.fails(2, line))


@pytest.mark.parametrize(
    "line",
    [
        "convert a.pgm --depth 16 -o b.pgm -q",
        "convert --output=b.pgm --depth=16 a.pgm",
        "convert -o=b.pgm a.pgm --depth 16",
        "convert -qob.pgm --depth 8 --depth 16 -- a.pgm",
    ],
)
def test_spellings_of_one_command(gpuimg, line):
    put("a.pgm", flat(1))
    gpuimg(line)
    assert get("b.pgm") == b"P5\n3 2\n65535\n" + b"\1" * 12


def test_names_and_values_may_begin_with_a_minus(gpuimg):
    put("-a.pgm", flat(0))
    gpuimg("convert --range -255:765 -o -b.pgm -- -a.pgm")
    assert get("-b.pgm") == flat(64)


def test_an_output_is_never_positional(gpuimg):
    picture = png(np.eye(4))
    put("a.png", picture)
    assert "put -o before it" in gpuimg.fails(2, "dilate a.png b.png")
    put("b.png", picture)
    assert "-o" in gpuimg.fails(2, "dilate a.png b.png")
    assert get("b.png") == picture


def test_no_image_goes_to_a_terminal(gpuimg):
    put("a.pgm", flat(1))
    status, screen, errors = gpuimg.on_terminal("stdout", "dilate a.pgm")
    assert (status, screen) == (2, b"")
    assert b"terminal" in errors


def test_no_waiting_for_an_image_to_be_typed(gpuimg):
    status, _, errors = gpuimg.on_terminal("stdin", "dilate -o a.png")
    assert status == 2
    assert b"no input" in errors
