#include <algorithm>

#include "app/command_help.h"
#include "app/commands/commands.h"
#include "app/output.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/own_cards.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/experiment/sample_index.h"

namespace launchlab {
namespace {

/// Those that start with a colon are for the shell to list: files, folders or hosts.
using Candidates = std::vector<std::string>;

Candidates namesOf(const std::vector<cuda::Device>& devices) {
  Candidates names;
  for (const cuda::Device& device : devices) names.push_back(device.id());
  return names;
}

std::vector<cuda::Device> detectedGpus() {
  engine::Worker worker;
  return engine::detectEnvironment(worker, true).driver.gpus;
}

Candidates valuesOf(const FlagHelp& flag) {
  const std::string name = flag.names.empty() ? flag.value : flag.names.back();
  Candidates values = flag.choices;
  if (name == "--device") {
    for (const auto& devices :
         {detectedGpus(), cuda::loadOwnCards().devices(), cuda::catalogueCards(), cuda::catalogueArchitectures()})
      std::ranges::copy(namesOf(devices), std::back_inserter(values));
  } else if (name == "--remove") {
    values = namesOf(cuda::loadOwnCards().devices());
  } else if (flag.value == "DIR") {
    values = {":folders"};
  } else if (flag.value == "HOST") {
    values = {":hosts"};
  } else if (flag.names.empty() || flag.value.starts_with("FILE") || flag.value == "TRACE") {
    values = {":files"};
  }
  if (name == "experiment")
    for (const experiment::Sample& sample : experiment::builtInSamples())
      for (const experiment::Scenario& scenario : sample.scenarios) values.push_back(scenario.name);
  return values;
}

Candidates candidatesAfter(const std::vector<std::string>& before, const std::string& current) {
  const std::vector<CommandHelp> commands = describeCommands();
  const auto command = std::ranges::find(commands, before.empty() ? "launchlab" : before[0], &CommandHelp::name);
  if (command == commands.end()) return {};
  if (std::ranges::count(before, "--") != 0) return {":files"};

  Candidates flags;
  Candidates others;
  for (const FlagHelp& flag : command->flags) {
    if (!flag.value.empty() && !before.empty() && std::ranges::count(flag.names, before.back()) != 0)
      return valuesOf(flag);
    std::ranges::copy(flag.names, std::back_inserter(flags));
    if (flag.names.empty() && others.empty()) others = valuesOf(flag);
  }
  if (before.empty())
    for (size_t index = 1; index < commands.size(); ++index) others.push_back(commands[index].name);
  return current.starts_with('-') || others.empty() ? flags : others;
}

}  // namespace

int printCompletions(std::vector<std::string> words) {
  const std::string current = words.empty() ? "" : words.back();
  if (!words.empty()) words.pop_back();
  std::string lines;
  for (const std::string& candidate : candidatesAfter(words, current))
    if (candidate.starts_with(':') || candidate.starts_with(current)) lines += candidate + '\n';
  printOutput(lines);
  return 0;
}

}  // namespace launchlab
