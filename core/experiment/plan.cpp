#include "core/experiment/plan.h"

#include <fmt/format.h>

#include <algorithm>

namespace launchlab::experiment {

Number numberOf(const Scalar& value) {
  return std::visit([](auto number) -> Number { return number; }, value);
}

std::string formatScalar(const Scalar& value) {
  const std::string text = std::visit([](auto number) { return fmt::to_string(number); }, value);
  const bool lostItsPoint = std::holds_alternative<double>(value) && text.find_first_of(".en") == std::string::npos;
  return lostItsPoint ? text + ".0" : text;
}

uint64_t LaunchPlan::count() const {
  uint64_t launches = 0;
  for (const Step& step : steps) launches += step.repeat;
  return launches;
}

std::vector<std::string> LaunchPlan::buffers() const {
  std::vector<std::string> names;
  const auto add = [&](const Argument& argument) {
    if (argument.kind == Argument::Kind::Buffer && std::count(names.begin(), names.end(), argument.buffer) == 0)
      names.push_back(argument.buffer);
  };
  for (const Argument& argument : steps.front().arguments) {
    add(argument);
    for (const Argument& field : argument.fields) add(field);
  }
  const std::set<std::string> given(names.begin(), names.end());
  for (const std::string& name : reached)
    if (!given.contains(name)) names.push_back(name);
  return names;
}

std::set<std::string> Plan::comparedBuffers() const {
  std::set<std::string> names;
  for (const BufferPlan& buffer : buffers)
    if (buffer.expect.kind != Expect::Kind::Nothing) names.insert(buffer.name);
  return names;
}

const BufferPlan* Plan::findBuffer(const std::string& name) const {
  for (const BufferPlan& buffer : buffers)
    if (buffer.name == name) return &buffer;
  return nullptr;
}

const LaunchPlan* Plan::findLaunch(int index) const {
  for (const LaunchPlan& launch : launches)
    if (launch.index == index) return &launch;
  return nullptr;
}

uint64_t Plan::deviceBytes() const {
  uint64_t total = 0;
  for (const BufferPlan& buffer : buffers) total = saturatingAdd(total, buffer.bytes());
  return total;
}

}  // namespace launchlab::experiment
