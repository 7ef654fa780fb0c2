// Each block adds up its values as a tree, then adds that to the total.

// Each round adds the upper half of what is left to the lower half.
__global__ void sumHalves(const int* values, int* total, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? values[i] : 0;
  __syncthreads();

  for (int left = blockDim.x; left > 1; left = (left + 1) / 2) {
    int half = (left + 1) / 2;
    if (t + half < left) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, part[0]);
}

// Each round adds neighbours: 1 apart, then 2, then 4.
__global__ void sumNeighbours(const int* values, int* total, int n) {
  extern __shared__ int part[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  part[t] = i < n ? values[i] : 0;
  __syncthreads();

  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    if (t % (2 * gap) == 0 && t + gap < blockDim.x) part[t] += part[t + gap];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, part[0]);
}
