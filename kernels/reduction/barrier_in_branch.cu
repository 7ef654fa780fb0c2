// Each block adds up its values as a tree, then adds that to the total.

__global__ void sum(const int* values, int* total, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? values[i] : 0;
  __syncthreads();

  for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
    int half = (left + 1) / 2;
    if (t + half < left) {
      part[t] += part[t + half];
      __syncthreads();
    }
  }
  __syncthreads();
  if (t == 0) atomicAdd(total, part[0]);
}
