#!/usr/bin/env python3
"""Record what cuda-gdb shows of tests/data/debugger/kernels.cu, for the debugger's tests. It needs a GPU.

Usage: record_cuda_gdb.py > tests/data/debugger/cuda-gdb.json
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "kernels.cu"
KERNELS = ["blur", "collatz", "tiles", "spans", "recurse"]
SPAN = "span.first span.last span.weights[0] span.weights[1]"
# Kernel, the comment on the line, visit, block, warp, and the variables to print.
STOPS = [
    ("blur", "SUM", 1, 0, 0, "x dx xx sum w"),
    ("blur", "SUM", 3, 1, 1, "x dx xx sum w"),
    ("blur", "SUM", 2, 2, 0, "x dx xx sum w"),
    ("blur", "CLAMP", 1, 0, 0, "value limit"),
    ("blur", "CLAMP", 3, 2, 0, "value limit"),
    ("blur", "SQUARE", 2, 1, 0, "base product"),
    ("blur", "MEAN", 1, 2, 0, "x sum w"),
    ("collatz", "ODD", 1, 0, 0, "value rounds"),
    ("collatz", "EVEN", 1, 1, 1, "value rounds"),
    ("collatz", "ODD", 9, 0, 1, "value rounds"),
    ("collatz", "EVEN", 30, 2, 0, "value rounds"),
    ("collatz", "ODD", 20, 2, 1, "value rounds"),
    ("collatz", "ROUNDS", 1, 1, 0, "rounds"),
    ("collatz", "ROUNDS", 1, 2, 1, "rounds"),
    ("tiles", "FILL", 1, 0, 0, "row column total first"),
    ("tiles", "FILL", 2, 0, 1, "row column total first"),
    ("tiles", "TOTAL", 3, 1, 0, "row column total first k other"),
    ("tiles", "TOTAL", 8, 2, 1, "row column total first k other"),
    ("tiles", "RESULT", 1, 1, 1, "total"),
    ("spans", "SPAN", 1, 0, 0, f"i {SPAN} counts[0] counts[1] counts[2]"),
    ("spans", "WIDEN", 1, 1, 1, f"by {SPAN}"),
    ("spans", "SPANNED", 1, 2, 1, f"i w {SPAN} pair.x pair.y counts[1]"),
    ("recurse", "RETURNED", 1, 0, 0, "own below"),
    ("recurse", "RECURSED", 1, 1, 0, "letter total"),
    ("recurse", "RECURSED", 1, 2, 1, "letter total"),
]


def record(program: Path, stop: tuple[str, str, int, int, int, str]) -> dict[str, object]:
    kernel, comment, visit, block, warp, names = stop
    line = next(i for i, text in enumerate(SOURCE.read_text().splitlines(), 1) if text.endswith(f"// {comment}"))
    commands = [
        # A condition can name blockIdx only once a kernel runs.
        f"tbreak {kernel}",
        "run",
        f"break kernels.cu:{line} if blockIdx.x == {block} && threadIdx.x / 32 == {warp}",
        *["continue"] * visit,
        "info cuda lanes",
    ]
    for lane in range(32):
        commands += [f"cuda block {block} thread {32 * warp + lane}", f"echo @lane {lane}\\n"]
        for name in names.split():
            commands += [f"echo @{name}=", f"output ({name}) + 0.0", "echo \\n"]
    words = [word for command in commands for word in ("-ex", command)]
    output = subprocess.run(
        ["cuda-gdb", "-q", "-batch", *words, str(program)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    active = {int(lane) for lane in re.findall(r"^\*? +(\d+) +active ", output, re.MULTILINE)}
    values: dict[str, list[float | None]] = {name: [None] * 32 for name in names.split()}
    for lane, part in enumerate(output.split("@lane ")[1:]):
        for name, number in re.findall(r"^@(\S+?)=(-?[\d.e+-]+)$", part, re.MULTILINE):
            values[name][lane] = float(number) if lane in active else None
    if not active:
        raise SystemExit(f"{stop} was not reached:\n{output[:3000]}")
    return {"launch": KERNELS.index(kernel), "line": line, "visit": visit, "block": block, "warp": warp, "values": values}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "kernels"
        subprocess.run(["nvcc", "-G", "-g", "-arch=native", str(SOURCE), "-o", str(program)], check=True)
        stops = [json.dumps(record(program, stop)) for stop in STOPS]
    print("[\n" + ",\n".join(stops) + "\n]")


if __name__ == "__main__":
    main()
