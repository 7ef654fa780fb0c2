__global__ void horner(float* out, const float* coefficients, int n, int points) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float c[DEGREE];
#pragma unroll
  for (int k = 0; k < DEGREE; ++k) c[k] = coefficients[k * n + i];
  float total = 0;
#pragma unroll 1
  for (int point = 0; point < points; ++point) {
    float value = 0;
#pragma unroll
    for (int k = 0; k < DEGREE; ++k) value = value * (0.001f * point) + c[k];
    total += value;
  }
  out[i] = total;
}
