#pragma once

#include "ui/model/documents.h"
#include "ui/model/machine.h"
#include "ui/model/program_store.h"
#include "ui/model/run_log.h"

namespace launchlab {

/// Checks the open experiment against the card after every change to either, and has its kernel compiled.
class LiveCheck : public QObject {
  Q_OBJECT

 public:
  LiveCheck(Documents& documents, const Machine& machine);

  /// What was checked.
  [[nodiscard]] const experiment::Setup& setup() const { return m_setup; }
  /// The last that could be worked out, so that the controls stay usable through a bad edit.
  [[nodiscard]] const std::optional<experiment::Experiment>& experiment() const { return m_experiment; }
  [[nodiscard]] const std::optional<experiment::Plan>& plan() const { return m_plan; }
  /// Those two are older than the text, which has a mistake.
  [[nodiscard]] bool isOutOfDate() const { return m_outOfDate; }
  [[nodiscard]] const std::optional<cuda::Sources>& sources() const { return m_sources; }
  /// Null until compiled.
  [[nodiscard]] const std::shared_ptr<const cuda::Program>& program() const { return m_program; }
  [[nodiscard]] bool isCompiling() const { return m_compiling; }
  [[nodiscard]] bool isBusy() const { return m_compiling || m_fixesOnTrial; }
  /// What a run would give, as far as that is known without one. Whatever is wrong with the files ends up here.
  [[nodiscard]] const engine::Result& prediction() const { return m_prediction; }

  /// Picks up changes on disk. False when there is no valid experiment to run.
  bool prepareToRun();
  /// The record for a run of the experiment as it stands.
  [[nodiscard]] RunRecord newRecord() const;
  [[nodiscard]] bool isStale(const RunRecord& run) const;
  /// Compiles again what a lost connection left uncompiled.
  void retryRemoteCompiles();

 signals:
  void checked();

 private:
  void update();
  void predict(Document& document);
  /// Withdraws those of the prediction's fixes that go out of bounds.
  void tryFixes();

  Documents& m_documents;
  const Machine& m_machine;
  experiment::Setup m_setup;
  std::optional<experiment::Experiment> m_experiment;
  std::optional<experiment::Plan> m_plan;
  bool m_outOfDate = false;
  std::optional<cuda::Sources> m_sources;
  std::shared_ptr<const cuda::Program> m_program;
  bool m_compiling = false;
  engine::Result m_prediction;
  /// The prediction's number, and that of the one whose fixes are on trial.
  int m_predictions = 0;
  std::optional<int> m_fixesOnTrial;
  ProgramStore m_programs{[this] { update(); }};
  WorkQueue m_fixTrials;
};

}  // namespace launchlab
