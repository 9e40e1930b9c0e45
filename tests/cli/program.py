"""Runs the program as a user would, and holds every run to the rules about standard error."""

import contextlib
import io
import json
import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
_NAMED = os.environ.get("GPUIMG", str(ROOT / "build/cli/gpuimg"))
GPUIMG = Path(shutil.which(_NAMED) or _NAMED).resolve()
BUILD = GPUIMG.parents[1]
DATA = os.environ.get("GPUIMG_TEST_DATA") and Path(os.environ["GPUIMG_TEST_DATA"]).resolve()

# A sanitizer's own books grow by a megabyte or more, which hides any smaller growth of gpuimg's.
IS_SANITIZED = bool(re.search(rb"__[at]san_init", GPUIMG.read_bytes()))

# ThreadSanitizer keeps more than that for each of the most threads that have ever run at once.
SANITIZES_THREADS = b"__tsan_init" in GPUIMG.read_bytes()

# Only there to turn a hang into a failure.
PATIENCE = 300


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def json_lines(source):
    """Parses bytes, or the file of that name, as strictly as JSON is defined."""
    text = (source if isinstance(source, bytes) else Path(source).read_bytes()).decode()
    assert text.endswith("\n") or not text
    return [json.loads(line, parse_constant=_refuse) for line in text.split("\n")[:-1]]


def members(lines, *names):
    return [tuple(line[name] for name in names) for line in lines]


def files():
    """Every file below the current folder, hidden ones too."""
    return sorted(str(path) for path in Path().rglob("*") if not path.is_dir())


def read_when_ready(pipe):
    assert select.select([pipe], [], [], PATIENCE)[0]
    return os.read(pipe.fileno(), 1 << 16)


def exchange(process, image, is_whole):
    process.stdin.write(image)
    process.stdin.flush()
    answer = b""
    while not is_whole(answer):
        chunk = read_when_ready(process.stdout)
        assert chunk
        answer += chunk
    return answer


def memory_of(pid):
    """The bytes that a process has in memory now."""
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def serving(program, options=""):
    with program.start(f"serve {options}") as server:
        until(lambda: program.attempt("serve --status").returncode == 0)
        yield server


class Program:
    """Each method takes a line that is split as a shell would, then any further words."""

    def __init__(self, path):
        self.path = path

    def argv(self, line, *words):
        return [self.path, *shlex.split(line), *words]

    def attempt(self, line, *words, stdin=b"", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        argv = self.argv(line, *words)
        return subprocess.run(argv, input=stdin, timeout=PATIENCE, check=False, **options)

    def __call__(self, line, *words, **options):
        """Returns the output of a run that must succeed in silence."""
        result = self.attempt(line, *words, **options)
        assert (result.returncode, result.stderr.decode(errors="replace")) == (0, "")
        return result.stdout

    def fails(self, status, line, *words, **options):
        """Returns the message of a run that must fail with one line and no output."""
        result = self.attempt(line, *words, **options)
        message = result.stderr.decode(errors="replace")
        assert result.returncode == status, message
        assert message.startswith("gpuimg: ")
        assert message.count("\n") == 1
        assert not result.stdout
        return message

    def commands(self):
        """Their names, in the order of the help."""
        overview = self("help").decode().split("Commands:")[1].split("\n\n")[0]
        return re.findall(r"^  (\S+)", overview, re.M)

    def apply(self, line, image):
        """Passes an array through a command."""
        stream = io.BytesIO()
        np.save(stream, image)
        return np.load(io.BytesIO(self(line, "-f", "npy", stdin=stream.getvalue())))

    def lines(self, line, *words, **options):
        return json_lines(self(line, *words, **options))

    @contextlib.contextmanager
    def start(self, line, *words, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(self.argv(line, *words), **{**pipes, **options}) as process:
            try:
                yield process
            finally:
                process.kill()

    def on_terminal(self, stream, line):
        """Runs with one stream on a terminal. Returns the status, its screen and any errors."""
        screen, terminal = pty.openpty()
        shown = b""
        with self.start(line, **{stream: terminal}) as process:
            os.close(terminal)
            with contextlib.suppress(OSError):  # how Linux says that the other end has closed
                while chunk := os.read(screen, 4096):
                    shown += chunk
            os.close(screen)
            _, errors = process.communicate(timeout=PATIENCE)
        return process.returncode, shown, errors
