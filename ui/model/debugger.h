#pragma once

#include "core/engine/debug/debug_run.h"
#include "core/engine/debug/moments.h"
#include "ui/model/selection.h"

namespace launchlab {

/// Has a block of the chosen launch recorded, and keeps the moment of it that is shown.
class Debugger : public QObject {
  Q_OBJECT

 public:
  Debugger(const Documents& documents, const LiveCheck& check, const Selection& selection);

  /// Records again if the experiment, or what is asked of it, has changed.
  void catchUp();
  [[nodiscard]] bool isBusy() const { return m_awaited.has_value(); }
  /// It may be for an earlier query while busy. Null before the first.
  [[nodiscard]] const engine::DebugRun* run() const { return m_shown ? &m_shown->run : nullptr; }
  /// Null unless that has a step to show.
  [[nodiscard]] const engine::Playback* playback() const;
  [[nodiscard]] const engine::DebugQuery& query() const { return m_query; }

  [[nodiscard]] uint32_t step() const { return m_step; }
  /// The lane whose values stand beside the names. It is one of the step's.
  [[nodiscard]] uint32_t lane() const { return m_lane; }
  void goTo(const engine::Moment& moment);
  void chooseBlock(const Dim3& block);
  /// Of a block that is too long for one recording.
  void turnStretch(engine::Direction direction);

  /// Goes to where it happens, once that is recorded.
  void follow(const Finding& finding);
  void stopAt(const Dim3& block, const engine::LineVisit& visit);
  /// The one that was followed, and its moment in this recording.
  [[nodiscard]] const std::optional<Finding>& finding() const { return m_finding; }
  [[nodiscard]] const std::optional<engine::Moment>& momentOfFinding() const { return m_momentOfFinding; }
  [[nodiscard]] const std::optional<engine::RacePair>& race() const { return m_race; }
  void runWarpsBackwards(bool backwards);
  /// While they run backwards: how the block's results differ from those of the usual order.
  [[nodiscard]] const std::string& changeOfResult() const { return m_changeOfResult; }

 signals:
  void recorded();
  void moved();

 private:
  struct Answer {
    engine::DebugQuery query;
    RunRecord record;
    engine::DebugRun run;
  };

  void forget();
  void take(Answer answer);
  void awaitOrArrive();
  /// Chooses the moment that was asked for.
  void arrive();

  const LiveCheck& m_check;
  const Selection& m_selection;
  engine::DebugQuery m_query;
  std::optional<Answer> m_shown;
  std::optional<Answer> m_awaited;
  uint32_t m_step = 0;
  uint32_t m_lane = 0;
  /// Where the earlier stretches began.
  std::vector<uint64_t> m_stretches;
  std::optional<engine::LineVisit> m_visit;
  std::optional<Finding> m_finding;
  std::optional<engine::Moment> m_momentOfFinding;
  std::optional<engine::RacePair> m_race;
  std::string m_changeOfResult;
  int m_requests = 0;
  WorkQueue m_queue;
};

/// The place in Recording::lines of a line whose file has its canonical name.
std::optional<uint32_t> recordedLine(const engine::Recording& recording, const engine::SourceLine& line);

/// A thread made it, or wrote the element that it is about or the last one before it.
bool hasAMoment(const Finding& finding);

}  // namespace launchlab
