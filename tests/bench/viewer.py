"""The interactive viewer: frames a second while a surface is dragged, in each protocol."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

import numpy as np
from library import Device
from measure import heading, row
from terminal import END_OF_FRAME, Terminal

SIDE = 64
WINDOW = (100, 40)  # cells of 8 by 16 pixels, which leave 800 by 608 for the picture
FRAMES = 40


def write_orbital(path: Path) -> None:
    """A pi orbital of a ring of six carbon atoms, as a CUBE file."""
    angles = np.arange(6) * np.pi / 3
    atoms = 2.6 * np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    points = np.stack(np.meshgrid(*[np.linspace(-8, 8, SIDE)] * 3, indexing="ij"), 3)
    values = sum(
        np.sin(angle + 0.5) * points[..., 2] * np.exp(-1.6 * np.linalg.norm(points - atom, axis=3))
        for angle, atom in zip(angles, atoms, strict=True)
    )
    with path.open("w") as file:
        file.write("orbital\n\n6 -8 -8 -8\n")
        np.savetxt(file, np.c_[[SIDE] * 3, np.eye(3) * 16 / (SIDE - 1)], "%g")
        np.savetxt(file, np.c_[[6] * 6, [6] * 6, atoms], "%g")
        np.savetxt(file, np.reshape(values, (-1, 8)), "%.5e")


def drag(terminal: Terminal, frames: int) -> None:
    """Moves the pointer again as soon as each frame has come."""
    for frame in range(frames):
        start = terminal.send(b"\x1b[<32;%d;20M" % (11 + frame))
        terminal.await_text(END_OF_FRAME, start)
        del terminal.shown[:start]


def run(device: Device) -> None:
    heading(f"Turning an orbital of {SIDE}^3 in a window of 800x608; the terminal draws nothing")
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "orbital.cube")
        write_orbital(path)
        program = device.build / "cli/gpuimg"
        argv = [str(program), "isosurface", str(path), "--interactive", "--device", device.choice]
        for protocol in "kitty", "sixel", "blocks":
            with Terminal(argv, WINDOW, GPUIMG_GRAPHICS=protocol) as terminal:
                terminal.await_rest()
                terminal.press(b"\x1b[<0;10;20M")
                drag(terminal, FRAMES // 4)
                start = time.perf_counter()
                drag(terminal, FRAMES)
                ms = (time.perf_counter() - start) * 1e3 / FRAMES
            row(protocol, ms, {}, f"{1e3 / ms:.0f} frames a second")
