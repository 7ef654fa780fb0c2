__constant__ float weights[TAPS] = {0.25f, 0.5f, 0.25f};

__global__ void fir(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int tap = 0; tap < TAPS; ++tap) sum += weights[tap] * in[i + tap];
  out[i] = sum;
}
