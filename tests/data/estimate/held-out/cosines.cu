__global__ void cosines(float* out, const float* a, const float* b, int length) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float both = 0, left = 0, right = 0;
  for (int k = threadIdx.x % 32; k < length; k += 32) {
    const float x = a[row * length + k], y = b[row * length + k];
    both += x * y;
    left += x * x;
    right += y * y;
  }
  for (int gap = 16; gap > 0; gap /= 2) {
    both += __shfl_xor_sync(~0U, both, gap);
    left += __shfl_xor_sync(~0U, left, gap);
    right += __shfl_xor_sync(~0U, right, gap);
  }
  if (threadIdx.x % 32 == 0) out[row] = both * rsqrtf(left * right);
}
