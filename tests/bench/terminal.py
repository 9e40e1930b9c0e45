"""A pseudo-terminal that runs a program, for the viewer's tests and its benchmark."""

from __future__ import annotations

import base64
import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CELL = (8, 16)
PATIENCE = 300  # seconds; only there to turn a hang into a failure
END_OF_FRAME = b"\x1b[?2026l"
STATUS = re.compile(rb"\x1b\[\d+;1H\x1b\[0m\x1b\[K(.*?)\x1b\[\d+;1H\x1b\[K([^\x1b]*)", re.S)
KITTY_PICTURE = re.compile(
    rb"\x1b_Ga=T,f=32,s=(\d+),v=(\d+),[^\x1b]*\x1b\\((?:\x1b_Gm=1;[^\x1b]*\x1b\\)*)\x1b_Gm=0"
)


class Terminal:
    """Standard output is a pipe unless `takes_output`. `attributes` answers the query for them."""

    def __init__(
        self,
        argv: Sequence[str | Path],
        size: tuple[int, int] = (40, 14),
        attributes: bytes | None = b"62",
        takes_output: bool = False,
        **variables: str,
    ) -> None:
        self.master, self.slave = pty.openpty()
        self.attributes = attributes
        self.shown = bytearray()
        self.resize(*size)
        self.modes = termios.tcgetattr(self.slave)
        inherited = {k: v for k, v in os.environ.items() if not re.search("TERM|TMUX|VTE|KITTY", k)}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *argv],
            stdin=self.slave,
            stdout=self.slave if takes_output else subprocess.PIPE,
            stderr=self.slave,
            env={**inherited, "TERM": "xterm-kitty", **variables},
        )

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()
        for descriptor in self.master, self.slave:
            with contextlib.suppress(OSError):
                os.close(descriptor)

    def resize(self, columns: int, rows: int) -> None:
        size = struct.pack("4H", rows, columns, columns * CELL[0], rows * CELL[1])
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, size)

    def read(self, seconds: float) -> bool:
        """Takes what the program has written, and answers its queries."""
        if not select.select([self.master], [], [], seconds)[0]:
            return False
        self.shown += os.read(self.master, 1 << 20)
        if self.attributes and self.shown.endswith(b"\x1b[c"):
            os.write(self.master, b"\x1b[?" + self.attributes + b"c")
        return True

    def await_text(self, text: bytes, start: int) -> int:
        """Returns where the text ends, once it stands after `start`."""
        waited = 0
        while (found := self.shown.find(text, start)) < 0:
            start = max(start, len(self.shown) - len(text))
            if not self.read(1):
                waited += 1
                if waited > PATIENCE or self.process.poll() is not None:
                    raise TimeoutError(f"no {text!r} after {bytes(self.shown[-400:])!r}")
        return found + len(text)

    def send(self, keys: bytes) -> int:
        """Returns where the program's answer will begin."""
        os.write(self.master, keys)
        return len(self.shown)

    def await_rest(self, start: int = 0) -> str:
        """The two lines of status as plain text, once the viewer has nothing left to do."""
        self.await_text(b"? keys", start)
        lines = b"\n".join(STATUS.findall(self.shown[-4096:])[-1])
        return re.sub(r"\x1b\[\dm", "", lines.decode())

    def press(self, keys: bytes) -> str:
        return self.await_rest(self.send(keys))

    def pictures(self) -> list[NDArray[np.uint8]]:
        """All that came by kitty's protocol, as RGB."""
        return [
            np.frombuffer(
                b"".join(map(base64.b64decode, re.findall(rb";([^\x1b]*)", chunks))), np.uint8
            ).reshape(int(height), int(width), 4)[..., :3]
            for width, height, chunks in KITTY_PICTURE.findall(self.shown)
        ]

    def finish(self, keys: bytes = b"") -> tuple[int, bytes]:
        """The exit status, and standard output."""
        self.send(keys)
        for _ in range(50 * PATIENCE):
            while self.read(0.02):
                pass
            if self.process.poll() is not None:
                break
        while self.read(0):
            pass
        return self.process.wait(1), self.process.stdout.read() if self.process.stdout else b""
