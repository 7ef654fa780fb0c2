#include "core/engine/run/touch_map.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace launchlab::engine {
namespace {

constexpr size_t groupSize = 8;
using Touches = std::array<Touch, groupSize>;

struct Group {
  /// With this stride, `first.who` says which of the irregular groups it is.
  static constexpr int16_t isIrregular = INT16_MIN;

  Touch first;
  int16_t stride = 0;

  [[nodiscard]] Touch at(size_t position) const {
    Touch touch = first;
    touch.who += static_cast<uint32_t>(stride * static_cast<int>(position));
    return touch;
  }
};

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T read(const std::string& bytes, uint64_t index) {
  T value;
  if (index < bytes.size() / sizeof value) std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

}  // namespace

TouchMap TouchMap::of(std::span<const Touch> touches) {
  TouchMap map;
  if (std::none_of(touches.begin(), touches.end(), [](const Touch& touch) { return bool{touch}; })) return map;
  for (size_t start = 0; start < touches.size(); start += groupSize) {
    Touches members{};
    std::copy_n(&touches[start], std::min(groupSize, touches.size() - start), members.begin());
    Group group{members[0], static_cast<int16_t>(members[1].who - members[0].who)};
    bool isRegular = group.stride != Group::isIrregular;
    for (size_t i = 1; i < groupSize; ++i) isRegular = isRegular && members[i] == group.at(i);
    if (!isRegular) {
      group = {{static_cast<uint32_t>(map.irregular.size() / sizeof members)}, Group::isIrregular};
      append(map.irregular, members);
    }
    append(map.groups, group);
  }
  return map;
}

Touch TouchMap::at(uint64_t index) const {
  const auto group = read<Group>(groups, index / groupSize);
  if (group.stride != Group::isIrregular) return group.at(index % groupSize);
  return read<Touch>(irregular, (uint64_t{group.first.who} * groupSize) + (index % groupSize));
}

}  // namespace launchlab::engine
