__global__ void maximum(int* top, const int* values, int n) {
  __shared__ int ofWarp[32];
  int best = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) best = max(best, values[i]);
  for (int reach = 16; reach > 0; reach /= 2) best = max(best, __shfl_down_sync(0xffffffff, best, reach));
  if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = best;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < blockDim.x / 32; ++warp) best = max(best, ofWarp[warp]);
  atomicMax(top, best);
}
