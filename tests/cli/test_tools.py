"""Other programs at either end of a pipe, and shells. Each test skips without its tool."""

import os
import shlex
import subprocess

import pytest
from pictures import flat, get, noise, png, pnm, put
from program import PATIENCE, ROOT

pytestmark = pytest.mark.usefixtures("_installed")


# How to ask a tool what it is, and a word of its answer. Other programs have these names too.
IDENTITIES = {
    "convert": ("-version", b"ImageMagick"),
    "ffmpeg": ("-version", b"ffmpeg version"),
    "fish": ("--version", b"fish, version"),
    "parallel": ("--version", b"GNU parallel"),
    "zsh": ("--version", b"zsh "),
} | dict.fromkeys(["pngtopnm", "pamflip", "pamfile", "pamdepth"], ("-version", b"Netpbm"))


def is_installed(tool):
    option, word = IDENTITIES[tool]
    try:
        answer = subprocess.run(
            [tool, option], input=b"", capture_output=True, timeout=PATIENCE, check=False
        )
    except OSError:
        return False
    return word in answer.stdout + answer.stderr


def needs(*tools):
    missing = [tool for tool in tools if not is_installed(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed")


def shell(script, program="bash", stdin=b""):
    options = ["-o", "pipefail"] if program == "bash" else []
    argv = [program, *options, "-c", script]
    result = subprocess.run(argv, input=stdin, capture_output=True, timeout=PATIENCE, check=False)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


@needs("ffmpeg")
@pytest.mark.parametrize("codec", ["pgm", "ppm"])
def test_ffmpeg_on_both_sides(gpuimg, codec):
    pixels = "gray" if codec == "pgm" else "rgb24"
    out = f"-f image2pipe -pix_fmt {pixels} -c:v {codec} -"
    film = f"ffmpeg -v error -f lavfi -i testsrc=size=96x64:rate=12:duration=1 {out}"
    encode = f"ffmpeg -v error -f image2pipe -c:v {codec} -i - -c:v png out.mkv"
    shell(f"{film} | gpuimg dilate -r 2 + erode | {encode}")
    frames = gpuimg("dilate -r 2 + erode", stdin=shell(film))
    assert frames.count(b"\n96 64\n255\n") == 12
    assert shell(f"ffmpeg -v error -i out.mkv {out}") == frames


@needs("pngtopnm", "pamflip", "pamfile", "pamdepth")
def test_netpbm(gpuimg):
    image = noise((20, 30))
    flipped = shell("pngtopnm | gpuimg dilate | pamflip -lr", stdin=png(image))
    assert flipped == gpuimg("dilate", stdin=pnm(image[:, ::-1]))
    described = shell("pamdepth 1023 | gpuimg erode | pamfile -allimages", stdin=flat(1, 2, 3))
    assert described.count(b"3 by 2  maxval 1023") == 3


@needs("convert")
def test_imagemagick(gpuimg):
    put("a.png", png(noise((20, 30))))
    ours = shell("convert a.png a.png pgm:- | gpuimg dilate --size 5x5 | convert - gray:-")
    assert ours == 2 * shell("convert a.png -morphology Dilate Square:2 gray:-")


@pytest.fixture
def photos(gpuimg):
    """What the samples for clusters should make of in/."""
    names = ["a.png", "b c.png", "d\ne.png", "f.png", "g.png"]
    for seed, name in enumerate(names):
        put(f"in/{name}", png(noise((20, 30), seed=seed)))
    return {name: gpuimg("tophat -r 20 + open -r 2", f"in/{name}") for name in names}


def made():
    return {name: get(f"out/{name}") for name in os.listdir("out")}


@needs("parallel")
def test_the_sample_for_gnu_parallel(photos, monkeypatch):
    monkeypatch.setenv("PARALLEL_HOME", os.getcwd())
    shell(f"{shlex.quote(str(ROOT))}/samples/cluster/parallel.sh in out")
    assert made() == photos


def test_the_tasks_of_the_sample_for_slurm_do_the_batch_between_them(photos, monkeypatch):
    monkeypatch.setenv("SLURM_ARRAY_TASK_COUNT", "2")
    for task, count in (("1", 3), ("2", 5)):
        monkeypatch.setenv("SLURM_ARRAY_TASK_ID", task)
        shell(f"{shlex.quote(str(ROOT))}/samples/cluster/slurm-array.sh in out")
        assert len(made()) == count
    assert made() == photos


def complete_in_bash(line):
    words = [*shlex.split(line), *[""] * line.endswith(" ")]
    return shell(
        "source <(gpuimg help --completions bash)\n"
        f"COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}\n"
        f"_gpuimg gpuimg {shlex.join(words[:-3:-1])}\n"
        'printf "%s\\n" "${COMPREPLY[@]}"'
    )


def complete_in_fish(line):
    script = f"gpuimg help --completions fish | source; complete -C {shlex.quote(line)}"
    return b"\n".join(offer.split(b"\t")[0] for offer in shell(script, "fish").split(b"\n"))


def complete_in_zsh(line):
    """Types the line and a tab into a real shell, which inserts every match and writes it down."""
    put("functions/_gpuimg", shell("gpuimg help --completions zsh"))
    put(
        "setup",
        b"""fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D
        zstyle ':completion:*' completer _all_matches _complete
        zstyle ':completion:*' insert true
        finish() { zle complete-word; print -r -- $BUFFER > typed; exit }
        zle -N finish; bindkey '^I' finish""",
    )
    keys = shlex.quote(f"source ./setup\n{line}\t")
    shell(f"zmodload zsh/zpty; zpty z zsh -fi; zpty -w -n z {keys}; zpty -r z >/dev/null; :", "zsh")
    return get("typed")[line.rindex(" ") :].replace(b"=", b"")


@pytest.mark.parametrize(
    "complete",
    [
        complete_in_bash,
        pytest.param(complete_in_fish, marks=needs("fish")),
        pytest.param(complete_in_zsh, marks=needs("zsh")),
    ],
)
@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("gpuimg d", "denoise devices dilate distance domaincolor"),
        ("gpuimg dilate --sha", "--shape --shard"),
        ("gpuimg dilate --shape d", "diamond disk"),
        ("gpuimg dilate -r 3 + ku", "kurtosis"),
        ("gpuimg dilate + kurtosis --st", "--statistic"),
        ("gpuimg convert -f ti", "tiff"),
        ("gpuimg help ero", "erode"),
    ],
)
def test_completions(complete, line, offers, monkeypatch):
    monkeypatch.setenv("HOME", os.getcwd())
    assert sorted(complete(line).decode().split()) == offers.split()
