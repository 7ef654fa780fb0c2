__global__ void oscillators(double* state, int n, int steps) {
  constexpr int length = 20;
  const int chain = blockIdx.x * blockDim.x + threadIdx.x;
  double x[length], v[length], middle[length];
#pragma unroll
  for (int i = 0; i < length; ++i) x[i] = state[i * n + chain], v[i] = 0;
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < length; ++i) middle[i] = x[i] + 0.005 * v[i];
#pragma unroll
    for (int i = 0; i < length; ++i) {
      const double force = middle[(i + 1) % length] + middle[(i + length - 1) % length] - 2 * middle[i];
      x[i] += 0.01 * (v[i] + 0.005 * force);
      v[i] += 0.01 * force;
    }
  }
#pragma unroll
  for (int i = 0; i < length; ++i) state[i * n + chain] = x[i];
}
