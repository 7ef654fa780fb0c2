__global__ void checksum(unsigned* out, const unsigned* in, const unsigned* entries, int n, int words) {
  __shared__ unsigned table[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) table[i] = entries[i];
  __syncthreads();
  const int record = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = ~0U;
  for (int k = 0; k < words; ++k) {
    sum ^= in[k * n + record];
    for (int byte = 0; byte < 4; ++byte) sum = table[sum & 255] ^ (sum >> 8);
  }
  out[record] = sum;
}
