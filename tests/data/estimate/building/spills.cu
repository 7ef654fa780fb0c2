__global__ void spills(float* out, const float* in, int steps) {
  __shared__ float s[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) s[i] = in[i];
  __syncthreads();
  float acc[12][12] = {};
  for (int k = 0; k < steps; ++k) {
    float a[12], b[12];
#pragma unroll
    for (int i = 0; i < 12; ++i) {
      a[i] = s[(k & 31) * 16 + i];
      b[i] = s[512 + threadIdx.x + i * 32 + (k & 7)];
    }
#pragma unroll
    for (int i = 0; i < 144; ++i) acc[i / 12][i % 12] += a[i / 12] * b[i % 12];
  }
#pragma unroll
  for (int i = 0; i < 144; ++i) out[(blockIdx.x * 144 + i) * 128 + threadIdx.x] = acc[i / 12][i % 12];
}
