#pragma once

#include <nlohmann/json.hpp>

#include "core/experiment/story.h"

// All that format 1 can say in an experiment or a story. tests/data/released holds the same, as 7302e3f read it.
namespace launchlab::test::released {
using namespace experiment;
using Json = nlohmann::json;

inline Json fieldsOf(const Scalar& value) { return formatScalar(value); }
inline Json fieldsOf(const Formula& formula) { return formula.text(); }
inline Json fieldsOf(const std::filesystem::path& path) { return path.filename().string(); }
inline Json fieldsOf(const StepSetting& setting) { return {setting.key, setting.value}; }
inline Json fieldsOf(const Guess& guess) { return {guess.key, guess.reason}; }
inline Json fieldsOf(const RangeSpec& range) {
  return {range.first.text(), range.last.text(), range.step.text(), range.multiplies};
}
inline Json fieldsOf(const BufferType& type) {
  Json fields = Json::array();
  for (const Field& field : type.fields) fields.push_back({field.name, nameOf(field.type), field.offset, field.isBool});
  return {{"bytes", type.bytes}, {"alignment", type.alignment}, {"fields", fields}};
}
template <class T>
Json orNothing(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json fieldsOf(const std::ranges::range auto& items)
  requires(!std::is_convertible_v<decltype(items), std::filesystem::path>);
template <class T>
Json fieldsOf(const std::optional<T>& value);
template <class Name, class T>
Json fieldsOf(const std::pair<Name, T>& entry);

inline Json fieldsOf(const Init& init) {
  const FileOptions& file = init.file;
  return {{"kind", static_cast<int>(init.kind)},
          {"source", init.source},
          {"low", fieldsOf(init.low)},
          {"high", fieldsOf(init.high)},
          {"seed", init.seed},
          {"values", fieldsOf(init.values)},
          {"scale", orNothing(init.scale)},
          {"file",
           {file.decimal, file.separator, orNothing(file.skip), file.columns, file.array,
            file.stored ? nameOf(*file.stored) : "", file.bigEndian, orNothing(file.transpose)}},
          {"fields", fieldsOf(init.fields)},
          {"field", init.field}};
}

inline Json fieldsOf(const BufferPlan& buffer) {
  const Expect& expect = buffer.expect;
  return {{"name", buffer.name},
          {"type", fieldsOf(buffer.type)},
          {"shape", buffer.shape},
          {"init", fieldsOf(buffer.init)},
          {"expect", {static_cast<int>(expect.kind), expect.source, expect.rtol, expect.atol, expect.mayStayUnwritten}},
          {"expected", fieldsOf(expect.values)},
          {"host", {static_cast<int>(buffer.host), buffer.hostBytes, buffer.copyBytes, buffer.zeroFirst}},
          {"pointer", {buffer.hostArrayAsPointer, buffer.neverOnDevice}}};
}

inline Json fieldsOf(const SymbolPlan& symbol) {
  return {{"type", fieldsOf(symbol.type)}, {"init", fieldsOf(symbol.init)}};
}

inline Json fieldsOf(const Argument& argument) {
  return {static_cast<int>(argument.kind), fieldsOf(argument.value), argument.buffer, fieldsOf(argument.fields)};
}

inline Json fieldsOf(const Step& step) {
  const LaunchConfig& config = step.config;
  return {{"grid", config.grid},
          {"block", config.block},
          {"shared", config.shared},
          {"opt_in", config.optIn},
          {"carveout", orNothing(config.carveout)},
          {"cluster", orNothing(config.cluster)},
          {"cooperative", config.cooperative},
          {"args", fieldsOf(step.arguments)},
          {"iteration", step.iteration},
          {"repeat", step.repeat}};
}

inline Json fieldsOf(const LaunchPlan& launch) {
  return {
      {"index", launch.index}, {"kernel", launch.kernel}, {"clear", launch.clear}, {"steps", fieldsOf(launch.steps)}};
}

inline Json fieldsOf(const AxisSpec& axis) { return {axis.name, fieldsOf(axis.values), fieldsOf(axis.range)}; }

inline Json fieldsOf(const Experiment& experiment, const Plan& plan) {
  return {{"title", experiment.title},
          {"source", fieldsOf(experiment.source)},
          {"story", fieldsOf(experiment.story)},
          {"device", experiment.device},
          {"params", fieldsOf(plan.parameters)},
          {"simulator", fieldsOf(experiment.simulatorParams)},
          {"baseline", fieldsOf(experiment.baselineParams)},
          {"defines", plan.defines},
          {"buffers", fieldsOf(plan.buffers)},
          {"symbols", fieldsOf(plan.symbols)},
          {"launches", fieldsOf(plan.launches)},
          {"main", plan.mainLaunch},
          {"include", fieldsOf(experiment.includeFolders)},
          {"options", experiment.compilerOptions},
          {"max_registers", plan.maxRegisters},
          {"sweep", fieldsOf(experiment.sweep.axes)},
          {"where", fieldsOf(experiment.sweep.where)},
          {"sweep_problem", experiment.sweep.problem},
          {"guessed", fieldsOf(experiment.guesses)}};
}

inline Json fieldsOf(const StoryStep& step) {
  return {{"title", step.title},
          {"text", step.text},
          {"experiment", fieldsOf(step.experiment)},
          {"device", fieldsOf(step.device)},
          {"set", fieldsOf(step.parameters)},
          {"launch", orNothing(step.launch)},
          {"launch_settings", fieldsOf(step.launchSettings)},
          {"view", step.view},
          {"array", step.array},
          {"run", step.run},
          {"sweep", step.sweep},
          {"hide_diagnosis", orNothing(step.hidesDiagnosis)}};
}

inline Json fieldsOf(const Story& story) { return {{"text", story.text}, {"steps", fieldsOf(story.steps)}}; }

Json fieldsOf(const std::ranges::range auto& items)
  requires(!std::is_convertible_v<decltype(items), std::filesystem::path>)
{
  Json list = Json::array();
  for (const auto& item : items) list.push_back(fieldsOf(item));
  return list;
}

template <class T>
Json fieldsOf(const std::optional<T>& value) {
  return value ? fieldsOf(*value) : Json();
}

template <class Name, class T>
Json fieldsOf(const std::pair<Name, T>& entry) {
  return {{entry.first, fieldsOf(entry.second)}};
}

}  // namespace launchlab::test::released
