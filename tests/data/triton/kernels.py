"""Running this file writes the PTX and the data beside it. It needs NumPy and Triton 3.6, and no GPU."""
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    a = tl.load(x + at, mask=at < n)
    b = tl.load(y + at)  # It lacks its mask.
    tl.store(out + at, a + b, mask=at < n)


@triton.jit
def softmax(x, out, total, columns):
    at = tl.program_id(0) * columns + tl.arange(0, 256)
    inside = tl.arange(0, 256) < columns
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    raised = tl.exp(row - tl.max(row))
    tl.store(out + at, raised / tl.sum(raised), mask=inside)
    tl.store(total + tl.program_id(0), tl.load(total + tl.program_id(0)) + 1)


@triton.jit
def matmul(a, b, c, m, n, k):
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [16, 16])
    total = tl.zeros((64, 16), dtype=tl.float32)
    for step in range(0, k, 16):
        total = tl.dot(a.load([0, step]), right.load([step, tl.program_id(0) * 16]), total)
    rows = tl.arange(0, 64)[:, None]
    tl.store(c + rows * n + tl.program_id(0) * 16 + tl.arange(0, 16)[None, :], total, mask=rows < m)


if __name__ == "__main__":
    import pathlib
    import re

    import numpy as np
    from triton.backends.compiler import GPUTarget

    here = pathlib.Path(__file__).parent
    for kernel, types in [(add, "*fp32 *fp32 *fp32 i32"), (softmax, "*fp32 *fp32 *fp32 i32"),
                          (matmul, "tensordesc<fp16[64,16]> *fp16 *fp32 i32 i32 i32")]:
        source = triton.compiler.ASTSource(kernel, dict(zip(kernel.arg_names, types.split())))
        built = triton.compile(source, GPUTarget("cuda", 90, 32))
        ptx = built.asm["ptx"].split("\t.section")[0]
        ptx = re.sub(r'"[^"]*(/triton/language/)', r'"site-packages\1', ptx)
        ptx = re.sub(r'"[^"]*kernels.py"', '"/elsewhere/kernels.py"', ptx)
        (here / f"{kernel.__name__}.ptx").write_text(re.sub(r"\t// (begin|end) inline asm\n", "", ptx))
        print(kernel.__name__, "needs", built.metadata.shared, "bytes of shared memory")

    random = np.random.default_rng(1)
    x = random.normal(size=(3, 200)).astype("f4")
    a, b = (random.integers(-4, 5, shape).astype("f2") for shape in [(40, 72), (72, 32)])
    np.savez_compressed(here / "data.npz", x=x, softmax=np.exp(x) / np.exp(x).sum(1, keepdims=True), a=a, b=b,
                        c=a.astype("f4") @ b.astype("f4"))
