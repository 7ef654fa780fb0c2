// c = a * b for n x n matrices. A block has SIDE x SIDE threads, and
// each thread keeps WORK x WORK elements of c in its registers.

__device__ float at(const float* m, int row, int col, int n) { return row < n && col < n ? m[row * n + col] : 0; }

template <int SIDE, int WORK>
__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float tileA[WORK][SIDE][SIDE], tileB[WORK][SIDE][SIDE];
  int x = threadIdx.x, col = blockIdx.x * WORK * SIDE + x;
  int y = threadIdx.y, row = blockIdx.y * WORK * SIDE + y;
  float sum[WORK][WORK] = {};

  for (int start = 0; start < n; start += SIDE) {
    for (int i = 0; i < WORK; ++i) {
      tileA[i][y][x] = at(a, row + i * SIDE, start + x, n);
      tileB[i][y][x] = at(b, start + y, col + i * SIDE, n);
    }
    __syncthreads();
    // For each k, 2 * WORK loads feed WORK * WORK multiply-adds.
    for (int k = 0; k < SIDE; ++k)
      for (int i = 0; i < WORK; ++i)
        for (int j = 0; j < WORK; ++j) sum[i][j] += tileA[i][y][k] * tileB[j][k][x];
    __syncthreads();
  }

  for (int i = 0; i < WORK; ++i)
    for (int j = 0; j < WORK; ++j)
      if (row + i * SIDE < n && col + j * SIDE < n) c[(row + i * SIDE) * n + col + j * SIDE] = sum[i][j];
}
