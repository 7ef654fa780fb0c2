// Mistakes in host code, chosen by the first argument. With a second, each is put right or replaced by a harmless
// look-alike. A comment with a scenario's name marks the line to blame.
#include <cuda_runtime.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int n = 4096;
constexpr size_t bytes = n * sizeof(int);
constexpr auto up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
static bool right;
static std::vector<int> host(n, 7);
__constant__ int table[4];

__global__ void number(int* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = i + 1;
}
__global__ void twice(int* in, int* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 2 * in[i] + table[0];
}
__global__ void tally(int* total) { atomicAdd(total, 1); }
__global__ void greet() { printf("hello\n"); }

static int* onDevice() {
  int* data;
  cudaMalloc(&data, bytes);
  cudaMemset(data, 0, bytes);
  return data;
}
static int* managed() {
  int* shared;
  cudaMallocManaged(&shared, bytes);
  return shared;
}
static int* pinned() {
  int* locked;
  cudaMallocHost(&locked, bytes);
  return locked;
}
static cudaStream_t newStream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

static void direction() {
  int* d = onDevice();
  cudaMemcpy(host.data(), d, bytes, right ? down : up);  // direction
}
static void hostAsDevice() {
  int array[4];
  cudaMemcpy(right ? pinned() : array, host.data(), sizeof array, up);  // hostAsDevice
}
static void addressOfPointer() {
  int* d = onDevice();
  if (right) return;
  cudaMemset(&d, 0, bytes);  // addressOfPointer
}
static void tooLong() {
  int* d = onDevice();
  cudaMemcpy(d + (right ? 0 : 1), host.data(), bytes, up);  // tooLong
}
static void allocationInElements() {
  int* d;
  cudaMalloc(&d, n);  // allocationInElements
  number<<<n / 256, 256>>>(d, right ? n / 4 : n);
}
static void pastHostArray() {
  int array[16];
  cudaMemcpy(array, onDevice(), right ? sizeof array : bytes, down);  // pastHostArray
}
static void pastHeapBlock() {
  int* block = static_cast<int*>(malloc(right ? bytes : n));
  cudaMemcpy(block, onDevice(), bytes, down);  // pastHeapBlock
  // Data that looks like the header of a short block.
  host[2] = 33, host[3] = 0;
  cudaMemcpy(onDevice(), &host[4], bytes / 2, up);
}
static void unsetHostPointer() {
  int* result = right ? host.data() : reinterpret_cast<int*>(0x10000);
  cudaMemcpy(result, onDevice(), bytes, down);  // unsetHostPointer
}
static void missingSizeof() {
  int* d;
  cudaMalloc(&d, n * sizeof(int));
  cudaMemcpy(d, host.data(), n, up);  // missingSizeof
  for (int at = n; right && at < 4 * n; at += n) cudaMemcpy(reinterpret_cast<char*>(d) + at, host.data(), n, up);
}
static void sizeofPointer() {
  int* d = onDevice();
  cudaMemcpy(host.data(), d, n / 4 * sizeof(int), down);
  cudaMemcpy(host.data(), d, bytes / 4, down);
  if (right) return;
  cudaMemcpy(host.data(), d, sizeof(d), down);  // sizeofPointer
}
static void sizeofVector() {
  int* d = onDevice();
  const std::vector<int> values(n, 1);
  cudaMemcpy(d, values.data(), 6 * sizeof(values[0]), up);
  if (!right) cudaMemcpy(d, values.data(), sizeof(values), up);  // sizeofVector
}
static void shortMemset() {
  double* d;
  cudaMalloc(&d, n * sizeof(double));
  cudaMemset(d, 0, n / 2 * sizeof(double));
  if (right) return;
  cudaMemset(d, 0, n * sizeof(float));  // shortMemset
}
static void otherType() {
  std::vector<double> wide(n);
  std::vector<int> bits(n);
  float* d;
  cudaMalloc(&d, bytes);
  cudaMemcpy(d, bits.data(), bytes, up);
  if (!right) cudaMemcpy(d, wide.data(), bytes, up);  // otherType
}
static void memsetValue() {
  int* d = onDevice();
  char* letters;
  cudaMalloc(&letters, n);
  cudaMemset(letters, 3, n);
  cudaMemset(d, -1, bytes);
  cudaMemset(d, 0x3f, bytes);
  if (!right) cudaMemset(d, 3, bytes);  // memsetValue
  cudaMemcpy(host.data(), d, bytes, down);
}
static void memsetFraction() {
  float* d;
  float first;
  cudaMalloc(&d, bytes);
  cudaMemset(d, 0.0f, bytes);
  if (!right) cudaMemset(d, 0.5f, bytes);  // memsetFraction
  cudaMemcpy(&first, d, sizeof first, down);
}
static void memsetSwapped() {
  if (!right) cudaMemset(onDevice(), bytes, 0);  // memsetSwapped
}
static void ignoredPitch() {
  int* d;
  size_t pitch;
  cudaMallocPitch(&d, &pitch, 40, 8);
  cudaMemcpy2D(d, pitch, host.data(), 40, 40, 8, up);
  cudaMemcpy2D(host.data(), 40, d, right ? pitch : 40, 40, 8, down);  // ignoredPitch
}
static void narrowPitch() {
  cudaMemcpy2D(onDevice(), 40, host.data(), right ? 40 : 10, 40, 8, up);  // narrowPitch
}
static void symbolByAddress() {
  cudaMemcpyToSymbol(table, host.data(), sizeof table);
  if (!right) cudaMemcpyToSymbol("table", host.data(), sizeof table);  // symbolByAddress
}
static void symbolAsArgument() {
  int* in = table;
  int* out = onDevice();
  if (right) cudaGetSymbolAddress(reinterpret_cast<void**>(&in), table);
  twice<<<1, 32>>>(in, out, 4);  // symbolAsArgument
  cudaDeviceSynchronize();
}
static void pastSymbol() {
  cudaMemcpyToSymbol(table, host.data(), right ? 16 : 20);  // pastSymbol
}
static void readsDevice() {
  int* d = right ? managed() : onDevice();
  printf("%d\n", d[5]);  // readsDevice
}
static void allocatesInsideDevice() {
  int** rows = reinterpret_cast<int**>(right ? managed() : onDevice());
  cudaMalloc(&rows[0], bytes);  // allocatesInsideDevice
}
static void freesWithFree() {
  int* d = onDevice();
  if (!right) free(d);  // freesWithFree
}
static void freesPinned() {
  int* p = pinned();
  if (!right) cudaFree(p);  // freesPinned
  cudaFreeHost(p);
}
static void freesTwice() {
  int* d = onDevice();
  cudaFree(d);
  cudaFree(right ? nullptr : d);  // freesTwice
}
static void freesAfterReset() {
  int* d = onDevice();
  if (!right) cudaDeviceReset();
  cudaFree(d);  // freesAfterReset
}
static void readsFreed() {
  int* m = managed();
  if (!right) cudaFree(m);
  printf("%d\n", m[0]);  // readsFreed
}
static void reserve(int* lost) {
  cudaMalloc(&lost, bytes);  // lostAllocation
}
static void lostAllocation() {
  int* d = right ? onDevice() : nullptr;
  reserve(d);
  number<<<1, 32>>>(d, 32);
}
static void readsManagedEarly() {
  int *in = managed(), *out = managed();
  twice<<<n / 256, 256>>>(in, out, n / 2);
  // The kernel could write these, but does not.
  printf("%d\n", in[0] + out[n - 1]);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", out[0]);  // readsManagedEarly
}
static void assertsTooSoon() {
  int* total = managed();
  tally<<<1, 32>>>(total);
  if (right) cudaStreamSynchronize(nullptr);
  assert(*total == 32);  // assertsTooSoon
}
static void readsBesideResult() {
  int* m = managed();
  tally<<<1, 32>>>(m + 1);
  printf("%d\n", m[0]);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", m[1]);  // readsBesideResult
}
static void readsEachRound() {
  int* total = managed();
  for (int round = 0; round < 3; ++round) {
    tally<<<1, 32>>>(total);
    if (right) cudaDeviceSynchronize();
    printf("%d\n", *total);  // readsEachRound
  }
}
static void waitsForWrongStream() {
  int* p = pinned();
  cudaStream_t one = newStream(), other = newStream();
  cudaMemcpyAsync(p, onDevice(), bytes, down, one);
  cudaStreamSynchronize(right ? one : other);
  printf("%d\n", p[9]);  // waitsForWrongStream
}
static void refillsTooSoon() {
  int* p = pinned();
  cudaMemcpyAsync(onDevice(), p, 64, up, newStream());
  p[right ? 16 : 15] = p[0] + 1;  // refillsTooSoon
  cudaDeviceSynchronize();
}
static void savesTooSoon() {
  int* p = pinned();
  cudaMemcpyAsync(p, onDevice(), bytes / 2 - 4, down, newStream());
  FILE* file = fopen("/dev/null", "w");
  assert(write(fileno(file), right ? p + n / 2 - 1 : p, bytes / 2) == bytes / 2);  // savesTooSoon
  cudaDeviceSynchronize();
}
static void timesTooSoon() {
  cudaEvent_t start, stop;
  float time;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  int* d = onDevice();
  cudaEventRecord(start);
  number<<<1, 32>>>(d, 32);
  cudaEventRecord(stop);
  if (right) cudaEventSynchronize(stop);
  cudaEventElapsedTime(&time, start, stop);  // timesTooSoon
}
static void lostPrintf() {
  greet<<<1, 1>>>();  // lostPrintf
  if (right) cudaDeviceReset();
}
static void kernelsRace() {
  int *a = onDevice(), *b = onDevice();
  cudaStream_t one = newStream(), other = newStream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  number<<<n / 256, 256, 0, one>>>(a, n);
  cudaEventRecord(done, one);
  if (right) cudaStreamWaitEvent(other, done);
  twice<<<n / 256, 256, 0, other>>>(a, b, n);  // kernelsRace
  cudaDeviceSynchronize();
}
static void downloadRaces() {
  int* d = onDevice();
  cudaDeviceSynchronize();
  number<<<n / 256, 256, 0, newStream(right ? cudaStreamDefault : cudaStreamNonBlocking)>>>(d, n);
  cudaMemcpy(host.data(), d, bytes, down);  // downloadRaces
}
static void chunksOverlap() {
  int *d = onDevice(), *total = onDevice(), *same = onDevice();
  for (int chunk = 0; chunk < 4; ++chunk) {
    cudaStream_t stream = newStream();
    tally<<<1, 32, 0, stream>>>(total);
    number<<<1, 32, 0, stream>>>(same, 32);
    number<<<1, 256, 0, stream>>>(d + chunk * 100, right ? 100 : 101);  // chunksOverlap
  }
  cudaDeviceSynchronize();
}
static void shortGrid() {
  int* d;
  cudaMalloc(&d, bytes);
  number<<<n / 256 - 1, 256>>>(d, n);
  cudaMemcpy(host.data(), d, bytes, down);  // shortGrid
  exit(right ? 0 : 1);
}
static void destroyedStream() {
  cudaStream_t stream = newStream();
  if (!right) cudaStreamDestroy(stream);
  cudaMemsetAsync(onDevice(), 0, bytes, stream);  // destroyedStream
}
static void tooMuchMemory() {
  char* d = nullptr;
  for (size_t size = size_t{1} << 44; size != 0; size >>= 22) {
    const cudaError_t answer = cudaMalloc(&d, size);  // tooMuchMemory
    if (answer == cudaSuccess || !right) break;
  }
}
static void refusedLaunch() {
  int* d = onDevice();
  for (int threads = 2048; threads != 0; threads /= 2) {
    number<<<1, threads>>>(d, n);  // refusedLaunch
    if (!right || cudaGetLastError() == cudaSuccess) break;
  }
}
static void nullOnHost() {
  int* volatile nothing = right ? host.data() : nullptr;
  *nothing = *managed();  // nullOnHost
}
template <size_t Count>
static void onStack() {
  volatile char large[Count];
  large[0] = 1;  // stackOverflow
}
static void stackOverflow() { right ? onStack<16>() : onStack<size_t{1} << 31>(); }

void setsVariable() { table[0] = 1; }

int main(int count, char** words) {
  right = count > 2;
#define SCENARIO(name) \
  if (strcmp(words[1], #name) == 0) return name(), 0;
  SCENARIO(direction) SCENARIO(hostAsDevice) SCENARIO(addressOfPointer) SCENARIO(tooLong) SCENARIO(allocationInElements)
  SCENARIO(pastHostArray) SCENARIO(pastHeapBlock) SCENARIO(unsetHostPointer) SCENARIO(missingSizeof)
  SCENARIO(sizeofPointer) SCENARIO(shortMemset) SCENARIO(memsetValue) SCENARIO(memsetFraction) SCENARIO(memsetSwapped)
  SCENARIO(ignoredPitch) SCENARIO(narrowPitch) SCENARIO(symbolByAddress) SCENARIO(pastSymbol) SCENARIO(readsDevice)
  SCENARIO(allocatesInsideDevice) SCENARIO(freesWithFree) SCENARIO(freesPinned) SCENARIO(freesTwice) SCENARIO(readsFreed)
  SCENARIO(lostAllocation) SCENARIO(readsManagedEarly) SCENARIO(assertsTooSoon) SCENARIO(readsBesideResult)
  SCENARIO(readsEachRound) SCENARIO(waitsForWrongStream) SCENARIO(refillsTooSoon) SCENARIO(savesTooSoon)
  SCENARIO(timesTooSoon) SCENARIO(lostPrintf) SCENARIO(kernelsRace) SCENARIO(downloadRaces) SCENARIO(chunksOverlap)
  SCENARIO(shortGrid) SCENARIO(destroyedStream) SCENARIO(tooMuchMemory) SCENARIO(refusedLaunch) SCENARIO(nullOnHost)
  SCENARIO(freesAfterReset) SCENARIO(otherType) SCENARIO(stackOverflow) SCENARIO(sizeofVector)
  SCENARIO(symbolAsArgument)
  return 2;
}
