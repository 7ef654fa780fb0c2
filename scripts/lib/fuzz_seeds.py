#!/usr/bin/env python3
"""Usage: fuzz_seeds.py TARGET FOLDER. Starts a fuzzer's corpus from the samples and the tests' data."""

import hashlib
import io
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LONGEST = 6000


def files(*patterns: str) -> Iterator[bytes]:
    for folder in ("kernels", "tests/data"):
        for pattern in patterns:
            for path in sorted((ROOT / folder).rglob(pattern)):
                yield path.read_bytes()


def npy(description: str, shape: str, size: int, fortran: bool = False) -> bytes:
    header = f"{{'descr': {description}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(range(size))


def data() -> Iterator[bytes]:
    arrays = [
        npy("'<f4'", "(2, 3)", 24),
        npy("'>i2'", "(3, 2, 1)", 12, fortran=True),
        npy("[('x', '<f8'), ('', '|V2'), ('id', '|i1', (2,))]", "(6,)", 72),
    ]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("x.npy", arrays[0])
    texts = [
        'x,id\n1.5,2\n"3",-4e2\n0x10,nan\n',
        "# a\n1,5;2,5;3\n4;5;6\n",
        "[[1, 2, 3],\n [4, 5, 6]]",
        "2 3\n1 2 3\n4 5 6",
    ]
    bodies = [*arrays, archive.getvalue(), *(text.encode() for text in texts), texts[0].encode("utf-16")]
    for choice in range(0, 256, 3):
        for body in bodies:
            yield bytes([choice, choice * 7 % 256]) + body
    for body in files("*.npy"):
        yield b"\0\0" + body
    for body in files("*.csv", "*.txt"):
        yield b"\5\0" + body[:400]


def source() -> Iterator[bytes]:
    yield from files("*.cu", "*.cuh")
    yield b".version 8.0\n.target sm_80\n.visible .entry k(.param .u64 p, .param .u32 n) { ld.param.u64 %rd1, [p]; }"


def experiment() -> Iterator[bytes]:
    yield from files("*.toml", "story.md")
    yield b"ceil_div(n, 256) * min(i, 3) % (a << 2) - (n > 1 && !b ? -1 : 0x10)"
    for page in sorted((ROOT / "docs").glob("*.md")):
        for block in re.findall(rb"```toml\n(.*?)```", page.read_bytes(), re.DOTALL):
            yield block
            yield b'format = 1\nsource = "a.cu"\n' + block + b'\n[[launch]]\nkernel = "k"\n'


def compiled_ptx() -> Iterator[bytes]:
    """What launchlab compiles from the samples, taken from a cache of its own."""
    with tempfile.TemporaryDirectory() as cache:
        for path in sorted((ROOT / "tests/data/cases/programs").glob("*/*.toml"))[::2]:
            command = [str(ROOT / "build/bin/launchlab"), "check", str(path), "--device", "sm_90"]
            subprocess.run(command, env={**os.environ, "XDG_CACHE_HOME": cache}, capture_output=True, check=False)
        for entry in Path(cache).glob("launchlab/programs/*"):
            if found := re.search(rb"\.version[\t\n -~]*\n}\n", entry.read_bytes()):
                yield re.sub(rb"\s*\n\s*", b"\n", re.sub(rb"//.*", b"", found[0]))


def modern_statements() -> Iterator[bytes]:
    """A small kernel around each distinct instruction of the modern cases and of Triton's kernels."""
    modules = list(files("*.ptx"))
    sources = [
        *(ROOT / "tests/data/cases/modern").glob("*/program.cu"),
        *(ROOT / "tests/data/programs").glob("texture_m*.cu"),
    ]
    for path in [*sources, ROOT / "tests/data/programs/bulk_forms.cu", ROOT / "tests/data/arithmetic/tensor_forms.cu"]:
        with tempfile.NamedTemporaryFile(suffix=".ptx") as module:
            command = ["nvcc", "-std=c++20", "-arch=sm_90a", "-rdc=true", "-ptx", str(path), "-o", module.name]
            subprocess.run(command, capture_output=True, check=True)
            modules.append(Path(module.name).read_bytes())
    by_name = {
        found[1]: found[0] for module in modules for found in re.finditer(rb"\b([a-z]\w*\.[\w.:]+)\s[^;]*;", module)
    }
    head = (
        b".version 8.7\n.target sm_90a\n.entry k() {\n.shared .align 16 .b8 s[64];\n.reg .pred %p<999>;\n"
        b".reg .b16 %rs<999>;\n.reg .b32 %r<9999>, %f<9999>;\n.reg .b64 %rd<9999>, %fd<999>;\n"
    )
    for statement in by_name.values():
        yield head + statement + b"\n}"


def ptx() -> Iterator[bytes]:
    head = b".version 8.0\n.target sm_90\n.global .u32 g[2] = {1, 2};\n.entry k(.param .u64 p) {\n.reg .b64 %r<9>;\n"
    lines = [line.split(b"\t")[0] for line in (ROOT / "tests/data/arithmetic/h100.txt").read_bytes().splitlines()]
    for first in range(0, len(lines), 8):
        yield head + re.sub(rb"%(\d)", rb"%r\1", b"\n".join(lines[first : first + 8])) + b"\n}"
    yield from modern_statements()
    for module in compiled_ptx():
        yield module
        yield module[: module.rfind(b";", 0, 2500) + 1] + b"\n}"


def worker() -> Iterator[bytes]:
    for choice in range(24):
        yield bytes([choice])
        yield bytes([choice, choice * 9, 0, 0, 0])
    yield b"\27llab\7\0\0\0\2\0\0\0\0\0\0\0ax"


def main() -> None:
    target, folder = sys.argv[1], Path(sys.argv[2])
    seeds = list({"data": data, "source": source, "experiment": experiment, "ptx": ptx, "worker": worker}[target]())
    seeds += [path.read_bytes() for path in (ROOT / "tests/data/fuzz" / target).glob("*")]
    folder.mkdir(parents=True)
    for seed in seeds:
        if len(seed) <= LONGEST:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
