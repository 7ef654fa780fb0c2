__global__ void top_k(float* out, const float* in, int n, int length) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float best[KEPT] = {};
  int least = 0;
  for (int k = 0; k < length; ++k) {
    const float value = in[k * n + row];
    if (value <= best[least]) continue;
    best[least] = value;
    for (int i = 0; i < KEPT; ++i)
      if (best[i] < best[least]) least = i;
  }
  out[row] = best[least];
}
