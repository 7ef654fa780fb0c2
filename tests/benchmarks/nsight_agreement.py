#!/usr/bin/env python3
"""Compare the estimate's bottlenecks and counts with Nsight Compute's counters, and print the table of
tests/data/h100/README.md.

Usage: nsight_agreement.py PATH/TO/bin/launchlab [--record FILE.csv]
It reads the counters recorded on an H100. With --record, it takes them afresh, which needs a GPU and ncu.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
RECORDED = DATA / "h100/counters.csv"
LAUNCHES = [
    ("saxpy", "benchmarks/saxpy.toml"),
    ("transposeNaive", "transpose/naive"),
    ("transposeTiled", "transpose/bank-conflicts"),
    ("sumNeighbours", "reduction/divergent"),
    ("multiply", "matmul/naive"),
    ("multiply", "matmul/tiled"),
    ("multiply", "matmul/fixed"),
    ("multiply", "matmul/capped"),
    ("checksum", "estimate/held-out/checksum.toml --set words=64"),
    ("series", "estimate/held-out/series.toml --set terms=1000"),
    ("oscillators", "estimate/spills-held-out/oscillators.toml"),
    ("line_sums", "estimate/building/line_sums.toml --set by_row=0 --set lines=4096"),
]
PERCENT = ".avg.pct_of_peak_sustained_elapsed"
PARTS = {
    "memory": "gpu__dram_throughput",
    "l2": "lts__throughput",
    "l1": "l1tex__throughput",
    "issue": "sm__issue_active",
    "fp32": "sm__pipe_fma_cycles_active",
    "integer": "sm__pipe_alu_cycles_active",
    "fp64": "sm__pipe_fp64_cycles_active",
    "special": "sm__inst_executed_pipe_xu",
}
COUNTS = {
    "sectors": ["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"],
    "bank_conflicts": ["derived__memory_l1_wavefronts_shared_excessive"],
}
# Below this, Nsight Compute itself blames latency.
LEAST_BUSY = 60


def words_of(launch: str) -> list[str]:
    experiment, *flags = launch.split()
    return [str(DATA / experiment) if experiment.endswith(".toml") else experiment, *flags]


def figures_in(output: str) -> dict[str, float]:
    row = list(csv.DictReader(output[output.index('"ID"') :].splitlines()))[1]
    figures = {part: round(float(row[name + PERCENT]), 1) for part, name in PARTS.items()}
    return figures | {count: sum(int(row[name].replace(",", "")) for name in names) for count, names in COUNTS.items()}


def record(program: str, path: str) -> None:
    with Path(path).open("w") as file:
        table = csv.DictWriter(file, ["launch", *PARTS, *COUNTS], lineterminator="\n")
        table.writeheader()
        for kernel, launch in LAUNCHES:
            command = ["ncu", "--clock-control", "none", "--cache-control", "none", "--set", "full", "--page", "raw"]
            command += ["--csv", "--print-units", "base", "-k", kernel, "-c", "1", "--target-processes", "all"]
            command += [program, "run", *words_of(launch), "--no-timing", "--no-checks"]
            output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            table.writerow({"launch": launch, **figures_in(output)})


def compare(program: str) -> None:
    print("| Launch | Busiest by the counters | Named | Sectors | Bank conflicts |")
    print("| --- " * 5 + "|")
    with RECORDED.open() as file:
        for row in csv.DictReader(file):
            command = [program, "run", *words_of(row["launch"]), "--estimate", "--device", "h100sxm", "--json"]
            why = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["launches"][0]["why"]
            percent, busiest = max((float(row[part]), part) for part in PARTS)
            agrees = why["part"] == (busiest if percent >= LEAST_BUSY else None)
            named = why["bottleneck"] + (f" ({why['part']})" if why["part"] else "")
            counts = [
                f"{why[count] / float(row[count]) - 1:+.1%}" if float(row[count]) else f"{why[count]:.0f} for 0"
                for count in COUNTS
            ]
            name = row["launch"].split()[0].removesuffix(".toml")
            name = Path(name).name if ".toml" in row["launch"] else name
            cells = [f"`{name}`", f"{busiest}, {percent:.0f}%", named if agrees else f"**{named}**", *counts]
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    if "--record" in sys.argv:
        record(sys.argv[1], sys.argv[-1])
    else:
        compare(sys.argv[1])
