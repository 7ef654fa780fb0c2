#include "core/report/debug_report.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/json_output.h"
#include "core/base/text.h"
#include "core/engine/debug/guilty_values.h"
#include "core/report/safe_text.h"

namespace launchlab::report {
namespace {

/// JSON has no numbers for NaN and the infinities, so they are text.
Json laneAsJson(const engine::VariableValues& values, size_t lane) {
  const engine::DebugVariable& variable = *values.variable;
  const uint64_t bits = values.bits[lane];
  if (!values.isSet(lane)) return nullptr;
  if (variable.isBool) return bits != 0;
  if (variable.number == ElementType::UInt64) return bits;
  const experiment::Number number = engine::numberIn(bits, variable.number);
  if (!isFloat(variable.number)) return static_cast<int64_t>(number);
  if (std::isfinite(number)) return static_cast<double>(number);
  return experiment::formatElement(number, variable.number);
}

std::string valuesAsText(const engine::Playback& playback, const engine::VariableValues& values, uint32_t lanes) {
  std::vector<std::string> texts;
  for (size_t lane = 0; lane < warpSize; ++lane)
    if (((lanes >> lane) & 1) != 0)
      texts.push_back(values.isSet(lane) ? playback.textOf(*values.variable, values.bits[lane]) : "unset");
  return std::ranges::count(texts, texts[0]) == std::ssize(texts) ? texts[0] : joined(texts, ", ");
}

}  // namespace

std::string lanesText(uint32_t lanes) {
  std::vector<std::string> runs;
  for (uint64_t rest = lanes; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int count = std::countr_one(rest >> first);
    runs.push_back(count == 1 ? std::to_string(first) : fmt::format("{}–{}", first, first + count - 1));
    rest &= UINT64_MAX << (first + count);
  }
  return joined(runs, ", ");
}

std::string debugStopAsJson(const DebugStop& stop) {
  const engine::Recording& recording = stop.playback.recording();
  const engine::DebugStep& step = recording.steps[stop.step];
  Json json{{"format", 1},
            {"status", "ok"},
            {"launch", recording.launch},
            {"file", recording.lines[step.line].file},
            {"line", recording.lines[step.line].line},
            {"function", recording.scopes[step.scope].function},
            {"block", stop.block},
            {"warp", step.warp},
            {"visit", stop.visit},
            {"active", Json::array()},
            {"notes", stop.notes},
            {"variables", Json::array()}};
  for (size_t lane = 0; lane < warpSize; ++lane) json["active"].push_back(step.isActive(lane));
  for (const engine::VariableValues& values : stop.playback.variablesAt(stop.step)) {
    Json lanes = Json::array();
    for (size_t lane = 0; lane < warpSize; ++lane) lanes.push_back(laneAsJson(values, lane));
    json["variables"].push_back({{"name", values.variable->name}, {"type", values.variable->type}, {"values", lanes}});
  }
  return dump(json);
}

std::string debugStopAsText(const DebugStop& stop, const cuda::Sources& sources) {
  const engine::Playback& playback = stop.playback;
  const engine::DebugStep& step = playback.steps()[stop.step];
  const engine::SourceLine& line = playback.lineOf(stop.step);
  std::string text = fmt::format("Block ({}), warp {}, lanes {}, before visit {} of {}:{}\n    {}\n\n",
                                 fmt::join(stop.block, ", "), step.warp, lanesText(step.lanes), stop.visit, line.file,
                                 line.line, trimmed(engine::textOfLine(sources, line)));
  for (const engine::VariableValues& values : playback.variablesAt(stop.step))
    text += fmt::format("{} {} = {}\n", values.variable->type, values.variable->name,
                        valuesAsText(playback, values, step.lanes));
  text += "\nThis is the simulator's order of warps, in a build with -G.\n";
  for (const std::string& note : stop.notes) text += note + "\n";
  return printable(text);
}

}  // namespace launchlab::report
