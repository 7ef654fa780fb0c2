#pragma once

#include <string>
#include <vector>

#include "core/experiment/experiment.h"

namespace launchlab::experiment {

struct Scenario {
  /// "shapelets/as-reported"
  std::string name;
  std::string label;
  /// The kind of finding that it shows; empty when it works.
  std::string finding;
  std::filesystem::path path;
};

struct Sample {
  std::string name;
  std::string title;
  std::string summary;
  std::vector<Scenario> scenarios;
};

/// What flags apply to when no experiment is named.
inline constexpr const char* openingSample = "viterbi/fixed";
/// What the window opens on the first time.
const std::filesystem::path& welcomeExperiment();

const std::vector<Sample>& builtInSamples();

/// Takes a path or a scenario's name.
ExperimentFile loadExperiment(const std::string& pathOrName);

/// For a .py file, throws an InputError that says how to capture its kernels.
void refusePython(const std::string& path);

}  // namespace launchlab::experiment
