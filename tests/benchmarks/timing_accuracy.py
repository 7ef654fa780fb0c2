#!/usr/bin/env python3
"""Compare launchlab's kernel times with one another and with Nsight Compute. Needs a GPU and ncu.

Usage: timing_accuracy.py PATH/TO/bin/launchlab
"""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

RUNS = 5
PROFILED_LAUNCHES = 12


def launchlab_time(command: list[str], kernel: str) -> tuple[float, str]:
    answer = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
    return next(launch["time_us"] for launch in answer["launches"] if launch["kernel"] == kernel), answer["device"]


def ncu_time(command: list[str], kernel: str, skip: int) -> float:
    profiler = ["ncu", "--clock-control", "none", "--cache-control", "none", "--target-processes", "all", "--csv"]
    profiler += ["--metrics", "gpu__time_duration.sum", "--print-units", "base", "--kernel-name", kernel]
    profiler += ["--launch-skip", str(skip), "--launch-count", str(PROFILED_LAUNCHES)]
    output = subprocess.run(profiler + command, capture_output=True, text=True, check=True).stdout
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return statistics.median(float(row["Metric Value"].replace(",", "")) / 1000 for row in rows)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    data = program.parent.parent / "share/launchlab/test-data/benchmarks"
    cases = [
        ("saxpy", [str(data / "saxpy.toml"), "--set", "n=6000000"]),
        ("saxpy", [str(data / "saxpy.toml")]),
        ("matmul", [str(data / "matmul.toml"), "--set", "n=512"]),
        ("matmul", [str(data / "matmul.toml")]),
        ("smooth", ["volume/fixed"]),
        ("viterbi", ["viterbi/fixed"]),
    ]
    print(f"| Experiment | Median of {RUNS} runs | Their range | ncu | Difference | Within 3 µs + 5% |")
    for kernel, arguments in cases:
        command = [str(program), "run", *arguments]
        times, devices = zip(*(launchlab_time(command, kernel) for _ in range(RUNS)), strict=True)
        ours = statistics.median(times)
        theirs = ncu_time(command, kernel, skip=1)
        print(
            f"| {' '.join([Path(arguments[0]).name if '.' in arguments[0] else arguments[0], *arguments[1:]])} "
            f"| {ours:.1f} µs | {(max(times) - min(times)) / ours:.2%} | {theirs:.1f} µs | {ours - theirs:+.1f} µs "
            f"| {'yes' if abs(ours - theirs) <= 3 + 0.05 * theirs else 'NO'} |",
            flush=True,
        )
    print(devices[0])


if __name__ == "__main__":
    main()
