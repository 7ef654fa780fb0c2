// Small kernels for tests. The fake driver imitates each by name, so the same tests run with and without a GPU.
extern "C" __global__ void scale(float* y, const float* x, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = factor * x[i];
}

extern "C" __global__ void increment(int* values, int step, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] += step;
}

extern "C" __global__ void paint(unsigned char* pixels, int value, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) pixels[i] = value;
}

extern "C" __global__ void greet(int number) { printf("hello %d\n", number); }

// Waits, then writes a 1 at the index, which may be far out of bounds.
extern "C" __global__ void misbehave(int* out, long long index, long long milliseconds) {
  for (long long i = 0; i < milliseconds; ++i) __nanosleep(1000000);
  out[index] = 1;
}
