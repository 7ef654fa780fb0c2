#pragma once

#include <QObject>
#include <deque>

#include "core/experiment/story.h"
#include "ui/model/workbench.h"

namespace launchlab {

class MainWindow;

/// The open experiment's story and the place in it. It sets up the window as a step asks.
class StoryPlayer : public QObject {
  Q_OBJECT

 public:
  explicit StoryPlayer(MainWindow& window);

  [[nodiscard]] const experiment::Story& story() const { return m_story; }
  [[nodiscard]] bool hasStory() const { return !m_file.empty(); }
  [[nodiscard]] int stepCount() const { return static_cast<int>(m_story.steps.size()); }
  [[nodiscard]] int position() const { return m_position; }
  /// False when the step is only being shown, because its experiment was opened.
  [[nodiscard]] bool isApplied() const { return m_applied; }
  /// The step is waiting for the compiler, a run or a sweep.
  [[nodiscard]] bool isSettingUp() const { return !m_pending.empty(); }
  /// Why the story cannot be read, or the step not be applied.
  [[nodiscard]] const QString& problem() const { return m_problem; }
  /// The step replaced edits that the user had not saved, which Undo brings back.
  [[nodiscard]] bool setEditsAside() const { return m_setEditsAside; }

  /// Shows and applies a step, counting from 0. Does nothing when there is no such step.
  void goTo(int step);
  /// Picks up changes to the story's file.
  void reload();
  /// Swaps the story's changes for the user's own, so that closing the window asks about those and no others.
  void putEditsBack();

 signals:
  void changed();

 private:
  /// A document's text as the last step left it, and the user's own from before.
  struct Touched {
    std::string byStory;
    std::string byUser;
    bool hasEditsSinceStart = false;
  };

  void followExperiment();
  void read();
  void applyFrom(size_t first);
  void changeText(std::string text, bool startsAfresh);
  void switchDiagnosis(std::optional<bool> hidden);
  void scheduleWork();
  void proceed();
  void finish(const experiment::StoryStep& step, std::optional<int> launch);
  void stopAt(const experiment::StepMoment& moment);
  void abandon();

  MainWindow& m_window;
  Workbench& m_bench;
  std::filesystem::path m_file;
  experiment::Story m_story;
  int m_position = 0;
  bool m_applied = false;
  bool m_opening = false;
  /// A step hid the diagnosis, rather than the user, so the next one reveals it.
  bool m_hidDiagnosis = false;
  bool m_setEditsAside = false;
  QString m_problem;
  std::map<Document*, Touched> m_touched;
  /// Each is done once nothing is being compiled or run.
  std::deque<std::function<void()>> m_pending;
};

}  // namespace launchlab
