"""What worked with the released version still does. tests/released describes that version."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest
from program import GPUIMG, PATIENCE, ROOT

RELEASED = ROOT / "tests/released"
CURRENT = ROOT / "lib/include"

# Only the library allocates these, so they may gain members although they have no size.
LIBRARY_OWNED = {
    f"gpuimg_{name}"
    for name in ("device_info", "field", "format", "operation", "option", "output", "result")
}


def declarations(folder):
    text = "".join(path.read_text() for path in sorted(folder.glob("gpuimg/*.h")))
    return re.sub(r"/\*.*?\*/|GPUIMG_TAIL_PADDING;", "", text, flags=re.S)


def bodies(folder, keyword):
    return dict(re.findall(rf"typedef {keyword} (\w+) {{(.*?)\n}}", declarations(folder), re.S))


def members(body):
    plain = re.sub(r"\(\*(\w+)\)\(.*?\)|\[\w+\]", lambda match: match[1] or "", body, flags=re.S)
    return re.findall(r"(\w+)\s*[,;]", plain)


def prototypes(folder):
    return re.findall(r"^GPUIMG_API [^;]*;", declarations(folder), re.M)


def assertions(name, body, current_body):
    old = f"struct released_{name}"
    for member in members(body):
        yield f"offsetof({old}, {member}) == offsetof({name}, {member})"
        types = ", ".join(f"__typeof__((({struct} *)0)->{member})" for struct in (old, name))
        yield f"__builtin_types_compatible_p({types})"
    added = [member for member in members(current_body) if member not in members(body)]
    if members(body)[0] == "size":
        yield from (f"offsetof({name}, {member}) >= sizeof({old})" for member in added)
    elif name not in LIBRARY_OWNED:
        yield f"sizeof({old}) == sizeof({name})"
        # A union may gain alternatives, which begin where an old member does.
        starts = [f"offsetof({old}, {member})" for member in members(body)]
        for member in added:
            yield " || ".join(f"offsetof({name}, {member}) == {start}" for start in starts)


def conflicts(headers):
    """What the compiler says of the released declarations, when it has seen these headers."""
    lines = ["#include <gpuimg/gpuimg.h>", *prototypes(RELEASED)]
    checks = []
    for body in bodies(RELEASED, "enum").values():
        lines.append(f"enum {{{body.replace('GPUIMG_', 'RELEASED_')}}};")
        checks += [f"+GPUIMG_{n} == +RELEASED_{n}" for n in re.findall(r"GPUIMG_(\w+)", body)]
    current = bodies(headers, "struct")
    for name, body in bodies(RELEASED, "struct").items():
        lines.append(f"struct released_{name} {{{body}}};")
        checks += assertions(name, body, current[name])
    lines += [f'_Static_assert({check}, "{check}");' for check in checks]
    for macro in re.findall(r"^#define (\w+)", declarations(RELEASED), re.M):
        lines += [f"#ifndef {macro}", f"#error {macro}", "#endif"]
    command = ["cc", "-std=c11", "-fsyntax-only", "-I", headers, "-xc", "-"]
    source = "\n".join(lines)
    return subprocess.run(command, input=source, text=True, capture_output=True, check=False).stderr


def test_types_and_functions_are_declared_as_released():
    assert conflicts(CURRENT) == ""


@pytest.mark.parametrize(
    ("old", "new", "culprit"),
    [
        ("bool four_connected;", "bool four_connected, is_3d;", "is_3d"),
        ("unsigned maxval;", "unsigned maxval, depth;", "depth"),
        ("size_t atom_count;", "size_t atom_count, bond_count;", "gpuimg_volume"),
        ("uint64_t max_pixels;", "double max_pixels;", "max_pixels"),
        ("GPUIMG_MESH,", "GPUIMG_CURVE, GPUIMG_MESH,", "GPUIMG_MESH"),
        ("gpuimg_type_size(gpuimg_type type)", "gpuimg_type_size(size_t type)", "gpuimg_type_size"),
    ],
)
def test_a_breaking_change_is_noticed(old, new, culprit):
    Path("gpuimg").mkdir()
    for path in CURRENT.glob("gpuimg/*.h"):
        Path("gpuimg", path.name).write_text(path.read_text().replace(old, new))
    assert culprit in conflicts(Path())


def test_every_released_function_is_exported_under_the_same_soname(build):
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", build / "lib/libgpuimg.so.0"]
    released = {re.search(r"(\w+)\(", prototype)[1] for prototype in prototypes(RELEASED)}
    assert len(released) > 80
    assert released - set(subprocess.check_output(command, text=True).split()) == set()


def test_a_program_built_against_the_released_headers_runs(build):
    subprocess.run([build / "tests/cli/released_client"], timeout=PATIENCE, check=True)


def test_commands_options_and_report_fields_are_as_released():
    survey = runpy.run_path(str(RELEASED / "survey.py"))
    released = survey["expand"]((RELEASED / "commands.txt").read_text())
    assert "dilate: -r takes a value" in released
    assert sorted(released - survey["survey"](GPUIMG)) == []
