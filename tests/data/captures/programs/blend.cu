// Usage: blend [N]. It has a __constant__ variable, a struct that holds a pointer, and two launches of one kernel.
#include <cstdio>
#include <cstdlib>
#include <vector>

__constant__ float weights[2];

struct Row {
  const float* values;
  int length;
};

__global__ void fill(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 0.25f * (i % 97);
}

__global__ void blend(float* y, Row row, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = weights[0] * y[i] + weights[1] * row.values[(i + 1) % row.length];
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1000;
  const float chosen[2] = {0.5f, 3};
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMemcpyToSymbol(weights, chosen, sizeof chosen);
  const int threads = 32;
  fill<<<(n + 255) / 256, 256>>>(x, n);
  fill<<<(n + 255) / 256, 256>>>(y, n);
  for (int round = 0; round < 2; ++round) blend<<<(n + threads - 1) / threads, threads>>>(y, {x, n}, n);
  std::vector<float> result(n);
  cudaMemcpy(result.data(), y, n * sizeof(float), cudaMemcpyDeviceToHost);
  std::printf("%g\n", result[1]);
  cudaFree(x);
  cudaFree(y);
}
