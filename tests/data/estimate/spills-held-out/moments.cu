__global__ void moments(float* out, const float* in, int n, int samples) {
  constexpr int channels = 14;
  const int site = blockIdx.x * blockDim.x + threadIdx.x;
  float sums[channels][channels] = {};
  for (int t = 0; t < samples; ++t) {
    float x[channels];
#pragma unroll
    for (int i = 0; i < channels; ++i) x[i] = in[(t * channels + i) * n + site];
#pragma unroll
    for (int i = 0; i < channels * channels; ++i)
      if (i % channels <= i / channels) sums[i / channels][i % channels] += x[i / channels] * x[i % channels];
  }
#pragma unroll
  for (int i = 0; i < channels * channels; ++i) out[i * n + site] = sums[i / channels][i % channels];
}
