// Kernels and launches, right and wrong. The first argument chooses one, and a second makes it its correct twin.
#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>
#include <cstring>
#include <vector>

bool right = false;

template <class T>
T* zeros(int count) {
  T* data;
  cudaMalloc(&data, count * sizeof(T));
  cudaMemset(data, 0, count * sizeof(T));
  return data;
}

template <class T>
T fetch(const T* from) {
  T value{};
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

void sayError() { puts(cudaGetErrorName(cudaDeviceSynchronize())); }

__global__ void put(int* to, long shift) {
  to[shift + blockIdx.x * blockDim.x + threadIdx.x] = 7;  // put's store
}

void hostArgument() {
  int onHost[32];
  put<<<1, 32>>>(right ? zeros<int>(32) : onHost, 0);  // host argument
  sayError();
}

struct Span {
  int count;
  int* data;
};
__global__ void putInSpan(Span span) { span.data[threadIdx.x] = span.count; }
__global__ void putInTable(Span* spans) { spans[1].data[threadIdx.x] = 1; }

void hostInStruct() {
  std::vector<int> onHost(32);
  putInSpan<<<1, 32>>>({32, right ? zeros<int>(32) : onHost.data()});  // host in struct
  sayError();
}

void hostInTable() {
  std::vector<int> onHost(32);
  const Span spans[2] = {{32, zeros<int>(32)}, {32, right ? zeros<int>(32) : onHost.data()}};
  Span* table;
  cudaMalloc(&table, sizeof spans);
  cudaMemcpy(table, spans, sizeof spans, cudaMemcpyHostToDevice);
  zeros<int>(1000);
  putInTable<<<1, 32>>>(table);  // host in table
  sayError();
}

void freed() {
  int* data = zeros<int>(32);
  if (!right) cudaFree(data);
  put<<<1, 32>>>(data, 0);  // freed
  sayError();
}

void nullArgument() {
  put<<<1, 32>>>(nullptr, 5000);
  sayError();
  puts(cudaGetErrorName(cudaMemset(zeros<int>(1), 0, 0)));
}

void shortOverrun() {
  int* data = zeros<int>(32);
  put<<<1, 32>>>(data, 1);
  sayError();
  printf("%d\n", fetch(data + 1));
}

void farOverrun() {
  put<<<1, 32>>>(zeros<int>(32), 1L << 30);
  sayError();
}

__global__ void reverse(int* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

void sharedOmitted() {
  reverse<<<1, 64, right ? 256 : 0>>>(zeros<int>(64));  // shared omitted
  sayError();
}

void sharedInElements() {
  reverse<<<1, 64, 64>>>(zeros<int>(64));
  sayError();
}

void optIn() {
  cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, right ? 70000 : 60000);
  reverse<<<1, 64, 70000>>>(zeros<int>(64));  // opt in
  puts(cudaGetErrorName(cudaGetLastError()));
}

__global__ void raiseRows(char* rows, size_t step, int width) {
  if (threadIdx.x < width) reinterpret_cast<float*>(rows + blockIdx.x * step)[threadIdx.x] += 1;
}

void pitched(bool wholeRows) {
  char* rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 200, 20);
  cudaMemset2D(rows, pitch, 0, wholeRows ? pitch : 200, 20);
  raiseRows<<<20, 128>>>(rows, right ? pitch : 200, wholeRows ? pitch / 4 : 50);  // pitched
  sayError();
}

__global__ void accumulate(float* sums) {
  sums[threadIdx.x] += threadIdx.x;  // accumulate's sum
}

void neverCleared(bool isFetched) {
  float* sums;
  cudaMalloc(&sums, 32 * sizeof(float));
  if (right) cudaMemset(sums, 0, 32 * sizeof(float));
  accumulate<<<1, 32>>>(sums);
  if (isFetched) fetch(sums);
  sayError();
}

struct alignas(16) Padded {
  float x, y, z;
};
__global__ void makePadded(Padded* items) {
  volatile Padded& item = items[threadIdx.x];
  item.x = item.y = item.z = 1;
}
__global__ void copyPadded(Padded* to, const Padded* from) { to[threadIdx.x] = from[threadIdx.x]; }

void structPadding() {
  Padded *from, *to;
  cudaMalloc(&from, 32 * sizeof(Padded));
  cudaMalloc(&to, 32 * sizeof(Padded));
  makePadded<<<1, 32>>>(from);
  copyPadded<<<1, 32>>>(to, from);
  printf("%g\n", fetch(to).z);
}

__global__ void speak(int failing) {
  printf("device %d\n", threadIdx.x);
  assert(threadIdx.x != failing);
}

void printing() {
  speak<<<1, 2>>>(right ? 2 : 1);
  puts("before");
  sayError();
}

__device__ unsigned descend(unsigned seed, int depth) {
  return depth == 0 ? seed : (descend(seed * 5 + 1, depth - 1) ^ seed) * 3 + 1;
}
__global__ void recurse(unsigned* out, int depth) { *out = descend(*out, depth); }

void stack() {
  if (right) cudaDeviceSetLimit(cudaLimitStackSize, 128 << 10);
  recurse<<<1, 1>>>(zeros<unsigned>(1), 1500);
  sayError();
}

__constant__ int factor = 2;
__device__ int product = 3;
__managed__ int seen = 40;
__global__ void multiply() { seen += product *= factor; }

void variables() {
  const int five = 5;
  int got = 0;
  ++seen;
  cudaMemcpyToSymbol(factor, &five, sizeof five);
  multiply<<<1, 1>>>();
  cudaMemcpyFromSymbol(&got, product, sizeof got);
  printf("%d %d\n", got, seen);
  cudaDeviceReset();
  multiply<<<1, 1>>>();
  cudaMemcpyFromSymbol(&got, product, sizeof got);
  printf("%d\n", got);
}

__global__ void __launch_bounds__(128) together(int* data) {
  __shared__ int own[100];
  own[threadIdx.x] = data[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) data[4] = data[3] + own[0];
}

void cooperative() {
  cudaFuncAttributes facts;
  cudaFuncGetAttributes(&facts, together);
  int* data = zeros<int>(5);
  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(together, 4, 1, arguments);
  printf("%d %zu %d\n", fetch(data + 4), facts.sharedSizeBytes, facts.maxThreadsPerBlock);
}

__global__ void total(const int* from, int* sum) { atomicAdd(sum, from[blockIdx.x * blockDim.x + threadIdx.x]); }

void repeats() {
  int* data = zeros<int>(1024);
  int* sum = zeros<int>(1);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int round = 0; round < 50; ++round) put<<<4, 256>>>(data, 0);
  cudaEventRecord(stop);
  for (int round = 0; round < 50; ++round) {
    cudaMemset(sum, 0, sizeof(int));
    total<<<4, 256>>>(data, sum);
  }
  float milliseconds = 0;
  const int result = fetch(sum);
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("%d %s\n", result, milliseconds > 0.05 && milliseconds < 1 ? "microseconds each" : "implausible");
}

void failsLater() {
  int* data = zeros<int>(34);
  for (long shift = 0; shift < 5; ++shift) put<<<1, 32>>>(data, shift);
  sayError();
}

void large() {
  put<<<1, 32>>>(zeros<int>(10 << 20), 0);
  sayError();
}

__global__ void churn(unsigned* out, int rounds) {
  unsigned value = threadIdx.x;
  for (int round = 0; round < rounds; ++round) value = value * value + round;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}
__global__ void lookUp(const unsigned* keys, int* table) { table[keys[threadIdx.x + 77777] == 0 ? 99 : 0] = 1; }

void tooLong() {
  unsigned* out = zeros<unsigned>(1 << 22);
  churn<<<1 << 17, 32>>>(out, 20000);  // too long
  lookUp<<<1, 1>>>(out, zeros<int>(1));
  sayError();
}

__global__ void spin(volatile int* flag) {
  while (*flag == 0) continue;
}

void hang() {
  spin<<<1, 1>>>(zeros<int>(1));
  sayError();
}

int main(int count, char** arguments) {
  const struct {
    const char* name;
    void (*run)();
  } scenarios[] = {{"host-argument", hostArgument},
                   {"host-in-struct", hostInStruct},
                   {"host-in-table", hostInTable},
                   {"freed", freed},
                   {"null", nullArgument},
                   {"short-overrun", shortOverrun},
                   {"far-overrun", farOverrun},
                   {"shared-omitted", sharedOmitted},
                   {"shared-in-elements", sharedInElements},
                   {"opt-in", optIn},
                   {"pitched", [] { pitched(false); }},
                   {"whole-rows", [] { pitched(true); }},
                   {"never-cleared", [] { neverCleared(true); }},
                   {"never-fetched", [] { neverCleared(false); }},
                   {"struct-padding", structPadding},
                   {"printing", printing},
                   {"stack", stack},
                   {"variables", variables},
                   {"cooperative", cooperative},
                   {"repeats", repeats},
                   {"fails-later", failsLater},
                   {"large", large},
                   {"too-long", tooLong},
                   {"hang", hang}};
  right = count > 2;
  for (const auto& scenario : scenarios)
    if (strcmp(scenario.name, arguments[1]) == 0) return scenario.run(), 0;
  return 2;
}
