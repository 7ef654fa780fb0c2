#include "core/program/runtime/memory/pools.h"

#include <algorithm>
#include <bit>
#include <span>

#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

bool isChoiceOfReuse(cudaMemPoolAttr attribute) { return attribute < cudaMemPoolAttrReleaseThreshold; }

Pools& poolsAt(Call& call, const cudaMemLocation* place, cudaMemAllocationType type = cudaMemAllocationTypePinned) {
  require(place != nullptr && place->type != cudaMemLocationTypeInvalid && type != cudaMemAllocationTypeInvalid);
  if (place->type != cudaMemLocationTypeDevice || type != cudaMemAllocationTypePinned)
    call.unsupported("a pool of host or managed memory");
  requireDevice(call, place->id);
  return call.context.part<Pools>();
}

Pools& poolsOn(Call& call, int device) {
  requireDevice(call, device);
  return call.context.part<Pools>();
}

void makeCurrent(Pools& pools, cudaMemPool_t pool) {
  pools.at(pool);
  pools.current = pool;
}

}  // namespace

void Pools::reset() {
  m_pools.clear();
  standard = current = create(0);
}

cudaMemPool_t Pools::create(uint64_t limit) {
  auto* handle = std::bit_cast<cudaMemPool_t>(m_lastHandle += alignof(std::max_align_t));
  m_pools[handle] = {.limit = limit,
                     .settings = {{cudaMemPoolReuseFollowEventDependencies, 1},
                                  {cudaMemPoolReuseAllowOpportunistic, 1},
                                  {cudaMemPoolReuseAllowInternalDependencies, 1},
                                  {cudaMemPoolAttrReleaseThreshold, 0},
                                  {cudaMemPoolAttrReservedMemHigh, 0},
                                  {cudaMemPoolAttrUsedMemHigh, 0}}};
  return handle;
}

void Pools::destroy(cudaMemPool_t handle) {
  require(handle != standard && m_pools.erase(handle) != 0);
  if (current == handle) current = standard;
}

Pools::Pool& Pools::at(cudaMemPool_t handle) {
  require(m_pools.contains(handle));
  return m_pools[handle];
}

bool Pools::hasRoom(cudaMemPool_t handle, uint64_t bytes) {
  // CUDA rounds a limit up, to what it reserves at a time.
  constexpr uint64_t reservation = 32 << 20;
  const Pool& pool = at(handle);
  return pool.limit == 0 || saturatingAdd(pool.used, bytes) <= roundUp(pool.limit, reservation);
}

void Pools::countAllocated(cudaMemPool_t handle, uint64_t bytes) {
  Pool& pool = at(handle);
  pool.used += bytes;
  for (const cudaMemPoolAttr mark : {cudaMemPoolAttrReservedMemHigh, cudaMemPoolAttrUsedMemHigh})
    pool.settings[mark] = std::max(pool.settings[mark], pool.used);
}

void Pools::countFreed(cudaMemPool_t handle, uint64_t bytes) {
  if (const auto pool = m_pools.find(handle); pool != m_pools.end()) pool->second.used -= bytes;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* wanted) {
  return enter({__func__}, [&](Call& call) {
    require(pool != nullptr && wanted != nullptr);
    *pool = poolsAt(call, &wanted->location, wanted->allocType).create(wanted->maxSize);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return enter({__func__}, [&](Call& call) { poolsOn(call, 0).destroy(pool); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return enter({__func__}, [&](Call& call) { answer(pool, poolsOn(call, device).standard); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return enter({__func__}, [&](Call& call) { answer(pool, poolsOn(call, device).current); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return enter({__func__}, [&](Call& call) { makeCurrent(poolsOn(call, device), pool); });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* place, cudaMemAllocationType type) {
  return enter({__func__}, [&](Call& call) { answer(pool, poolsAt(call, place, type).standard); });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* place, cudaMemAllocationType type) {
  return enter({__func__}, [&](Call& call) { answer(pool, poolsAt(call, place, type).current); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* place, cudaMemAllocationType type, cudaMemPool_t pool) {
  return enter({__func__}, [&](Call& call) { makeCurrent(poolsAt(call, place, type), pool); });
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(memory != nullptr && pool != nullptr);
    *memory = allocateInStream(call, bytes, pool, stream);
  });
}
LAUNCHLAB_PTSZ(cudaMallocFromPoolAsync)

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept*/) {
  return enter({__func__}, [&](Call& call) { poolsOn(call, 0).at(pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return enter({__func__}, [&](Call& call) {
    auto& settings = poolsOn(call, 0).at(pool).settings;
    require(value != nullptr && settings.contains(attribute));
    const uint64_t given = isChoiceOfReuse(attribute) ? *static_cast<int*>(value) : *static_cast<uint64_t*>(value);
    require(attribute <= cudaMemPoolAttrReleaseThreshold || given == 0);
    settings[attribute] = given;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return enter({__func__}, [&](Call& call) {
    const Pools::Pool& pool = poolsOn(call, 0).at(handle);
    if (attribute == cudaMemPoolAttrUsedMemCurrent || attribute == cudaMemPoolAttrReservedMemCurrent)
      return answer(static_cast<uint64_t*>(value), pool.used);
    require(pool.settings.contains(attribute));
    if (isChoiceOfReuse(attribute)) return answer(static_cast<int*>(value), pool.settings.at(attribute));
    answer(static_cast<uint64_t*>(value), pool.settings.at(attribute));
  });
}

/// A pool's own device can always read and write it.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* users, size_t count) {
  return enter({__func__}, [&](Call& call) {
    require(users != nullptr || count == 0);
    for (const cudaMemAccessDesc& user : std::span(users, count)) {
      poolsAt(call, &user.location).at(pool);
      require(user.flags == cudaMemAccessFlagsProtReadWrite, cudaErrorInvalidDevice);
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* user) {
  return enter({__func__}, [&](Call& call) {
    poolsAt(call, user).at(pool);
    answer(flags, cudaMemAccessFlagsProtReadWrite);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
