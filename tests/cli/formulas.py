"""Evaluates expressions through domaincolor, and reads its pictures."""

import io
from pathlib import Path

import numpy as np

RATIONAL = "(z-2)^2(z+1-2i)(z+2+2i)/z^3"


def tabulate(gpuimg, expressions, options=""):
    """The values of each frame of each expression."""
    words = [word for expression in expressions for word in ("-e", expression)]
    gpuimg(f"domaincolor {options} -o values/{{frame}}.npy", *words)
    paths = sorted(Path("values").iterdir())
    frames = [np.load(path) for path in paths]
    for path in paths:
        path.unlink()
    return frames


def one_of(expressions):
    """An expression that is the nth of these, so that one program serves for them all."""
    chosen = expressions[-1]
    for n, expression in reversed(list(enumerate(expressions[:-1]))):
        chosen = f"if(n=={n},{expression},{chosen})"
    return chosen


def tabulate_together(gpuimg, expressions, options=""):
    sweep = f"--sweep n=0:{len(expressions) - 1} --frames {len(expressions)}"
    return tabulate(gpuimg, [one_of(expressions)], f"{sweep} {options}")


def picture(gpuimg, expression, options=""):
    drawn = gpuimg(f"domaincolor {options} --depth 8 -f npy -e", expression)
    return np.load(io.BytesIO(drawn)).astype(int)


def fault(gpuimg, line, *words):
    """The message for a fault in a text, and that text from the caret on."""
    result = gpuimg.attempt(line, *words)
    assert (result.returncode, result.stdout) == (2, b"")
    message, quoted, caret = result.stderr.decode().split("\n")[:-1]
    assert message.startswith("gpuimg: character ")
    assert caret.strip() == "^"
    return message, quoted[len(caret) - 1 :]
