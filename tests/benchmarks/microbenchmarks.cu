// Measures the constants of the timing estimate (core/engine/estimate/README.md) on the first GPU.
//   nvcc -O3 -std=c++20 -arch=native microbenchmarks.cu -o microbenchmarks && ./microbenchmarks
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr size_t poolBytes = size_t{1} << 30;
constexpr int rounds = 2048;

int sms = 0;
double clockMhz = 0;
float* pool = nullptr;

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void spin(long long clocks) {
  for (const long long start = clock64(); clock64() - start < clocks;) {
  }
}

// The median of nine, queued behind another kernel so that the host's latency is hidden.
template <class Launch>
double microseconds(const Launch& launch) {
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  std::vector<float> times(9);
  for (float& time : times) {
    spin<<<1, 1>>>(200000);
    require(cudaEventRecord(start));
    launch();
    require(cudaEventRecord(stop));
    require(cudaDeviceSynchronize());
    require(cudaEventElapsedTime(&time, start, stop));
  }
  std::sort(times.begin(), times.end());
  return times[4] * 1e3;
}

__global__ void nothing() {}

template <class Launch>
double clocks(const Launch& launch) {
  static const double overhead = microseconds([] { nothing<<<1, 1>>>(); });
  return (microseconds(launch) - overhead) * clockMhz;
}

__global__ void linkLines(unsigned* next, unsigned lines) {
  const unsigned line = blockIdx.x * blockDim.x + threadIdx.x;
  if (line < lines) next[line * 32] = (line * 1664525 + 1013904223) % lines * 32;
}

// Each call goes on from where the last one stopped.
__global__ void chase(unsigned* next, int steps) {
  unsigned at = next[1];
  for (int step = 0; step < steps; ++step) at = next[at];
  next[1] = at;
}

__global__ void barriers(float* out) {
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) __syncthreads();
}

__global__ void tightLoop(float* out, int count) {
  float value = out[0];
#pragma unroll 1
  for (int round = 0; round < count; ++round) value = value * value + 1;
  out[0] = value;
}

__device__ float firstOf(float value) { return value; }
__device__ float firstOf(float4 value) { return value.x; }

// `kind` 0 reads, 1 writes and 2 copies. Each thread takes every `stride`th element, `repeats` times over.
template <class T>
__global__ void stream(T* data, size_t count, int stride, int kind, int repeats) {
  float sum = 0;
  const size_t step = size_t(gridDim.x) * blockDim.x * stride;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const size_t first = (size_t((blockIdx.x + repeat * 37) % gridDim.x) * blockDim.x + threadIdx.x) * stride;
    if (kind == 0)
#pragma unroll 8
      for (size_t i = first; i < count; i += step) sum += firstOf(__ldcg(data + i));
    if (kind == 1)
      for (size_t i = first; i < count; i += step) data[i] = T{1};
    if (kind == 2)
#pragma unroll 4
      for (size_t i = first; i < count / 2; i += step) data[count / 2 + i] = __ldg(data + i);
  }
  if (sum == 12345) data[0] = T{};
}

// Lanes read `stride` elements apart, in groups of `together` that read the same one.
template <class T, bool InShared>
__global__ void loads(float* out, const T* table, int stride, int together, int zero) {
  __shared__ T own[2048];
  const T* from = (InShared ? own : table) + threadIdx.x % 32 / together * stride;
  own[threadIdx.x] = {};
  float sum = 0;
#pragma unroll 8
  for (int round = 0; round < rounds; ++round, from += zero) {
    const T value = *from;
    for (int i = 0; i < sizeof(T) / 4; ++i) sum += reinterpret_cast<const float*>(&value)[i];
  }
  if (sum == 12345) out[0] = sum;
}

template <class T, bool InShared>
__global__ void atomics(T* counters, unsigned spread, int stride, int count, T amount) {
  __shared__ T own[1024];
  own[threadIdx.x] = 0;
  __syncthreads();
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < count; ++round, index += 32 * 1021)
    atomicAdd((InShared ? own : counters) + (index & (spread - 1)) * stride, amount);
  if (own[threadIdx.x] == 12345) counters[0] = 0;
}

void measureLatencies() {
  std::printf("launch: %.2f us\n", microseconds([] { nothing<<<1, 1>>>(); }));
  for (const int threads : {32, 256, 512, 1024})
    std::printf("empty blocks of %d: %.0f clocks apart on an SM\n", threads,
                clocks([&] { nothing<<<sms * 1000, threads>>>(); }) / 1000);
  auto* const next = reinterpret_cast<unsigned*>(pool);
  for (const unsigned kib : {16, 2048, 1 << 20}) {
    require(cudaMemset(pool, 0, poolBytes));
    linkLines<<<kib * 8 / 128, 128>>>(next, kib * 8);
    std::printf("load latency in %u KiB: %.0f clocks\n", kib, clocks([&] { chase<<<1, 1>>>(next, 20000); }) / 20000);
  }
  require(cudaMemset(pool, 0, poolBytes));
  for (const int threads : {32, 128, 256, 1024})
    std::printf("barrier of %d: %.1f clocks\n", threads, clocks([&] { barriers<<<1, threads>>>(pool); }) / rounds);
  std::printf("tight loop: %.1f clocks\n", clocks([] { tightLoop<<<1, 32>>>(pool + 64, 10000); }) / 10000);
}

void measureBandwidths() {
  const char* const kinds[] = {"read", "write", "copy"};
  for (int kind = 0; kind < 3; ++kind) {
    for (const size_t mib : {8, 16, 24, 32, 40, 48, 64, 96, 512}) {
      auto* const data = reinterpret_cast<float4*>(pool);
      const int repeats = 1024 / mib;
      const double time = clocks([&] { stream<<<sms * 2, 1024>>>(data, mib << 16, 1, kind, repeats); });
      const double once = clocks([&] { stream<<<sms * 2, 1024>>>(data, mib << 16, 1, kind, 1); });
      std::printf("%s %zu MiB: %.0f GB/s, and %.0f in one pass\n", kinds[kind], mib,
                  (mib << 20) * repeats / time * clockMhz / 1e3, (mib << 20) / once * clockMhz / 1e3);
    }
  }
  for (int kind = 0; kind < 2; ++kind) {
    for (const size_t mib : {16, 1024}) {
      for (const int stride : {1, 2, 8, 16, 32}) {
        for (const int blocks : {8, sms * 2}) {
          if (blocks == 8 && mib != 16) continue;
          const int repeats = mib == 16 ? 32 : 1;
          const double time = clocks([&] { stream<<<blocks, 1024>>>(pool, mib << 18, stride, kind, repeats); });
          std::printf("%s %zu MiB at stride %d on %d blocks: %.2f clocks of an SM for a warp\n", kinds[kind], mib,
                      stride, blocks, time * std::min(blocks, sms) / ((mib << 13) / stride * repeats));
        }
      }
    }
  }
}

template <class T>
void measureLoads() {
  const auto* const table = reinterpret_cast<const T*>(pool + 1024);
  for (const auto [stride, together] : {std::pair{1, 32},
                                        {1, 16},
                                        {2, 16},
                                        {8, 16},
                                        {1, 8},
                                        {1, 2},
                                        {1, 1},
                                        {2, 1},
                                        {8, 1},
                                        {32, 1},
                                        {33, 1},
                                        {40, 1},
                                        {32, 8},
                                        {40, 8}})
    std::printf("%zu-byte loads, stride %d, %d lanes together: %.2f clocks in shared memory, %.2f in L1\n", sizeof(T),
                stride, together,
                clocks([&] { loads<T, true><<<sms, 1024>>>(pool, table, stride, together, 0); }) / rounds / 32,
                clocks([&] { loads<T, false><<<sms, 1024>>>(pool, table, stride, together, 0); }) / rounds / 32);
}

template <class T>
void measureAtomics(const char* type) {
  auto* const counters = reinterpret_cast<T*>(pool);
  for (const unsigned spread : {1, 4, 32, 1024})
    std::printf("shared %s atomics on %u words: %.1f clocks for a warp\n", type, spread,
                clocks([&] { atomics<T, true><<<sms, 1024>>>(counters, spread, 1, 64, 3); }) / 64 / 32);
  for (const int stride : {1, 8, 32})
    for (const unsigned spread : {1, 4, 32, 256, 4096, 65536})
      std::printf("global %s atomics on %u words at stride %d: %.3f clocks of the card for a warp\n", type, spread,
                  stride,
                  clocks([&] { atomics<T, false><<<sms, 1024>>>(counters, spread, stride, 32, 3); }) / 32 / 32 / sms);
}

}  // namespace

int main() {
  cudaDeviceProp card;
  require(cudaGetDeviceProperties(&card, 0));
  int kilohertz = 0;
  require(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  sms = card.multiProcessorCount;
  clockMhz = kilohertz / 1e3;
  std::printf("%s, %d SMs at %.0f MHz\n", card.name, sms, clockMhz);
  require(cudaMalloc(&pool, poolBytes));
  measureLatencies();
  measureBandwidths();
  measureLoads<float>();
  measureLoads<float2>();
  measureLoads<float4>();
  measureAtomics<unsigned>("integer");
  measureAtomics<float>("float");
}
