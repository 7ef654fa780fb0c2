#include "core/experiment/draft/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

constexpr int64_t mostSteps = 3'000'000;

/// Names that device code or a type may depend on: all but those in host functions.
std::set<std::string> namesUsedOnDevice(const Unit& unit) {
  const std::vector<Word>& words = unit.text.words;
  std::set<std::string> used;
  const auto gather = [&](size_t first, size_t last) {
    std::set<std::string> names;
    for (size_t at = first; at < std::min(last, words.size()); ++at)
      names.insert(words[at].macro.empty() ? words[at].text : words[at].macro);
    return names;
  };
  for (const Function& function : unit.functions) {
    if (!function.isOnDevice && !function.result.isConst) continue;
    std::set<std::string> names = gather(function.first, function.body.last);
    for (const Node& parameter : function.parameters) names.erase(parameter.text);
    used.merge(names);
  }
  for (const auto& [name, record] : unit.records)
    for (const Node& field : record.fields) used.merge(gather(field.first + 1, field.last));
  for (const Node& global : std::views::reverse(unit.globals))
    if (global.type && (global.type->onDevice || global.kind == Kind::Alias || used.contains(global.text)))
      used.merge(gather(global.first, global.last));
  return used;
}

}  // namespace

Reader::Reader(const Unit& unit, const ReadingOptions& options)
    : m_unit(unit), m_options(options), m_stepLimit(mostSteps), m_usedOnDevice(namesUsedOnDevice(unit)) {
  m_recording.memory = std::make_shared<std::deque<Block>>();
}

Recording Reader::read() {
  try {
    for (const Node& global : m_unit.globals) execute(global);
    if (m_options.entry != nullptr) invoke(*m_options.entry, {}, {}, nullptr);
    if (m_options.inventsLaunch && m_recording.launches.empty())
      record({m_options.kernel->scope + m_options.kernel->name}, {}, {}, {});
  } catch (const OutOfSteps&) {
    if (!m_recording.launches.empty())
      m_recording.launches.back().doubts["repeat"] = "The program is too long to be read to its end.";
  }
  return std::move(m_recording);
}

Recording readProgram(const Unit& unit, const ReadingOptions& options) { return Reader(unit, options).read(); }

const Parameter* Recording::findParameter(const std::string& name) const {
  const auto found = std::ranges::find_if(parameters, [&](auto& p) { return p.name == name; });
  return found == parameters.end() ? nullptr : &*found;
}

void Reader::spend(int64_t steps) {
  m_steps += steps;
  if (m_steps > m_stepLimit) throw OutOfSteps{};
}

std::string Reader::quote(const Node& node) const {
  return fmt::format("`{}` at {}", m_unit.text.spelling(node.first, node.last), m_unit.text.placeOf(node.first));
}

}  // namespace launchlab::experiment::draft
