__global__ void prefix(int* out, const int* in) {
  extern __shared__ int rows[];
  int* from = rows;
  int* to = rows + blockDim.x;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  from[threadIdx.x] = in[i];
  __syncthreads();
  for (int reach = 1; reach < blockDim.x; reach *= 2) {
    to[threadIdx.x] = from[threadIdx.x] + (threadIdx.x >= reach ? from[threadIdx.x - reach] : 0);
    __syncthreads();
    int* const written = to;
    to = from;
    from = written;
  }
  out[i] = from[threadIdx.x];
}
