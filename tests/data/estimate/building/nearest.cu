__global__ void nearest(int* labels, const float* points, const float* centres, int n, int k, int byRow) {
  constexpr int dimensions = 16;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float best = 1e30f;
  for (int centre = 0; centre < k; ++centre) {
    float distance = 0;
    for (int d = 0; d < dimensions; ++d) {
      const float gap = points[byRow ? i * dimensions + d : d * n + i] - centres[centre * dimensions + d];
      distance += gap * gap;
    }
    if (distance < best) {
      best = distance;
      labels[i] = centre;
    }
  }
}
