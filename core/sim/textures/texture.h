#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/sim/address.h"

namespace launchlab::sim {
class GlobalMemory;
}

/// Textures and surfaces. Their arithmetic is an H100's, worked out from recordings: see tests/data/arithmetic.
namespace launchlab::sim::texture {

/// Of an object, or of the instruction that uses one. A Buffer is linear memory, and pitched memory is a Plane.
enum class Geometry : uint8_t { Buffer, Line, Plane, Volume, Lines, Planes, Cube, Cubes };

constexpr bool isCube(Geometry geometry) { return geometry >= Geometry::Cube; }
constexpr bool isLayered(Geometry geometry) { return geometry >= Geometry::Lines && geometry != Geometry::Cube; }
/// How many coordinates it takes, apart from a layer.
constexpr unsigned axesOf(Geometry geometry) {
  if (geometry == Geometry::Volume || isCube(geometry)) return 3;
  return geometry == Geometry::Plane || geometry == Geometry::Planes ? 2 : 1;
}

inline constexpr uint32_t cubeFaces = 6;
inline constexpr uint32_t mostLevels = 16;
/// Positions between texels and between levels, and the weights of a filter, count in these parts.
inline constexpr int fractionBits = 8;
inline constexpr int wholeWeight = 1 << fractionBits;

struct Format {
  enum class Kind : uint8_t { Signed, Unsigned, Float };
  Kind kind = Kind::Float;
  uint8_t channelBytes = 4;
  uint8_t channels = 1;

  [[nodiscard]] uint32_t bytes() const { return channelBytes * channels; }
};

/// As it lies in memory.
using Texel = std::array<char, 16>;
/// A register for each channel.
using Channels = std::array<uint32_t, 4>;
using Size = std::array<uint32_t, 3>;

enum class Edge : uint8_t { Wrap, Clamp, Mirror, Border };

struct Sampler {
  std::array<Edge, 3> edges{Edge::Clamp, Edge::Clamp, Edge::Clamp};
  bool isLinear = false;
  bool isNormalised = false;
  /// Integers are read as floats, up to 1.
  bool scalesIntegers = false;
  bool isSrgb = false;
  bool isSeamless = false;
  bool isAnisotropic = false;
  bool blendsLevels = false;
  float levelBias = 0;
  float leastLevel = 0;
  float mostLevel = 0;
  alignas(4) Texel border{};
};

/// What a texture or surface object stands for. It never changes.
struct Object {
  bool isSurface = false;
  Geometry geometry = Geometry::Plane;
  Format format;
  /// Of the first level, in texels. The last counts slices, layers or faces.
  Size size{1, 1, 1};
  /// Of linear and pitched memory: the bytes from row to row. An array's rows have no padding.
  uint64_t pitch = 0;
  bool isArray = true;
  uint32_t levels = 1;
  std::array<uint64_t, mostLevels> addresses{};
  Sampler sampler;

  [[nodiscard]] Size sizeOf(uint32_t level) const {
    if (level == 0) return size;
    const auto halved = [&](uint32_t length) { return std::max(length >> level, 1U); };
    return {halved(size[0]), halved(size[1]), geometry == Geometry::Volume ? halved(size[2]) : size[2]};
  }
  [[nodiscard]] uint64_t pitchOf(uint32_t level) const {
    return isArray ? uint64_t{sizeOf(level)[0]} * format.bytes() : pitch;
  }
  [[nodiscard]] bool givesFloats() const { return format.kind == Format::Kind::Float || sampler.scalesIntegers; }
};

/// Handles count up from here. Like a GPU's they fit an int, but they look like no ordinary argument.
inline constexpr uint64_t firstHandle = 0x7E570001;
inline constexpr uint64_t mostHandles = uint64_t{1} << 30;

/// An object is kept in global memory, just past the arena. All that cannot be handles share one vacant address.
constexpr uint64_t addressOfObject(uint64_t handle) {
  static_assert(sizeof(Object) <= 256);
  return address::arenaEnd + (std::min(handle - firstHandle, mostHandles) * 256);
}

void addObject(GlobalMemory& memory, uint64_t handle, const Object& object);
/// Null when there is none.
const Object* findObject(GlobalMemory& memory, uint64_t handle);

}  // namespace launchlab::sim::texture
