#!/usr/bin/env python3
"""Time the saxpy and matmul sweeps beside Kernel Tuner, as whole processes with cold caches. Needs a GPU.

Usage: sweep_speed.py PATH/TO/bin/launchlab [--alone]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RUNS = 3
RIVALS = 5


def run_cold(command: list[str]) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "XDG_CACHE_HOME": cache, "CUDA_CACHE_DISABLE": "1"}
        start = time.perf_counter()
        output = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True).stdout
        return time.perf_counter() - start, json.loads(output[output.index(b"{") :])


def time_again(program: str, experiment: str, names: list[str], values: tuple[int, ...]) -> float:
    flags = [f"--set={name}={value}" for name, value in zip(names, values, strict=True)]
    output = subprocess.run([program, "run", experiment, "--json", *flags], stdout=subprocess.PIPE, check=True).stdout
    return float(json.loads(output)["launches"][0]["time_us"])


def fastest(times: dict[tuple[int, ...], float], count: int) -> list[tuple[int, ...]]:
    return sorted(times, key=lambda values: times[values])[:count]


def compare(program: str, experiment: str, alone: bool) -> None:
    runs = [run_cold([program, "sweep", experiment, "--on", "gpu", "--json"]) for _ in range(RUNS)]
    seconds = statistics.median(seconds for seconds, _ in runs)
    sweep = runs[-1][1]
    timed = [point for point in sweep["points"] if point["status"] == "ok"]
    verified = sum(point["verified"] == "full" for point in timed)
    print(f"{Path(experiment).name} on {sweep['device']}: {len(timed)} of {len(sweep['points'])} points launch")
    print(f"  launchlab: {seconds:.2f} s of {[round(seconds, 2) for seconds, _ in runs]}, {verified} verified")
    picks = {tuple(answer["best"]["values"].values()) for _, answer in runs}
    ours = {tuple(point["values"].values()): point["time_us"] for point in timed}
    rivals = fastest(ours, RIVALS)
    if not alone:
        peer_seconds, peer = run_cold(
            [sys.executable, str(Path(__file__).parent / "kernel_tuner_sweep.py"), experiment]
        )
        print(f"  Kernel Tuner {peer['version']}: {peer_seconds:.1f} s, {len(peer['points'])} points timed")
        print(f"  ratio: {peer_seconds / seconds:.1f}")
        theirs = {tuple(point["values"]): point["time_us"] for point in peer["points"]}
        # It also gives a time, and the shortest, for launches that the GPU refused.
        rivals += fastest({values: time for values, time in theirs.items() if values in ours}, 2)
    again = {values: time_again(program, experiment, list(timed[0]["values"]), values) for values in {*picks, *rivals}}
    for pick in picks:
        behind = again[pick] / min(again.values()) - 1
        print(f"  pick {pick}, timed again: {again[pick]:.1f} µs, {behind:.2%} off the best")


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    for name in ("saxpy.toml", "matmul.toml"):
        compare(
            str(program),
            str(program.parent.parent / "share/launchlab/test-data/benchmarks" / name),
            "--alone" in sys.argv,
        )


if __name__ == "__main__":
    main()
