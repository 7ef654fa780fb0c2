#pragma once

#include "ui/classroom/presentation.h"
#include "ui/classroom/story_player.h"

class QAction;
class QKeyEvent;
class QMenu;

namespace launchlab {

/// What a teacher works with: the story, the presentation and the switch for the diagnosis, with their keys.
class Classroom : public QObject {
 public:
  explicit Classroom(MainWindow& window);

  StoryPlayer& player() { return m_player; }
  void addActionsTo(QMenu* menu);
  [[nodiscard]] bool isPresenting() const { return m_presentation.isOn(); }
  /// Without `fillsScreen` the window keeps its size.
  void present(bool on, bool fillsScreen = true);
  /// Leaves the window as the user had it, so that this is what is remembered.
  void prepareToClose();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void refreshSwitches();
  void followDiagnosis();
  bool handleKey(const QWidget& receiver, const QKeyEvent& key);

  MainWindow& m_window;
  StoryPlayer m_player;
  Presentation m_presentation;
  QAction* m_hide;
  QAction* m_present;
};

}  // namespace launchlab
