#pragma once

#include "core/engine/run/single_run.h"
#include "ui/model/live_check.h"

namespace launchlab {

/// Runs the open experiment, and keeps the results.
class Runs : public QObject {
  Q_OBJECT

 public:
  Runs(const Documents& documents, LiveCheck& check, Runner& runner);

  void run() { runWith({.cache = m_runner.cache()}); }
  /// Simulates a spread of the blocks.
  void runPartially() { runWith({.partial = true}); }
  /// Replays the latest run on the simulator.
  void findCause();
  /// The simulator is checking a GPU's run in the background.
  [[nodiscard]] bool isChecking() const { return m_beingChecked.has_value(); }

  [[nodiscard]] const RunLog& log() const { return m_log; }
  /// Of the open experiment; null when it has not been run.
  [[nodiscard]] const RunRecord* latest() const { return m_log.latestOf(m_check.setup().file.path); }
  /// The latest run's result; null when there is none, or it no longer applies.
  [[nodiscard]] const engine::Result* standingResult() const;
  void setPinned(int run, bool pinned);
  void forgetEarlier();

 signals:
  void changed();
  /// After `changed`: a run has ended, or the checks that followed it found a mistake.
  void finished();

 private:
  void runWith(const engine::RunOptions& options);
  /// Records what `work` gives as a run, or as a better account of the latest when there is no `run`.
  void start(std::function<engine::Result(engine::Executor&, const engine::Control&)> work,
             const std::shared_ptr<engine::SingleRun>& run);
  void checkInBackground(const std::shared_ptr<engine::SingleRun>& run, RunRecord record);
  void giveWay();

  const Documents& m_documents;
  LiveCheck& m_check;
  Runner& m_runner;
  RunLog m_log;
  std::optional<int> m_superseded;
  std::optional<int> m_beingChecked;
  /// Apart from the runner's, because stopping a task ends its worker, and with it the GPU's context.
  WorkQueue m_checks;
};

}  // namespace launchlab
