__global__ void triad(double* a, const double* b, const double* c, double scale, size_t n) {
  const size_t step = size_t(gridDim.x) * blockDim.x;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += step) a[i] = b[i] + scale * c[i];
}
