__global__ void matvec(float* y, const float* matrix, const float* x, int n) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = thread / LANES;
  float sum = 0;
  for (int k = thread % LANES; k < n; k += LANES) sum += matrix[size_t(row) * n + k] * x[k];
  for (int reach = LANES / 2; reach > 0; reach /= 2) sum += __shfl_xor_sync(0xffffffff, sum, reach);
  if (thread % LANES == 0) y[row] = sum;
}
