__global__ void scatter_add(float* sums, const int* keys, int n, int groups) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sums + keys[i] % groups, 1.5f);
}
