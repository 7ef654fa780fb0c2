#!/usr/bin/env python3
"""Time the simulator beside Oclgrind (Debian's oclgrind package) on a tiled matrix multiply, as whole processes.

Usage: simulator_speed.py PATH/TO/bin/launchlab
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

OCLGRIND_SIZE = 128


def measure(command: list[str], folder: Path, runs: int) -> tuple[float, float]:
    """Return the median seconds, and the peak megabytes of the process or any child."""
    seconds, megabytes = [], []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed")
        seconds.append(time.perf_counter() - start)
        megabytes.append(usage.ru_maxrss * 1024 / 1e6)
    return statistics.median(seconds), max(megabytes)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    folder = program.parent.parent / "share/launchlab/test-data/benchmarks"

    def simulate(size: int, flags: list[str], runs: int) -> tuple[float, float]:
        return measure(
            [str(program), "run", "tiled.toml", "--on", "sim", "--no-timing", "--set", f"n={size}", *flags],
            folder,
            runs,
        )

    simulate(16, [], 1)  # fills the compile cache
    for checks, ours, theirs in [("on", [], ["--data-races", "--uninitialized"]), ("off", ["--no-checks"], [])]:
        rate = 512**3 / simulate(512, ours, 5)[0] / 1e6
        peer = OCLGRIND_SIZE**3 / measure(["oclgrind-kernel", *theirs, "tiled.sim"], folder, 3)[0] / 1e6
        print(f"Checks {checks}: {rate:.0f} million multiply-adds a second; Oclgrind {peer:.2f}; {rate / peer:.0f}x")
    small, _ = simulate(512, [], 3)
    large, megabytes = simulate(1104, [], 1)
    print(f"{(1104 / 512) ** 3:.1f} times the work takes {large / small:.1f} times as long")
    print(f"Peak memory {megabytes:.0f} MB for {3 * 4 * 1104**2 / 1e6:.1f} MB of buffers")


if __name__ == "__main__":
    main()
