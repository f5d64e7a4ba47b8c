#!/usr/bin/env python3
"""Runs the drill on a pseudo-terminal, and draws what it leaves there as docs/drill.svg."""

import os
import pty
import re
import sys
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parent
COLUMNS, CELL, LINE, MARGIN = 80, 8.4, 18, 20
COLOURS = {
    "1": "#ffffff",
    "2": "#8b949e",
    "31": "#ff7b72",
    "32": "#56d364",
    "33": "#e3b341",
    "36": "#56c2dd",
}


def run_drill():
    output = bytearray()

    def keep(terminal):
        data = os.read(terminal, 4096)
        output.extend(data)
        return data

    os.environ.update(TERM="xterm", NO_COLOR="")
    if pty.spawn([str(DOCS.parent / "bin/drain-proxy"), "drill"], keep) != 0:
        sys.exit("the drill did not pass, so the picture is unchanged")
    # The running counts erase themselves, so only what follows a line's last erasure stays.
    lines = [line.split("\r\033[K")[-1] for line in output.decode().split("\r\n")]
    first = next(i for i, line in enumerate(lines) if "App: " in line)
    return ["\033[2m$ \033[0m\033[1mbin/drain-proxy drill\033[0m", *lines[first:-1]]


def draw_line(line, top):
    column, colour, weight = 0, "#c9d1d9", "normal"
    for code, text in re.findall(
        r"\033\[(\d+)m|([█▏]+|[^\033█▏ ]+(?: [^\033█▏ ]+)*| +)", line
    ):
        if code:
            colour = COLOURS.get(code, "#c9d1d9")
            weight = {"0": "normal", "1": "bold"}.get(code, weight)
            continue
        x, width = MARGIN + column * CELL, len(text) * CELL
        if text[0] in "█▏":
            width = width if text[0] == "█" else 2
            place = f'x="{x:.1f}" y="{top + 3}"'
            yield f'<rect {place} width="{width:.1f}" height="12" fill="{colour}"/>'
        elif text.strip():
            yield (
                f'<text x="{x:.1f}" y="{top + 14}" textLength="{width:.1f}" fill="{colour}" '
                f'font-weight="{weight}">{escape(text)}</text>'
            )
        column += len(text)


def main():
    lines = run_drill()
    width, height = round(COLUMNS * CELL) + 2 * MARGIN, len(lines) * LINE + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" '
        'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">',
        "<title>The output of drain-proxy drill</title>",
        '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
        *(
            shape
            for row, line in enumerate(lines)
            for shape in draw_line(line, MARGIN + row * LINE)
        ),
        "</svg>\n",
    ]
    (DOCS / "drill.svg").write_text("\n".join(parts), encoding="utf-8")


main()
