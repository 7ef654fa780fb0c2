__global__ void diffuse(float* out, const float* in, int n, int slices) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int first = max(int(blockIdx.z) * slices, 1);
  const int end = min(int(blockIdx.z + 1) * slices, n - 1);
  for (int z = first; z < end; ++z) {
    const int at = (z * n + y) * n + x;
    out[at] = 0.4f * in[at] + 0.1f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]);
  }
}
