__global__ void grey(unsigned char* out, const unsigned char* pixels, int n, int channels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const unsigned char* const pixel = pixels + size_t(i) * channels;
  out[i] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}
