// Correct uses of the runtime, chosen by the first argument. Each checks what it gets.
#include <cuda_runtime.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

#define OK(call) assert((call) == cudaSuccess)

extern "C" cudaError_t cudaMemsetAsync_ptsz(void*, int, size_t, cudaStream_t);
extern "C" cudaError_t cudaStreamGetId_ptsz(cudaStream_t, unsigned long long*);

constexpr int n = 2048;
constexpr size_t bytes = n * sizeof(int);
constexpr auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
__device__ int counter = 5;

__global__ void increase(int* data, int by) { data[blockIdx.x * blockDim.x + threadIdx.x] += by; }
__global__ void count() { atomicAdd(&counter, 1); }
__global__ void tally(int* total) { atomicAdd_system(total, 1); }
__global__ void publish(int* data, int* flag) {
  *data = 42;
  __threadfence_system();
  *flag = 1;
}
__global__ void awaitHost(volatile int* flag) {
  while (*flag == 0) continue;
}
__global__ void third(float* x) { *x = *x / 3; }
__global__ void giveUp() { __trap(); }

template <class T>
static T* allocate(size_t count) {
  T* made;
  OK(cudaMalloc(&made, count * sizeof(T)));
  OK(cudaMemset(made, 0, count * sizeof(T)));
  return made;
}
static int* pinned() {
  int* locked;
  OK(cudaHostAlloc(&locked, bytes, cudaHostAllocMapped));
  return locked;
}
static int first(const int* data) {
  int value;
  OK(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDefault));
  return value;
}
static cudaMemoryType typeOf(const void* pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

static void kinds() {
  size_t before, after, total;
  OK(cudaMemGetInfo(&before, &total));
  int *device = allocate<int>(n), *managed, *ordered, *mapped;
  OK(cudaMemGetInfo(&after, &total));
  assert(before - after == bytes && before < total);
  std::vector<int> plain(n, 1);
  OK(cudaMallocManaged(&managed, bytes));
  OK(cudaMallocAsync(&ordered, bytes, cudaStreamPerThread));
  assert(typeOf(device + 1) == cudaMemoryTypeDevice && typeOf(managed) == cudaMemoryTypeManaged);
  assert(typeOf(plain.data()) == cudaMemoryTypeUnregistered);
  OK(cudaHostRegister(plain.data(), bytes, cudaHostRegisterMapped));
  assert(typeOf(plain.data()) == cudaMemoryTypeHost);
  OK(cudaHostGetDevicePointer(&mapped, plain.data(), 0));
  OK(cudaMemAdvise(managed, bytes, cudaMemAdviseSetReadMostly, {}));
  OK(cudaMemPrefetchAsync(managed, bytes, {cudaMemLocationTypeDevice, 0}, 0));
  int place = -5;
  OK(cudaMemRangeGetAttribute(&place, sizeof place, cudaMemRangeAttributeLastPrefetchLocation, managed, bytes));
  increase<<<n / 256, 256>>>(mapped, 2);
  OK(cudaMemcpyAsync(ordered, mapped, bytes, cudaMemcpyDefault));
  OK(cudaMemcpy(device, ordered, bytes, cudaMemcpyDeviceToDevice));
  OK(cudaFreeAsync(ordered, nullptr));
  OK(cudaMemcpy(managed, device, bytes, cudaMemcpyDefault));
  assert(place == 0 && managed[n - 1] == 3 && plain[0] == 3);
  OK(cudaHostUnregister(plain.data()));
  OK(cudaFree(managed));
  OK(cudaFree(device));
}

static void rows() {
  int grid[3][4][5], back[2][2][2] = {};
  std::iota(&grid[0][0][0], &grid[0][0][0] + 60, 0);
  cudaPitchedPtr device;
  OK(cudaMalloc3D(&device, {20, 4, 3}));
  assert(device.pitch == 512);
  const cudaMemcpy3DParms upload{.srcPtr = {grid, 20, 5, 4}, .dstPtr = device, .extent = {20, 4, 3}, .kind = up};
  OK(cudaMemcpy3D(&upload));
  OK(cudaMemset2D(device.ptr, device.pitch, 0, 8, 6));
  cudaArray_t array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  OK(cudaMalloc3DArray(&array, &format, {2, 2, 2}));
  const cudaMemcpy3DParms part{
      .srcPos = {4, 1, 1}, .srcPtr = device, .dstArray = array, .extent = {2, 2, 2}, .kind = cudaMemcpyDeviceToDevice};
  OK(cudaMemcpy3D(&part));
  const cudaMemcpy3DParms download{.srcArray = array, .dstPtr = {back, 8, 2, 2}, .extent = {2, 2, 2}, .kind = down};
  OK(cudaMemcpy3D(&download));
  assert(back[0][0][0] == 0 && back[0][0][1] == grid[1][1][2] && back[1][1][0] == grid[2][2][1]);
  OK(cudaFreeArray(array));
}

static void symbols() {
  int value = 0, *address;
  count<<<1, 32>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  assert(value == 37);
  OK(cudaMemcpyToSymbolAsync(counter, &value, sizeof value));
  // Pageable memory has been read by the time that the call returns.
  value = 0;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), counter));
  assert(first(address) == 37);
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OK(cudaDeviceReset());
  size_t stack;
  OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  OK(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  assert(value == 5 && stack == 1024);
}

static void timing() {
  int* d = allocate<int>(n);
  cudaEvent_t start, stop;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  float kernels, pause;
  OK(cudaEventRecord(start));
  for (int i = 0; i < 10; ++i) increase<<<n / 256, 256>>>(d, 1);
  OK(cudaEventRecord(stop));
  while (cudaEventQuery(stop) == cudaErrorNotReady) continue;
  OK(cudaGetLastError());
  OK(cudaEventElapsedTime(&kernels, start, stop));
  OK(cudaEventRecord(start));
  usleep(5000);
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  OK(cudaEventElapsedTime(&pause, start, stop));
  assert(kernels > 0.01f && pause >= 5);
}

static void polling() {
  int *data = pinned(), *flag = pinned();
  publish<<<1, 1>>>(data, flag);
  const volatile int* watched = flag;
  while (*watched == 0) continue;
  assert(*data == 42);
  *flag = 0;
  publish<<<1, 1>>>(data, flag);
  while (*watched == 0) cudaStreamQuery(nullptr);
  *flag = 0;
  awaitHost<<<1, 1>>>(flag);
  *flag = 1;
  tally<<<1, 32>>>(data);
  __sync_fetch_and_add(data, 1);
  while (cudaStreamQuery(nullptr) != cudaSuccess) continue;
  assert(*data == 75);
}

static void callbacks() {
  static int* result = pinned();
  static std::atomic<int> seen = 0, gate = 0;
  int* d = allocate<int>(n);
  cudaStream_t stream;
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, -1));
  OK(cudaLaunchHostFunc(stream, [](void*) { while (gate == 0) std::this_thread::yield(); }, nullptr));
  for (int round = 0; round < 2; ++round) {
    increase<<<n / 256, 256, 0, stream>>>(d, 1);
    OK(cudaMemcpyAsync(result, d, bytes, down, stream));
    OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) { seen = seen * 10 + *result; }, nullptr, 0));
  }
  assert(cudaStreamQuery(stream) == cudaErrorNotReady && cudaStreamQuery(stream) == cudaErrorNotReady);
  gate = 1;
  while (seen != 12) std::this_thread::yield();
}

static void threads() {
  std::vector<std::thread> all;
  unsigned long long ids[4];
  for (int i = 0; i < 4; ++i)
    all.emplace_back([i, &ids] {
      int* d = allocate<int>(n);
      OK(cudaStreamGetId_ptsz(nullptr, &ids[i]));
      OK(cudaMemsetAsync_ptsz(d, 0, bytes, nullptr));
      for (int round = 0; round < 20; ++round) increase<<<1, 32, 0, cudaStreamPerThread>>>(d, i);
      assert(first(d) == 20 * i);
      OK(cudaFree(d));
    });
  for (std::thread& thread : all) thread.join();
  assert(ids[0] != ids[1]);
}

static void clearing() {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int *result = pinned(), *d = allocate<int>(n);
  increase<<<1, 32, 0, stream>>>(d, 4);
  OK(cudaMemcpyAsync(result, d, sizeof(int), down, stream));
  OK(cudaStreamSynchronize(stream));
  assert(*result == 4);
}

static void waitsPassOn() {
  cudaStream_t side, blocking;
  cudaEvent_t done;
  OK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  OK(cudaStreamCreate(&blocking));
  OK(cudaEventCreate(&done));
  int* d = allocate<int>(n);
  increase<<<1, 32, 0, side>>>(d, 1);
  OK(cudaEventRecord(done, side));
  OK(cudaStreamWaitEvent(blocking, done));
  assert(first(d) == 1);
  increase<<<1, 32, 0, side>>>(d, 1);
  OK(cudaEventRecord(done, side));
  OK(cudaStreamWaitEvent(nullptr, done));
  increase<<<1, 32, 0, blocking>>>(d, 1);
  assert(first(d) == 3);
}

static void prefetching() {
  cudaStream_t stream;
  int* managed;
  OK(cudaStreamCreate(&stream));
  OK(cudaMallocManaged(&managed, bytes));
  *managed = 0;
  increase<<<1, 1>>>(managed, 1);
  OK(cudaMemPrefetchAsync(managed, bytes, {cudaMemLocationTypeHost, 0}, 0, stream));
  OK(cudaStreamSynchronize(stream));
  assert(*managed == 1);
  increase<<<1, 1>>>(managed, 1);
  OK(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachHost));
  OK(cudaStreamSynchronize(stream));
  assert(*managed == 2);
}

static void forwarding() {
  int* d = allocate<int>(n);
  auto&& quad = int4{1, 2, 3, 4};
  OK(cudaMemcpy(d, &quad, sizeof quad, up));
  quad = {};
  OK(cudaMemcpy(&quad, d, sizeof quad, down));
  assert(quad.w == 4);
}

static void spoiltHeap() {
  OK(cudaMemsetAsync(pinned(), 0, bytes));
  char* volatile blocks[3];
  for (auto& block : blocks) block = static_cast<char*>(malloc(100000));
  free(blocks[1]);
  memset(blocks[1], 0x41, 32);
  blocks[1] = static_cast<char*>(malloc(100000));
}

static void reading() {
  int* p = pinned();
  OK(cudaMemcpyAsync(allocate<int>(n), p, 100, up));
  // The rest of a page that the upload is still to read.
  assert(read(open("/dev/zero", O_RDONLY), p + 25, 4000) == 4000);
}

static void rounding() {
  float value = 1, *d = allocate<float>(1);
  OK(cudaMemcpy(d, &value, sizeof value, up));
  fesetround(FE_DOWNWARD);
  third<<<1, 1>>>(d);
  OK(cudaMemcpy(&value, d, sizeof value, down));
  assert(value == 0.33333334f && fegetround() == FE_DOWNWARD);
}

static void errors() {
  int* d = allocate<int>(n);
  assert(cudaFree(d + 1) == cudaErrorInvalidValue);
  OK(cudaDeviceSynchronize());
  std::thread([] { OK(cudaGetLastError()); }).join();
  assert(cudaPeekAtLastError() == cudaErrorInvalidValue && cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaGetLastError());
}

static void sticky() {
  void* d;
  giveUp<<<1, 1>>>();
  OK(cudaGetLastError());
  const cudaError_t fault = cudaDeviceSynchronize();
  assert(fault != cudaSuccess && cudaGetLastError() == fault && cudaMalloc(&d, 4) == fault);
  OK(cudaDeviceReset());
  OK(cudaMalloc(&d, 4));
}

static void processes() {
  for (int child = 0; child < 2; ++child)
    if (fork() == 0) return symbols();
  for (int status = 0; wait(&status) > 0;) assert(status == 0);
  int* d = allocate<int>(n);
  if (fork() == 0) exit(cudaFree(d) == cudaErrorInitializationError ? 0 : 1);
  for (int status = 0; wait(&status) > 0;) assert(status == 0);
}

static void killed() {
  int* d = allocate<int>(n);
  for (int i = 0; i < 3; ++i) cudaFree(d + 1);
  raise(SIGKILL);
}

static long residentKilobytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void manyCalls() {
  int *d = allocate<int>(n), *p = pinned(), *small;
  long before = 0;
  for (int i = 0; i < 7000; ++i) {
    if (i == 2000) before = residentKilobytes();
    cudaStream_t stream;
    cudaEvent_t event;
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    OK(cudaMallocAsync(&small, 1 + i % 500, stream));
    OK(cudaMemsetAsync(small, 0, 1, stream));
    OK(cudaEventRecord(event, stream));
    OK(cudaFreeAsync(small, stream));
    OK(cudaStreamDestroy(stream));
    OK(cudaEventDestroy(event));
    OK(cudaMemcpyAsync(d, p, 4, up));
  }
  assert(residentKilobytes() - before < 1024);
}

int main(int, char** words) {
#define SCENARIO(name) \
  if (strcmp(words[1], #name) == 0) return name(), 0;
  SCENARIO(kinds) SCENARIO(rows) SCENARIO(symbols) SCENARIO(timing) SCENARIO(polling) SCENARIO(callbacks)
  SCENARIO(threads) SCENARIO(reading) SCENARIO(rounding) SCENARIO(errors) SCENARIO(sticky) SCENARIO(processes)
  SCENARIO(clearing) SCENARIO(killed) SCENARIO(manyCalls)
  SCENARIO(waitsPassOn) SCENARIO(prefetching) SCENARIO(forwarding) SCENARIO(spoiltHeap)
  return 2;
}
