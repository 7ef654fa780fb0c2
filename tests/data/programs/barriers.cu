// libcu++'s barriers and pipelines, and clusters. The first argument chooses a scenario, and the second a mistake in it.
// A correct one prints PASS.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cstdio>
#include <cstdlib>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <string>
#include <vector>

#pragma nv_diag_suppress static_var_with_dynamic_init
#define EXPECT(x) if (!(x)) { printf("FAIL on line %d\n", __LINE__); exit(1); }
#define OK(x) EXPECT((x) == cudaSuccess)

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int T = 64, ROUNDS = 7, BLOCKS = 8;
enum Mistake { None, NoWait, TooFew, NoSync, EarlyRelease, NoFirstSync, NoLastSync };

// Each of the first kernels gives thread t the sum over the rounds of element T - 1 - t of its block's tiles.
__device__ const int* tileOf(const int* in, int round) { return in + (blockIdx.x * ROUNDS + round) * T; }

__global__ void meeting(int* in, int* out, int mistake) {
  __shared__ int tile[T];
  __shared__ Barrier barrier;
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, mistake == TooFew ? T + 1 : T);
  if (mistake != NoSync) __syncthreads();
  int sum = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    tile[t] = tileOf(in, round)[t];
    auto token = barrier.arrive();  // the first arrival
    if (mistake == NoWait) sum += tile[T - 1 - t];  // between the arrival and the wait
    barrier.wait(std::move(token));  // the first wait
    sum += tile[T - 1 - t];
    barrier.arrive_and_wait();
  }
  barrier.arrive_and_drop();
  out[blockIdx.x * T + t] = sum;
}

__global__ void copyWithBarrier(int* in, int* out, int mistake) {
  __shared__ __align__(16) int tile[T];
  __shared__ Barrier barrier;
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, T);
  block.sync();
  int sum = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    cuda::memcpy_async(block, tile, tileOf(in, round), cuda::aligned_size_t<4>(sizeof tile), barrier);
    if (mistake == NoWait) block.sync(); else barrier.arrive_and_wait();
    sum += tile[T - 1 - threadIdx.x];  // after the copy with a barrier
    block.sync();
  }
  out[blockIdx.x * T + threadIdx.x] = sum;
}

__global__ void copyByGroup(int* in, int* out, int mistake) {
  __shared__ int tile[T];
  const auto block = cg::this_thread_block();
  int sum = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    cg::memcpy_async(block, tile, tileOf(in, round), sizeof tile);
    if (mistake == NoWait) block.sync(); else cg::wait(block);
    sum += tile[T - 1 - threadIdx.x];  // after the group's copy
    block.sync();
  }
  out[blockIdx.x * T + threadIdx.x] = sum;
}

__global__ void threadPipeline(int* in, int* out, int) {
  __shared__ int tiles[2][T];
  auto pipeline = cuda::make_pipeline();
  int sum = 0;
  for (int round = 0, fetched = 0; round < ROUNDS; ++round) {
    for (; fetched < min(round + 2, ROUNDS); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[fetched % 2][threadIdx.x], tileOf(in, fetched) + threadIdx.x, sizeof(int), pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    __syncthreads();
    sum += tiles[round % 2][T - 1 - threadIdx.x];
    pipeline.consumer_release();
    __syncthreads();
  }
  out[blockIdx.x * T + threadIdx.x] = sum;
}

// The second half of the block produces for the first.
__global__ void splitPipeline(int* in, int* out, int mistake) {
  __shared__ int tiles[2][T];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const int t = threadIdx.x % T;
  const bool produces = threadIdx.x >= T;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                      produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  int sum = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    if (produces) {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[round % 2][t], tileOf(in, round) + t, sizeof(int), pipeline);  // the refill
      pipeline.producer_commit();
      continue;
    }
    pipeline.consumer_wait();
    if (mistake == EarlyRelease) pipeline.consumer_release();
    sum += tiles[round % 2][T - 1 - t];
    if (mistake != EarlyRelease) pipeline.consumer_release();
  }
  if (!produces) out[blockIdx.x * T + t] = sum;
}

// Each block sums for the next of its cluster, and the totals go round through that one's shared memory.
__global__ void neighbours(int* in, int* out, int mistake) {
  __shared__ int sums[T];
  const auto cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), next = (rank + 1) % cluster.num_blocks();
  int* theirs = cluster.map_shared_rank(sums, next);
  if (mistake == NoFirstSync) theirs[threadIdx.x] = 0;  // before the first sync
  sums[threadIdx.x] = 0;
  cluster.sync();
  for (int round = 0; round < ROUNDS; ++round)
    atomicAdd(&theirs[T - 1 - threadIdx.x], tileOf(in, round)[threadIdx.x]);
  if (mistake == NoSync) __syncthreads(); else cluster.sync();
  if (mistake == NoSync) in[blockIdx.x * ROUNDS * T + threadIdx.x] = sums[threadIdx.x];  // its own sum
  const bool isSound = cluster.query_shared_rank(theirs) == next && __isClusterShared(theirs) && !__isShared(theirs) &&
                       cluster.map_shared_rank(theirs, rank) == sums && __clusterDimIsSpecified() &&
                       __clusterIdx().x * __clusterDim().x + cluster.block_index().x == blockIdx.x &&
                       __clusterGridDimInClusters().x * __clusterSizeInBlocks() == BLOCKS;
  out[blockIdx.x * T + threadIdx.x] = isSound ? theirs[threadIdx.x] : -1;  // the last visit
  if (mistake != NoLastSync) cluster.sync();
}

int main(int count, char** arguments) {
  const std::string scenario = arguments[1];
  const int mistake = count > 2 ? atoi(arguments[2]) : None;
  std::vector<int> host(BLOCKS * ROUNDS * T), sums(BLOCKS * T);
  for (size_t i = 0; i < host.size(); ++i) host[i] = i * 37 % 101;
  int *in, *out;
  OK(cudaMalloc(&in, host.size() * sizeof(int)));
  OK(cudaMalloc(&out, sums.size() * sizeof(int)));
  OK(cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice));

  if (scenario == "meeting") meeting<<<BLOCKS, T>>>(in, out, mistake);
  if (scenario == "barrier-copy") copyWithBarrier<<<BLOCKS, T>>>(in, out, mistake);
  if (scenario == "group-copy") copyByGroup<<<BLOCKS, T>>>(in, out, mistake);
  if (scenario == "thread-pipeline") threadPipeline<<<BLOCKS, T>>>(in, out, mistake);
  if (scenario == "split-pipeline") splitPipeline<<<BLOCKS, 2 * T>>>(in, out, mistake);
  if (scenario == "cluster") {
    cudaLaunchAttribute shape{cudaLaunchAttributeClusterDimension};
    shape.val.clusterDim = {4, 1, 1};
    const cudaLaunchConfig_t config{BLOCKS, T, 0, nullptr, &shape, 1};
    OK(cudaLaunchKernelEx(&config, neighbours, in, out, mistake));
  }
  if (scenario == "cluster-attribute") {
    OK(cudaFuncSetAttribute(neighbours, cudaFuncAttributeRequiredClusterWidth, 2));
    OK(cudaFuncSetAttribute(neighbours, cudaFuncAttributeRequiredClusterHeight, 1));
    OK(cudaFuncSetAttribute(neighbours, cudaFuncAttributeRequiredClusterDepth, 1));
    neighbours<<<BLOCKS, T>>>(in, out, mistake);
  }

  OK(cudaMemcpy(sums.data(), out, sums.size() * sizeof(int), cudaMemcpyDeviceToHost));
  for (int i = 0; i < BLOCKS * T; ++i) {
    for (int round = 0; round < ROUNDS; ++round) sums[i] -= host[(i / T * ROUNDS + round) * T + T - 1 - i % T];
    EXPECT(sums[i] == 0);
  }
  OK(cudaFree(in));
  OK(cudaFree(out));
  puts("PASS");
}
