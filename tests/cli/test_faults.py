"""What the program adds to the library's work, with each of its calls failing in turn."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import struct
from pathlib import Path

import numpy as np
import pytest
from pictures import flat, get, noise, png, pnm, put
from program import PATIENCE, Program, files, until
from test_serve import status

KINDS = {"memory": 0, "device": 1, "disk": 2}
STATUSES = {"memory": {1, 3}, "device": {3}, "disk": {1}}
CAUSES = {"memory": b"memory|temporarily unavailable", "device": b"", "disk": b"No space left"}

# Two of these are the injector's own. The programs of ../faults look further.
CALLERS = 5
HEAD = struct.Struct("4I")

CHAIN = "dilate --element cross + convert --depth 16 + calc a*b --with b=a.pgm a.pgm"
LINES = [
    "dilate a.pgm -o out/a.png",
    "dilate a.pgm b.png -j 2 -o out/new/ --report out/report",
    "dilate --files-from list -o out/{stem}-{frame}.pgm",
    CHAIN,
    "dilate large.pgm --device-memory 20K -o out/large.pgm",
    "stats a.pgm b.png --histogram -o out/lines",
    "convert pages.pgm -o out/pages.pgm",
    "isosurface ball.npy --level - -o out/{frame}.ply",
]


class Campaign:
    """See ../faults/inject.h."""

    def __init__(self, folder, kind, lasts):
        self.kind = kind
        self.path = folder / "campaign"
        self.path.write_bytes(HEAD.pack(KINDS[kind], lasts, CALLERS, 1))

    def environment(self):
        return {**os.environ, "GPUIMG_TEST_CAMPAIGN": str(self.path)}

    def failed_call(self):
        return self.path.read_bytes()[HEAD.size :].partition(b"\0")[0].decode()


@pytest.fixture(
    scope="module",
    params=itertools.product(KINDS, [False, True]),
    ids=lambda pair: f"{pair[0]}-{'lasting' if pair[1] else 'passing'}",
)
def campaign(request, tmp_path_factory):
    """The tests share it, so that each tries only what the others have not."""
    return Campaign(tmp_path_factory.mktemp("faults"), *request.param)


@pytest.fixture
def faulty(build):
    put("a.pgm", pnm(noise((5, 7))))
    put("b.png", png(noise((5, 7), seed=2)))
    put("large.pgm", pnm(noise((120, 128))))
    put("pages.pgm", flat(1, 2))
    put("list", b"a.pgm\npages.pgm\n")
    put("cross", b"0 1 0\n1 1 1\n0 1 0\n")
    np.save("ball.npy", np.linalg.norm(np.mgrid[-2:3, -2:3, -2:3], axis=0).astype(np.float32))
    return Program(build / "tests/faults/gpuimg-faulty")


def outcome(program, line, **options):
    """The ended process, and the files that it made."""
    os.mkdir("out")
    result = program.attempt(line, stdin=b"1\n1\n", **options)
    made = {name: get(name) for name in files() if name.startswith("out/")}
    shutil.rmtree("out")
    if "out/report" in made:
        made["out/report"] = made["out/report"].endswith(b"}\n")
    return result, made


def check_ending(campaign, code, errors):
    assert code in STATUSES[campaign.kind], errors
    assert re.fullmatch(rb"(gpuimg: .*\n)+", errors)
    assert re.search(CAUSES[campaign.kind], errors)


def check(campaign, got, sound):
    """Each file is whole or absent, and success means that all are there."""
    (result, made), (sound_result, sound_made) = got, sound
    print("when this fails:", campaign.failed_call())
    if result.returncode == 0:
        assert (result.stdout, result.stderr, made) == (sound_result.stdout, b"", sound_made)
        return
    check_ending(campaign, result.returncode, result.stderr)
    assert sound_result.stdout.startswith(result.stdout)
    # A batch goes on past an input that fails, whose line is then missing.
    lines = made.pop("out/lines", b"").splitlines(keepends=True)
    assert set(lines) <= set(sound_made.get("out/lines", b"").splitlines(keepends=True))
    assert made.items() <= sound_made.items()


def exhaust(campaign, program, line):
    sound = outcome(program, line)
    assert (sound[0].returncode, sound[0].stderr) == (0, b"")
    while True:
        check(campaign, outcome(program, line, env=campaign.environment()), sound)
        if not campaign.failed_call():
            return


@pytest.mark.parametrize("line", LINES)
def test_a_command(campaign, faulty, line):
    exhaust(campaign, faulty, line)


@contextlib.contextmanager
def serving(program, **options):
    """Gives the server once it listens or has ended. What it says goes to the file "said"."""
    with (
        Path("said").open("wb") as said,
        program.start("serve -v", stderr=said, **options) as server,
    ):
        until(lambda: b"listening at" in get("said") or server.poll() is not None)
        yield server


def test_a_client(campaign, faulty):
    with serving(faulty):
        exhaust(campaign, faulty, CHAIN)
        assert status(faulty)["runs"] > 0
        faulty("serve --stop")


def test_a_server(campaign, faulty):
    """Its client gets the right result, if need be by its own work, or else hears why not."""
    sound = outcome(faulty, CHAIN)
    while True:
        with serving(faulty, env=campaign.environment()) as server:
            if server.returncode is None:
                check(campaign, outcome(faulty, CHAIN), sound)
                faulty.attempt("serve --stop")
                server.terminate()
            if server.wait(PATIENCE) not in (0, -signal.SIGTERM):
                check_ending(campaign, server.returncode, get("said"))
        assert not Path(os.environ["XDG_RUNTIME_DIR"], "gpuimg/socket").exists()
        if not campaign.failed_call():
            return
