__global__ void compact(int* kept, int* count, const int* values, int n, int percent) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && values[i] < percent) kept[atomicAdd(count, 1)] = i;
}
