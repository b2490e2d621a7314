#!/usr/bin/env python3
"""Times a story's start, and each command in the world that generate.sy prints.

    python3 bench/story/run.py [PATH_OF_SYMBEL]

A command's time runs from writing it to the pipe until the next prompt has been read.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SYMBEL = sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/symbel"
WIDTH, HEIGHT = 50, 40


class Game:
    def __init__(self, engine: str, path: Path) -> None:
        started = time.perf_counter()
        command: list[str | Path] = [SYMBEL, "run", "--engine", engine, path]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin.fileno(), self.process.stdout.fileno()
        self.await_prompt()
        self.start_ms = (time.perf_counter() - started) * 1000

    def await_prompt(self) -> None:
        output = b""
        while not output.endswith(b"\n> "):
            chunk = os.read(self.output, 1 << 16)
            if not chunk:
                sys.exit("the game has ended")
            output += chunk

    def time(self, command: str) -> float:
        started = time.perf_counter()
        os.write(self.input, f"{command}\n".encode())
        self.await_prompt()
        return (time.perf_counter() - started) * 1000

    def close(self) -> float:
        self.process.communicate()
        return self.start_ms


def commands() -> Iterator[tuple[str, str]]:
    """Visits every room, row by row, and then walks by route."""
    for row in range(HEIGHT):
        for column in range(WIDTH - 1):
            yield "a direction", "w" if row % 2 else "e"
            if column % 5 == 2:
                for command in ["look", "x table", "open box", "take all", "undo", "wear hat", "undo"]:
                    yield command, command
        yield "a direction", "s"
    for _ in range(20):
        for room in [1952, 1950]:
            yield "go to, 2 rooms", f"go to cell {room}"
    for _ in range(20):
        for room in [49, 1950]:
            yield "go to, 88 rooms", f"go to cell {room}"


with tempfile.TemporaryDirectory() as folder:
    world = Path(folder, "main.sy")
    generator = ROOT / "bench/story/generate.sy"
    world.write_bytes(subprocess.check_output([SYMBEL, "run", generator, str(WIDTH * HEIGHT)]))
    for engine in ["native", "interp"]:
        print(f"{engine}, in ms")
        for name, path in [("Low Water", ROOT / "examples/low_water/main.sy"), ("the grid", world)]:
            print(f"  start of {name}, best of 5: {min(Game(engine, path).close() for _ in range(5)):.0f}")
        game, times = Game(engine, world), defaultdict(list)
        for kind, command in commands():
            times[kind].append(game.time(command))
        game.close()
        for kind, taken in times.items():
            median, high = (
                statistics.median(taken),
                statistics.quantiles(taken, n=100, method="inclusive")[-1],
            )
            print(f"  {kind:<16} median {median:6.2f}   99th percentile {high:6.2f}")
