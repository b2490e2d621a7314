#!/usr/bin/env python3
"""Times the library and the interfaces at three sizes, and marks what grows faster than its job.

Each part prints a line for each row and size, the smallest first. Its fields, between tabs, are a section, a
label, how the job grows, a column and nanoseconds.
"""

import argparse
import math
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import commands
from commands import HERE, ROOT, SYMBEL

PARTS = ["library", "rust", "c", "wasm", "commands"]
SIZES = [10, 100, 1000]
# What the step from the usual size to ten times that costs, for each kind of job.
EXPECTED = {"1": 1, "n": 10, "n log n": 15}
# A row is marked if it takes more than twice as long as that, with this many nanoseconds to spare.
NOISE = 5
PAGE = ROOT / "docs/scaling.md"
START = "<!-- bench/scaling/run.py writes the rest -->"

# Times by section, by label and growth, and by column.
Figures = dict[str, dict[tuple[str, str], dict[str, list[float]]]]


def output(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


def host_arguments(folder: Path, builds: bool) -> Iterator[str | Path]:
    for size in SIZES:
        source, bytecode = folder / f"host{size}.sy", folder / f"host{size}.syb"
        source.write_text((HERE / "game.sy").read_text() + "".join(commands.parts(size // 2)))
        yield from (str(size), source)
        if builds:
            output(SYMBEL, "build", source, "-o", bytecode)
            yield bytecode


def measure(part: str, folder: Path, keep: str) -> Iterator[str]:
    if part in ("library", "rust"):
        yield from output("cargo", "bench", "--quiet", "-p", "symbel", "--bench", "scaling", "--", part, keep)
        return
    output("cargo", "build", "--quiet", "--release", "-p", "symbel-cli")
    if part == "c":
        script = ROOT / "crates/symbel-c/benches/run.sh"
        yield from output(script, "scaling", *host_arguments(folder, builds=True))
    elif part == "wasm":
        npm = ["npm", "--prefix", "web", "run", "--silent"]
        yield from output(*npm, "scaling", *host_arguments(folder, builds=False))
    else:
        for size in SIZES:
            yield from commands.measure(Path(tempfile.mkdtemp(dir=folder)), size, keep)


def rounded(figure: float) -> str:
    return f"{figure:.1f}" if figure < 10 else f"{round(figure, 2 - int(math.log10(figure))):,.0f}"


def tables(figures: Figures) -> str:
    text, marked = "", []
    for section, rows in figures.items():
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        unit, scale = ("ms", 1e6) if section == "Commands" else ("ns", 1)
        titles = "".join(f" {column}, n = {' | '.join(map(str, SIZES))} |" for column in columns)
        text += f"\n## {section}\n\n| {unit} | job |{titles}\n|---|---|{'--:|' * len(SIZES) * len(columns)}\n"
        for (label, growth), row in rows.items():
            names, colon, remark = label.replace("|", "\\|").partition(":")
            text += f"| `{names}`{colon}{remark} | {growth} |"
            for column in columns:
                times = row.get(column)
                cells = [rounded(time / scale) for time in times] if times else [""] * len(SIZES)
                if times and times[2] > 2 * EXPECTED[growth] * times[1] + NOISE:
                    cells[2] = f"**{cells[2]}**"
                    marked.append(f"`{names}`{colon}{remark} ({section}, {column})")
                text += f" {' | '.join(cells)} |"
            text += "\n"
    return f"Marked: {'; '.join(marked) or 'none'}.\n{text}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append", help="run this part; all by default")
parser.add_argument("--keep", default="", help="keep the rows whose labels have this text")
parser.add_argument("--write", action="store_true", help=f"put the tables into docs/{PAGE.name}")
options = parser.parse_args()
if options.write and (options.only or options.keep):
    parser.error("--write needs every row")

figures: Figures = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
# Not in the system's folder, where the language server would read whatever scripts lie there.
SYMBEL.parent.mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory(dir=SYMBEL.parent) as folder:
    for part in options.only or PARTS:
        for line in measure(part, Path(folder), options.keep):
            section, label, growth, column, time = line.split("\t")
            if options.keep in f"{section} {label}":
                figures[section][label, growth][column].append(float(time))
text = tables(figures)
print(text, end="")
if options.write:
    page = PAGE.read_text()
    PAGE.write_text(f"{page[: page.index(START)]}{START}\n\n{text}")
