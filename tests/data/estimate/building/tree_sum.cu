// Version 0 diverges, version 1 has bank conflicts, and version 2 has neither.
__global__ void tree_sum(float* sums, const float* in, int each) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  float sum = 0;
  for (int i = 0; i < each; ++i) sum += in[(blockIdx.x * each + i) * blockDim.x + t];
  partial[t] = sum;
  __syncthreads();
  for (unsigned reach = 1; reach < blockDim.x; reach *= 2) {
    if (VERSION == 0 && t % (2 * reach) == 0) partial[t] += partial[t + reach];
    if (VERSION == 1 && 2 * reach * t < blockDim.x) partial[2 * reach * t] += partial[2 * reach * t + reach];
    const unsigned half = blockDim.x >> __ffs(reach);
    if (VERSION == 2 && t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
