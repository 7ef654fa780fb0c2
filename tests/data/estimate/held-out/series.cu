__global__ void series(float* out, const float* amplitudes, int n, int terms) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = 6.2831853f * i / n;
  float sum = 0;
  for (int k = 0; k < terms; ++k) sum += amplitudes[k] * __sinf(k * x);
  out[i] = sum;
}
