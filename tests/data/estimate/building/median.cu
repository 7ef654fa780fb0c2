__global__ void median(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sorted[WINDOW];
#pragma unroll 1
  for (int k = 0; k < WINDOW; ++k) {
    const float value = in[i + k];
    int place = k;
    for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  out[i] = sorted[WINDOW / 2];
}
