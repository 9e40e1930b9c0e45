"""The source keeps to the layers that CONTRIBUTING.md lists."""

import graphlib
import re

import pytest
from program import ROOT

TABLE = (ROOT / "CONTRIBUTING.md").read_text().split("## Architecture")[1].split("\n## ")[0]
FIRST_COLUMN = "".join(re.findall(r"^\|[^|]*", TABLE, re.M))
LAYERS = re.findall(r"`lib/(\w+)/`", FIRST_COLUMN)
CLI_LAYERS = re.findall(r"`cli/(\w+)/`", FIRST_COLUMN)


def includes(folder, brackets='""'):
    pattern = re.compile(f"^#include {brackets[0]}(.*){brackets[1]}", re.M)
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cl")]
    return [(path, name) for path in sources for name in pattern.findall(path.read_text())]


def test_every_folder_is_listed():
    folders = {
        path.name for top in ("lib", "kernels") for path in (ROOT / top).glob("*/") if path.is_dir()
    }
    assert folders == {*LAYERS, "include"}
    assert {path.name for path in (ROOT / "cli").iterdir()} == {
        *CLI_LAYERS,
        "main.c",
        "meson.build",
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_no_include_points_upwards(layer):
    above = LAYERS[: LAYERS.index(layer)]
    found = includes(f"lib/{layer}") + includes(f"kernels/{layer}")
    assert found
    assert [(path, name) for path, name in found if name.split("/")[0] in above] == []


@pytest.mark.parametrize("layer", CLI_LAYERS)
def test_no_include_of_the_program_points_upwards(layer):
    below = CLI_LAYERS[CLI_LAYERS.index(layer) :]
    found = includes(f"cli/{layer}")
    assert found
    assert [(path, name) for path, name in found if name.split("/")[0] not in below] == []


@pytest.mark.parametrize("folder", ["cli", "lib/io", "lib/octave", "lib/pipeline"])
def test_no_modules_include_each_other(folder):
    """A module is a header with the source file of its name."""
    uses = {}
    top = folder.split("/")[0]
    for path, name in includes(folder):
        header = path.parent / name if "/" not in name else ROOT / top / name
        if header.with_suffix("") != path.with_suffix(""):
            uses.setdefault(path.with_suffix(""), set()).add(header.with_suffix(""))
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 5


@pytest.mark.parametrize("top", ["cli", "lib"])
def test_every_header_begins_with_a_comment(top):
    assert [path for path in (ROOT / top).rglob("*.h") if path.read_text()[:2] != "/*"] == []


def test_the_library_names_options_and_not_flags():
    """A message may still quote a whole command line, between single quotes."""
    for path in (ROOT / "lib").rglob("*.c"):
        code = re.sub(r"/\*.*?\*/|'\\?\"'", "", path.read_text(), flags=re.S)
        for text in re.findall(r'"(?:\\.|[^"\\\n])*"', re.sub(r'"\s+"', "", code)):
            assert not re.search("--[a-z]", re.sub("'gpuimg [^']*'", "", text)), (path, text)


@pytest.mark.parametrize("folder", ["cli", "lib/octave"])
def test_users_of_the_library_see_only_its_public_headers(folder):
    assert [(path, name) for path, name in includes(folder) if name.split("/")[0] in LAYERS] == []


def test_only_the_device_layer_sees_opencl():
    found = includes("lib", "<>") + includes("cli", "<>")
    assert {path.parent.name for path, name in found if name.startswith("CL/")} == {"device"}
