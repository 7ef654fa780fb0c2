#!/usr/bin/env python3
"""Compare estimated sweeps with the times recorded on an H100, and print the tables in tests/data/estimate/README.md.

Usage: estimate_accuracy.py PATH/TO/bin/launchlab [--points] SET_OR_KERNEL...
A set is a folder of tests/data/estimate, such as held-out. With --points, every point is listed too.
"""

import csv
import itertools
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDED = Path(__file__).resolve().parent.parent / "data/estimate"
SUFFIX = ".h100.csv"
FIGURES = "Twofold pairs in order | Estimated best | Median error | Worst error"


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return [row for row in csv.DictReader(file) if row["time_us"]]


def estimate(program: str, recording: Path) -> list[dict[str, str]]:
    name = recording.name.removesuffix(SUFFIX)
    beside = recording.with_name(f"{name}.toml")
    experiment = str(beside) if beside.exists() else f"{name}/fixed"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "sweep.csv"
        command = [program, "sweep", experiment, "--estimate", "--device", "h100sxm", "--output", str(output)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return read_rows(output)


def ranks(values: list[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def describe(measured: list[float], estimated: list[float]) -> str:
    errors = [abs(guess / truth - 1) for truth, guess in zip(measured, estimated, strict=True)]
    pairs = itertools.permutations(zip(measured, estimated, strict=True), 2)
    ordered = [slow[1] > fast[1] for slow, fast in pairs if slow[0] >= 2 * fast[0]]
    correlation = statistics.correlation(ranks(measured), ranks(estimated)) if len(set(estimated)) > 1 else 0
    # Among points that the estimate cannot tell apart, take the worst.
    chosen = max(truth for truth, guess in zip(measured, estimated, strict=True) if guess == min(estimated))
    cells = [
        f"{len(measured)}",
        f"{max(measured) / min(measured):.1f}",
        f"{correlation:.2f}",
        f"{sum(ordered) / len(ordered):.1%}" if ordered else "none",
        f"+{chosen / min(measured) - 1:.0%}",
        f"{statistics.median(errors):.0%}",
        f"{max(errors):.0%}",
    ]
    return " | ".join(cells)


def main() -> None:
    program, *wanted = [argument for argument in sys.argv[1:] if argument != "--points"]
    print(f"| Kernel | Points | Slowest ÷ fastest | Rank correlation | {FIGURES} |")
    print("| --- " * 8 + "|")
    for recording in sorted(RECORDED.glob(f"*/*{SUFFIX}")):
        name = recording.name.removesuffix(SUFFIX)
        if name not in wanted and recording.parent.name not in wanted:
            continue
        truths = read_rows(recording)
        axes = [column for column in truths[0] if column != "time_us"]
        by_point = {tuple(row[axis] for axis in axes): row for row in estimate(program, recording)}
        guesses = [by_point[tuple(row[axis] for axis in axes)] for row in truths]
        measured = [float(row["time_us"]) for row in truths]
        estimated = [float(row["time_us"]) for row in guesses]
        print(f"| `{name}` | {describe(measured, estimated)} |", flush=True)
        if "--points" in sys.argv:
            for row, truth, guess in zip(guesses, measured, estimated, strict=True):
                point = " ".join(f"{axis}={row[axis]}" for axis in axes)
                print(f"    {point}: {truth:.1f} {guess:.1f} {guess / truth:.2f} {row['bottleneck']}")


if __name__ == "__main__":
    main()
