__global__ void probe(int* found, const unsigned* table, const unsigned* keys, int n, unsigned slots) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned slot = keys[i] * 2654435761U % slots;
  int tries = 1;
  for (; table[slot] != 0 && tries < 8; ++tries) slot = (slot + 1) % slots;
  found[i] = tries;
}
