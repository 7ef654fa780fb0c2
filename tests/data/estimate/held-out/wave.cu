__global__ void wave(double* next, const double* now, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z + 2;
  if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
  const int at = (z * n + y) * n + x;
  const auto ring = [&](int r) {
    return now[at - r] + now[at + r] + now[at - r * n] + now[at + r * n] + now[at - r * n * n] + now[at + r * n * n];
  };
  next[at] = 1.25 * now[at] - next[at] + 0.133 * ring(1) - 0.008 * ring(2);
}
