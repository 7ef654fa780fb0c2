#include "core/engine/debug/recording.h"

#include <bit>
#include <cstring>

namespace launchlab::engine {
namespace {

enum class Packing : uint8_t { Even, Narrow, Wide };

struct EvenLanes {
  uint64_t first;
  uint64_t stride;
};

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T valueAt(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

uint32_t LanePool::add(const LaneValues& values, uint32_t lanes) {
  const auto place = static_cast<uint32_t>(bytes.size());
  const size_t lowest = std::countr_zero(lanes) % warpSize;
  const uint64_t stride = ((lanes >> lowest) & 2) != 0 ? values[lowest + 1] - values[lowest] : 0;
  const EvenLanes even{values[lowest] - (lowest * stride), stride};
  uint64_t uneven = 0;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < warpSize; ++lane) {
    const uint64_t counts = -uint64_t{(lanes >> lane) & 1};
    uneven |= (values[lane] ^ (even.first + (lane * stride))) & counts;
    bits |= values[lane] & counts;
  }
  if (uneven == 0) {
    append(bytes, Packing::Even);
    append(bytes, even);
  } else if (bits <= UINT32_MAX) {
    std::array<uint32_t, warpSize> narrow;
    std::ranges::copy(values, narrow.begin());
    append(bytes, Packing::Narrow);
    append(bytes, narrow);
  } else {
    append(bytes, Packing::Wide);
    append(bytes, values);
  }
  return place;
}

uint32_t LanePool::add(std::string_view raw) {
  bytes += raw;
  return bytes.size() - raw.size();
}

LaneValues LanePool::valuesAt(uint32_t place) const {
  const auto packing = valueAt<Packing>(&bytes[place]);
  const char* packed = &bytes[place + 1];
  if (packing == Packing::Wide) return valueAt<LaneValues>(packed);
  LaneValues values;
  if (packing == Packing::Narrow) {
    std::ranges::copy(valueAt<std::array<uint32_t, warpSize>>(packed), values.begin());
    return values;
  }
  const auto [first, stride] = valueAt<EvenLanes>(packed);
  for (size_t lane = 0; lane < warpSize; ++lane) values[lane] = first + (lane * stride);
  return values;
}

}  // namespace launchlab::engine
