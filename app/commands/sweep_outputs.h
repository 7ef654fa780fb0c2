#pragma once

#include "core/base/output_file.h"
#include "core/engine/sweep/sweep_result.h"

namespace launchlab {

/// The files that a sweep is saved in. The first that can be opened again is its journal, and is saved as it goes.
class SweepOutputs {
 public:
  /// Throws an InputError for a name that may not be written. The sweep goes on from `resumed`, unless that is empty.
  SweepOutputs(const std::vector<std::string>& names, Paths inputs, const std::filesystem::path& resumed);

  /// Never throws, since the sweep is worth more than its journal.
  void saveProgress(const engine::SweepResult& sofar);
  /// False when a file could not be written. A sweep that was stopped, or that could not be saved as asked, goes to a
  /// new file named after `experiment`.
  bool saveResult(const engine::SweepResult& result, const std::filesystem::path& experiment);
  /// The file that the result can be resumed from; empty when there is none.
  [[nodiscard]] const std::filesystem::path& resumable() const { return m_resumable; }

 private:
  bool saveTo(OutputFile& file, const engine::SweepResult& result);
  bool saveUnderNewName(const std::filesystem::path& beside, const engine::SweepResult& result);

  Paths m_inputs;
  std::vector<OutputFile> m_files;
  std::filesystem::path m_resumable;
  double m_nextSave = 0;
  bool m_toldOfFailure = false;
};

/// Empty when none of them can be opened again.
std::string journalAmong(const std::vector<std::string>& names);

}  // namespace launchlab
