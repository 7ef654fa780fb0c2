// The device heap, child grids, clocks and 128-bit integers. The first argument chooses a scenario, and a second makes
// its mistake. A correct one prints PASS.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>

#define EXPECT(x) if (!(x)) { printf("FAIL on line %d\n", __LINE__); exit(1); }
#define OK(x) EXPECT((x) == cudaSuccess)
#define REQUIRE(x) if (!(x)) { printf("FAIL on line %d\n", __LINE__); __trap(); }

constexpr int N = 64;
int* data;
int** pointers;
int wrong;

template <class T> T valueAt(const T* place) {
  T value;
  OK(cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct alignas(64) Square : Shape {
  int side;
  __device__ explicit Square(int length = 2) : side(length) {}
  __device__ int area() const override { return side * side; }
};

__global__ void make(int** blocks) {
  int* block = blocks[threadIdx.x] = (int*)malloc(5 * sizeof(int));  // made
  for (int i = 0; i < 4; ++i) block[i] = i;
}
__global__ void use(int** blocks, int* out, int mistake) {
  int* block = blocks[threadIdx.x];
  block[mistake == 1 ? 5 : 4 - (mistake == 2)] = 4;  // overrun
  if (block[4] == 4) atomicAdd(out, block[3]);  // unwritten
  if (mistake == 3) blocks[0][1] = threadIdx.x;  // heap race
  __syncthreads();
  free(block + (mistake == 4));  // freed
  if (mistake == 5) out[1] = block[0];  // stale
  if (mistake == 6) free(block);  // twice
  if (mistake == 7) free(out);  // the host's
}
__global__ void objects() {
  Shape* one = new Square(3);
  Square* many = new Square[3];
  void* aligned = __nv_aligned_device_malloc(100, 4096);
  int* counted = nullptr;
  REQUIRE(cudaMalloc(&counted, 8) == cudaSuccess && __isGlobal(counted));
  REQUIRE(one->area() + many[2].area() == 13 && (size_t)one % 64 == 0 && (size_t)aligned % 4096 == 0);
  delete one;
  delete[] many;
  free(aligned);
  cudaFree(counted);
  free(nullptr);
}
void heap() {
  // The same launches again, which are no repeats.
  for (int round = 0; round < 3; ++round) {
    make<<<1, N>>>(pointers);
    int* block = valueAt(pointers);
    if (wrong == 8) cudaMemcpy(&round, block, 4, cudaMemcpyDeviceToHost);  // copied
    if (wrong == 9) cudaFree(block);  // freed by the host
    if (wrong == 10) printf("%d\n", *block);  // read by the host
    use<<<1, N>>>(pointers, data, wrong);
  }
  objects<<<2, 32>>>();
  EXPECT(valueAt(data) == 3 * 3 * N);
}

__global__ void churn(int* sum, int rounds, int count) {
  for (int round = 0; round < rounds; ++round) {
    int* block = new int[count];  // churned
    block[count - 1] = 1;  // null
    atomicAdd(sum, *(volatile int*)&block[count - 1]);
    if (rounds > 1) delete[] block;
  }
}
void limit() {
  size_t bytes = 0;
  if (!wrong) OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 50000001));
  OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
  EXPECT(wrong || bytes == 50003968);
  churn<<<2, N>>>(data, 50, 1000);
  churn<<<2, N>>>(data, 1, 32768);
  EXPECT(valueAt(data) == 51 * 2 * N);
  EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30) == cudaErrorInvalidValue);
  cudaGetLastError();
  OK(cudaDeviceReset());
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30));
}

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }  // add
__global__ void twice(int* values) { values[threadIdx.x] *= 2; }  // double
__global__ void parent(int* values, int mistake) {
  __shared__ int tile[N];
  int own[N];
  values[threadIdx.x] = tile[threadIdx.x] = own[threadIdx.x] = 1;  // set
  if (mistake != 1) __syncthreads();
  if (threadIdx.x != 0) return;
  int* volatile given = mistake == 2 ? tile : mistake == 3 ? own : values;
  add<<<1, mistake == 4 ? 2000 : N>>>(given, 1);  // first child
  if (mistake == 5) values[N] = values[0];  // early
  cudaStream_t other;
  cudaEvent_t added;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&added, cudaEventDisableTiming);
  cudaEventRecord(added, 0);
  if (mistake != 6) cudaStreamWaitEvent(other, added, 0);
  add<<<1, N, 0, cudaStreamTailLaunch>>>(values + (mistake == 7 ? 15 * N + 1 : 0), 100);
  twice<<<1, N, 0, other>>>(values);
  cudaMemcpyAsync(values + N, values, (mistake == 8 ? 16 : 1) * N * sizeof(int), cudaMemcpyDeviceToDevice, other);  // copy
  cudaMemset2DAsync(values + 2 * N, 16, 1, 4, 2, cudaStreamFireAndForget);
  cudaStreamDestroy(other);
  cudaEventDestroy(added);
  while (mistake == 9 && *(volatile int*)values == 1) {}  // waits
}
void children() {
  for (int round = 0; round < 3; ++round) parent<<<1, N>>>(data, wrong);
  EXPECT(valueAt(data + N - 1) == 104 && valueAt(data + 2 * N - 1) == 4);
  EXPECT(valueAt(data + 2 * N + 4) == 0x01010101 && valueAt(data + 2 * N + 5) == 0);
}

__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void tree(int* total, int depth) {
  atomicAdd(total, 1);
  if (depth != 0) tree<<<1, 2>>>(total, depth - 1);
}
__global__ void chain(int* total, int left) {
  ++*total;
  if (left != 0) chain<<<1, 1, 0, cudaStreamTailLaunch>>>(total, left - 1);
}
__global__ void burst(int* total, int each) {
  for (int i = 0; i < each; ++i) count<<<1, 1>>>(total);  // burst
}
__global__ void tails(int* total, int most) {
  for (int i = 0; i < most; ++i) count<<<1, 1, 0, cudaStreamTailLaunch>>>(total);
  count<<<1, 1, 0, cudaStreamTailLaunch>>>(total);
  REQUIRE(cudaPeekAtLastError() == cudaErrorLaunchPendingCountExceeded);
  printf("%s\n", cudaGetErrorName(cudaGetLastError()));
  REQUIRE(cudaGetLastError() == cudaSuccess);
}
__global__ void ask() {
  int value = 0;
  size_t bytes = 0;
  cudaFuncAttributes attributes;
  REQUIRE(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0) == cudaSuccess && value == 32);
  REQUIRE(cudaDeviceGetLimit(&bytes, cudaLimitDevRuntimePendingLaunchCount) == cudaSuccess && bytes == 100);
  REQUIRE(cudaFuncGetAttributes(&attributes, count) == cudaSuccess && attributes.maxThreadsPerBlock == 1024);
  REQUIRE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, count, 1024, 0) == cudaSuccess && value == 2);
}
void pending() {
  OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100));
  tree<<<1, 2>>>(data, 4);
  chain<<<1, 1>>>(data + 1, 299);
  burst<<<wrong ? 8 : 1, N>>>(data + 2, 1);
  ask<<<1, 1>>>();
  EXPECT(valueAt(data) == 62 && valueAt(data + 1) == 300 && valueAt(data + 2) == N);
}
void tailLimit() {
  tails<<<1, 1>>>(data, 2048);
  EXPECT(valueAt(data) == 2048);
}

__device__ long long timer() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
__global__ void spin(long long* spans, long long cycles) {
  const long long start = clock64();  // clock
  while (clock64() - start < cycles) {}
  spans[blockIdx.x] = clock64() - start;
  for (const unsigned first = clock(); (unsigned)clock() - first < 1000000;) {}
  for (const long long first = timer(); timer() < first + 20000000;) __nanosleep(100);
}
__global__ void stamp(long long* time) { *time = timer(); }
__global__ void handOver(volatile int* flag) {
  if (blockIdx.x == 1) *flag = 1;
  for (const long long start = clock64(); *flag == 0;) REQUIRE(clock64() - start < 1000000000);
}
void clocks() {
  long long* times = (long long*)data;
  stamp<<<1, 1>>>(times + 8);
  spin<<<4, 1>>>(times, 500000000);
  stamp<<<1, 1>>>(times + 9);
  handOver<<<2, 1>>>(data + N);
  EXPECT(valueAt(times + 3) >= 500000000 && valueAt(times + 3) < 600000000);
  EXPECT(valueAt(times + 9) - valueAt(times + 8) > 20000000);
}

using Wide = unsigned __int128;
struct Sums {
  Wide results[10];
  double rounded[2];
};
__host__ __device__ Sums work(Wide a, Wide b) {
  const __int128 x = a, y = b;
  return {{a * b + a - b, a / b, a % b, Wide(x / y), Wide(x % y), a << (b & 127), Wide(x >> (b & 127)), x < y,
           Wide(double(a >> 1)), Wide(__int128(float(y / 4)))},
          {double(x), float(a >> 1)}};
}
__global__ void wide(const Wide* in, Sums* out, Wide* cells) {
  out[threadIdx.x] = work(in[2 * threadIdx.x], in[2 * threadIdx.x + 1]);
  for (Wide seen = 0, old; (old = atomicCAS(cells, seen, seen + (Wide(1) << 63))) != seen;) seen = old;
  if (threadIdx.x != 0) return;
  unsigned long long low, high;
  atomicExch(cells + 1, Wide(7) << 64 | 9);
  asm volatile("{ .reg .b128 w; ld.relaxed.gpu.b128 w, [%2]; st.b128 [%2+16], w; mov.b128 {%0, %1}, w; }"
               : "=l"(low), "=l"(high) : "l"(cells + 1) : "memory");
  REQUIRE(low == 9 && high == 7);
}
void integers() {
  constexpr int count = 256;
  Wide *in, *cells = (Wide*)data;
  Sums* out;
  OK(cudaMallocManaged(&in, 2 * count * sizeof(Wide)));
  OK(cudaMallocManaged(&out, count * sizeof(Sums)));
  std::mt19937_64 random(1);
  for (int i = 0; i < 2 * count; ++i) in[i] = __int128(Wide(random()) << 64 | random()) >> random() % 127 | 1;
  wide<<<1, count>>>(in, out, cells);
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < count; ++i) {
    const Sums expected = work(in[2 * i], in[2 * i + 1]);
    for (int j = 0; j < 10; ++j) EXPECT(out[i].results[j] == expected.results[j]);
    EXPECT(out[i].rounded[0] == expected.rounded[0] && out[i].rounded[1] == expected.rounded[1]);
  }
  EXPECT(valueAt(cells) == Wide(count) << 63 && valueAt(cells + 2) == (Wide(7) << 64 | 9));
}

__global__ void awaitFlag(const volatile int* flag) {
  while (*flag == 0) continue;
}
__global__ void mark(int* place) { *place = 1; }
__global__ void launchAfterFlag(const volatile int* flag, int* place, bool childWaits) {
  cudaStream_t own;
  cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  if (childWaits) awaitFlag<<<1, 1, 0, own>>>(flag);
  while (!childWaits && *flag == 0) continue;
  mark<<<1, 1, 0, own>>>(place);
}
void stall() {
  cudaStream_t one, other;
  OK(cudaDeviceSynchronize());
  OK(cudaStreamCreate(&one));
  OK(cudaStreamCreate(&other));
  launchAfterFlag<<<1, 1, 0, one>>>(data, data + 1, wrong == 1);
  OK(cudaMemsetAsync(data, -1, sizeof(int), other));
  EXPECT(valueAt(data + 1) == 1);
}

__global__ void fillFromKernel(int* place) { cudaMemsetAsync(place, 1, N * sizeof(int)); }
void fillBeside() {
  cudaStream_t one, other;
  OK(cudaDeviceSynchronize());
  OK(cudaStreamCreate(&one));
  OK(cudaStreamCreate(&other));
  fillFromKernel<<<1, 1, 0, one>>>(data);
  OK(cudaMemcpyAsync(pointers, data, N * sizeof(int), cudaMemcpyDefault, wrong == 1 ? other : one));  // beside a fill
}

int main(int arguments, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"heap", heap},       {"limit", limit},   {"children", children}, {"pending", pending},
      {"tails", tailLimit}, {"clocks", clocks}, {"integers", integers}, {"stall", stall},
      {"fill", fillBeside}};
  wrong = arguments > 2 ? atoi(argv[2]) : 0;
  OK(cudaMalloc(&data, 16 * N * sizeof(int)));
  OK(cudaMalloc(&pointers, N * sizeof(int*)));
  OK(cudaMemset(data, 0, 16 * N * sizeof(int)));
  scenarios.at(argv[1])();
  OK(cudaDeviceSynchronize());
  puts("PASS");
}
