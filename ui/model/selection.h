#pragma once

#include "ui/model/live_check.h"

namespace launchlab {

/// One thread of a simulated launch, whose grid may be smaller than the one in the controls.
struct SpotThread {
  Dim3 grid{};
  Dim3 blockShape{};
  /// By number, x fastest.
  uint64_t block = 0;
  uint32_t thread = 0;

  bool operator==(const SpotThread&) const = default;
};

/// A line, a thread and an element, or as many of them as are known, which all panes light up.
struct Spot {
  /// Empty for the kernel's own.
  std::string file;
  int line = 0;
  std::optional<SpotThread> thread;
  std::string array;
  std::optional<int64_t> element;
  /// By the user, so other views go there too. What a view shows unasked only lights the code.
  bool isChosen = false;
  const QObject* view = nullptr;

  bool operator==(const Spot&) const = default;
};

/// The launch that the controls and the views are about, and the finding or spot that they are sent to.
class Selection : public QObject {
  Q_OBJECT

 public:
  Selection(const Documents& documents, const LiveCheck& check);

  /// A check that leaves no such launch moves it to the main one.
  [[nodiscard]] int launchIndex() const { return m_launchIndex; }
  /// Null when the experiment is invalid.
  [[nodiscard]] const experiment::CheckedLaunch* launch() const;
  /// Does nothing unless the plan has such a launch.
  void chooseLaunch(std::optional<int> index);
  /// Has the views go to its launch, line and element. `view` comes forward, or else the one that shows its cause.
  void chooseFinding(const Finding& finding, const QString& view = {});

  [[nodiscard]] const Spot& spot() const { return m_spot; }
  void point(const Spot& spot);
  /// The one that the user's cursor is on, which may not be the spot's.
  [[nodiscard]] const engine::SourceLine& chosenLine() const { return m_line; }
  void chooseLine(const engine::SourceLine& line);

 signals:
  void pointed();
  void lineChosen();
  void launchChosen();
  void findingChosen(const launchlab::Finding& finding, const QString& view);

 private:
  const LiveCheck& m_check;
  int m_launchIndex = -1;
  Spot m_spot;
  engine::SourceLine m_line;
};

}  // namespace launchlab
