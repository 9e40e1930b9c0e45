"""What `meson install` leaves is all that a user, or a user's program, needs."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from pictures import flat, get, pnm, put
from program import ROOT, Program


def output_of(*arguments):
    return subprocess.run(arguments, stdout=subprocess.PIPE, text=True, check=True).stdout


def example_in(page):
    listing = page.read_text().split(".SH EXAMPLES\n")[1].split(".EX\n")[1].split(".EE\n")[0]
    return listing.replace(r"\&", "").replace(r"\e", "\\")


@pytest.mark.skipif(not shutil.which("meson"), reason="Meson is not on the path")
def test_an_installed_copy(build, monkeypatch):
    stage = Path("stage").resolve()
    output_of("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)

    (program,) = stage.rglob("bin/gpuimg")
    assert Program(program)("dilate", stdin=flat(1)) == flat(1)
    pages = {path.name.removesuffix(".in") for path in (ROOT / "man").glob("*.[1-8]*")}
    assert {path.name for path in stage.rglob("man/man?/*")} == pages

    for script in ("bash-completion/*/gpuimg.bash", "zsh/*/_gpuimg", "fish/*/gpuimg.fish"):
        assert "dilate" in next(stage.rglob(script)).read_text()

    (description,) = stage.rglob("gpuimg.pc")
    monkeypatch.setenv("PKG_CONFIG_PATH", str(description.parent), prepend=os.pathsep)
    prefix = f"--define-variable=prefix={program.parents[1]}"
    flags = shlex.split(output_of("pkg-config", prefix, "--cflags", "--libs", "gpuimg"))
    (page,) = stage.rglob("libgpuimg.3")
    Path("grow.c").write_text(example_in(page))
    output_of("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "grow.c", "-o", "grow", *flags)

    put("in.pgm", pnm([[0, 0, 0, 9]]))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(description.parents[1]), prepend=os.pathsep)
    output_of("./grow", "in.pgm", "out.pgm")
    assert get("out.pgm") == pnm([[0, 9, 9, 9]])
