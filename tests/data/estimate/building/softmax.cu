template <bool Maximum>
__device__ float acrossBlock(float value) {
  __shared__ float ofWarp[32];
  const auto join = [](float a, float b) { return Maximum ? fmaxf(a, b) : a + b; };
  for (int reach = 16; reach > 0; reach /= 2) value = join(value, __shfl_xor_sync(0xffffffff, value, reach));
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = value;
  __syncthreads();
  value = ofWarp[0];
  for (int warp = 1; warp < blockDim.x / 32; ++warp) value = join(value, ofWarp[warp]);
  return value;
}

__global__ void softmax(float* out, const float* in, int columns) {
  in += size_t(blockIdx.x) * columns;
  out += size_t(blockIdx.x) * columns;
  float top = -1e30f;
  for (int k = threadIdx.x; k < columns; k += blockDim.x) top = fmaxf(top, in[k]);
  top = acrossBlock<true>(top);
  float sum = 0;
  for (int k = threadIdx.x; k < columns; k += blockDim.x) sum += expf(in[k] - top);
  sum = acrossBlock<false>(sum);
  for (int k = threadIdx.x; k < columns; k += blockDim.x) out[k] = expf(in[k] - top) / sum;
}
