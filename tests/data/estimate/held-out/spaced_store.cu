__global__ void spaced_store(float* out, const float* in, int n, int stride) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[size_t(i) * stride] = 2 * in[i];
}
