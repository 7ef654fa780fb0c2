#!/usr/bin/env python3
"""Time a whole program from its file to its verdict, beside nvcc alone, and follow memory over a million calls.

Usage: program_speed.py PATH/TO/bin/launchlab
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 7


def timed(command: list[str], cache: str) -> tuple[float, str]:
    """Return the seconds and the output of a command that must succeed."""
    start = time.perf_counter()
    environment = {**os.environ, "XDG_CACHE_HOME": cache}
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start, done.stdout


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    folder = program.parent.parent / "share/launchlab/test-data/benchmarks"
    run = [str(program), "run", "--on", "sim", "--json"]
    source = str(folder / "vector_add.cu")
    seconds: dict[str, list[float]] = {"nvcc alone": [], "cold": [], "cached": []}
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as cache:
            seconds["nvcc alone"].append(timed(["nvcc", source, "-o", f"{cache}/a.out"], cache)[0])
            seconds["cold"].append(timed([*run, source], cache)[0])
            seconds["cached"].append(timed([*run, source], cache)[0])
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times):.3f} s (median of {RUNS})")
    with tempfile.TemporaryDirectory() as cache:
        elapsed, answer = timed([*run, "--timeout", "0", str(folder / "small_calls.cu")], cache)
    early, late = json.loads(answer)["program"]["output"].split()
    print(f"a million calls: {elapsed:.1f} s; {early} KiB after 100,000, and {late} KiB at the end")


if __name__ == "__main__":
    main()
