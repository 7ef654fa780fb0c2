__global__ void options(float* calls, const float* prices, const float* years, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float spread = 0.3f * sqrtf(years[i] + 0.25f);
    const float d = (logf(prices[i] + 0.5f) + 0.065f * years[i]) / spread;
    calls[i] = (prices[i] + 0.5f) * normcdff(d) - expf(-0.02f * years[i]) * normcdff(d - spread);
  }
}
