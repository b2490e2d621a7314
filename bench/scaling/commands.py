"""Times each command of `symbel` as a whole process, on a program of 20 n lines or a story of n rooms."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SYMBEL = Path(ROOT, os.environ.get("CARGO_TARGET_DIR", "target"), "release/symbel")
RUNS = 3
# The runs of a command end early once they have taken this long.
MOST_SECONDS = 0.5


@dataclass
class Command:
    arguments: str
    remark: str = ""
    growth: str = "n"
    # What to send, each with what must be printed before the next is sent.
    dialogue: list[tuple[str, str]] = field(default_factory=list)
    status: int = 0


def parts(count: int) -> list[str]:
    part = (HERE / "part.sy").read_text()
    return [part.replace("_N", str(number)) for number in range(count)]


def frame(**message: object) -> str:
    body = json.dumps(message)
    return f"Content-Length: {len(body)}\r\n\r\n{body}"


def prepare(folder: Path, size: int) -> list[Command]:
    """Writes the files that the commands work on. Some use what an earlier one has written."""
    calls = "".join(f"    total += hunt{number}(3);\n" for number in range(size))
    head = f"main() {{\n    var total = 0;\n{calls}    out total, end;\n}}\n"
    source = head + "".join(parts(size))
    tests = (f'test "hunt {number}" {{ assert(hunt{number}(3) > 0); }}\n' for number in range(size))
    story = subprocess.check_output([SYMBEL, "run", ROOT / "bench/story/generate.sy", str(size)], text=True)
    files = {
        "main.sy": source,
        "broken.sy": source.replace("foe.hp", "foe.ph"),
        "tests.sy": source + "".join(tests),
        "game.sy": (HERE / "game.sy").read_text() + f"main() {{ populate({size * 100}); }}",
        "grid.sy": story,
        "grid.transcript": "> look\n> open box\n> take all\n> undo\n> e\n> w\n" * 10,
    }
    for name, text in files.items():
        (folder / name).write_text(text)

    def lsp(method: str, **rest: object) -> str:
        return frame(jsonrpc="2.0", method=method, **rest)

    def dap(seq: int, command: str, **arguments: object) -> str:
        return frame(seq=seq, type="request", command=command, arguments=arguments)

    main = folder / "main.sy"
    document = {"uri": main.as_uri(), "languageId": "symbel", "version": 1, "text": source}
    editing = [
        (lsp("initialize", id=1, params={"capabilities": {}}), '"id":1'),
        (lsp("initialized", params={}), ""),
        (lsp("textDocument/didOpen", params={"textDocument": document}), "publishDiagnostics"),
        (lsp("shutdown", id=2), '"id":2'),
        (lsp("exit"), ""),
    ]
    debugging = [
        (dap(1, "initialize", adapterID="symbel"), '"response"'),
        (dap(2, "launch", program=str(main)), '"initialized"'),
        (dap(3, "setBreakpoints", source={"path": str(main)}, breakpoints=[{"line": size + 3}]), ""),
        (dap(4, "configurationDone"), '"stopped"'),
        (dap(5, "disconnect"), '"disconnect"'),
    ]
    typing = "".join(f"var x{number} = {number}\nx{number} + 1\n" for number in range(size // 10))
    return [
        Command("run main.sy"),
        Command("run --engine interp --no-optimise main.sy"),
        Command("run --profile main.sy"),
        Command("run --ticks 1 --save game.save game.sy", "100 n jobs"),
        Command("run --ticks 1 --restore game.save game.sy"),
        Command("run grid.sy", "to the first prompt"),
        Command("check main.sy"),
        Command("check broken.sy", "n errors", status=2),
        Command("test tests.sy", "n tests"),
        Command("test --update grid.transcript", "60 turns"),
        Command("repl", "n / 5 inputs", dialogue=[(typing, "")]),
        Command("new project{run}", growth="1"),
        Command("fmt --check tests.sy"),
        Command("doc main.sy"),
        Command("build main.sy -o main.syb"),
        Command("run main.syb"),
        Command("disasm main.syb"),
        Command("build listing.dasm -o again.syb", "that listing"),
        Command("map grid.sy -o map.svg"),
        Command("publish grid.sy -o site"),
        Command("debug main.sy", "to a breakpoint", dialogue=[(f"b {size + 3}\nc\np total\nq\n", "")]),
        Command("dap", "to a breakpoint", dialogue=debugging),
        Command("lsp", "to the first diagnostics", dialogue=editing),
        Command("completions bash", growth="1"),
    ]


def processor_seconds(command: Command, folder: Path, run: int) -> float:
    arguments = command.arguments.format(run=run).split()
    errors = folder / "errors"
    with errors.open("wb") as stderr:
        pipe = subprocess.PIPE
        process = subprocess.Popen([SYMBEL, *arguments], cwd=folder, stdin=pipe, stdout=pipe, stderr=stderr)
    assert process.stdin and process.stdout
    for message, awaited in command.dialogue:
        process.stdin.write(message.encode())
        process.stdin.flush()
        output = b""
        while awaited.encode() not in output:
            chunk = os.read(process.stdout.fileno(), 1 << 16)
            assert chunk, f"{arguments} ended before {awaited}: {errors.read_text():.500}"
            output += chunk
    process.stdin.close()
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == command.status, (
        f"{arguments}: {process.returncode}, {errors.read_text():.500}"
    )
    if arguments[0] == "disasm":
        (folder / "listing.dasm").write_bytes(printed)
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path, size: int, keep: str) -> Iterator[str]:
    commands = prepare(folder, size)
    listed = subprocess.check_output([SYMBEL, "--help"], text=True)
    missing = set(re.findall(r"^  ([a-z]+) ", listed, re.MULTILINE)) - {"help"}
    missing -= {command.arguments.split()[0] for command in commands}
    assert not missing, f"no row times {missing}"
    for command in commands:
        label = command.arguments.format(run="") + (f": {command.remark}" if command.remark else "")
        if keep not in label:
            continue
        times: list[float] = []
        while len(times) < RUNS and sum(times) < MOST_SECONDS:
            times.append(processor_seconds(command, folder, len(times)))
        yield f"Commands\t{label}\t{command.growth}\tsymbel\t{min(times) * 1e9}"
