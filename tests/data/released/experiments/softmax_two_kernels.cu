#include <assert.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define CUDA_CHECK(call)                                     \
  do {                                                       \
    cudaError_t e = (call);                                  \
    if (e != cudaSuccess) { puts(cudaGetErrorName(e)); exit(EXIT_FAILURE); } \
  } while (0)

static __device__ float warp_max(float v) {
  for (int d = warpSize / 2; d; d /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, d));
  return v;
}

static __global__ void row_max(float *top, const float *x, int cols) {
  assert(blockDim.x == 32);
  float v = -FLT_MAX;
  for (int c = threadIdx.x; c < cols; c += 32) v = fmaxf(v, x[blockIdx.x * cols + c]);
  v = warp_max(v);
  if (threadIdx.x == 0) top[blockIdx.x] = v;
}

__global__ void exponentiate(float *y, const float *x, const float *top, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) y[i] = expf(x[i] - top[i / cols]);
}

float *random_floats(size_t n) {
  float *p = (float *)malloc(n * sizeof(float));
  for (size_t i = 0; i < n; i++) p[i] = (float)rand() / RAND_MAX * 2 - 1;
  return p;
}

#if 0
int main() { old version, don't use
#else
int main() {
#endif
  int B = 24, C = 100;
  float *x = random_floats(B * C), *d_x, *d_y, *d_top;
  CUDA_CHECK(cudaMalloc(&d_x, B * C * sizeof(float)));
  CUDA_CHECK(cudaMalloc(&d_y, B * C * sizeof(float)));
  CUDA_CHECK(cudaMalloc(&d_top, B * sizeof(float)));
  CUDA_CHECK(cudaMemcpy(d_x, x, B * C * sizeof(float), cudaMemcpyHostToDevice));
  row_max<<<B, 32>>>(d_top, d_x, C);
  exponentiate<<<CEIL_DIV(B * C, 128), 128>>>(d_y, d_x, d_top, B, C);
  CUDA_CHECK(cudaDeviceSynchronize());
}
