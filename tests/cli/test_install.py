"""What `meson install` leaves is all that a user, or a user's program, needs."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from pictures import flat, get, pnm, put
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


def test_the_example_of_the_library_builds_with_pkg_config(prefix, monkeypatch):
    (description,) = prefix.rglob("gpuimg.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(description.parent), prepend=os.pathsep)
    moved = f"--define-variable=prefix={prefix}"
    flags = shlex.split(output_of("pkg-config", moved, "--cflags", "--libs", "gpuimg"))
    page = (prefix / "share/man/man3/libgpuimg.3").read_text()
    listing = page.split(".SH EXAMPLES\n")[1].split(".EX\n")[1].split(".EE\n")[0]
    Path("grow.c").write_text(listing.replace(r"\&", "").replace(r"\e", "\\"))
    output_of("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "grow.c", "-o", "grow", *flags)

    put("in.pgm", pnm([[0, 0, 0, 9]]))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(description.parents[1]), prepend=os.pathsep)
    output_of("./grow", "in.pgm", "out.pgm")
    assert get("out.pgm") == pnm([[0, 9, 9, 9]])
