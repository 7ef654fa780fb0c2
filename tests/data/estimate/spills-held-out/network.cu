__global__ void network(float* out, const float* in, int n) {
  const int list = blockIdx.x * blockDim.x + threadIdx.x;
  float v[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) v[i] = in[i * n + list];
#pragma unroll
  for (int stage = 1; stage <= 6; ++stage)
#pragma unroll
    for (int pass = stage - 1; pass >= 0; --pass)
#pragma unroll
      for (int i = 0; i < 64; ++i) {
        const int other = i ^ (pass == stage - 1 ? (1 << stage) - 1 : 1 << pass);
        if (other < i) continue;
        const float least = fminf(v[i], v[other]);
        v[other] = fmaxf(v[i], v[other]);
        v[i] = least;
      }
#pragma unroll
  for (int i = 0; i < 64; ++i) out[i * n + list] = v[i];
}
