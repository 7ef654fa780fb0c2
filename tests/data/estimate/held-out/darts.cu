__global__ void darts(int* hits, int throws) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = i * 2654435761u + 1;
  const auto draw = [&] {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state * 0x1p-32f;
  };
  int inside = 0;
  for (int dart = 0; dart < throws; ++dart) {
    const float x = draw(), y = draw();
    inside += x * x + y * y < 1;
  }
  hits[i] = inside;
}
