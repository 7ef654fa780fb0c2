"""Usage: with_cupy.py [N]"""

import sys

import cupy

SOURCE = r"""
extern "C" __global__ void smooth(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 0.5f * in[i] + 0.25f * (in[max(i - 1, 0)] + in[min(i + 1, n - 1)]);
}
"""

n = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
values = cupy.sin(cupy.arange(n, dtype=cupy.float32))
out = cupy.zeros_like(values)
cupy.RawKernel(SOURCE, "smooth")(((n + 31) // 32,), (32,), (out, values, cupy.int32(n)))
print(out[1])
