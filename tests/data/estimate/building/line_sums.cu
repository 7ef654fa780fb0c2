__global__ void line_sums(float* sums, const float* matrix, int lines, int length, int byRow) {
  const int line = blockIdx.x * blockDim.x + threadIdx.x;
  if (line >= lines) return;
  const int step = byRow ? 1 : lines;
  const float* const first = matrix + (byRow ? size_t(line) * length : line);
  float sum = 0;
  for (int k = 0; k < length; ++k) sum += first[size_t(k) * step];
  sums[line] = sum;
}
