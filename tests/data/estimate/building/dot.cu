__global__ void dot(float* total, const float* x, const float* y, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(0xffffffff, sum, reach);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
