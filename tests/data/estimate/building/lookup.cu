__global__ void lookup(float* out, int stride, int rounds) {
  __shared__ float table[2048];
  for (int i = threadIdx.x; i < 2048; i += blockDim.x) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int round = 0; round < rounds; ++round) sum += table[(threadIdx.x * stride + round * 33) & 2047];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
