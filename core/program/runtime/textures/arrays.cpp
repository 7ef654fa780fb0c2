#include "core/program/runtime/textures/arrays.h"

#include <fmt/core.h>

#include "core/program/runtime/context.h"
#include "core/program/runtime/queries/devices.h"
#include "core/program/runtime/textures/array_rules.h"

namespace launchlab::runtime {
namespace {

struct Arrays : Part {
  explicit Arrays(Context& /*context*/) {}
  void reset() override {
    byHandle.clear();
    mipmaps.clear();
  }

  /// As on a GPU, a handle points to nothing that a copy or a kernel could use. None is given twice.
  template <class Handle>
  Handle takeHandle() {
    return std::bit_cast<Handle>(firstHandle + (made++ * sizeof(void*)));
  }
  [[nodiscard]] bool gave(const void* handle) const {
    return reinterpret_cast<uint64_t>(handle) - firstHandle < made * sizeof(void*);
  }

  static constexpr uint64_t firstHandle = sim::address::arenaEnd + (uint64_t{1} << 39);
  uint64_t made = 0;
  std::map<cudaArray_const_t, Array> byHandle;
  std::map<cudaMipmappedArray_const_t, std::vector<cudaArray_t>> mipmaps;
};

[[noreturn]] void refuseArrayHandle(Call& call, const void* handle, const char* kind, const char* maker) {
  const Arrays& arrays = call.context.part<Arrays>();
  const bool isOfOtherKind = arrays.byHandle.contains(static_cast<cudaArray_const_t>(handle)) ||
                             arrays.mipmaps.contains(static_cast<cudaMipmappedArray_const_t>(handle));
  if (arrays.gave(handle) && !isOfOtherKind)
    call.refuse(cudaErrorInvalidResourceHandle,
                {.kind = FindingKind::UseAfterFree,
                 .message = fmt::format("{} is given {} that has been freed.", call.name(), kind),
                 .fixes = {{"Free it once, after its last use"}}});
  refuseBecause(
      call,
      fmt::format("{} needs {}, but is given {}.", call.name(), kind, handle == nullptr ? "null" : "something else"),
      {fmt::format("Pass what {} gave, and check that it succeeded", maker)}, cudaErrorInvalidResourceHandle);
}

Array checkedArray(Call& call, const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags,
                   bool isMipmapped) {
  require(format != nullptr);
  texelFormatOf(call, *format);
  Array array{.format = *format, .extent = extent, .flags = flags, .isLevel = isMipmapped};
  checkArrayShape(call, array, isMipmapped);
  call.context.streams.requireNoCapture(call);
  return array;
}

cudaArray_t addArray(Call& call, Array array) {
  Arrays& arrays = call.context.part<Arrays>();
  const Allocation& allocation = call.context.memory.allocate(call, MemoryKind::Device, array.inBytes().bytes());
  array.address = allocation.address;
  array.name = allocation.name;
  call.context.gpu.memory().near(array.address)->elementBytes = array.elementBytes();
  auto* handle = arrays.takeHandle<cudaArray_t>();
  arrays.byHandle[handle] = std::move(array);
  return handle;
}

void removeArrays(Call& call, const std::vector<cudaArray_t>& handles) {
  for (cudaArray_t handle : handles) {
    const Array& array = arrayOf(call, handle);
    if (handle == handles.front()) call.step.buffer = array.name;
    call.context.memory.release(array.address, &call.site());
    call.context.part<Arrays>().byHandle.erase(handle);
  }
}

std::vector<cudaArray_t> addLevels(Call& call, Array level, unsigned wanted) {
  cudaExtent& extent = level.extent;
  const bool isVolume = level.geometry() == sim::texture::Geometry::Volume;
  const unsigned most = std::bit_width(std::max({extent.width, extent.height, isVolume ? extent.depth : 0}));
  std::vector<cudaArray_t> levels;
  uint64_t bytes = 0;
  try {
    while (levels.size() < std::clamp(wanted, 1U, most)) {
      levels.push_back(addArray(call, level));
      bytes += level.inBytes().bytes();
      const auto halved = [](size_t length) { return length > 1 ? length / 2 : length; };
      extent = {halved(extent.width), halved(extent.height), isVolume ? halved(extent.depth) : extent.depth};
    }
  } catch (const Refusal&) {
    removeArrays(call, levels);
    throw;
  }
  call.step.bytes = bytes;
  call.step.buffer = arrayOf(call, levels[0]).name;
  return levels;
}

/// For questions that only arrays without memory, or with several planes, can answer.
cudaError_t refuseForPlainArray(const char* name, const void* returnAddress = __builtin_return_address(0)) {
  return enter({name}, [](Call& /*call*/) { return cudaErrorInvalidValue; }, returnAddress);
}

}  // namespace

sim::texture::Geometry Array::geometry() const {
  using enum sim::texture::Geometry;
  const bool isLayered = (flags & cudaArrayLayered) != 0;
  if ((flags & cudaArrayCubemap) != 0) return isLayered ? Cubes : Cube;
  if (isLayered) return extent.height != 0 ? Planes : Lines;
  if (extent.depth != 0) return Volume;
  return extent.height != 0 ? Plane : Line;
}

const Array& arrayOf(Call& call, cudaArray_const_t handle) {
  const auto& arrays = call.context.part<Arrays>().byHandle;
  const auto found = arrays.find(handle);
  if (found == arrays.end()) refuseArrayHandle(call, handle, "an array", "cudaMallocArray");
  return found->second;
}

const std::vector<cudaArray_t>& levelsOf(Call& call, cudaMipmappedArray_const_t handle) {
  const auto& mipmaps = call.context.part<Arrays>().mipmaps;
  const auto found = mipmaps.find(handle);
  if (found == mipmaps.end()) refuseArrayHandle(call, handle, "a mipmapped array", "cudaMallocMipmappedArray");
  return found->second;
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                            unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(array != nullptr);
    *array = addArray(call, checkedArray(call, desc, {width, height, 0}, flags, false));
  });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                              unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(array != nullptr);
    *array = addArray(call, checkedArray(call, desc, extent, flags, false));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmappedArray, const cudaChannelFormatDesc* desc,
                                     cudaExtent extent, unsigned numLevels, unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) {
    require(mipmappedArray != nullptr);
    Arrays& arrays = call.context.part<Arrays>();
    std::vector<cudaArray_t> levels = addLevels(call, checkedArray(call, desc, extent, flags, true), numLevels);
    arrays.mipmaps[*mipmappedArray = arrays.takeHandle<cudaMipmappedArray_t>()] = std::move(levels);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmappedArray,
                                       unsigned level) {
  return enter({__func__}, [&](Call& call) {
    const std::vector<cudaArray_t>& levels = levelsOf(call, mipmappedArray);
    if (level >= levels.size())
      refuseBecause(call,
                    fmt::format("{} asks for level {} of '{}', whose last is {}.", call.name(), level,
                                arrayOf(call, levels[0]).name, levels.size() - 1),
                    {"Count levels from 0. There are none after the one of a single texel"});
    answer(levelArray, levels[level]);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) {
    if (array == nullptr || arrayOf(call, array).isLevel) return;
    call.context.streams.waitForAll(call);
    removeArrays(call, {array});
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmappedArray) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) {
    if (mipmappedArray == nullptr) return;
    call.context.streams.waitForAll(call);
    removeArrays(call, levelsOf(call, mipmappedArray));
    call.context.part<Arrays>().mipmaps.erase(mipmappedArray);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return enter({__func__}, [&](Call& call) {
    const Array& own = arrayOf(call, array);
    if (desc != nullptr) *desc = own.format;
    if (extent != nullptr) *extent = own.extent;
    if (flags != nullptr) *flags = own.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  return enter({__func__}, [&](Call& call) { answer(desc, arrayOf(call, array).format); });
}

cudaError_t cudaArrayGetPlane(cudaArray_t* /*pPlaneArray*/, cudaArray_t /*hArray*/, unsigned /*planeIdx*/) {
  return refuseForPlainArray(__func__);
}

cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements* /*memoryRequirements*/, cudaArray_t /*array*/,
                                           int /*device*/) {
  return refuseForPlainArray(__func__);
}

cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements* /*memoryRequirements*/,
                                                    cudaMipmappedArray_t /*mipmap*/, int /*device*/) {
  return refuseForPlainArray(__func__);
}

cudaError_t cudaArrayGetSparseProperties(cudaArraySparseProperties* /*sparseProperties*/, cudaArray_t /*array*/) {
  return refuseForPlainArray(__func__);
}

cudaError_t cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties* /*sparseProperties*/,
                                                  cudaMipmappedArray_t /*mipmap*/) {
  return refuseForPlainArray(__func__);
}

}  // extern "C"

}  // namespace launchlab::runtime
