__global__ void own_bins(int* out, int n, int draws, int spread) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int bins[BINS] = {};
  unsigned seed = spread != 0 ? i * 2654435761U : blockIdx.x;
  for (int k = 0; k < draws; ++k) {
    seed = seed * 1664525 + 1013904223;
    ++bins[(seed >> 16) % BINS];
  }
  out[i] = bins[seed % BINS];
}
