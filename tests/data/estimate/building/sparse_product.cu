__global__ void sparse_product(float* y, const float* values, const int* columns, const float* x, int n, int byRow) {
  constexpr int length = 24;
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int k = 0; k < length; ++k) {
    const int at = byRow ? row * length + k : k * n + row;
    sum += values[at] * x[(row + columns[at]) % n];
  }
  y[row] = sum;
}
