__global__ void degrees(int* counts, const int2* edges, int n, int vertices) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int2 edge = edges[i];
  atomicAdd(counts + edge.x % vertices, 1);
  atomicAdd(counts + edge.y % vertices, 1);
}
