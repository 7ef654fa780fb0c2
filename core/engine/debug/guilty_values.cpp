#include "core/engine/debug/guilty_values.h"

#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::engine {

std::string_view textOfLine(const cuda::Sources& sources, const SourceLine& line) {
  const auto header = sources.headers.find(line.file);
  if (header == sources.headers.end() && line.file != sources.path) return {};
  const std::vector<std::string_view> lines =
      split(header != sources.headers.end() ? header->second : sources.text, '\n');
  return line.line >= 1 && line.line <= std::ssize(lines) ? lines[line.line - 1] : "";
}

std::vector<VariableValues> guiltyVariables(const Playback& playback, const Moment& moment, const Finding& finding,
                                            const cuda::Sources& sources) {
  constexpr size_t mostShown = 6;
  const uint32_t lane = moment.lane.value_or(0);
  std::vector<VariableValues> candidates = playback.variablesAt(moment.step);
  std::erase_if(candidates, [&](const VariableValues& values) {
    return !values.isSet(lane) || (values.variable->isPointer && values.variable->line == 0) ||
           isFloat(values.variable->number);
  });
  std::vector<VariableValues> guilty;
  const auto take = [&](const auto& suits) {
    const auto found = std::ranges::find_if(candidates, suits);
    if (found == candidates.end() || guilty.size() == mostShown) return;
    guilty.push_back(*found);
    candidates.erase(found);
  };
  std::string name;
  for (bool goesOn = false;
       const cuda::source::Token& token : cuda::source::tokenize(textOfLine(sources, playback.lineOf(moment.step)))) {
    const bool isJoint = token == "." || token == "->";
    if (!isJoint && !goesOn) name.clear();
    name += isJoint ? "." : token.text;
    goesOn = isJoint;
    take([&](const VariableValues& values) {
      return values.variable->name == name || values.variable->name == "this." + name;
    });
  }
  take([&](const VariableValues& values) { return values.variable->line == 0 && values.bits[lane] == finding.limit; });
  return guilty;
}

std::string guiltyValuesText(const Playback& playback, const Finding& finding, const cuda::Sources& sources) {
  // The debug build must have made the same mistake in the same thread, or its values would be of something else.
  const std::optional<Moment> moment = certainMomentOf(playback, finding);
  if (!moment) return {};
  std::vector<std::string> parts;
  for (const VariableValues& values : guiltyVariables(playback, *moment, finding, sources))
    parts.push_back(values.variable->name + " = " +
                    playback.textOf(*values.variable, values.bits[moment->lane.value_or(0)]));
  return joined(parts, ", ");
}

}  // namespace launchlab::engine
