#include "core/engine/debug/playback.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "core/base/arithmetic.h"
#include "core/sim/instruction.h"

namespace launchlab::engine {
namespace {

constexpr size_t writesBetweenBookmarks = 2048;

}  // namespace

std::optional<uint32_t> findLine(const Recording& recording, std::string_view file, int line) {
  const std::vector<SourceLine>& lines = recording.lines;
  for (uint32_t index = 1; index < lines.size(); ++index)
    if (lines[index].line == line &&
        (lines[index].file == file || lines[index].file.ends_with(fmt::format("/{}", file))))
      return index;
  return std::nullopt;
}

experiment::Number numberIn(uint64_t bits, ElementType type) {
  experiment::Array cell(type, {1});
  std::memcpy(cell.bytes().data(), &bits, sizeOf(type));
  return cell.at(0);
}

Playback::Playback(Recording recording)
    : m_recording(std::move(recording)),
      m_stepsByWarp(ceilDiv(volume(m_recording.block), warpSize)),
      m_changes(m_stepsByWarp.size() * m_recording.variables.size()),
      m_writes(m_recording.arrays.size()) {
  for (uint32_t index = 0; const DebugStep& step : steps()) m_stepsByWarp[step.warp].push_back(index++);
  for (uint32_t index = 0; const VariableChange& change : m_recording.changes)
    m_changes[(steps()[change.step].warp * m_recording.variables.size()) + change.variable].push_back(index++);
  for (uint32_t index = 0; index < m_recording.accesses.size(); ++index)
    if (const DebugAccess& access = m_recording.accesses[index]; access.writes) m_writes[access.array].push_back(index);
}

std::vector<uint32_t> Playback::accessesOf(uint32_t step) const {
  const std::span<const uint32_t> own = stepsOf(steps()[step].warp);
  const auto next = std::ranges::find_if(std::ranges::upper_bound(own, step), own.end(), [&](uint32_t later) {
    return (steps()[later].lanes & steps()[step].lanes) != 0;
  });
  const Tape<DebugAccess>& all = m_recording.accesses;
  std::vector<uint32_t> found;
  for (const DebugAccess* access = std::ranges::upper_bound(all, step, {}, &DebugAccess::before);
       access != all.end() && (next == own.end() || access->before <= *next); ++access)
    if (access->step == step) found.push_back(access - all.begin());
  return found;
}

VariableValues Playback::valuesAt(uint32_t variable, uint32_t step) const {
  const DebugStep& now = steps()[step];
  const std::vector<uint32_t>& series = m_changes[(now.warp * m_recording.variables.size()) + variable];
  const auto after =
      std::ranges::upper_bound(series, step, {}, [&](uint32_t change) { return m_recording.changes[change].step; });
  VariableValues values{&m_recording.variables[variable]};
  if (after == series.begin()) return values;
  const VariableChange& latest = m_recording.changes[after[-1]];
  values.bits = m_recording.pool.valuesAt(latest.values);
  values.set = latest.lanes & now.lanes;
  if (latest.step != step || step == stepsOf(now.warp).front()) return values;
  values.changed = values.set;
  if (after - 1 == series.begin()) return values;
  const VariableChange& earlier = m_recording.changes[after[-2]];
  const LaneValues before = m_recording.pool.valuesAt(earlier.values);
  sim::forEachLane(earlier.lanes, [&](unsigned lane) {
    if (before[lane] == values.bits[lane]) values.changed &= ~(1U << lane);
  });
  return values;
}

std::vector<VariableValues> Playback::variablesAt(uint32_t step) const {
  const int line = lineOf(step).line;
  std::vector<VariableValues> shown;
  std::set<std::string_view> hidden;
  for (uint32_t scope = steps()[step].scope, inner = UINT32_MAX; scope != inner;
       inner = std::exchange(scope, m_recording.scopes[scope].parent)) {
    for (const uint32_t index : m_recording.scopes[scope].variables) {
      const DebugVariable& variable = m_recording.variables[index];
      if (variable.line > line || hidden.contains(variable.stem())) continue;
      if (const VariableValues values = valuesAt(index, step); variable.line < line || values.set != 0)
        shown.push_back(values);
    }
    for (const VariableValues& values : shown) hidden.insert(values.variable->stem());
  }
  std::ranges::stable_sort(shown, {}, [](const VariableValues& values) { return values.variable->line; });
  return shown;
}

std::string Playback::textOf(const DebugVariable& variable, uint64_t bits) const {
  if (variable.isBool) return bits != 0 ? "true" : "false";
  if (!variable.isPointer) return experiment::formatElement(numberIn(bits, variable.number), variable.number);
  for (const DebugArray& array : m_recording.arrays) {
    const uint64_t offset = bits - array.address;
    if (offset == 0) return array.name;
    if (offset <= array.bytes && offset % array.type.bytes == 0)
      return fmt::format("{} + {}", array.name, offset / array.type.bytes);
  }
  return bits == 0 ? "null" : fmt::format("{:#x}", bits);
}

void Playback::write(ArrayValues& values, const DebugAccess& access) const {
  const DebugArray& array = m_recording.arrays[access.array];
  const uint64_t width = array.type.bytes;
  const uint64_t start = array.firstKept * width;
  const LaneValues offsets = m_recording.pool.valuesAt(access.offsets);
  const char* written = m_recording.pool.bytesAt(access.written);
  sim::forEachLane(access.lanes, [&](unsigned lane) {
    if (!array.holds(offsets[lane], access.bytes)) return;
    const char* own = std::exchange(written, written + access.bytes);
    const uint64_t first = std::max(offsets[lane], start);
    const uint64_t end = std::min(offsets[lane] + access.bytes, start + values.contents.size());
    if (first >= end) return;
    std::memcpy(&values.contents[first - start], own + (first - offsets[lane]), end - first);
    for (uint64_t index = (first - start) / width; !values.unwritten.empty() && index * width < end - start; ++index)
      values.unwritten.bytes[index / CHAR_BIT] &= static_cast<char>(~(1U << (index % CHAR_BIT)));
  });
}

ArrayValues Playback::arrayAt(size_t array, uint32_t step) const {
  const std::vector<uint32_t>& writes = m_writes[array];
  const size_t done =
      std::ranges::upper_bound(writes, step, {}, [&](uint32_t access) { return m_recording.accesses[access].before; }) -
      writes.begin();
  if (m_bookmark.array != array || m_bookmark.writes > done)
    m_bookmark = {array, 0, {m_recording.arrays[array].contents, m_recording.arrays[array].unwritten}};
  for (; m_bookmark.writes + writesBetweenBookmarks < done; ++m_bookmark.writes)
    write(m_bookmark.values, m_recording.accesses[writes[m_bookmark.writes]]);
  ArrayValues values = m_bookmark.values;
  for (size_t index = m_bookmark.writes; index < done; ++index) write(values, m_recording.accesses[writes[index]]);
  return values;
}

}  // namespace launchlab::engine
