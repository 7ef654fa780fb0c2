// Prints CUDA's answers to doubtful calls, with the last error after each. doubtful_calls.txt has an H100's.
// Each scenario has a process of its own. An argument chooses one.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstring>

__global__ void nop() {}
__global__ void put(int* target) { target[threadIdx.x] = 1; }
__global__ void insist() { assert(threadIdx.x == 99); }
__global__ void trap() { __trap(); }
__global__ void useShared(int* target) {
  extern __shared__ int row[];
  row[threadIdx.x * 64] = 1;
  __syncthreads();
  *target = row[64];
}
__device__ int variable[4];
__constant__ int constant[4];

void say(const char* call, cudaError_t answer) { printf("%s: %d, then %d\n", call, answer, cudaGetLastError()); }
#define ASK(...) say(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) __VA_ARGS__, say(#__VA_ARGS__, cudaPeekAtLastError())
#define SHOW(value) printf("%s is %lld\n", #value, static_cast<long long>(value))

const auto toDevice = cudaMemcpyHostToDevice, toHost = cudaMemcpyDeviceToHost;
const auto onDevice = cudaMemcpyDeviceToDevice, onHost = cudaMemcpyHostToHost;
int *device, *device2, *pinned, *managed, *null, host[2048], host2[2048], number;
cudaStream_t stream, stream2;
cudaEvent_t event, event2;
cudaGraph_t graph;
cudaGraphExec_t runnable;
float ms;
size_t pitch;
void* pointer;

void callCuda(void*) {
  ASK(cudaStreamQuery(stream2));
  ASK(cudaMalloc(&pointer, 16));
}

void beginCapture() {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  nop<<<1, 1, 0, stream>>>();
}

void endCapture() {
  cudaStreamCaptureStatus status;
  ASK(cudaStreamIsCapturing(stream, &status));
  SHOW(status);
  ASK(cudaStreamEndCapture(stream, &graph));
  SHOW(graph != nullptr);
}

void askAfterFault() {
  ASK(cudaDeviceSynchronize());
  ASK(cudaMalloc(&pointer, 4));
}

const struct {
  const char* name;
  void (*run)();
} scenarios[] = {
  {"directions", [] {
    ASK(cudaMemcpy(host, device, 64, toDevice)); ASK(cudaMemcpy(device, host, 64, toHost));
    ASK(cudaMemcpy(device, device2, 64, toDevice)); ASK(cudaMemcpy(device, device2, 64, toHost));
    ASK(cudaMemcpy(device, host, 64, onDevice)); ASK(cudaMemcpy(host, device, 64, onDevice));
    ASK(cudaMemcpy(host, host2, 64, toDevice)); ASK(cudaMemcpy(host, host2, 64, toHost));
    ASK(cudaMemcpy(host, host2, 64, onDevice)); ASK(cudaMemcpy(host, host2, 64, cudaMemcpyDefault));
    ASK(cudaMemcpy(device, host, 64, (cudaMemcpyKind)7)); ASK(cudaDeviceSynchronize());
  }},
  {"host-kind-up", [] { ASK(cudaMemcpy(device, host, 64, onHost)); }},
  {"host-kind-down", [] { ASK(cudaMemcpy(host, device, 64, onHost)); }},
  {"pinned-directions", [] {
    ASK(cudaMemcpy(pinned, device, 64, toDevice)); ASK(cudaMemcpy(device, pinned, 64, toHost));
    ASK(cudaMemcpy(device, pinned, 64, onDevice)); ASK(cudaMemcpy(pinned, host, 64, toDevice));
    ASK(cudaMemcpy(host, pinned, 64, toHost)); ASK(cudaMemcpy(managed, host, 64, toHost));
    ASK(cudaMemcpy(host, managed, 64, toDevice)); ASK(cudaMemcpy(managed, device, 64, toDevice));
    ASK(cudaMemcpy(managed, host, 64, onDevice)); ASK(cudaMemcpyAsync(host, device, 64, toDevice, stream));
    ASK(cudaMemcpyAsync(pinned, device, 64, toDevice, stream)); ASK(cudaDeviceSynchronize());
  }},
  {"sizes", [] {
    ASK(cudaMemcpy(device, host, 1001, toDevice)); ASK(cudaMemcpy(device, host, 1024, toDevice));
    ASK(cudaMemcpy(host, device + 1, 1000, toHost)); ASK(cudaMemcpy(device, pinned, 1001, toDevice));
    ASK(cudaMemcpy(null, null, 0, toDevice)); ASK(cudaMemcpy(null, host, 4, toDevice));
    ASK(cudaMemcpy(device, null, 4, toDevice)); ASK(cudaMemcpy(null, device, 4, toHost));
    ASK(cudaMemcpy(device, device + 1, 64, onDevice)); ASK(cudaMemcpy(device, host, 0, (cudaMemcpyKind)7));
    cudaMalloc(&pointer, 8000); ASK(cudaMemcpy(pointer, pinned, 2000, toDevice));
    ASK(cudaMemcpy(pointer, managed, 2000, cudaMemcpyDefault)); ASK(cudaDeviceSynchronize());
  }},
  {"memset", [] {
    ASK(cudaMemset(device, 0, 1001)); ASK(cudaMemset(host, 0, 4)); ASK(cudaMemset(null, 0, 4));
    ASK(cudaMemset(null, 0, 0)); ASK(cudaMemset(pinned, 0, 4)); ASK(cudaMemset(managed, 0, 4));
    ASK(cudaMemset2D(device, 8, 0, 16, 2)); ASK(cudaMemset2D(device, 8, 0, 16, 1));
    ASK(cudaMemset2D(device, 512, 0, 16, 3)); ASK(cudaDeviceSynchronize());
  }},
  {"pitch", [] {
    ASK(cudaMallocPitch(&pointer, &pitch, 200, 4)); SHOW(pitch);
    ASK(cudaMemcpy2D(pointer, 100, host, 200, 200, 4, toDevice));
    ASK(cudaMemcpy2D(pointer, pitch, host, 100, 200, 4, toDevice));
    ASK(cudaMemcpy2D(pointer, 100, host, 200, 200, 1, toDevice));
    ASK(cudaMemcpy2D(pointer, pitch, host, 200, 200, 5, toDevice));
    ASK(cudaMemcpy2D(pointer, pitch, host, 200, 0, 4, toDevice));
    ASK(cudaMemcpy2D(host, 200, pointer, pitch, 200, 4, toDevice));
    ASK(cudaMemcpy2D(pointer, 201, host, 200, 200, 4, toDevice)); ASK(cudaMallocPitch(&pointer, &pitch, 0, 4));
    SHOW(pitch); ASK(cudaMallocPitch(&pointer, &pitch, 513, 4)); SHOW(pitch);
  }},
  {"symbols", [] {
    ASK(cudaMemcpyToSymbol(variable, host, 20)); ASK(cudaMemcpyToSymbol(variable, host, 8, 12));
    ASK(cudaMemcpyToSymbol(host2, host, 4)); ASK(cudaMemcpyToSymbol("variable", host, 4));
    ASK(cudaMemcpyToSymbol(device, host, 4)); ASK(cudaMemcpyToSymbol(variable, host, 4, 0, toHost));
    ASK(cudaMemcpyFromSymbol(host, constant, 4, 0, toDevice)); ASK(cudaMemcpyToSymbol(variable, device, 4));
    ASK(cudaMemcpyToSymbol(variable, host, 4, 0, onDevice)); ASK(cudaMemcpyToSymbol(host2, host, 0));
    ASK(cudaMemcpy(variable, host, 4, toDevice)); ASK(cudaMemset(variable, 0, 4));
    ASK(cudaGetSymbolAddress(&pointer, host2)); cudaGetSymbolAddress(&pointer, variable); ASK(cudaFree(pointer));
    ASK(cudaMemcpy(pointer, host, 20, toDevice));
  }},
  {"frees", [] {
    ASK(cudaFree(null)); ASK(cudaFree(device + 1)); ASK(cudaFree(host)); ASK(cudaFree(pinned));
    ASK(cudaFreeHost(device2)); ASK(cudaFreeHost(host)); ASK(cudaFreeHost(null)); ASK(cudaFreeHost(managed));
    ASK(cudaFree(device)); ASK(cudaFree(device)); ASK(cudaMemcpy(device, host, 4, toDevice));
    ASK(cudaMemcpy(host, device, 4, toHost)); ASK(cudaMemset(device, 0, 4)); ASK(cudaFreeAsync(device2, stream));
    ASK(cudaDeviceSynchronize());
  }},
  {"allocations", [] {
    pointer = host; ASK(cudaMalloc(&pointer, 0)); SHOW(pointer == nullptr); pointer = host;
    ASK(cudaMalloc(&pointer, 1ull << 50)); SHOW(pointer == nullptr); ASK(cudaMalloc(&pointer, -4ll));
    ASK(cudaMalloc((void**)nullptr, 4)); pointer = host; ASK(cudaMallocHost(&pointer, 0)); SHOW(pointer == nullptr);
    pointer = host; ASK(cudaMallocManaged(&pointer, 0)); SHOW(pointer == nullptr);
    ASK(cudaMallocManaged(&pointer, 4, 0)); ASK(cudaHostAlloc(&pointer, 4, 64));
    ASK(cudaHostGetDevicePointer(&pointer, host, 0)); ASK(cudaHostGetDevicePointer(&pointer, pinned, 0));
    SHOW(pointer == pinned); ASK(cudaMallocAsync(&pointer, 0, stream)); SHOW((char*)device2 - (char*)device >= 1000);
    SHOW((size_t)device % 256);
  }},
  {"registers", [] {
    ASK(cudaHostUnregister(host)); ASK(cudaHostRegister(host, 4096, 0)); ASK(cudaHostRegister(host, 4096, 0));
    ASK(cudaHostRegister(pinned, 64, 0)); ASK(cudaHostRegister(null, 64, 0)); ASK(cudaHostRegister(host2, 0, 0));
    ASK(cudaFreeHost(host)); ASK(cudaHostUnregister(host + 1)); ASK(cudaHostUnregister(host));
    ASK(cudaHostUnregister(pinned)); cudaPointerAttributes attributes;
    ASK(cudaPointerGetAttributes(&attributes, host)); SHOW(attributes.type);
    ASK(cudaPointerGetAttributes(&attributes, null)); SHOW(attributes.type);
    ASK(cudaPointerGetAttributes(&attributes, pinned)); SHOW(attributes.type);
    ASK(cudaPointerGetAttributes(&attributes, device + 3)); SHOW(attributes.type);
    SHOW(attributes.hostPointer == nullptr);
  }},
  {"events", [] {
    ASK(cudaEventQuery(event)); ASK(cudaEventSynchronize(event)); ASK(cudaEventElapsedTime(&ms, event, event2));
    ASK(cudaStreamWaitEvent(stream, event)); cudaEventRecord(event); cudaDeviceSynchronize();
    ASK(cudaEventElapsedTime(&ms, event, event2)); ASK(cudaEventElapsedTime(&ms, event, event));
    ASK(cudaEventElapsedTime(nullptr, event, event)); cudaEventCreateWithFlags(&event2, cudaEventDisableTiming);
    cudaEventRecord(event2); cudaDeviceSynchronize(); ASK(cudaEventElapsedTime(&ms, event, event2));
    ASK(cudaEventRecord(nullptr)); ASK(cudaEventDestroy(nullptr)); ASK(cudaEventSynchronize(nullptr));
    ASK(cudaEventQuery(nullptr)); ASK(cudaEventElapsedTime(&ms, nullptr, event));
    ASK(cudaStreamWaitEvent(stream, nullptr)); ASK(cudaEventCreateWithFlags(&event2, 64));
    ASK(cudaEventCreateWithFlags(&event2, cudaEventInterprocess)); ASK(cudaEventCreate(nullptr));
  }},
  {"not-ready", [] {
    cudaLaunchHostFunc(stream, [](void*) { usleep(100000); }, nullptr); cudaEventRecord(event, stream);
    cudaEventRecord(event2, stream); ASK(cudaEventElapsedTime(&ms, event, event2)); ASK(cudaEventQuery(event));
    ASK(cudaStreamQuery(stream)); ASK(cudaStreamDestroy(stream)); ASK(cudaEventDestroy(event));
    ASK(cudaDeviceSynchronize());
  }},
  {"streams", [] {
    ASK(cudaStreamDestroy(0)); ASK(cudaStreamDestroy(cudaStreamPerThread)); ASK(cudaStreamDestroy(cudaStreamLegacy));
    ASK(cudaStreamCreateWithFlags(&stream, 8)); ASK(cudaStreamCreate(nullptr));
    ASK(cudaStreamCreateWithPriority(&stream, 0, -99)); ASK(cudaStreamGetPriority(stream, &number)); SHOW(number);
    ASK(cudaStreamWaitEvent(stream, event, 8)); ASK(cudaLaunchHostFunc(stream, nullptr, nullptr));
    ASK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
  }},
  {"callback", [] { cudaLaunchHostFunc(stream, callCuda, nullptr); ASK(cudaDeviceSynchronize()); }},
  {"launches", [] {
    LAUNCH(nop<<<0, 1>>>()); LAUNCH(nop<<<1, 0>>>()); LAUNCH(nop<<<1, 1025>>>()); LAUNCH(nop<<<dim3(1, 65536), 1>>>());
    LAUNCH(nop<<<1, dim3(1, 1, 65)>>>()); LAUNCH(nop<<<1, 1, 49153>>>());
    ASK(cudaLaunchKernel((void*)say, 1, 1, nullptr, 0, 0)); ASK(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr, 0, 0));
    ASK(cudaLaunchKernel((void*)put, 1, 1, nullptr, 0, 0));
    ASK(cudaLaunchCooperativeKernel((void*)nop, 100000, 1024, nullptr, 0, 0));
    ASK(cudaFuncSetAttribute(nop, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000)); cudaFuncAttributes attributes;
    ASK(cudaFuncGetAttributes(&attributes, (void*)say)); nop<<<0, 1>>>(); nop<<<1, 1>>>();
    ASK(cudaDeviceSynchronize()); nop<<<0, 1>>>(); cudaSetDevice(5); SHOW(cudaGetLastError());
  }},
  {"devices", [] {
    ASK(cudaSetDevice(5)); ASK(cudaSetDevice(-1)); cudaDeviceProp properties;
    ASK(cudaGetDeviceProperties(&properties, 5)); ASK(cudaGetDeviceProperties(nullptr, 0));
    ASK(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)9999, 0));
    ASK(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 5)); ASK(cudaSetDeviceFlags(cudaDeviceMapHost));
    ASK(cudaSetDeviceFlags(0xffff)); ASK(cudaDeviceEnablePeerAccess(0, 0));
    ASK(cudaDeviceCanAccessPeer(&number, 0, 0)); SHOW(number); ASK(cudaGetDeviceCount(nullptr));
    ASK(cudaDeviceGetLimit(&pitch, cudaLimitStackSize)); SHOW(pitch);
    ASK(cudaDeviceGetLimit(&pitch, cudaLimitMallocHeapSize)); SHOW(pitch);
    ASK(cudaDeviceGetLimit(&pitch, (cudaLimit)99)); ASK(cudaMemcpyPeer(device, 0, device2, 1, 4));
  }},
  {"advice", [] {
    cudaMemLocation place{cudaMemLocationTypeDevice, 0}; ASK(cudaMemPrefetchAsync(device, 64, place, 0));
    ASK(cudaMemPrefetchAsync(managed, 64, place, 0)); ASK(cudaMemPrefetchAsync(managed, 0, place, 0));
    ASK(cudaMemAdvise(device, 64, cudaMemAdviseSetReadMostly, place)); ASK(cudaStreamAttachMemAsync(stream, device));
    ASK(cudaDeviceSynchronize());
  }},
  {"reset", [] {
    ASK(cudaDeviceReset()); ASK(cudaMemcpy(host, device, 4, toHost)); ASK(cudaFree(device));
    ASK(cudaMalloc(&pointer, 4));
  }},
  {"illegal", [] {
    LAUNCH(put<<<1, 1>>>(null)); askAfterFault(); ASK(cudaFree(device)); ASK(cudaFree(null));
    ASK(cudaFreeHost(pinned)); ASK(cudaMemcpy(host, device2, 4, toHost)); ASK(cudaMemcpy(host, host2, 4, onHost));
    ASK(cudaGetDevice(&number)); ASK(cudaGetDeviceCount(&number)); ASK(cudaSetDevice(0)); cudaDeviceProp properties;
    ASK(cudaGetDeviceProperties(&properties, 0)); ASK(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    ASK(cudaEventRecord(event)); ASK(cudaEventCreate(&event2)); ASK(cudaEventDestroy(event));
    ASK(cudaStreamCreate(&stream2)); ASK(cudaStreamQuery(stream)); ASK(cudaStreamDestroy(stream));
    ASK(cudaMemGetInfo(&pitch, &pitch)); LAUNCH(nop<<<1, 1>>>()); LAUNCH(nop<<<0, 1>>>()); ASK(cudaDeviceReset());
  }},
  {"host-pointer", [] { LAUNCH(put<<<1, 1>>>(host)); askAfterFault(); }},
  {"misaligned", [] { LAUNCH(put<<<1, 1>>>((int*)((char*)device + 1))); askAfterFault(); }},
  {"asserts", [] { LAUNCH(insist<<<1, 1>>>()); askAfterFault(); }},
  {"traps", [] { LAUNCH(trap<<<1, 1>>>()); askAfterFault(); }},
  {"no-shared-size", [] { LAUNCH(useShared<<<1, 512>>>(device)); askAfterFault(); }},
  {"freed", [] { cudaFree(device); LAUNCH(put<<<1, 1>>>(device)); askAfterFault(); }},
  {"capture-sync", [] {
    beginCapture(); ASK(cudaStreamSynchronize(stream)); LAUNCH(nop<<<1, 1, 0, stream>>>()); endCapture();
  }},
  {"capture-devsync", [] { beginCapture(); ASK(cudaDeviceSynchronize()); endCapture(); }},
  {"capture-malloc", [] { beginCapture(); ASK(cudaMalloc(&pointer, 4)); endCapture(); }},
  {"capture-free", [] { beginCapture(); ASK(cudaFree(device)); endCapture(); }},
  {"capture-memcpy", [] { beginCapture(); ASK(cudaMemcpy(device, host, 4, toDevice)); endCapture(); }},
  {"capture-legacy", [] { beginCapture(); LAUNCH(nop<<<1, 1>>>()); endCapture(); }},
  {"capture-query", [] { beginCapture(); ASK(cudaStreamQuery(stream)); endCapture(); }},
  {"capture-event", [] {
    beginCapture(); cudaEventRecord(event, stream); ASK(cudaEventSynchronize(event)); endCapture();
    ASK(cudaEventQuery(event));
  }},
  {"capture-unjoined", [] {
    beginCapture(); cudaEventRecord(event, stream); cudaStreamWaitEvent(stream2, event); nop<<<1, 1, 0, stream2>>>();
    endCapture();
  }},
  {"capture-wrong-end", [] {
    beginCapture(); cudaEventRecord(event, stream); cudaStreamWaitEvent(stream2, event);
    ASK(cudaStreamEndCapture(stream2, &graph)); endCapture();
  }},
  {"capture-outside-event", [] {
    cudaEventRecord(event, stream2); beginCapture(); ASK(cudaStreamWaitEvent(stream, event)); endCapture();
  }},
  {"capture-bad-launch", [] { beginCapture(); LAUNCH(nop<<<1, 2048, 0, stream>>>()); endCapture(); }},
  {"capture-misc", [] {
    ASK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal)); ASK(cudaStreamEndCapture(stream, &graph));
    beginCapture(); ASK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASK(cudaMemcpyAsync(device, host, 4, toDevice, stream)); ASK(cudaStreamSynchronize(stream2)); endCapture();
  }},
  {"graphs", [] {
    ASK(cudaGraphLaunch(nullptr, stream)); ASK(cudaGraphInstantiate(&runnable, nullptr, 0));
    ASK(cudaGraphDestroy(nullptr)); ASK(cudaGraphExecDestroy(nullptr)); beginCapture(); cudaEventRecord(event, stream);
    cudaEventRecord(event2, stream); cudaStreamEndCapture(stream, &graph); cudaGraphInstantiate(&runnable, graph, 0);
    ASK(cudaGraphDestroy(graph)); ASK(cudaGraphLaunch(runnable, stream)); ASK(cudaDeviceSynchronize());
    ASK(cudaEventElapsedTime(&ms, event, event2));
  }},
};

int main(int count, char** words) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const auto& scenario : scenarios) {
    if (count > 1 && strcmp(words[1], scenario.name) != 0) continue;
    printf("[%s]\n", scenario.name);
    if (fork() == 0) {
      cudaMalloc(&device, 1000);
      cudaMalloc(&device2, 1000);
      cudaMallocHost(&pinned, 1000);
      cudaMallocManaged(&managed, 1000);
      cudaStreamCreate(&stream);
      cudaStreamCreate(&stream2);
      cudaEventCreate(&event);
      cudaEventCreate(&event2);
      scenario.run();
      return 0;
    }
    int status = 0;
    wait(&status);
    if (status != 0) puts("It did not end well.");
  }
}
