#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace launchlab::sim {

/// As tensormap.replace numbers them, which is not quite as the driver does.
enum class TensorElement : uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Ftz, F64, Bf16, Tf32, Tf32Ftz, Other };

constexpr uint32_t bytesOf(TensorElement element) {
  constexpr std::array<uint8_t, 14> bytes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4, 1};
  return bytes[static_cast<size_t>(element)];
}

/// A CUtensorMap, bit for bit as an H100 has it. Programs edit its bits, and a captured launch takes it to a GPU.
struct PackedTensorMap {
  enum class Field : uint8_t { Address, Rank, Box, Size, Stride, Step, Element, Interleave, Swizzle, Fill };

  /// As tensormap.replace does: nothing is checked, and a rank is one less than the dimensions.
  void replace(Field field, uint32_t axis, uint64_t value);

  std::array<uint32_t, 32> words{};
};

/// What a tensor map says. Axis 0 is the innermost.
struct TensorMap {
  static constexpr uint32_t mostAxes = 5;
  /// Rows move, and are swizzled, in pieces of this size.
  static constexpr uint32_t pieceBytes = 16;

  static TensorMap of(const PackedTensorMap& packed);
  /// It must break no rule.
  [[nodiscard]] PackedTensorMap packed() const;

  /// Of one step along axis 0.
  [[nodiscard]] uint32_t unitBytes() const { return interleave != 0 ? pieceBytes * interleave : bytesOf(element); }
  [[nodiscard]] uint32_t swizzleBytes() const { return pieceBytes << swizzle; }
  /// From its address to the end of its last element.
  [[nodiscard]] uint64_t tensorBytes() const;

  uint64_t address = 0;
  uint32_t rank = 0;
  TensorElement element = TensorElement::U8;
  std::array<uint64_t, mostAxes> sizes{};
  /// In bytes, for the axes after the first.
  std::array<uint64_t, mostAxes - 1> strides{};
  /// For im2col: the channels of a pixel, and the pixels.
  std::array<uint32_t, mostAxes> box{};
  std::array<uint32_t, mostAxes> steps{1, 1, 1, 1, 1};
  /// As the driver numbers them.
  uint32_t interleave = 0;
  uint32_t swizzle = 0;
  uint32_t promotion = 0;
  uint32_t fill = 0;
  bool isIm2col = false;
  /// For im2col: how far the first and the last pixel lie from the image's corners, from axis 1 on.
  std::array<int32_t, 3> lower{};
  std::array<int32_t, 3> upper{};
};

struct TensorMapFault {
  /// "boxDim[0] is 300, and must be from 1 to 256"
  std::string why;
  std::string fix;
};

std::optional<TensorMapFault> faultOfAddress(const TensorMap& map);
/// The first rule of the driver's that it breaks, on a card with this much shared memory in an SM.
std::optional<TensorMapFault> faultOf(const TensorMap& map, uint64_t sharedPerSm = UINT64_MAX);

}  // namespace launchlab::sim
