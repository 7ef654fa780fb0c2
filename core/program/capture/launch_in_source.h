#pragma once

#include <memory>

#include "core/experiment/plan.h"
#include "core/program/program_run.h"

namespace launchlab::program {

namespace capture {
struct LaunchAsRun;
}

struct SourceChange {
  /// None when the source agrees already, or is refused.
  SourceEdits edits;
  /// Why the change cannot be made with certainty, as a sentence; empty when it can.
  std::string refusal;
};

/// Where the user's source makes one of a run's launches. It remembers the source as it ran, so make it before that is
/// edited. Its calls read the source as it is by then, which `now` and the disk say, and never throw.
class LaunchInSource {
 public:
  LaunchInSource(const ProgramSources& sources, const ProgramRun& run, int launch);

  /// What makes the source launch so. `parameters` are those of the launch's experiment: any that is a constant of the
  /// source, such as a tile's size, is set too.
  [[nodiscard]] SourceChange editsFor(const LaunchConfig& wanted, const experiment::UnsavedFiles& now,
                                      const experiment::Parameters& parameters = {}) const;

 private:
  /// Null when it was not found.
  std::shared_ptr<const capture::LaunchAsRun> m_asRun;
  std::optional<LaunchConfig> m_config;
};

/// Fills in `sourceEdits` for each fix of the result's findings that changes a launch. Where the source works
/// out its grid from the block, a fix of the block becomes the launch that the program would then make.
void addSourceEdits(ProgramRun& run, const ProgramSources& sources);

}  // namespace launchlab::program
