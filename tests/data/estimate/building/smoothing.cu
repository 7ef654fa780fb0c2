__global__ void smoothing(float* out, const float* in, int n, int samples) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float means[RATES] = {};
#pragma unroll 1
  for (int t = 0; t < samples; ++t) {
    float x = in[t * n + i];
#pragma unroll
    for (int k = 0; k < RATES; ++k) x = means[k] += (x - means[k]) / (2 << k % 4);
  }
#pragma unroll
  for (int k = 0; k < RATES; ++k) out[k * n + i] = means[k];
}
