__global__ void max_pool(float* out, const float* in, int n, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  float most = 0;
  for (int dy = 0; dy < side; ++dy)
    for (int dx = 0; dx < side; ++dx) most = fmaxf(most, in[(y * side + dy) * n + x * side + dx]);
  out[y * (n / side) + x] = most;
}
