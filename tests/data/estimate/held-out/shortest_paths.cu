__global__ void shortest_paths(int* lengths, int n, int via) {
  const int to = blockIdx.x * blockDim.x + threadIdx.x;
  const int from = blockIdx.y * blockDim.y + threadIdx.y;
  if (from >= n || to >= n || from == via || to == via) return;
  lengths[from * n + to] = min(lengths[from * n + to], lengths[from * n + via] + lengths[via * n + to]);
}
