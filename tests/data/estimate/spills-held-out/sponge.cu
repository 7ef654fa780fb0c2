__global__ void sponge(unsigned long long* words, int n, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state[25], turned[25], sums[5];
#pragma unroll
  for (int k = 0; k < 25; ++k) state[k] = words[k * n + i];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < 5; ++k) sums[k] = state[k] ^ state[k + 5] ^ state[k + 10] ^ state[k + 15] ^ state[k + 20];
#pragma unroll
    for (int k = 0; k < 25; ++k) {
      const unsigned long long word = state[k] ^ sums[(k + 4) % 5];
      turned[k * 7 % 25] = word << (2 * k + 1) | word >> (63 - 2 * k);
    }
#pragma unroll
    for (int k = 0; k < 25; ++k) state[k] = turned[k] ^ (~turned[(k + 1) % 25] & turned[(k + 2) % 25]);
    state[0] ^= round;
  }
#pragma unroll
  for (int k = 0; k < 25; ++k) words[k * n + i] = state[k];
}
