__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][32 + PAD];
  const int left = blockIdx.x * 32;
  const int top = blockIdx.y * 32;
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][threadIdx.x] = in[(top + y) * n + left + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[(left + y) * n + top + threadIdx.x] = tile[threadIdx.x][y];
}
