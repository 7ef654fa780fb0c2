__global__ void gather(float* out, const float* table, const int* indices, int n, int entries) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[indices[i] & (entries - 1)];
}
