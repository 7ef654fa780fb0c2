__global__ void histogram(unsigned* counts, const int* values, int n, int bins) {
  extern __shared__ unsigned own[];
  if (PRIVATE) {
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) own[bin] = 0;
    __syncthreads();
  }
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd((PRIVATE ? own : counts) + (values[i] & (bins - 1)), 1);
  if (PRIVATE) {
    __syncthreads();
    for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(counts + bin, own[bin]);
  }
}
