// Work that the host does not wait for, and kernels that wait for other work. The first argument chooses, and with a
// second the mistake is put right. A comment with a scenario's name marks the line to blame.
#include <cuda_runtime.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

constexpr int n = 2048;
constexpr size_t bytes = n * sizeof(int);
static bool right;
__device__ int signalled;

__global__ void number(int* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + 1;  // overrun
}
__global__ void twice(int* in, int* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // copiesUnwritten
}
__global__ void consume(const volatile int* flag, const int* data, int* out) {
  while (*flag == 0) continue;  // neverSet
  __threadfence();
  *out = *data + 1;
}
__global__ void produce(int* flag, int* data) {
  *data = 41;
  __threadfence();
  atomicExch(flag, 1);
}
__global__ void consumeByVariable(const int* data, int* out) {
  while (atomicAdd(&signalled, 0) == 0) continue;
  __threadfence();
  *out = *data + 1;
}
__global__ void produceByVariable(int* data) {
  *data = 41;
  __threadfence();
  atomicExch(&signalled, 1);
}
__global__ void takeTurns(volatile int* turn, int* total, int own) {
  for (int round = 0; round < 5; ++round) {
    while (*turn != own) continue;
    __threadfence();
    *total = *total * 2 + own;
    __threadfence();
    *turn = 1 - own;
  }
}
__device__ unsigned finished;
__global__ void sumAndCount(const int* in, int* out) {
  atomicAdd(out, in[threadIdx.x]);
  if (threadIdx.x == 0 && atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1) out[1] = 1;
}
__global__ void produceByStore(volatile int* flag, int* data) {
  *data = 41;
  __threadfence();
  *flag = 1;
}
__global__ void askAndAwait(const volatile int* answer, int* question) {
  if (blockIdx.x == 1) atomicExch(question, 1);
  while (blockIdx.x == 0 && *answer == 0) continue;
}
__global__ void reply(int* answer, const volatile int* question) {
  while (*question == 0) continue;
  atomicExch(answer, 1);
}
__global__ void awaitAWhile(const volatile int* flag, int* out, long long cycles) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < cycles) continue;
  *out = *flag;
}
struct Shape {
  __host__ __device__ virtual int sides() const { return 4; }
};
__global__ void count(const Shape* shape, int* out) { *out = shape->sides(); }
__global__ void store(int& result) { result = 1; }

static int* onDevice(bool isCleared = true) {
  int* data;
  cudaMalloc(&data, bytes);
  if (isCleared) cudaMemset(data, 0, bytes);
  return data;
}
static int* managed() {
  int* shared;
  cudaMallocManaged(&shared, bytes);
  return shared;
}
static cudaStream_t newStream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}
static int first(const int* data) {
  int value;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void leave(const char* way) {
  number<<<n / 256 + 1, 256>>>(onDevice());
  printf("buffered");
  if (strcmp(way, "_exit") == 0) _exit(0);
  if (strcmp(way, "_Exit") == 0) _Exit(0);
  if (strcmp(way, "quick_exit") == 0) quick_exit(0);
  if (strcmp(way, "abort") == 0) abort();
  if (strcmp(way, "crash") == 0) *static_cast<volatile int*>(nullptr) = 0;
  syscall(SYS_exit_group, 0);
}
static void childLeaves() {
  int* m = managed();
  number<<<1, 32>>>(m);
  if (vfork() == 0) _exit(0);
  wait(nullptr);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", m[0]);  // childLeaves
}

static void sleeps() {
  int* m = managed();
  number<<<1, 32>>>(m);
  usleep(right ? 0 : 1'400'000);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", m[0]);  // sleeps
}
static void sleepsBesideOtherMemory() {
  int *m = managed(), *other = managed();
  number<<<1, 32>>>(m);
  usleep(2'500'000);
  other[0] = m[100];
  if (right) cudaDeviceSynchronize();
  printf("%d\n", m[0]);  // sleepsBesideOtherMemory
}
static void goOver(const int* input) {
  for (int pass = 0; pass < 90; ++pass, usleep(pass > 70 ? 6000 : 0)) printf("%d", input[0]);
}
static void goesOverInput() {
  int *in = managed(), *out = managed();
  twice<<<1, 32>>>(in, out);
  goOver(in);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", out[0]);  // goesOverInput
}
static void pollsLate() {
  int *in = managed(), *out = managed(), *done = managed(), *ones = onDevice();
  twice<<<1, 32>>>(in, out);
  number<<<1, 32>>>(ones);
  cudaMemcpyAsync(done, ones, sizeof(int), cudaMemcpyDefault);
  goOver(in);
  const volatile int* watched = done;
  for (int seen = 0; seen == 0;) {
    seen = *watched;
  }
  printf("%d\n", out[0]);
}
static void pollsUnguarded() {
  int *data = managed(), *flag = new int();
  cudaHostRegister(flag, sizeof(int), cudaHostRegisterMapped);
  produce<<<1, 1>>>(flag, data);
  while (*static_cast<volatile int*>(flag) == 0) usleep(1000);
  usleep(50'000);
  assert(*data == 41);
}

static sigjmp_buf probing;
static void ownHandler() {
  int* m = managed();
  number<<<1, 32>>>(m);
  assert(signal(SIGSEGV, [](int) { _exit(9); }) == SIG_DFL);
  struct sigaction action = {};
  action.sa_handler = [](int) { siglongjmp(probing, 1); };
  sigaction(SIGSEGV, &action, nullptr);
  if (sigsetjmp(probing, 1) == 0) *static_cast<volatile int*>(nullptr) = 0;
  if (right) cudaDeviceSynchronize();
  printf("%d\n", m[0]);  // ownHandler
}
static void blocksSignals() {
  int* m = managed();
  number<<<1, 32>>>(m);
  std::thread([m] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    printf("%d\n", m[right ? 100 : 0]);  // blocksSignals
  }).join();
  cudaDeviceSynchronize();
}

static void copiesUnwritten() {
  int *from = onDevice(false), *to = onDevice(), *out = onDevice(), host[32];
  cudaMemset(from, 0, bytes / 2);
  cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
  twice<<<1, 32>>>(right ? to : to + n / 2, out);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}
static void neverSet() {
  int *flag = onDevice(), *data = onDevice(), *out = onDevice(), *apart = onDevice();
  const cudaStream_t one = newStream();
  consume<<<1, 1, 0, one>>>(flag, data, out);
  produce<<<1, 1, 0, right ? newStream() : one>>>(flag, data);
  number<<<1, 32, 0, newStream()>>>(apart);
  assert(first(out) == 42);
}
static void awaitsCopy() {
  int *flag = onDevice(), *data = onDevice(), *out = onDevice();
  const int value = 6;
  const cudaStream_t one = newStream(), other = newStream();
  consume<<<1, 1, 0, one>>>(flag, data, out);
  for (int times = 0; times < 5; ++times) assert(cudaStreamQuery(one) == cudaErrorNotReady);
  cudaMemcpyAsync(data, &value, sizeof value, cudaMemcpyHostToDevice, other);
  cudaMemcpyAsync(flag, &value, sizeof value, cudaMemcpyHostToDevice, other);
  cudaStreamSynchronize(one);
  assert(first(out) == 7);
}
static void awaitsEarlierKernel() {
  int *flag = onDevice(), *data = onDevice(), *more = onDevice(), *out = onDevice();
  produce<<<1, 1, 0, newStream()>>>(flag, data);
  consume<<<1, 1, 0, newStream()>>>(flag, data, out);
  produceByVariable<<<1, 1, 0, newStream()>>>(more);
  consumeByVariable<<<1, 1, 0, newStream()>>>(more, out + 1);
  assert(first(out) == 42 && first(out + 1) == 42);
}
static void alternate() {
  int *turn = onDevice(), *total = onDevice();
  for (int own : {1, 0}) takeTurns<<<1, 1, 0, newStream()>>>(turn, total, own);
  assert(first(total) == 0b0101010101);
}
static void alternateWithHost() {
  int *turn = managed(), *total = managed();
  takeTurns<<<1, 1>>>(turn, total, 0);
  for (int round = 0; round < 5; ++round) {
    while (*static_cast<volatile int*>(turn) != 1) continue;
    *total = *total * 2 + 1;
    *static_cast<volatile int*>(turn) = 0;
  }
  assert(first(total) == 0b0101010101);
}
static void awaitsThread() {
  int *flag = onDevice(), *data = onDevice(), *out = onDevice();
  consume<<<1, 1, 0, newStream()>>>(flag, data, out);
  std::thread other([=] {
    usleep(right ? 100'000 : 30'000'000);
    if (right) cudaMemsetAsync(flag, -1, sizeof(int), newStream());
  });
  assert(first(out) == 1);
  other.join();
}

static void joinedThread() {
  std::thread([] {}).join();
  consume<<<1, 1>>>(onDevice(), onDevice(), onDevice());
  cudaDeviceSynchronize();
}
static void counterBesideRace() {
  int *in = onDevice(), *out = onDevice();
  cudaDeviceSynchronize();
  const cudaStream_t one = newStream();
  cudaMemsetAsync(in, -1, bytes, one);
  sumAndCount<<<4, 32, 0, right ? one : newStream()>>>(in, out);  // counterBesideRace
  cudaDeviceSynchronize();
}
static void awaitsStore() {
  int *flag = onDevice(), *data = onDevice(), *out = onDevice();
  cudaDeviceSynchronize();
  produceByStore<<<1, 1, 0, newStream()>>>(flag, data);
  consume<<<1, 1, 0, newStream()>>>(flag, data, out);
  assert(first(out) == 42);
}
static void laterBlockAsks() {
  int *answer = onDevice(), *question = onDevice();
  cudaDeviceSynchronize();
  askAndAwait<<<2, 1, 0, newStream()>>>(answer, question);
  reply<<<1, 1, 0, newStream()>>>(answer, question);
  assert(first(answer) == 1);
}
static void readsBesideStall() {
  int *flag = onDevice(), *data = onDevice(), *out = managed();
  cudaDeviceSynchronize();
  consume<<<1, 1, 0, newStream()>>>(flag, data, out);
  produce<<<1, 1, 0, newStream()>>>(flag, data);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", *out);  // readsBesideStall
  cudaDeviceSynchronize();
}
static void pollsByCopy() {
  int *flag = onDevice(), *data = onDevice();
  cudaDeviceSynchronize();
  produce<<<1, 1, 0, newStream()>>>(flag, data);
  const cudaStream_t other = newStream();
  for (int seen = 0; seen == 0; cudaStreamSynchronize(other))
    cudaMemcpyAsync(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost, other);
  assert(first(data) == 41);
}
static void sleepsOnRegistered() {
  int* pages = static_cast<int*>(aligned_alloc(4096, bytes));
  cudaHostRegister(pages, bytes, cudaHostRegisterMapped);
  number<<<1, 32>>>(pages);
  usleep(right ? 0 : 1'400'000);
  if (right) cudaDeviceSynchronize();
  printf("%d\n", pages[0]);  // sleepsOnRegistered
}

static void watchdog() {
  int *flag = onDevice(), *never = onDevice(), *data = onDevice(), *out = onDevice();
  cudaDeviceSynchronize();
  awaitAWhile<<<1, 1, 0, newStream()>>>(flag, out, 4'000'000'000);
  awaitAWhile<<<1, 1, 0, newStream()>>>(never, out + 1, 4'000'000'000);
  produce<<<1, 1, 0, newStream()>>>(flag, data);
  assert(first(out) == 1 && first(out + 1) == 0);
}
static void timesAWait() {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  int *never = onDevice(), *out = onDevice();
  cudaEventRecord(start);
  awaitAWhile<<<1, 1>>>(never, out, 200'000'000);
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, end);
  assert(milliseconds > 50 && milliseconds < 400);
}
__global__ void makeShape(Shape** shape) { *shape = new Shape; }
__global__ void countMade(Shape** shape, int* out) { *out = (*shape)->sides(); }
static void callsWhatAnotherKernelMade() {
  Shape** shape = reinterpret_cast<Shape**>(onDevice());
  int* out = onDevice();
  makeShape<<<1, 1>>>(shape);
  countMade<<<1, 1>>>(shape, out);
  assert(first(out) == 4);
}
__global__ void everyOther(const float* in, float* out) { out[threadIdx.x] = threadIdx.x % 2 ? in[threadIdx.x] + 1 : 2; }
static void halfUnwritten() {
  everyOther<<<1, 64>>>(reinterpret_cast<float*>(onDevice(false)), reinterpret_cast<float*>(onDevice()));
  cudaDeviceSynchronize();
}

static void virtualCall() {
  const Shape shape;
  int* copy = onDevice();
  cudaMemcpy(copy, static_cast<const void*>(&shape), sizeof shape, cudaMemcpyHostToDevice);
  if (!right) count<<<1, 1>>>(reinterpret_cast<Shape*>(copy), onDevice());  // virtualCall
}
static void reference() {
  int result = 0;
  store<<<1, 1>>>(right ? *managed() : result);  // reference
  cudaDeviceSynchronize();
}

int main(int count, char** words) {
  right = count > 2;
  if (strcmp(words[1], "leave") == 0) leave(words[2]);
#define SCENARIO(name) \
  if (strcmp(words[1], #name) == 0) return name(), 0;
  SCENARIO(childLeaves) SCENARIO(sleeps) SCENARIO(sleepsBesideOtherMemory) SCENARIO(goesOverInput) SCENARIO(pollsLate)
  SCENARIO(pollsUnguarded) SCENARIO(ownHandler) SCENARIO(blocksSignals) SCENARIO(copiesUnwritten) SCENARIO(neverSet)
  SCENARIO(awaitsCopy) SCENARIO(awaitsEarlierKernel) SCENARIO(alternate) SCENARIO(alternateWithHost)
  SCENARIO(awaitsThread) SCENARIO(virtualCall) SCENARIO(reference) SCENARIO(joinedThread)
  SCENARIO(counterBesideRace) SCENARIO(awaitsStore) SCENARIO(laterBlockAsks) SCENARIO(readsBesideStall)
  SCENARIO(pollsByCopy) SCENARIO(sleepsOnRegistered) SCENARIO(watchdog) SCENARIO(timesAWait)
  SCENARIO(callsWhatAnotherKernelMade) SCENARIO(halfUnwritten)
  return 2;
}
