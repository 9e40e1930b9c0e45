"""The source keeps to the layers that CONTRIBUTING.md lists."""

import re

import pytest
from program import ROOT

TABLE = (ROOT / "CONTRIBUTING.md").read_text().split("## Architecture")[1].split("\n## ")[0]
LAYERS = re.findall(r"`lib/(\w+)/`", "".join(re.findall(r"^\|[^|]*", TABLE, re.M)))


def includes(folder, brackets='""'):
    pattern = re.compile(f"^#include {brackets[0]}(.*){brackets[1]}", re.M)
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cl")]
    return [(path, name) for path in sources for name in pattern.findall(path.read_text())]


def test_every_folder_is_listed():
    folders = {
        path.name for top in ("lib", "kernels") for path in (ROOT / top).glob("*/") if path.is_dir()
    }
    assert folders == {*LAYERS, "include"}


@pytest.mark.parametrize("layer", LAYERS)
def test_no_include_points_upwards(layer):
    above = LAYERS[: LAYERS.index(layer)]
    found = includes(f"lib/{layer}") + includes(f"kernels/{layer}")
    assert found
    assert [(path, name) for path, name in found if name.split("/")[0] in above] == []


@pytest.mark.parametrize("folder", ["cli", "lib/octave"])
def test_users_of_the_library_see_only_its_public_headers(folder):
    assert [(path, name) for path, name in includes(folder) if name.split("/")[0] in LAYERS] == []


def test_only_the_device_layer_sees_opencl():
    found = includes("lib", "<>") + includes("cli", "<>")
    assert {path.parent.name for path, name in found if name.startswith("CL/")} == {"device"}
