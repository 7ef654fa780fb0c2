#include <cooperative_groups.h>

__global__ void relax(float* from, float* to, int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (int i = 1 + blockIdx.x * blockDim.x + threadIdx.x; i < n - 1; i += gridDim.x * blockDim.x)
      to[i] = 0.5f * from[i] + 0.25f * (from[i - 1] + from[i + 1]);
    cooperative_groups::this_grid().sync();
    float* const written = to;
    to = from;
    from = written;
  }
}
