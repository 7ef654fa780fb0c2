#pragma once

#include <deque>

#include "core/engine/run/result.h"
#include "core/experiment/check/setup.h"

namespace launchlab {

struct RunRecord {
  int number = 0;
  experiment::Setup setup;
  cuda::Sources sources;
  std::string title;
  /// What its times are for. An estimate may be for a larger size than the one that ran.
  experiment::Plan timedPlan;
  engine::Result result;
  bool pinned = false;
  /// The experiment as it was saved then, which its baseline came from.
  std::string savedText;

  /// Null when that launch was not timed.
  [[nodiscard]] const engine::Timing* timingOf(int launch) const {
    const auto found = result.execution.timings.find(launch);
    return found != result.execution.timings.end() ? &found->second : nullptr;
  }
  /// Null when that launch was not estimated.
  [[nodiscard]] const engine::Estimate* estimateOf(int launch) const {
    const auto found = result.execution.estimates.find(launch);
    return found != result.execution.estimates.end() ? &found->second : nullptr;
  }
};

/// The runs made since the window opened, oldest first.
class RunLog {
 public:
  RunLog() = default;
  explicit RunLog(std::deque<RunRecord> records)
      : m_records(std::move(records)), m_count(m_records.empty() ? 0 : m_records.back().number) {}

  /// One that already has a number replaces that run's result.
  void add(RunRecord record);
  /// Null when the experiment has not been run.
  [[nodiscard]] const RunRecord* latestOf(const std::filesystem::path& experiment) const;
  [[nodiscard]] const std::deque<RunRecord>& records() const { return m_records; }
  void setPinned(int number, bool pinned);
  /// Keeps the experiment's latest run, and unpins every run.
  void forgetEarlier(const std::filesystem::path& experiment);

 private:
  std::deque<RunRecord> m_records;
  int m_count = 0;
};

}  // namespace launchlab
