__global__ void mandelbrot(int* counts, int n, int limit) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= n || row >= n) return;
  const float re = -2 + 2.6f * column / n;
  const float im = -1.3f + 2.6f * row / n;
  float x = 0, y = 0;
  int count = 0;
  for (; count < limit && x * x + y * y < 4; ++count) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  counts[row * n + column] = count;
}
