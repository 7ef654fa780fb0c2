__global__ void gram(float* c, const float* a, int n) {
  __shared__ float rows[TILE][TILE + PAD];
  __shared__ float columns[TILE][TILE + PAD];
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    rows[threadIdx.y][threadIdx.x] = a[(blockIdx.y * TILE + threadIdx.y) * n + start + threadIdx.x];
    columns[threadIdx.y][threadIdx.x] = a[(blockIdx.x * TILE + threadIdx.y) * n + start + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += rows[threadIdx.y][k] * columns[threadIdx.x][k];
    __syncthreads();
  }
  c[(blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x] = sum;
}
