#include "core/engine/debug/differences.h"

#include <fmt/core.h>

#include <cstring>
#include <ranges>

#include "core/base/units.h"

namespace launchlab::engine {

std::optional<std::string> textOfElement(const DebugArray& array, const ArrayValues& values, uint64_t kept,
                                         size_t field) {
  if (values.unwritten.has(kept)) return std::nullopt;
  const experiment::Field& part = array.type.fields[field];
  uint64_t bits = 0;
  std::memcpy(&bits, &values.contents[(kept * array.type.bytes) + part.offset], sizeOf(part.type));
  return experiment::formatElement(numberIn(bits, part.type), part.type);
}

std::string nameOfElement(const DebugArray& array, uint64_t element) {
  if (element >= array.count()) return fmt::format("{}[{}]", array.name, static_cast<int64_t>(element));
  std::string subscripts;
  for (const uint64_t extent : std::views::reverse(array.shape))
    subscripts.insert(0, fmt::format("[{}]", std::exchange(element, element / extent) % extent));
  return array.name + subscripts;
}

std::string describeDifference(const Playback& usual, const Playback& other) {
  if (usual.recording().goesOn || other.recording().goesOn || usual.recording().ranAlone != other.recording().ranAlone)
    return "The block is too long to compare its results.";
  for (size_t index = 0; index < std::min(usual.recording().arrays.size(), other.recording().arrays.size()); ++index) {
    const DebugArray& array = usual.recording().arrays[index];
    if (array.isShared || array.firstKept != other.recording().arrays[index].firstKept) continue;
    const ArrayValues before = usual.arrayAt(index, usual.steps().size());
    const ArrayValues now = other.arrayAt(index, other.steps().size());
    const uint64_t width = array.type.bytes;
    std::vector<uint64_t> changed;
    for (uint64_t kept = 0; kept < array.countKept(); ++kept)
      if (before.contents.compare(kept * width, width, now.contents, kept * width, width) != 0) changed.push_back(kept);
    if (changed.empty()) continue;
    size_t field = 0;
    while (field + 1 < array.type.fields.size() &&
           textOfElement(array, before, changed[0], field) == textOfElement(array, now, changed[0], field))
      ++field;
    return fmt::format("In this order, {} of '{}' {} differently: {}{} is {}, where it was {}.",
                       counted(changed.size(), "element"), array.name, changed.size() == 1 ? "ends" : "end",
                       nameOfElement(array, array.firstKept + changed[0]), array.type.fields[field].name,
                       textOfElement(array, now, changed[0], field).value_or("unwritten"),
                       textOfElement(array, before, changed[0], field).value_or("unwritten"));
  }
  if (std::ranges::any_of(usual.recording().arrays,
                          [](const DebugArray& array) { return array.countKept() < array.count(); }))
    return "In this order the results are the same in the part of each large array that is shown.";
  return "In this order the block's results are the same, though a GPU has many more orders.";
}

}  // namespace launchlab::engine
