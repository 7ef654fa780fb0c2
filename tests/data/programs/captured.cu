// Each scenario ends with a launch whose experiment must find the data that the program made.
#include <cstdlib>
#include <string>
#include <vector>

#define TILE 64

struct Node {
  int weight;
  float share;
  Node* next;
};

struct View {
  const float* values;
  int count;
  float scale;
};

struct Window {
  Window(float* start, int length) : first(start), end(start + length) {}
  float* first;
  float* end;
};

__constant__ float offsets[4];
__device__ int* lookup;
__device__ int unchanged = 7;

__global__ void scale(float* out, const float* in, int n, float factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * factor;
}

__global__ void walk(const Node* head, int** rows, Node** last) {
  const Node* node = head;
  for (int step = 0; step < threadIdx.x % 3; ++step) node = node->next;
  rows[threadIdx.x % 2][threadIdx.x / 2] = node->weight + lookup[1] + unchanged;
  if (threadIdx.x == 0) *last = head->next;
}

__global__ void spread(View view, Window window, float* alias) {
  const int i = threadIdx.x;
  if (i < view.count && window.first + i < window.end) window.first[i] = view.values[i] * view.scale + offsets[i % 4] + alias[0];
}

__global__ void mirror(int* values, int n) {
  __shared__ int tile[TILE];
  const int i = blockIdx.x * TILE + threadIdx.x;
  if (i < n) tile[threadIdx.x] = values[i];
  __syncthreads();
  if (i < n) values[i] = 2 * tile[threadIdx.x];
}

__global__ void sumBlocks(const float* in, float* partial, int n) {
  extern __shared__ float held[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  held[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int other = 1; other < blockDim.x; ++other) held[0] += held[other];
  partial[blockIdx.x] = held[0];
}

__global__ void brighten(float* image, size_t pitch, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) reinterpret_cast<float*>(reinterpret_cast<char*>(image) + y * pitch)[x] = x + y;
}

template <class Change>
__global__ void apply(float* values, Change change) {
  values[threadIdx.x] = change(values[threadIdx.x]);
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

std::vector<float> squares(int count) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = float(i) * i;
  return values;
}

void scaleTwice(int threads) {
  const int n = 1000;
  float *d_in, *d_half, *d_out;
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_half, n * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  cudaMemcpy(d_in, squares(n).data(), n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<1, 32>>>(d_half, d_in, 32, 1.0f);
  scale<<<(n + 255) / 256, 256>>>(d_half, d_in, n, 0.5f);
  scale<<<(n + threads - 1) / threads, threads>>>(d_out, d_half, n, 0.1f);
  }

void followPointers() {
  Node* third = upload<Node>({{300, 0.5f, nullptr}});
  Node* head = upload<Node>({{100, 0.25f, upload<Node>({{200, 0.25f, third}})}});
  int* both = upload(std::vector<int>(8));
  int* table = upload<int>({1, 20});
  cudaMemcpyToSymbol(lookup, &table, sizeof table);
  walk<<<1, 8>>>(head, upload<int*>({both + 4, both}), upload<Node*>({nullptr}));
}

void passStructs() {
  const float given[4] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(offsets, given, sizeof given);
  float* d_all;
  cudaMalloc(&d_all, 16 * sizeof(float));
  cudaMemcpy(d_all, squares(16).data(), 16 * sizeof(float), cudaMemcpyHostToDevice);
  spread<<<1, 4>>>({d_all + 2, 4, 10}, Window(d_all + 8, 4), d_all + 1);
}

void sumInParts() {
  const int count = 4000, threads = 128;
  const int blocks = (count + threads - 1) / threads;
  float* d_partial;
  cudaMalloc(&d_partial, blocks * sizeof(float));
  sumBlocks<<<blocks, threads, threads * sizeof(float)>>>(upload(squares(count)), d_partial, count);
}

void fillPitched() {
  const int width = 50, height = 20;
  float* d_image;
  size_t pitch;
  cudaMallocPitch(&d_image, &pitch, width * sizeof(float), height);
  const dim3 block(16, 8);
  brighten<<<dim3((width + block.x - 1) / block.x, (height + block.y - 1) / block.y), block>>>(d_image, pitch, width, height);
}

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  if (scenario == "scale") scaleTwice(atoi(argv[2]));
  if (scenario == "pointers") followPointers();
  if (scenario == "structs") passStructs();
  if (scenario == "tile") mirror<<<(256 + TILE - 1) / TILE, TILE>>>(upload(std::vector<int>(256, 3)), 256);
  if (scenario == "parts") sumInParts();
  if (scenario == "pitch") fillPitched();
  if (const float step = 3; scenario == "lambda")
    apply<<<1, 32>>>(upload(squares(32)), [=] __device__(float value) { return value + step; });
  return cudaDeviceSynchronize() != cudaSuccess;
}
