__global__ void bitonic(int* keys) {
  extern __shared__ int tile[];
  const unsigned t = threadIdx.x;
  tile[t] = keys[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned reach = run / 2; reach > 0; reach /= 2) {
      const unsigned other = t ^ reach;
      if (other > t && (tile[t] > tile[other]) == ((t & run) == 0)) {
        const int own = tile[t];
        tile[t] = tile[other];
        tile[other] = own;
      }
      __syncthreads();
    }
  }
  keys[blockIdx.x * blockDim.x + t] = tile[t];
}
