__global__ void tridiagonal(double* x, const double* right, int n) {
  const int system = blockIdx.x * blockDim.x + threadIdx.x;
  if (system >= n) return;
  double upper[SIZE], value[SIZE];
  upper[0] = 0.25;
  value[0] = right[system] / 4;
#pragma unroll 1
  for (int k = 1; k < SIZE; ++k) {
    upper[k] = 1 / (4 - upper[k - 1]);
    value[k] = (right[k * n + system] - value[k - 1]) * upper[k];
  }
  double next = 0;
#pragma unroll 1
  for (int k = SIZE - 1; k >= 0; --k) x[k * n + system] = next = value[k] - upper[k] * next;
}
