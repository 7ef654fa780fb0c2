#pragma once

#include "ui/model/output_tail.h"
#include "ui/model/programs.h"
#include "ui/model/runs.h"

namespace launchlab {

struct ProgramRecord {
  int number = 0;
  program::ProgramRequest request;
  /// The program's files and its draft, as they were.
  experiment::UnsavedFiles texts;
  std::string draft;
  std::shared_ptr<OutputTail> output;
  /// Null while it is under way.
  std::shared_ptr<const program::ProgramRun> run;
  /// The verdict, where the program told nothing of its kernels and its draft was run in their place.
  std::optional<engine::Result> fromDraft;
};

/// Builds and runs the open program, and keeps each program's latest run.
class ProgramRuns : public QObject {
  Q_OBJECT

 public:
  ProgramRuns(Documents& documents, Programs& programs, Runs& runs, Runner& runner);

  /// `then` takes the place of running the draft of one that launched nothing. It is dropped if the run is stopped.
  void run(std::function<void()> then = {});
  /// Of the open program, also one that is under way; null when it has not been run.
  [[nodiscard]] const ProgramRecord* latest() const;
  /// Null until that has ended.
  [[nodiscard]] const program::ProgramRun* latestRun() const;
  [[nodiscard]] bool isRunning() const { return latest() != nullptr && latestRun() == nullptr; }
  /// Its files, or anything else that it was run with, have changed since.
  [[nodiscard]] bool isStale() const;
  [[nodiscard]] bool haveFilesChanged() const;
  /// Null unless the whole program is shown, and its latest run still applies.
  [[nodiscard]] const engine::Result* standingResult() const;
  /// Where a line of the latest run's sources is now; 0 when it has gone.
  [[nodiscard]] int lineNow(const engine::SourceLine& place) const;

  /// Why the open program cannot be confined, while it waits for the user's word; otherwise empty.
  [[nodiscard]] std::string question() const;
  /// Either way Run goes on: with the program trusted, or with its draft.
  void answer(bool trusts);

 signals:
  void changed();
  /// There is more in the latest's `output`.
  void printed();
  /// After `changed`.
  void finished();

 private:
  void keep(Document& document, std::shared_ptr<const program::ProgramRun> run, const std::function<void()>& then);
  void takeDraftsResult();

  Documents& m_documents;
  Programs& m_programs;
  Runs& m_runs;
  Runner& m_runner;
  std::map<const Document*, ProgramRecord> m_records;
  int m_count = 0;
  const Document* m_askedAbout = nullptr;
  std::function<void()> m_afterAnswer;
};

}  // namespace launchlab
