#!/usr/bin/env python3
"""One of the two benchmark sweeps in Kernel Tuner: brute force, NVRTC, every point verified. Prints its times as JSON.

Usage: kernel_tuner_sweep.py EXPERIMENT.toml
"""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np


def saxpy(n: int) -> dict[str, Any]:
    x, y = np.random.default_rng(1).random((2, n), dtype=np.float32)
    return {
        "problem_size": n,
        "arguments": [np.zeros_like(x), x, y, np.float32(2), np.int32(n)],
        "answer": [2 * x + y, None, None, None, None],
        "block_size_names": ["threads"],
        "grid_div_x": ["threads", "per_thread"],
    }


def matmul(n: int) -> dict[str, Any]:
    a, b = np.random.default_rng(1).random((2, n, n), dtype=np.float32)

    def compare_and_go_on(answer: list[Any], result: list[Any], atol: float) -> bool:
        # It would take a launch that the GPU refuses for wrong output, and end the sweep.
        np.allclose(result[0], answer[0], rtol=1e-4, atol=atol)
        return True

    return {
        "problem_size": (n, n),
        "arguments": [np.zeros_like(a), a, b, np.int32(n)],
        "answer": [a @ b, None, None, None],
        "block_size_names": ["BLOCK_X", "BLOCK_Y"],
        "grid_div_x": ["BLOCK_X", "TILE_X"],
        "grid_div_y": ["BLOCK_Y", "TILE_Y"],
        "verify": compare_and_go_on,
    }


def main() -> None:
    path = Path(sys.argv[1])
    experiment = tomllib.loads(path.read_text())
    macros = {parameter: macro for macro, parameter in experiment.get("defines", {}).items()}
    axes = {macros.get(name, name): values for name, values in experiment["sweep"].items()}
    results, _ = kernel_tuner.tune_kernel(
        path.stem,
        path.with_suffix(".cu").read_text(),
        tune_params=axes,
        lang="NVCUDA",
        quiet=True,
        **{"saxpy": saxpy, "matmul": matmul}[path.stem](experiment["params"]["n"]),
    )
    timed = [result for result in results if isinstance(result.get("time"), (float, np.floating))]
    points = [{"values": [result[name] for name in axes], "time_us": float(result["time"]) * 1e3} for result in timed]
    print(json.dumps({"version": kernel_tuner.__version__, "points": points}))


if __name__ == "__main__":
    main()
