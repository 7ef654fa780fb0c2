#pragma once

#include <deque>

#include "core/engine/sweep/sweep.h"
#include "ui/model/selection.h"

namespace launchlab {

struct SweepRecord {
  int number = 0;
  /// "Sweep 2", or its file's name.
  std::string label;
  /// Never null.
  std::shared_ptr<const engine::SweepResult> result;
  /// The open experiment that it belongs to; empty when that was not found.
  std::filesystem::path experiment;
  /// Empty unless it was read from a file.
  std::filesystem::path file;
  /// Whether it is laid over the sweep shown.
  bool overlaid = false;
  /// Whether a file has all that was measured here.
  bool saved = false;
  /// What its baseline came from, for one that was made here.
  std::string savedText;
  experiment::UnsavedFiles unsaved;

  /// The first screen's is made again whenever it opens.
  [[nodiscard]] bool isUnsaved() const;
};

/// "h100" for fixed.h100.json when it is of fixed.toml, and otherwise the file's name.
std::string sweepFileLabel(const std::filesystem::path& file, const std::filesystem::path& experiment);

/// A limit on a sweep. Zero means none.
struct Budget {
  uint64_t points = 0;
  double seconds = 0;
};

/// The window's sweeps: those made here or read from files, which is shown, and the one under way.
class Sweeper : public QObject {
  Q_OBJECT

 public:
  Sweeper(Documents& documents, const Machine& machine, LiveCheck& check, Selection& selection, Runner& runner);

  void start();
  [[nodiscard]] bool canStart() const { return m_runner.isIdle(); }
  /// Tries the points that the sweep shown has not.
  void resume();
  [[nodiscard]] bool canResume() const;
  [[nodiscard]] bool isSweeping() const { return m_sweeping; }
  /// How much of the sweep under way is done, from 0 to 1.
  [[nodiscard]] std::optional<double> progress() const;
  /// Why the last sweep could not run, or its point not be loaded.
  [[nodiscard]] const std::string& problem() const { return m_problem; }
  [[nodiscard]] const Budget& budget() const { return m_budget; }
  void setBudget(const Budget& budget) { m_budget = budget; }

  /// The other GPUs of the chosen one's model, and whether sweeps are shared with them.
  [[nodiscard]] std::vector<cuda::Device> otherGpus() const;
  [[nodiscard]] bool usesAllGpus() const { return m_usesAllGpus; }
  void setUsesAllGpus(bool all) { m_usesAllGpus = all; }

  /// What the next sweep starts from: the experiment as it was before any point was loaded.
  [[nodiscard]] experiment::Setup setup() const;
  /// Nothing for the main launch, which may differ from point to point.
  [[nodiscard]] std::optional<int> launch() const;

  /// Shows a saved sweep, and opens its experiment if that can be found. Throws an InputError.
  void open(const std::filesystem::path& file);
  /// Lays a saved sweep over the one shown, or shows it when there is none. Throws an InputError.
  void overlay(const std::filesystem::path& file);
  /// Shows one, and leaves the experiment as it is. Throws an InputError.
  void showSaved(const std::filesystem::path& file) { show(read(file)); }
  void setOverlaid(int number, bool overlaid);
  void show(int number);
  void markSaved(const engine::SweepResult& result);
  /// Oldest first.
  [[nodiscard]] const std::deque<SweepRecord>& records() const { return m_records; }
  /// Both are null when there is none.
  [[nodiscard]] const SweepRecord* find(int number) const;
  [[nodiscard]] const SweepRecord* shown() const { return find(m_shown); }
  [[nodiscard]] std::vector<SweepRecord> overlays() const;
  /// The saved sweeps that lie beside the open experiment and are named after it.
  [[nodiscard]] std::vector<std::filesystem::path> filesBeside() const;

  /// False when the sweep shown belongs to another experiment than the open one.
  [[nodiscard]] bool canLoad() const;
  /// Puts a point of the sweep shown into the controls, as one undoable edit.
  void load(const std::vector<experiment::Scalar>& values);
  /// The point of the sweep shown that the controls hold, if it was loaded from there or only blocks were swept.
  [[nodiscard]] std::optional<size_t> loadedPoint() const;
  /// What has changed since the sweep shown, as in "the card has"; empty when it still applies.
  [[nodiscard]] std::string whatChanged() const;

 signals:
  void changed();
  /// A sweep has begun or been opened, so it is what the user wants to see.
  void cameForward();

 private:
  struct LoadedPoint {
    std::string textBefore;
    int sweep = 0;
    std::vector<experiment::Scalar> values;
  };

  struct SourceCheck {
    int sweep = 0;
    std::optional<cuda::Sources> sources;
    bool matches = false;
  };

  void run(engine::SweepRequest request, int number);
  void keep(SweepRecord record);
  int read(const std::filesystem::path& file);
  void followExperiment();
  /// The sweep under way; null until it first reports.
  [[nodiscard]] const SweepRecord* live() const { return m_sweeping ? find(m_live) : nullptr; }

  Documents& m_documents;
  const Machine& m_machine;
  LiveCheck& m_check;
  Selection& m_selection;
  Runner& m_runner;
  std::deque<SweepRecord> m_records;
  int m_count = 0;
  int m_made = 0;
  int m_shown = 0;
  int m_live = 0;
  bool m_sweeping = false;
  bool m_usesAllGpus = false;
  Budget m_budget;
  /// What the sweep under way had spent when it was resumed. A budget counts from there.
  Budget m_spentBefore;
  std::string m_problem;
  /// The hash reads the data files too, which is too slow for every redraw.
  mutable SourceCheck m_sourceCheck;
  /// By the experiment's text once it held the point, so that this follows Undo.
  std::map<std::string, LoadedPoint> m_loaded;
};

}  // namespace launchlab
