#pragma once

#include "core/engine/run/result.h"
#include "core/experiment/check/setup.h"
#include "ui/model/document.h"
#include "ui/model/program_store.h"

namespace launchlab {

/// What the window knows about the experiment as it now stands.
struct Judgement {
  /// The last that could be worked out, so that the controls stay usable through a bad edit.
  std::optional<Experiment> experiment;
  std::optional<Plan> plan;
  /// They are older than the text, which has a mistake.
  bool outOfDate = false;
  std::optional<Sources> sources;
  /// Null until compiled.
  std::shared_ptr<const Program> program;
  bool compiling = false;
  Result prediction;

  /// Judges the setup again. It reads the sources only when it has none, and then gives them to the document.
  /// Whatever is wrong ends up in the prediction.
  void update(const Setup& setup, const std::vector<Device>& gpus, Document& document, ProgramStore& programs,
              bool mayCompile);
};

}  // namespace launchlab
