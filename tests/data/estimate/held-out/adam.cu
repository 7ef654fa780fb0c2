__global__ void adam(float* weights, float* means, float* squares, const float* gradients, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float mean = means[i] = 0.9f * means[i] + 0.1f * gradients[i];
  const float square = squares[i] = 0.99f * squares[i] + 0.01f * gradients[i] * gradients[i];
  weights[i] -= 1e-3f * mean / (sqrtf(square) + 1e-8f);
}
