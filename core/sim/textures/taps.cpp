#include "core/sim/textures/taps.h"

#include <cmath>
#include <span>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/sim/textures/cube.h"
#include "core/sim/textures/levels.h"

namespace launchlab::sim::texture {
namespace {

constexpr int halfWeight = wholeWeight / 2;
constexpr int32_t outside = -1;

int share(int fraction, int weight) { return ((fraction * weight) + halfWeight) >> fractionBits; }

int64_t floorOf(double value) {
  const auto whole = static_cast<int64_t>(value);
  return whole - (value < static_cast<double>(whole) ? 1 : 0);
}

/// Where a position falls along one axis: the texel at or before it, and how far it is towards the next.
struct Between {
  int32_t texel = 0;
  int fraction = 0;
};

enum class Filter : uint8_t { Point, Linear, Gather };

/// One level of a texture, as one fetch sees it.
class LevelView {
 public:
  LevelView(const Object& object, const Lookup& lookup, uint32_t level, Filter filter)
      : m_object(object),
        m_size(object.sizeOf(level)),
        m_address(object.addresses[level]),
        m_pitch(object.pitchOf(level)),
        m_edges(object.sampler.edges),
        m_filter(filter) {
    if (object.geometry == Geometry::Lines) m_edges[1] = Edge::Clamp;
    if (isCube(object.geometry)) {
      placeOnCube(lookup);
      return;
    }
    m_slice = std::min(lookup.layer, m_size[2] - 1);
    for (unsigned axis = 0; axis < (object.geometry == Geometry::Volume ? 3U : 2U); ++axis)
      m_place[axis] = between(axis, inTexels(axis, tamed(lookup.position[axis])) + lookup.offset[axis]);
    if (object.geometry == Geometry::Lines) m_place[1] = {};
  }

  void addTo(Taps& taps, int weight) const {
    const bool isVolume = m_object.geometry == Geometry::Volume;
    const auto sliceAt = [&](int step) { return isVolume ? within(2, m_place[2].texel + step) : m_slice; };
    if (m_filter == Filter::Point) {
      taps.all[taps.count++] = {addressOf(within(0, m_place[0].texel), within(1, m_place[1].texel), sliceAt(0)), weight,
                                true};
      return;
    }
    const int nearer = share(wholeWeight - m_place[2].fraction, weight);
    addSquare(taps, sliceAt(0), nearer, true);
    if (isVolume) addSquare(taps, sliceAt(1), weight - nearer, m_place[2].fraction != 0);
  }

 private:
  /// A normalised coordinate is cut to a fixed point before it is scaled, with more bits in the largest textures.
  [[nodiscard]] double scaled(unsigned axis, double normalised) const {
    const uint32_t longest = axis == 2 ? m_size[2] : std::max({m_size[0], m_size[1], m_size[2]});
    const uint32_t huge = m_object.levels > 1 || m_object.geometry == Geometry::Volume ? 16384 : 65536;
    const int bits = 21 + (longest > 8192 ? 1 : 0) + (longest > huge ? 1 : 0);
    const auto unit = static_cast<double>(1 << bits);
    return static_cast<double>(floorOf(normalised * unit) * m_size[axis]) / unit;
  }

  [[nodiscard]] double inTexels(unsigned axis, double position) const {
    constexpr double farOutside = 1 << 20;
    if (!m_object.sampler.isNormalised) return std::clamp(position, -farOutside, farOutside);
    constexpr double farOutsideNormalised = 64;
    if (std::abs(position) < farOutsideNormalised) return scaled(axis, position);
    if (m_edges[axis] == Edge::Clamp || m_edges[axis] == Edge::Border)
      return scaled(axis, std::copysign(farOutsideNormalised, position));
    return std::isinf(position) ? 0 : scaled(axis, std::fmod(position, 2));
  }

  [[nodiscard]] Between between(unsigned axis, double texels) const {
    if (m_filter == Filter::Point) return {static_cast<int32_t>(floorOf(texels))};
    int64_t parts = floorOf((texels * wholeWeight) + 0.5) - halfWeight;
    if (m_filter == Filter::Linear && m_edges[axis] == Edge::Clamp && !m_object.sampler.isSeamless)
      parts = std::clamp<int64_t>(parts, 0, (int64_t{m_size[axis]} - 1) * wholeWeight);
    return {static_cast<int32_t>(parts >> fractionBits), static_cast<int>(parts & (wholeWeight - 1))};
  }

  void placeOnCube(const Lookup& lookup) {
    const Vector direction = ontoCube(lookup.position);
    const uint32_t face = faceOf(direction);
    const Vector place = onFace(face, direction);
    m_slice = (std::min(lookup.layer, (m_size[2] / cubeFaces) - 1) * cubeFaces) + face;
    if (m_object.sampler.isSeamless) m_edges.fill(Edge::Clamp);
    for (unsigned axis = 0; axis < 2; ++axis)
      m_place[axis] = between(axis, scaled(axis, place[axis] / 2.0) + (m_size[axis] / 2.0));
  }

  [[nodiscard]] int32_t within(unsigned axis, int32_t texel) const {
    const auto length = static_cast<int32_t>(m_size[axis]);
    if (texel >= 0 && texel < length) return texel;
    if (m_edges[axis] == Edge::Clamp) return texel < 0 ? 0 : length - 1;
    if (m_edges[axis] == Edge::Border) return outside;
    const int32_t period = m_edges[axis] == Edge::Mirror ? 2 * length : length;
    const int32_t phase = ((texel % period) + period) % period;
    return phase < length ? phase : period - 1 - phase;
  }

  [[nodiscard]] uint64_t addressOf(int32_t x, int32_t y, int32_t slice) const {
    if ((x | y | slice) < 0) return Tap::border;
    return m_address + (((static_cast<uint64_t>(slice) * m_size[1]) + y) * m_pitch) +
           (static_cast<uint64_t>(x) * m_object.format.bytes());
  }

  /// Weights are whole parts. Each split rounds one side and gives the other the rest, so that they always add up.
  void addSquare(Taps& taps, int32_t slice, int weight, bool isRead) const {
    const auto [x, across] = m_place[0];
    const auto [y, down] = m_place[1];
    const int right = share(across, weight);
    const int first = share(wholeWeight - down, weight - right);
    const int last = share(down, right);
    const std::array columns{within(0, x), within(0, x + 1)};
    const std::array rows{within(1, y), within(1, y + 1)};
    Tap* square = &taps.all[taps.count];
    taps.count += 4;
    square[0] = {addressOf(columns[0], rows[0], slice), first, isRead};
    square[1] = {addressOf(columns[1], rows[0], slice), right - last, isRead && across != 0};
    square[2] = {addressOf(columns[0], rows[1], slice), weight - right - first, isRead && down != 0};
    square[3] = {addressOf(columns[1], rows[1], slice), last, isRead && across != 0 && down != 0};
    if (m_object.sampler.isSeamless) crossSeams(square);
  }

  /// Texels past an edge of the face come from its neighbour. A corner has only three, which share the fourth's weight.
  void crossSeams(Tap* square) const {
    const auto length = static_cast<int32_t>(m_size[0]);
    const uint32_t face = m_slice % cubeFaces;
    for (int32_t corner = 0; corner < 4; ++corner) {
      // In half texels from the cube's centre.
      const int32_t across = (2 * (m_place[0].texel + (corner & 1))) + 1 - length;
      const int32_t down = (2 * (m_place[1].texel + (corner >> 1))) + 1 - length;
      if (std::abs(across) < length && std::abs(down) < length) continue;
      if (std::abs(across) > length && std::abs(down) > length) {
        const int missing = std::exchange(square[corner], {Tap::border, 0, false}).weight;
        const int third = (missing + 1) / 3;
        square[corner ^ 1].weight += third;
        square[corner ^ 2].weight += third;
        square[corner ^ 3].weight += missing - (2 * third);
        for (Tap& tap : std::span(square, 4)) tap.isRead = tap.isRead || tap.weight != 0;
        continue;
      }
      const Index direction = offFace(face, {across, down, length - 1});
      const uint32_t neighbour = faceOf(direction);
      const Index place = onFace(neighbour, direction);
      square[corner].address =
          addressOf((place[0] + length - 1) / 2, (place[1] + length - 1) / 2, m_slice - face + neighbour);
    }
  }

  const Object& m_object;
  Size m_size;
  uint64_t m_address;
  uint64_t m_pitch;
  std::array<Edge, 3> m_edges;
  Filter m_filter;
  std::array<Between, 3> m_place{};
  /// The layer or face.
  int32_t m_slice = 0;
};

}  // namespace

Taps tapsToSample(const Object& object, const Lookup& lookup) {
  const int level = object.levels == 1 ? 0 : boundedLevel(object, lookup.level);
  const int farther = level % wholeWeight;
  if (farther != 0 && !object.givesFloats())
    throw UnsupportedError("The simulator does not blend the mipmap levels of a texture that is read as integers.");
  if (farther != 0 && object.sampler.isAnisotropic) refuseAnisotropy();
  Taps taps;
  taps.level = level / wholeWeight;
  const Filter filter = object.sampler.isLinear ? Filter::Linear : Filter::Point;
  LevelView(object, lookup, taps.level, filter).addTo(taps, wholeWeight - farther);
  if (farther != 0) LevelView(object, lookup, taps.level + 1, filter).addTo(taps, farther);
  return taps;
}

Taps tapsToGather(const Object& object, const Lookup& lookup) {
  Taps taps;
  LevelView(object, lookup, 0, Filter::Gather).addTo(taps, wholeWeight);
  for (uint32_t i = 0; i < taps.count; ++i) {
    taps.all[i] = {taps.all[i].address, wholeWeight, true};
    if (object.sampler.isSeamless && taps.all[i].address == Tap::border)
      throw UnsupportedError("The simulator does not gather at a corner of a seamless cubemap.");
  }
  return taps;
}

Taps tapsToLoad(const Object& object, const Index& texel, uint32_t layer) {
  Taps taps;
  const Size place{static_cast<uint32_t>(texel[0]), static_cast<uint32_t>(texel[1]), texel[2] + layer};
  if (place[0] >= object.size[0] || place[1] >= object.size[1] || place[2] >= object.size[2]) return taps;
  const uint64_t row = (uint64_t{place[2]} * object.size[1]) + place[1];
  taps.all[taps.count++] = {
      object.addresses[0] + (row * object.pitchOf(0)) + (uint64_t{place[0]} * object.format.bytes()), wholeWeight,
      true};
  return taps;
}

uint64_t tiledAddress(const Object& object, uint32_t level, uint64_t address) {
  if (!object.isArray || object.size[1] == 1) return address;
  // A sector is taken to be 16 bytes of two rows, and a line 32 bytes of four.
  const uint64_t pitch = object.pitchOf(level);
  const uint64_t x = (address - object.addresses[level]) % pitch;
  const uint64_t y = (address - object.addresses[level]) / pitch;
  const uint64_t line = (y / 4 * ceilDiv(pitch, 32)) + (x / 32);
  return object.addresses[level] + (line * 128) + (y / 2 % 2 * 64) + (x / 16 % 2 * 32) + (y % 2 * 16) + (x % 16);
}

}  // namespace launchlab::sim::texture
