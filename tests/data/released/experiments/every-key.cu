#include <scaling.h>

struct Particle {
  float position[3];
  int id;
};
struct Span {
  const int* first;
  int count;
};
__constant__ float weights[4];

template <int Tile>
__global__ void blend(float* y, const float* x, const Particle* particles, float factor, int n) {
  extern __shared__ float tile[];
  const int i = blockIdx.x * Tile + threadIdx.x;
  tile[threadIdx.x] = i < n ? x[i] : 0;
  __syncthreads();
  if (i < n) y[i] = GAIN * OFFSET * factor * weights[i % 4] * tile[threadIdx.x] + particles[i % 2].position[1];
}

__global__ void tally(int* total, Span span, const double* table, const short* raw, const int* unused, int round) {
  if (threadIdx.x < span.count) atomicAdd(total, span.first[threadIdx.x] * round + int(table[1]) + raw[1] + BIAS);
}
