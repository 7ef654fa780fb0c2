__global__ void hash(unsigned long long* out, int n, int rounds, unsigned long long buckets) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned long long value = i;
  for (int round = 0; round < rounds; ++round) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9 + round;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  }
  out[i] = value % buckets;
}
