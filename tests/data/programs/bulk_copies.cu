// Bulk copies as programs use them. The first argument chooses a scenario, and any second one a mistake to make in it.
#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

constexpr int side = 32, tileBytes = side * side * 4, tiles = 4, count = tiles * side * side;
enum Mistake { None, EarlyRead, EarlyRefill, NoFence, Unwritten, OddSize, OddStart, Overrun, OwnStore, NoLastWait };

__device__ unsigned smem(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__device__ void fence() { asm volatile("fence.proxy.async;" ::: "memory"); }
__device__ void meetCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__device__ void begin(uint64_t* barrier) {
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(smem(barrier)) : "memory");
  fence();
  __syncthreads();
}

__device__ void expect(uint64_t* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(smem(barrier)), "r"(bytes) : "memory");
}

__device__ void await(uint64_t* barrier, int parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
               ::"r"(smem(barrier)), "r"(parity) : "memory");
}

__device__ void load(int* tile, const int* from, int bytes, uint64_t* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               ::"r"(smem(tile)), "l"(from), "r"(bytes), "r"(smem(barrier)) : "memory");
}

__global__ void doubleTiles(const int* in, int* out, Mistake mistake) {
  __shared__ __align__(16) int tile[side * side], result[side * side];
  __shared__ uint64_t full;
  begin(&full);
  for (int round = 0; round < tiles; ++round) {
    const int bytes = tileBytes - (mistake == OddSize ? 4 : 0), first = round * side * side;
    if (threadIdx.x == 0) {
      expect(&full, bytes);
      load(tile, in + first + (mistake == OddStart && round == 0 ? 1 : mistake == Overrun ? 4 : 0), bytes, &full);  // the load
    }
    if (mistake != EarlyRead) await(&full, round % 2);
    for (int i = threadIdx.x; i < side * side - (mistake == Unwritten); i += blockDim.x) result[i] = 2 * tile[i];  // doubling
    if (mistake == EarlyRead) await(&full, round % 2);
    if (mistake != NoFence) fence();
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;"
                   ::"l"(out + first), "r"(smem(result)), "n"(tileBytes) : "memory");  // the store
      if (mistake != EarlyRefill && (mistake != NoLastWait || round + 1 < tiles)) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    __syncthreads();
  }
  if (threadIdx.x == 0 && mistake == OwnStore) out[0] = out[count - 1];
}

/// Each of two blocks fetches half a tile for both. They then add their tiles together, in the other's memory.
__global__ void __cluster_dims__(2) doubleInPairs(const int* in, int* out) {
  __shared__ __align__(16) int tile[side * side], sum[side * side];
  __shared__ uint64_t full, added;
  const int rank = blockIdx.x % 2, half = rank * side * side / 2, first = blockIdx.x / 2 * side * side;
  begin(&full);
  begin(&added);
  meetCluster();
  if (threadIdx.x == 0) {
    expect(&full, tileBytes);
    expect(&added, tileBytes);
    asm volatile("cp.async.bulk.prefetch.L2.global [%1], %2;"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;"
                 ::"r"(smem(tile + half)), "l"(in + first + half), "n"(tileBytes / 2), "r"(smem(&full)), "h"(short(3)) : "memory");
  }
  await(&full, 0);
  for (int i = threadIdx.x; i < side * side; i += blockDim.x) sum[i] = tile[i];
  fence();
  meetCluster();
  if (threadIdx.x == 0)
    asm volatile("{ .reg .u32 to, barrier; mapa.shared::cluster.u32 to, %0, %3; mapa.shared::cluster.u32 barrier, %2, %3;"
                 "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.s32 [to], [%1], %4, [barrier]; }"
                 ::"r"(smem(sum)), "r"(smem(tile)), "r"(smem(&added)), "r"(1 - rank), "n"(tileBytes) : "memory");
  await(&added, 0);
  for (int i = threadIdx.x; i < side * side / 2; i += blockDim.x) out[first + half + i] = sum[half + i];
  meetCluster();
}

/// One block fetches a tile for both, and each then overwrites its half of the source. A whole warp asks for one store.
__global__ void __cluster_dims__(2) doubleInPlace(int* in, int* out) {
  __shared__ __align__(16) int tile[side * side];
  __shared__ uint64_t full;
  const int half = blockIdx.x % 2 * side * side / 2, first = blockIdx.x / 2 * side * side;
  begin(&full);
  if (threadIdx.x == 0) expect(&full, tileBytes);
  meetCluster();
  if (threadIdx.x == 0 && half == 0)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], %4;"
                 ::"r"(smem(tile)), "l"(in + first), "n"(tileBytes), "r"(smem(&full)), "h"(short(3)) : "memory");
  await(&full, 0);
  for (int i = half + threadIdx.x; i < half + side * side / 2; i += blockDim.x) in[first + i] = tile[i] *= 2;
  fence();
  __syncthreads();
  if (threadIdx.x < 32)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
                 ::"l"(out + first + half), "r"(smem(tile + half)), "n"(tileBytes / 2) : "memory");
  meetCluster();
}

/// Two blocks add each tile to the output.
__device__ void addTile(const CUtensorMap* from, const CUtensorMap* to) {
  __shared__ __align__(1024) int tile[side * side];
  __shared__ uint64_t full;
  const int row = blockIdx.x / 2 * side;
  begin(&full);
  if (threadIdx.x != 0) return;
  expect(&full, tileBytes);
  asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%1, {%2, %3}];"
               "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               ::"r"(smem(tile)), "l"(from), "r"(0), "r"(row), "r"(smem(&full)) : "memory");  // the tensor's load
  await(&full, 0);
  asm volatile("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%0, {%1, %2}], [%3];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
               ::"l"(to), "r"(0), "r"(row), "r"(smem(tile)) : "memory");  // the reduction
}

__constant__ CUtensorMap constantMap;
__global__ void byParameter(const __grid_constant__ CUtensorMap from, const CUtensorMap* to) { addTile(&from, to); }
__global__ void byConstant(const CUtensorMap* to) { addTile(&constantMap, to); }
__global__ void byCopy(CUtensorMap from, const CUtensorMap* to) { addTile(&from, to); }

int main(int argc, char** argv) {
  const auto is = [&](const char* word) { return !strcmp(argv[1], word) || !strcmp(argv[argc - 1], word); };
  alignas(16) static int host[count];
  for (int i = 0; i < count; ++i) host[i] = i;
  int *in, *out;
  CUtensorMap* maps;
  cudaMalloc(&in, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMalloc(&maps, sizeof *maps);
  cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof host);

  decltype(&cuTensorMapEncodeTiled) encode = cuTensorMapEncodeTiled;
  if (is("constant")) cuGetProcAddress("cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode), 12000, 0, nullptr);
  const cuuint64_t sizes[] = {side, tiles * side}, strides[] = {side * (is("long-rows") ? 8U : 4U)};
  const cuuint32_t box[] = {is("wide-box") ? 2U * side : side, side}, steps[] = {1, 1};
  CUtensorMap from{};
  const CUresult result = encode(&from, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, is("host") ? host : in, sizes, strides, box, steps,
                                 {}, CU_TENSOR_MAP_SWIZZLE_128B, {}, {});
  if (result != CUDA_SUCCESS) {
    const char *name, *wording;
    cuGetErrorName(result, &name);
    cuGetErrorString(result, &wording);
    return printf("%s: %s\n", name, wording), 1;
  }
  CUtensorMap to = from;
  cuTensorMapReplaceAddress(&to, out);
  if (!is("not-copied")) cudaMemcpy(maps, &to, sizeof to, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(constantMap, &from, sizeof from);

  const char* mistakes[] = {"", "early-read", "early-refill", "no-fence", "unwritten", "odd-size", "odd-start", "overrun", "own-store", "no-last-wait"};
  int mistake = NoLastWait;
  while (mistake != None && !is(mistakes[mistake])) --mistake;
  if (is("plain")) doubleTiles<<<1, 64>>>(in, out, Mistake(mistake));
  if (is("pairs")) doubleInPairs<<<2 * tiles, 64>>>(in, out);
  if (is("in-place")) doubleInPlace<<<2 * tiles, 64>>>(in, out);
  if (is("parameter")) byParameter<<<2 * tiles, 32>>>(is("blank") ? CUtensorMap{} : from, maps);
  if (is("constant")) byConstant<<<2 * tiles, 32>>>(maps);
  if (is("copy")) byCopy<<<2 * tiles, 32>>>(from, maps);
  if (const cudaError_t error = cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost))
    return puts(cudaGetErrorName(error)), 1;
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += host[i] != 2 * i;
  printf("%d wrong\n", wrong);
  cudaFree(in), cudaFree(out), cudaFree(maps);
}
