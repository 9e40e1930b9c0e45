#!/usr/bin/env python3
"""Lays a stream of 8-bit PPM pictures of one size out in rows, as one PPM picture.

gpuimg isosurface mo.cube --orbital 6,7,8,9 -f ppm | ./panel.py COLUMNS > panel.ppm
"""

import re
import sys


def main(words: list[str]) -> None:
    if len(words) != 1 or not words[0].isdigit() or int(words[0]) == 0:
        sys.exit(__doc__)
    columns = int(words[0])
    stream = sys.stdin.buffer.read()
    header = re.match(rb"P6\s(\d+)\s(\d+)\s255\s", stream)
    if not header:
        sys.exit("panel.py: the input is no 8-bit PPM picture")
    width, height = int(header[1]), int(header[2])
    length = header.end() + 3 * width * height
    files = [stream[start : start + length] for start in range(0, len(stream), length)]
    if any(len(file) < length or not file.startswith(header[0]) for file in files):
        sys.exit("panel.py: the pictures differ in size")

    pictures = [file[header.end() :] for file in files]
    pictures += [b"\xff" * len(pictures[0])] * (-len(pictures) % columns)
    output = sys.stdout.buffer
    output.write(b"P6\n%d %d\n255\n" % (columns * width, len(pictures) // columns * height))
    for first in range(0, len(pictures), columns):
        for y in range(height):
            for picture in pictures[first : first + columns]:
                output.write(picture[3 * width * y : 3 * width * (y + 1)])


if __name__ == "__main__":
    main(sys.argv[1:])
