#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/program/runtime/context.h"
#include "core/program/runtime/driver/driver_call.h"
#include "core/program/runtime/queries/devices.h"
#include "core/sim/bulk/tensor_map.h"

namespace launchlab::runtime {
namespace {

using sim::TensorMap;

/// What both kinds of map are given.
struct TensorArguments {
  CUtensorMapDataType type;
  cuuint32_t rank;
  const void* address;
  const cuuint64_t* sizes;
  const cuuint64_t* strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

[[noreturn]] void refuseMap(Call& call, const sim::TensorMapFault& fault, cudaError_t error = cudaErrorInvalidValue) {
  call.refuse(error, Finding{.kind = FindingKind::Refused,
                             .message = fmt::format("{} is refused: {}.", call.name(), fault.why),
                             .fixes = {{fault.fix}}});
}

void requireRoomForMap(Call& call, const CUtensorMap* map) {
  const cuda::Device& card = call.context.device;
  if (card.architecture < 90)
    refuseMap(call,
              {fmt::format("tensor maps need compute capability 9.0, and the {} has {}.{}", card.name,
                           card.architecture / 10, card.architecture % 10),
               "Choose a later card, as with --device H100"},
              cudaErrorNotSupported);
  if (map == nullptr) refuseMap(call, {"tensorMap is null", "Give the address of a CUtensorMap variable"});
  if (const Allocation* room = call.context.memory.find(map); room != nullptr && !room->isHostVisible())
    refuseMap(call, {fmt::format("tensorMap points into '{}', which the host cannot write", room->name),
                     "Encode the map in a variable on the host, and copy that to the device"});
}

template <class Given, class Kept>
void takeList(Call& call, const char* name, const Given* given, int64_t count, Kept& kept) {
  if (given == nullptr)
    refuseMap(call, {fmt::format("{} is null", name), "Give an array, even where none of it is needed"});
  std::copy_n(given, std::clamp<int64_t>(count, 0, std::ssize(kept)), kept.begin());
}

sim::TensorElement elementOf(CUtensorMapDataType type) {
  using enum sim::TensorElement;
  constexpr std::array elements{U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz, Other};
  return elements[std::min<size_t>(type, elements.size() - 1)];
}

TensorMap tensorOf(Call& call, const TensorArguments& given) {
  if (call.context.device.architecture >= 100 &&
      (given.type > CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ || given.swizzle > CU_TENSOR_MAP_SWIZZLE_128B))
    call.unsupported("packed elements or a swizzle of wider pieces");
  TensorMap map{.address = reinterpret_cast<uint64_t>(given.address),
                .rank = given.rank,
                .element = elementOf(given.type),
                .interleave = given.interleave,
                .swizzle = given.swizzle,
                .promotion = given.promotion,
                .fill = given.fill};
  takeList(call, "globalDim", given.sizes, given.rank, map.sizes);
  takeList(call, "globalStrides", given.strides, int64_t{given.rank} - 1, map.strides);
  takeList(call, "elementStrides", given.steps, given.rank, map.steps);
  return map;
}

void encodeMap(Call& call, const TensorMap& map, CUtensorMap* result) {
  if (const auto fault = faultOf(map, call.context.device.limits.sharedPerSm)) refuseMap(call, *fault);
  const sim::PackedTensorMap packed = map.packed();
  std::memcpy(static_cast<void*>(result), &packed, sizeof packed);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireRoomForMap(call, result);
    TensorMap map = tensorOf(call, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
    takeList(call, "boxDim", box, rank, map.box);
    encodeMap(call, map, result);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                 const cuuint64_t* sizes, const cuuint64_t* strides, const int* lower, const int* upper,
                                 cuuint32_t channels, cuuint32_t pixels, const cuuint32_t* steps,
                                 CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireRoomForMap(call, result);
    TensorMap map = tensorOf(call, {type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
    map.isIm2col = true;
    map.box = {channels, pixels};
    takeList(call, "pixelBoxLowerCorner", lower, int64_t{rank} - 2, map.lower);
    takeList(call, "pixelBoxUpperCorner", upper, int64_t{rank} - 2, map.upper);
    encodeMap(call, map, result);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* result, void* address) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireRoomForMap(call, result);
    if (address == nullptr) refuseMap(call, {"globalAddress is null", "Give a pointer from cudaMalloc"});
    sim::PackedTensorMap packed;
    std::memcpy(packed.words.data(), static_cast<void*>(result), sizeof packed);
    packed.replace(sim::PackedTensorMap::Field::Address, 0, reinterpret_cast<uint64_t>(address));
    if (const auto fault = faultOfAddress(TensorMap::of(packed))) refuseMap(call, *fault);
    std::memcpy(static_cast<void*>(result), &packed, sizeof packed);
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
