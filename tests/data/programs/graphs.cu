// Graphs, pools and queries. The argument chooses a scenario; a correct one prints PASS.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define EXPECT(x) if (!(x)) { printf("FAIL on line %d\n", __LINE__); exit(1); }
#define OK(x) EXPECT((x) == cudaSuccess)

constexpr int N = 64;
__device__ int table[N];
__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }
__global__ void sum(int* out, const int* a, const int* b) { out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; }
__global__ void __launch_bounds__(128) bounded(int* data) { data[0] = 1; }

int *a, *b, *c;
cudaStream_t first, second;
cudaEvent_t forked, joined;
cudaGraph_t graph;
cudaGraphExec_t ready;

int valueOf(const int* data) {
  int value = -1;
  OK(cudaMemcpy(&value, data + N - 1, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

void launchTimes(int times) {
  for (int i = 0; i < times; ++i) OK(cudaGraphLaunch(ready, first));
  OK(cudaStreamSynchronize(first));
}

struct Adding {
  Adding(int* to, int by) : data(to), amount(by) {}
  int* data;
  int amount;
  void* arguments[2] = {&data, &amount};
  cudaKernelNodeParams node{(void*)add, 1, N, 0, arguments};
};

cudaGraphNode_t addNode(cudaGraph_t to, std::vector<cudaGraphNode_t> after, int* data, int amount) {
  cudaGraphNode_t node;
  Adding adding(data, amount);
  OK(cudaGraphAddKernelNode(&node, to, after.data(), after.size(), &adding.node));
  return node;
}

void captureFork(int* other, bool joins) {
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(forked, first));
  OK(cudaStreamWaitEvent(second, forked));
  add<<<1, N, 0, first>>>(a, 1);
  add<<<1, N, 0, second>>>(other, 10);  // the other branch
  OK(cudaEventRecord(joined, second));
  if (joins) OK(cudaStreamWaitEvent(first, joined));
  sum<<<1, N, 0, first>>>(c, a, b);
  OK(cudaStreamEndCapture(first, &graph));  // the end of the capture
  OK(cudaGraphInstantiate(&ready, graph));
}

void forkAndJoin() {
  captureFork(b, true);
  size_t nodes, roots, edges;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  EXPECT(nodes == 3 && roots == 2 && edges == 2 && valueOf(a) == 0);
  cudaStreamCaptureStatus status;
  OK(cudaStreamIsCapturing(second, &status));
  EXPECT(status == cudaStreamCaptureStatusNone);
  OK(cudaGraphDestroy(graph));
  launchTimes(3);
  EXPECT(valueOf(c) == 33);
  OK(cudaGraphExecDestroy(ready));
}

void captureErrors() {
  EXPECT(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(first, &graph) == cudaErrorIllegalState);
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  EXPECT(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal) == cudaErrorIllegalState);
  EXPECT(cudaStreamSynchronize(first) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaMemsetAsync(a, 0, 4, first) == cudaErrorStreamCaptureInvalidated);
  EXPECT(cudaStreamEndCapture(first, &graph) == cudaErrorStreamCaptureInvalidated && graph == nullptr);
  int* more;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  EXPECT(cudaMalloc(&more, 4) == cudaErrorStreamCaptureUnsupported);
  EXPECT(cudaStreamEndCapture(first, &graph) == cudaErrorStreamCaptureInvalidated);
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeThreadLocal));
  std::thread([&] { OK(cudaMalloc(&more, 4)); }).join();
  OK(cudaStreamEndCapture(first, &graph));
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeRelaxed));
  OK(cudaFree(more));
  OK(cudaStreamEndCapture(first, &graph));
}

void explicitNodes() {
  static int host[N], calls;
  cudaGraph_t child;
  cudaGraphNode_t filled, nested, stored, loaded, called, recorded, empty;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&child, 0));
  addNode(child, {addNode(child, {}, a, 1)}, a, 2);
  cudaMemsetParams fill{a, 0, 100, sizeof(int), N, 1};
  cudaHostNodeParams count{[](void*) { calls += host[N - 1]; }};
  // The last comes first, so that only the edges give the order.
  OK(cudaGraphAddHostNode(&called, graph, nullptr, 0, &count));
  OK(cudaGraphAddMemsetNode(&filled, graph, nullptr, 0, &fill));
  OK(cudaGraphAddChildGraphNode(&nested, graph, &filled, 1, child));
  OK(cudaGraphAddEmptyNode(&empty, graph, &nested, 1));
  OK(cudaGraphAddMemcpyNodeToSymbol(&stored, graph, &empty, 1, table, a, sizeof host, 0, cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&loaded, graph, &stored, 1, host, table, sizeof host, 0, cudaMemcpyDeviceToHost));
  OK(cudaGraphAddDependencies(graph, &loaded, &called, nullptr, 1));
  OK(cudaGraphAddEventRecordNode(&recorded, graph, &called, 1, joined));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphInstantiate(&ready, graph));
  OK(cudaGraphLaunch(ready, first));
  OK(cudaEventSynchronize(joined));
  EXPECT(calls == 103);

  cudaMemsetParams read;
  cudaMemcpy3DParms copy;
  OK(cudaGraphMemsetNodeGetParams(filled, &read));
  OK(cudaGraphMemcpyNodeGetParams(loaded, &copy));
  EXPECT(read.dst == a && read.width == N && read.value == 100 && copy.dstPtr.ptr == host && copy.extent.width == sizeof host);
  read.value = 200;
  OK(cudaGraphExecMemsetNodeSetParams(ready, filled, &read));
  launchTimes(1);
  EXPECT(calls == 306);
  OK(cudaGraphDebugDotPrint(graph, "graph.dot", 0));
}

void changes() {
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t one = addNode(graph, {}, a, 1), two = addNode(graph, {one}, a, 10), twin;
  OK(cudaGraphInstantiate(&ready, graph));
  OK(cudaGraphLaunch(ready, first));
  // That launch keeps the parameters that it had.
  OK(cudaGraphExecKernelNodeSetParams(ready, two, &(const cudaKernelNodeParams&)Adding(a, 100).node));
  launchTimes(1);
  EXPECT(valueOf(a) == 112);
  OK(cudaGraphNodeSetEnabled(ready, one, 0));
  launchTimes(1);
  EXPECT(valueOf(a) == 212);

  cudaGraph_t clone;
  cudaKernelNodeParams read;
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&twin, two, clone));
  OK(cudaGraphKernelNodeSetParams(twin, &(const cudaKernelNodeParams&)Adding(b, 7).node));
  OK(cudaGraphKernelNodeGetParams(two, &read));
  EXPECT(read.func == (void*)add && read.blockDim.x == N && *(int*)read.kernelParams[1] == 10);
  OK(cudaGraphExecUpdate(ready, clone, &outcome));
  launchTimes(1);
  EXPECT(valueOf(a) == 212 && valueOf(b) == 7);
  addNode(clone, {twin}, b, 1);
  EXPECT(cudaGraphExecUpdate(ready, clone, &outcome) == cudaErrorGraphExecUpdateFailure);
  EXPECT(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
}

void cycle() {
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t one = addNode(graph, {}, a, 1), two = addNode(graph, {one}, a, 1);
  OK(cudaGraphAddDependencies(graph, &two, &one, nullptr, 1));
  OK(cudaGraphInstantiate(&ready, graph));  // a circle
}

void memoryNodes() {
  int* scratch;
  OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, N * sizeof(int), first));
  OK(cudaMemsetAsync(scratch, 0, N * sizeof(int), first));
  add<<<1, N, 0, first>>>(scratch, 5);
  sum<<<1, N, 0, first>>>(a, a, scratch);
  OK(cudaFreeAsync(scratch, first));
  OK(cudaStreamEndCapture(first, &graph));
  OK(cudaGraphInstantiate(&ready, graph));
  launchTimes(2);
  launchTimes(1);
  EXPECT(valueOf(a) == 15);

  // This one outlives its graph's launch.
  cudaMemAllocNodeParams wanted{{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}}};
  wanted.bytesize = N * sizeof(int);
  cudaGraphNode_t made, copied;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemAllocNode(&made, graph, nullptr, 0, &wanted));
  OK(cudaGraphAddMemcpyNode1D(&copied, graph, &made, 1, wanted.dptr, a, wanted.bytesize, cudaMemcpyDeviceToDevice));
  OK(cudaGraphInstantiate(&ready, graph));
  for (int round = 0; round < 4; ++round) {
    OK(cudaGraphLaunch(ready, first));
    sum<<<1, N, 0, first>>>(b, b, (int*)wanted.dptr);
    OK(round == 0 ? cudaFree(wanted.dptr) : cudaFreeAsync(wanted.dptr, first));
  }
  EXPECT(valueOf(b) == 60);
}

void pools() {
  cudaMemPool_t standard, own, current;
  cudaMemPoolProps kind{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  OK(cudaDeviceGetDefaultMemPool(&standard, 0));
  OK(cudaMemPoolCreate(&own, &kind));
  uint64_t most = UINT64_MAX;
  OK(cudaMemPoolSetAttribute(standard, cudaMemPoolAttrReleaseThreshold, &most));
  const auto figure = [](cudaMemPool_t pool, cudaMemPoolAttr which) {
    uint64_t value = 1;
    OK(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
  };
  void *one, *two;
  OK(cudaMallocFromPoolAsync(&one, 1000, own, first));
  OK(cudaDeviceSetMemPool(0, own));
  OK(cudaMallocAsync(&two, 24, first));
  EXPECT(figure(own, cudaMemPoolAttrUsedMemCurrent) == 1024 && figure(standard, cudaMemPoolAttrUsedMemCurrent) == 0);
  OK(cudaFreeAsync(one, first));
  OK(cudaFreeAsync(two, first));
  OK(cudaStreamSynchronize(first));
  EXPECT(figure(own, cudaMemPoolAttrUsedMemCurrent) == 0 && figure(own, cudaMemPoolAttrUsedMemHigh) == 1024);
  OK(cudaMemPoolDestroy(own));
  OK(cudaDeviceGetMemPool(&current, 0));
  EXPECT(current == standard && figure(standard, cudaMemPoolAttrReleaseThreshold) == most);
}

#define SHOW(name) \
  OK(cudaDeviceGetAttribute(&value, cudaDevAttr##name, 0)); \
  printf("%s %d\n", #name, value);

void queries() {
  int value;
  SHOW(ComputeCapabilityMajor) SHOW(MultiProcessorCount) SHOW(MaxGridDimX) SHOW(MaxBlockDimZ) SHOW(MaxBlocksPerMultiprocessor)
  SHOW(MaxSharedMemoryPerBlockOptin) SHOW(L2CacheSize) SHOW(ClockRate) SHOW(MemoryClockRate) SHOW(GlobalMemoryBusWidth)
  SHOW(KernelExecTimeout) SHOW(ClusterLaunch)
  cudaDeviceProp card;
  OK(cudaGetDeviceProperties(&card, 0));
  EXPECT(card.maxThreadsDim[2] == 64 && card.maxGridSize[1] == 65535 && card.sharedMemPerBlock == 49152 && card.warpSize == 32);
  OK(cudaGetDeviceCount(&value));
  EXPECT(value == 1 && !strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady"));
  EXPECT(!strcmp(cudaGetErrorString(cudaErrorInvalidDevice), "invalid device ordinal"));

  int grid, block;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  EXPECT(block == 128 && grid == card.maxThreadsPerMultiProcessor / 128 * card.multiProcessorCount);
  size_t room;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&room, add, 8, 64));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 64, room));
  EXPECT(value == 8);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 64, room + 1));
  EXPECT(value == 7);
}

int main(int, char** arguments) {
  for (int** data : {&a, &b, &c}) {
    OK(cudaMalloc(data, N * sizeof(int)));
    OK(cudaMemset(*data, 0, N * sizeof(int)));
  }
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreate(&second));
  OK(cudaEventCreate(&forked));
  OK(cudaEventCreate(&joined));
  const std::map<std::string, void (*)()> scenarios{
      {"fork", forkAndJoin}, {"capture-errors", captureErrors}, {"nodes", explicitNodes}, {"changes", changes},
      {"memory", memoryNodes}, {"pools", pools}, {"queries", queries}, {"cycle", cycle},
      {"racing-branches", [] { captureFork(a, true), launchTimes(1); }},
      {"unjoined", [] { captureFork(b, false); }},
      {"second-gpu", [] { OK(cudaSetDevice(1)); }},
      {"assumed", [] { int engines; OK(cudaDeviceGetAttribute(&engines, cudaDevAttrAsyncEngineCount, 0)); }}};
  scenarios.at(arguments[1])();
  for (int* data : {a, b, c}) OK(cudaFree(data));
  puts("PASS");
}
