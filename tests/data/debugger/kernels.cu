// Kernels for the debugger. A comment in capitals names a line where tests stop.
struct Span {
  int first;
  int last;
  float weights[2];
};

__device__ int clamped(int value, int limit) {
  if (value < 0) return 0;
  return value < limit ? value : limit - 1;  // CLAMP
}

__device__ __forceinline__ float squared(float base) {
  const float product = base * base;
  return product;  // SQUARE
}

__global__ void blur(const float* in, float* out, int w) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= w) return;
  float sum = 0;
  for (int dx = -1; dx <= 1; ++dx) {  // FOR
    const int xx = clamped(x + dx, w);
    sum += squared(in[xx]);  // SUM
  }
  out[x] = sum / 3;  // MEAN
}

__global__ void collatz(const float* in, float* out, int w) {
  long long value = blockIdx.x * blockDim.x + threadIdx.x + 1;
  unsigned short rounds = 0;
  while (value != 1) {
    const bool isOdd = value % 2 != 0;
    if (isOdd) {
      value = 3 * value + 1;  // ODD
    } else {
      value /= 2;  // EVEN
    }
    ++rounds;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = rounds;  // ROUNDS
}

__global__ void tiles(const float* in, float* out, int w) {
  __shared__ float tile[4][16];
  const int row = threadIdx.x / 16, column = threadIdx.x % 16;
  double total = 0.5;
  for (int first = 0; first + 64 <= w; first += 64) {
    tile[row][column] = in[first + threadIdx.x];  // FILL
    __syncthreads();
    for (int k = 0; k < 4; ++k) {
      const float other = tile[k][15 - column];
      total += other * (k + 1);  // TOTAL
    }
    __syncthreads();
  }
  out[blockIdx.x * 64 + threadIdx.x] = total;  // RESULT
}

__device__ void widen(Span& span, int by) {
  span.first -= by;
  span.last += by;  // WIDEN
}

__global__ void spans(const float* in, float* out, int w) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Span span = {i, i + 2, {0.25f, in[i % w]}};
  int counts[3] = {1, 2, 3};
  counts[i % 3] = -i;
  widen(span, i % 4);  // SPAN
  const float2 pair = {span.weights[1], 2.5f};
  w -= span.last;
  out[i] = counts[1] + pair.x * pair.y + span.first + w;  // SPANNED
}

__device__ int sumDown(int depth) {
  int own = depth * 10;
  if (depth == 0) return own;
  own += 1;
  const int below = sumDown(depth - 1);
  return own + below;  // RETURNED
}

__global__ void recurse(const float* in, float* out, int w) {
  const char letter = 'a' + threadIdx.x % 26;
  const int total = sumDown(threadIdx.x % 4);
  out[blockIdx.x * blockDim.x + threadIdx.x] = total + letter;  // RECURSED
}

int main() {
  float host[150], *in, *out;
  for (int i = 0; i < 150; ++i) host[i] = i;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, 192 * sizeof(float));
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  blur<<<3, 64>>>(in, out, 150);
  collatz<<<3, 64>>>(in, out, 150);
  tiles<<<3, 64>>>(in, out, 150);
  spans<<<3, 64>>>(in, out, 150);
  recurse<<<3, 64>>>(in, out, 150);
  return cudaDeviceSynchronize();
}
