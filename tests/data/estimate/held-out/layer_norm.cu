__global__ void layer_norm(float* out, const float* in, int columns) {
  const size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  float sum = 0, squares = 0;
  for (int k = lane; k < columns; k += 32) {
    const float value = in[row * columns + k];
    sum += value;
    squares += value * value;
  }
  for (int reach = 16; reach > 0; reach /= 2) {
    sum += __shfl_xor_sync(0xffffffff, sum, reach);
    squares += __shfl_xor_sync(0xffffffff, squares, reach);
  }
  const float mean = sum / columns;
  const float scale = rsqrtf(squares / columns - mean * mean + 1e-5f);
  for (int k = lane; k < columns; k += 32) out[row * columns + k] = (in[row * columns + k] - mean) * scale;
}
