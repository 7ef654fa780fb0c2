#pragma once

#include <map>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {

/// The pools of stream-ordered memory. They only keep count: no memory is used twice, so that using it after
/// cudaFreeAsync is always named, and a pool reserves just what is in use.
class Pools final : public Part {
 public:
  struct Pool {
    uint64_t limit = 0;
    uint64_t used = 0;
    /// By cudaMemPoolAttr: the three choices of reuse, the threshold, and the two high marks.
    std::map<cudaMemPoolAttr, uint64_t> settings;
  };

  explicit Pools(Context& /*context*/) { reset(); }
  void reset() final;

  cudaMemPool_t create(uint64_t limit);
  /// What was allocated from it stays.
  void destroy(cudaMemPool_t handle);
  /// Refuses the call for a handle that is no pool's.
  Pool& at(cudaMemPool_t handle);

  bool hasRoom(cudaMemPool_t handle, uint64_t bytes);
  void countAllocated(cudaMemPool_t handle, uint64_t bytes);
  void countFreed(cudaMemPool_t handle, uint64_t bytes);

  cudaMemPool_t standard = nullptr;
  /// The one that cudaMallocAsync takes from.
  cudaMemPool_t current = nullptr;

 private:
  std::map<cudaMemPool_t, Pool> m_pools;
  uintptr_t m_lastHandle = 0x90010000;
};

}  // namespace launchlab::runtime
