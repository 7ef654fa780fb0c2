#pragma once

#include <string>
#include <vector>

#include "core/experiment/resolve.h"

namespace launchlab::experiment {

/// The window's views, as a story's step and --view name them.
inline std::vector<std::string> viewKeywords() {
  return {"limits", "grid",   "occupancy", "host",  "timing", "correctness",
          "memory", "source", "data",      "debug", "why",    "compare"};
}

/// One key of a step's block.
struct StepSetting {
  std::string key;
  /// Plain text, or TOML for a key of a launch.
  std::string value;
  /// "story.md:12: key"
  std::string place;

  [[noreturn]] void fail(std::string_view cause) const;
};

/// Where the debugger stops: before a warp's K-th coming to a line of the source, from 1.
struct StepMoment {
  /// Zero for the first finding's moment.
  int line = 0;
  uint64_t visit = 1;
  Dim3 block{};
  uint32_t warp = 0;
};

/// A section of a story, and how it sets up the window. docs/teaching.md has the format.
struct StoryStep {
  std::string title;
  /// Markdown, without the heading and the block.
  std::string text;
  /// Its value is already joined to the story's folder.
  std::optional<StepSetting> experiment;
  std::optional<StepSetting> device;
  std::vector<StepSetting> parameters;
  std::optional<int> launch;
  std::string launchPlace;
  std::vector<StepSetting> launchSettings;
  std::string view;
  std::string array;
  /// Of the source: it is lit, and the Memory view picks its access. Zero for none.
  int line = 0;
  /// How the view draws, as its chooser names that.
  std::string plot;
  std::optional<StepMoment> stop;
  bool run = false;
  bool sweep = false;
  /// One to show instead. Its value is already joined to the story's folder.
  std::optional<StepSetting> savedSweep;
  std::optional<bool> hidesDiagnosis;

  /// Whether a run from before it no longer applies.
  [[nodiscard]] bool changesSetup() const {
    return experiment || device || !parameters.empty() || !launchSettings.empty();
  }
};

struct Story {
  /// The whole Markdown, without the blocks.
  std::string text;
  /// None for plain notes, which have no block.
  std::vector<StoryStep> steps;

  /// The first step that names this experiment.
  [[nodiscard]] std::optional<size_t> firstStepUsing(const std::filesystem::path& experiment) const;
  /// The step that `step` builds on: the last up to it that names an experiment, or else the first.
  [[nodiscard]] size_t startOf(size_t step) const;
};

/// Throws an InputError with the file, line and cause.
Story parseStory(std::string_view text, const std::filesystem::path& file);

/// The experiment's text with the step's changes. Throws an InputError when they do not fit this experiment.
std::string withStep(ExperimentFile file, const StoryStep& step, const cuda::Device& device);

}  // namespace launchlab::experiment
