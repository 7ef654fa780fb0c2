// The rows' pitch decides how many lanes meet in a bank.
__global__ void row_filter(float* out, const float* in, int pitch, int rounds) {
  extern __shared__ float rows[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float* const row = rows + threadIdx.x * pitch;
  const float seed = in[i];
  for (int k = 0; k < 16; ++k) row[k] = seed + k;
  float state = 0;
  for (int round = 0; round < rounds; ++round) {
    const int k = (round * 5) & 15;
    state = 0.5f * state + row[k];
    row[(k + 3) & 15] = state * 0.25f;
  }
  out[i] = state;
}
