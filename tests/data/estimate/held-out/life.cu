__global__ void life(unsigned char* next, const unsigned char* cells, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  int around = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) around += cells[((y + dy) & (n - 1)) * n + ((x + dx) & (n - 1))];
  next[y * n + x] = around == 3 || (around == 4 && cells[y * n + x] != 0);
}
