"""What `meson install` leaves is all that a user, or a user's program, needs."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import flat, get, noise, png, png_chunks, put
from program import BUILD, ROOT, Program


def output_of(*arguments):
    return subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Where $GPUIMG is installed; or if it lies in a build folder, an installation of that."""
    if not (BUILD / "build.ninja").exists():
        if not (BUILD / "include/gpuimg").exists():
            pytest.skip("$GPUIMG is neither installed nor in a build folder")
        return BUILD
    if not shutil.which("meson"):
        pytest.skip("Meson is not on the path")
    stage = tmp_path_factory.mktemp("stage")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage)
    (program,) = stage.rglob("bin/gpuimg")
    return program.parents[1]


def test_the_program(prefix):
    assert Program(prefix / "bin/gpuimg")("dilate", stdin=flat(1)) == flat(1)


def test_every_page_and_completion_is_there(prefix):
    pages = {path.name.removesuffix(".in") for path in (ROOT / "man").glob("*.[1-8]*")}
    assert {path.name for path in prefix.rglob("man/man?/*")} == pages
    for script in ("bash-completion/*/gpuimg.bash", "zsh/*/_gpuimg", "fish/*/gpuimg.fish"):
        assert "dilate" in next(prefix.rglob(script)).read_text()


@pytest.mark.skipif(not Path("/usr/bin/mandb").exists(), reason="man-db is not installed")
def test_man_finds_a_page_from_the_path(prefix, monkeypatch):
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    monkeypatch.delenv("MANPATH", raising=False)
    assert output_of("man", "--where", "gpuimg-denoise").startswith(str(prefix))
    assert "--noise SIGMA" in output_of("man", "--encoding", "ascii", "gpuimg-denoise")


def test_the_library_exports_its_headers_under_a_soname(prefix):
    (library,) = prefix.rglob("libgpuimg.so")
    (soname,) = re.findall(r"SONAME.*\[(.*)\]", output_of("readelf", "--dynamic", library))
    assert re.fullmatch(r"libgpuimg\.so\.\d+", soname)
    assert (library.parent / soname).exists()

    headers = "".join(path.read_text() for path in prefix.glob("include/gpuimg/*.h"))
    declared = re.findall(r"^GPUIMG_API [^;(]*?(\w+)[(;]", headers, re.M)
    exported = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", library)
    assert sorted(exported.split()) == sorted(declared)


@pytest.fixture(params=["cc -std=c11", "c++ -xc++ -std=c++20", "clang++ -xc++ -std=c++20"])
def compile_program(prefix, monkeypatch, request):
    """Makes ./program from source, with the flags of pkg-config."""
    compiler = request.param.split()
    if not shutil.which(compiler[0]):
        pytest.skip(f"{compiler[0]} is not installed")
    (description,) = prefix.rglob("gpuimg.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(description.parent), prepend=os.pathsep)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(description.parents[1]), prepend=os.pathsep)
    moved = f"--define-variable=prefix={prefix}"
    flags = shlex.split(output_of("pkg-config", moved, "--cflags", "--libs", "gpuimg"))

    def compile_source(source):
        Path("program.c").write_text(source)
        output_of(*compiler, "-Wall", "-Wextra", "-Werror", "program.c", "-o", "program", *flags)

    return compile_source


def example(prefix, index):
    page = (prefix / "share/man/man3/libgpuimg.3").read_text()
    listing = page.split(".SH EXAMPLES\n")[1].split(".EX\n")[1 + index].split(".EE\n")[0]
    return listing.replace(r"\&", "").replace(r"\-", "-").replace(r"\e", "\\")


def test_the_example_of_one_call_removes_noise(prefix, compile_program):
    compile_program(example(prefix, 0))
    pixels = np.frombuffer(subprocess.check_output("./program"), np.uint8)
    assert (pixels.size, round(pixels.mean())) == (48 * 64, 100)
    assert pixels.std() < 3  # half of what it was


def test_the_example_of_a_pipeline_does_what_the_command_does(prefix, compile_program):
    compile_program(example(prefix, 1))
    put("in.png", png(noise((9, 11)), gAMA=(55556).to_bytes(4, "big")))
    output_of("./program", "in.png", "out.png")
    assert "gAMA" in png_chunks(get("out.png"))
    assert get("out.png") == Program(prefix / "bin/gpuimg")("dilate -r 2 + erode --depth 16 in.png")


def test_every_macro_of_parameters_sets_the_size(prefix, compile_program):
    headers = "".join(path.read_text() for path in prefix.glob("include/gpuimg/*.h"))
    macros = re.findall(r"^#define (\w+)\(\.\.\.\) GPUIMG_PARAMS\((\w+),", headers, re.M)
    assert len(macros) > 10
    wrong = "".join(f" || {macro}()->size != sizeof({struct})" for macro, struct in macros)
    compile_program(
        "#include <gpuimg/gpuimg.h>\n"
        "int main(void) { gpuimg_needs needs = GPUIMG_NEEDS_INIT;\n"
        f"return needs.size != sizeof needs{wrong}; }}"
    )
    output_of("./program")
