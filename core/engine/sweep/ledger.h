#pragma once

#include <cmath>

#include "core/base/stopwatch.h"
#include "core/engine/sweep/point_runner.h"

namespace launchlab::engine {

/// A sweep's result as it grows. It keeps the best point true, and tells the observer now and then.
class Ledger {
 public:
  Ledger(SweepResult start, const Control& control, SweepObserver observer);

  SweepResult& result() { return m_result; }
  /// Since this sitting began.
  [[nodiscard]] double seconds() const { return m_watch.seconds(); }
  /// Zero while there is no best point.
  [[nodiscard]] double bestTime() const;
  /// The indices of the ok points, fastest first.
  [[nodiscard]] std::vector<size_t> ranking() const;

  void add(const PointOutcome& outcome);
  void replace(size_t index, const PointOutcome& outcome);
  /// The same sentence is kept once.
  void warn(std::string sentence);
  /// Of the best point.
  void noteChecks(Checks checks, const std::string& note);
  void noteWaived(const Findings& waived);
  /// The baseline cannot be trusted after all, so no point is verified further than this.
  void withdrawBaseline(Verified most) {
    m_mostVerified = most;
    m_result.baseline.clear();
  }
  /// Whether a point agreed with a baseline that shows nothing.
  [[nodiscard]] bool hasCaveat() const { return m_hasCaveat; }
  /// For each point: see fingerprintOfWork.
  [[nodiscard]] const std::vector<size_t>& work() const { return m_work; }
  /// What simulating the whole of an estimated point would take; zero where that is not known.
  [[nodiscard]] double warpInstructionsOf(size_t index) const {
    return m_warpInstructions.contains(index) ? m_warpInstructions.at(index) : 0;
  }

  /// Says what is going on, unless that was said a moment ago. Throws an Interrupted after a stop.
  void report(const std::string& activity);
  /// For executors: it stops with the sweep, and keeps their own progress to itself.
  [[nodiscard]] Control quietControl() const { return {{}, m_control.stop}; }

  /// Keeps reporting while it waits. False when `deadline`, in seconds(), comes first.
  template <class Answer>
  bool await(const std::shared_future<Answer>& answer, const std::string& activity, double deadline = HUGE_VAL) {
    while (true) {
      report(activity);
      if (!answer.valid() || answer.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready) return true;
      if (seconds() > deadline) return false;
    }
  }

  SweepResult finish(SweepState state);

 private:
  void noteBaseline(size_t index, const PointOutcome& outcome);
  void offerAsBest(size_t index);

  SweepResult m_result;
  const Control& m_control;
  SweepObserver m_observer;
  Stopwatch m_watch;
  double m_earlierSeconds;
  double m_nextReport = 0;
  bool m_changed = true;
  bool m_hasCaveat = false;
  Verified m_mostVerified = Verified::Full;
  std::vector<size_t> m_work;
  std::map<size_t, double> m_warpInstructions;
  /// A point that is the baseline itself counts as verified once another configuration has agreed with it.
  std::map<std::string, Verified> m_confirmedBaselines;
  std::map<size_t, std::string> m_baselinePoints;
};

}  // namespace launchlab::engine
