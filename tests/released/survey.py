"""Lists what scripts can depend on: commands, options, defaults, choices and the fields of reports.

At a release, run `survey.py PROGRAM > commands.txt`, and copy lib/include/gpuimg into this folder.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"

# Each of these runs in a folder with the files of write_inputs, and writes a report.
RUNS = [
    "dilate a.pgm -o b.pgm",
    "kurtosis a.pgm -o b.pgm",
    "denoise a.pgm -o b.pgm",
    "heat --time 1 a.pgm -o b.pgm",
    "solve --stencil stencil.txt a.pgm -o b.pgm",
    "calc a*a a.pgm -o b.pgm",
    "convert a.pgm -o b.pgm",
    "domaincolor z --size 16x16 -o b.ppm",
    "harmonics Y(2,0) -o b.ply",
    "isosurface --level 100 slices.pgm -o b.ply",
    "stats a.pgm --bins 2 --against a.pgm --find 0 -o b.jsonl",
    "iris-segment eye.png -o b.jsonl",
]


def output_of(program: Path, *arguments: str, folder: Path | None = None) -> str:
    return subprocess.check_output([program, *arguments], cwd=folder, text=True)


def describe_option(entry: str) -> Iterator[str]:
    spelling = re.split(r"  |\n", entry)[0]
    text = " ".join(entry[len(spelling) :].split())
    flags = re.findall(r"(?:^|, )(-[-\w]+)", spelling)
    takes_value = not flags or not spelling.endswith(flags[-1])
    name = flags[-1] if flags else "ARGUMENT"
    for flag in flags or [name]:
        yield f"{flag} {'takes a value' if takes_value else 'is a flag'}"
    if "(may be repeated)" in text:
        yield f"{name} repeats"
    for default in re.findall(r"\(default: (.*)\)", text):
        yield f"{name} defaults to {default}"


def describe_commands(program: Path) -> Iterator[str]:
    overview = output_of(program, "help").split("Commands:")[1].split("\n\n")[0]
    for command in re.findall(r"^  (\S+)", overview, re.M):
        yield f"{command}: is a command"
        for part in output_of(program, "help", command).split("\n\n"):
            entries = re.split(r"^ {2,6}(?=\S)", part, flags=re.M)[1:]
            yield from (f"{command}: {fact}" for e in entries for fact in describe_option(e))
    script = output_of(program, "help", "--completions", "fish")
    for command, name, choices in re.findall(r"_in (\S+)' -l (\S+).* -a '([^']*)' -d", script):
        yield from (f"{command}: --{name} takes {choice}" for choice in choices.split())


def describe_fields(line: dict[str, object], prefix: str = "") -> Iterator[str]:
    for name, value in line.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from describe_fields(value, f"{prefix}{name}.")


def write_inputs(folder: Path) -> None:
    ramp = b"P5 16 16 255\n" + bytes(i * 37 % 256 for i in range(256))
    (folder / "a.pgm").write_bytes(ramp)
    (folder / "slices.pgm").write_bytes(3 * ramp)
    (folder / "stencil.txt").write_text("0 -1 0\n-1 5 -1\n0 -1 0\n")
    (folder / "eye.png").write_bytes((SAMPLES / "eye.png").read_bytes())


def describe_reports(program: Path, folder: Path) -> Iterator[str]:
    write_inputs(folder)
    for run in RUNS:
        command, *_, output = run.split()
        report = output_of(program, *run.split(), "-q", "--report", "-", folder=folder)
        yield from (f"{command}: reports {name}" for name in describe_fields(json.loads(report)))
        if output.endswith(".jsonl"):
            record = json.loads((folder / output).read_text())
            yield from (f"{command}: writes {name}" for name in describe_fields(record))
    table = output_of(program, "iris-segment", "--csv", "eye.png", folder=folder)
    for place, name in enumerate(table.split("\n")[0].split(",")):
        yield f"iris-segment: has CSV column {place}, {name}"
    device = json.loads(output_of(program, "devices", "--json").split("\n")[0])
    yield from (f"devices: writes {name}" for name in device)


def survey(program: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        return {*describe_commands(program), *describe_reports(program, Path(folder))}


def condense(facts: set[str]) -> str:
    """One line for each fact, which names all the commands that it is true of."""
    commands: dict[str, list[str]] = {}
    for command, fact in sorted(line.split(": ", 1) for line in facts):
        commands.setdefault(fact, []).append(command)
    return "".join(sorted(f"{' '.join(names)}: {fact}\n" for fact, names in commands.items()))


def expand(text: str) -> set[str]:
    lines = (line.split(": ", 1) for line in text.splitlines())
    return {f"{command}: {fact}" for commands, fact in lines for command in commands.split()}


if __name__ == "__main__":
    sys.stdout.write(condense(survey(Path(sys.argv[1]).resolve())))
