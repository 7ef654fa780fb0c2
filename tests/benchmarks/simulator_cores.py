#!/usr/bin/env python3
"""Time two builds' simulators side by side on four kernels, as whole processes with every check on.

Usage: simulator_cores.py OTHER/bin/launchlab PATH/TO/bin/launchlab [CORES...]
"""

import os
import statistics
import sys
from pathlib import Path

from simulator_speed import measure

SIZES = {"tiled": 1024, "naive": 1024, "add": 2**25, "reduce": 2**24}
RUNS = 3


def main() -> None:
    programs = [Path(word).resolve() for word in sys.argv[1:3]]
    folder = programs[1].parent.parent / "share/launchlab/test-data/benchmarks"
    allowed = sorted(os.sched_getaffinity(0))

    def simulate(program: Path, name: str, size: int) -> tuple[float, float]:
        return measure([str(program), "run", f"{name}.toml", "--on=sim", "--no-timing", f"--set=n={size}"], folder, 1)

    for name in SIZES:
        for program in programs:
            simulate(program, name, 256)  # fills the compile cache
    for cores in [int(word) for word in sys.argv[3:]] or [len(allowed)]:
        os.sched_setaffinity(0, allowed[:cores])
        ratios = []
        for name, size in SIZES.items():
            runs = [[simulate(program, name, size) for program in programs] for _ in range(RUNS)]
            theirs, ours = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
            ratios.append(theirs / ours)
            print(
                f"{cores} cores, {name}: {theirs:.2f} s against {ours:.3f} s, {ratios[-1]:.1f}x; "
                f"{runs[0][0][1]:.0f} MB against {runs[0][1][1]:.0f} MB",
                flush=True,
            )
        print(f"{cores} cores: geometric mean {statistics.geometric_mean(ratios):.1f}x")


if __name__ == "__main__":
    main()
