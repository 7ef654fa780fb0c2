struct alignas(4 * WIDTH) Chunk {
  float values[WIDTH];
};

__global__ void wide_copy(Chunk* out, const Chunk* in, int chunks) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < chunks; i += gridDim.x * blockDim.x) out[i] = in[i];
}
