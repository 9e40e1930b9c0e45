"""Holds the manual to the program, and runs its examples and the samples."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import get
from program import BUILD, GPUIMG, PATIENCE, ROOT, Program, files

COMMANDS = Program(GPUIMG).commands()
PAGES = ["gpuimg", *(f"gpuimg-{command}" for command in COMMANDS), "gpuimg-recipes.7"]
ESCAPES = {r"\-": "-", r"\(aq": "'", r"\(dq": '"', r"\&": "", r"\e": "\\"}


def read_page(name):
    """The page that is built or installed with the program, with its escapes undone."""
    folders = [folder for folder in (BUILD / "share/man/man1", BUILD / "man") if folder.exists()]
    if not folders:
        pytest.skip("$GPUIMG is neither installed nor in a build folder")
    path = ROOT / "man" / name if "." in name else folders[0] / f"{name}.1"
    text = re.sub(r"\\f[BIRP]", "", path.read_text())
    return re.sub("|".join(map(re.escape, ESCAPES)), lambda match: ESCAPES[match[0]], text)


def section(page, title):
    return page.partition(f"\n.SH {title}\n")[2].partition("\n.SH ")[0]


def options_in_page(page):
    """Maps each option's spelling, such as "-r, --radius R", to its default or None."""
    options = {}
    for entry in section(page, "OPTIONS").split(".TP\n")[1:]:
        default = re.search(r"^Default: (.*)\.$", entry, re.M)
        options[entry.split("\n")[0]] = default and default[1]
    return options


def options_in_help(text):
    """The same, from a part of --help."""
    options = {}
    for entry in re.split(r"^ {2,6}(?=\S)", text, flags=re.M)[1:]:
        default = re.search(r"\(default: (.*)\)", " ".join(entry.split()))
        options[re.split(r"  |\n", entry)[0]] = default and default[1]
    return options


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_has_the_options_and_defaults_of_its_command(gpuimg, command):
    own = gpuimg("help", command).decode().split("Shared options:")[0]
    page = read_page(f"gpuimg-{command}")
    assert options_in_page(page) == options_in_help(own)
    for choices in re.findall(r": ((?:\S+, )*\S+ or \S+) \(default", " ".join(own.split())):
        assert all(choice in page for choice in re.split(", | or ", choices))


def test_the_main_page_has_the_shared_options_and_every_command(gpuimg):
    page = read_page("gpuimg")
    shared = gpuimg("help convert").decode().split("Shared options:")[1]
    assert options_in_page(page) == options_in_help(shared)
    assert re.findall(r"^\.BR gpuimg-(\S+) \(1\)$", section(page, "COMMANDS"), re.M) == COMMANDS


def shell(*arguments):
    result = subprocess.run(
        arguments, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert (result.returncode, result.stderr) == (0, ""), arguments
    return result.stdout


@pytest.mark.usefixtures("_installed")
@pytest.mark.parametrize("name", PAGES)
def test_examples(name, request):
    """In a copy of samples/, runs each line after "$ ". Any lines below it are its output."""
    shutil.copytree(ROOT / "samples", ".", dirs_exist_ok=True)
    examples = section(read_page(name), "EXAMPLES")
    if ".tif" in examples:
        request.getfixturevalue("_tiff")
    blocks = "".join(re.findall(r"^\.EX\n(.*?)^\.EE$", examples, re.M | re.S))
    steps = re.split(r"^\$ ", blocks.replace("\\\n", ""), flags=re.M)[1:]
    assert steps
    for step in steps:
        command, _, shown = step.partition("\n")
        output = shell("bash", "-o", "pipefail", "-c", command)
        assert output == shown or not shown, command


@pytest.mark.usefixtures("_installed")
@pytest.mark.parametrize("script", sorted((ROOT / "samples").glob("*.sh")), ids=lambda p: p.name)
def test_sample_scripts_make_what_they_say(script):
    said = shell("env", f"PYTHON={sys.executable}", script)
    assert said
    assert re.findall(r"^Wrote (\S+):", said, re.M) == files()


def test_the_sample_picture_is_what_its_program_draws(gpuimg):
    with Path("drawn.pgm").open("wb") as drawn:
        subprocess.run([sys.executable, ROOT / "samples/draw_cells.py"], stdout=drawn, check=True)
    assert gpuimg("convert -f pgm", ROOT / "samples/cells.png") == get("drawn.pgm")
