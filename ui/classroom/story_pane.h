#pragma once

#include <QFrame>

#include "ui/classroom/story_player.h"

class QLabel;
class QTextBrowser;
class QToolButton;

namespace launchlab {

/// One step of the story with Back and Next, or all of it.
class StoryPane : public QFrame {
 public:
  /// A column beneath the library, or a banner whose text is as large as fits.
  enum class Shape : uint8_t { Column, Banner };

  StoryPane(StoryPlayer& player, Workbench& bench, Shape shape);

 protected:
  void changeEvent(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void arrange();
  void refresh();
  [[nodiscard]] QString markdown() const;
  [[nodiscard]] bool isCovered() const;
  void fitText();

  StoryPlayer& m_player;
  Workbench& m_bench;
  Shape m_shape;
  QTextBrowser* m_text;
  QLabel* m_notice;
  QWidget* m_controls;
  QLabel* m_place;
  QToolButton* m_back;
  QToolButton* m_next;
  QToolButton* m_apply;
  QToolButton* m_whole;
  QString m_shown;
};

}  // namespace launchlab
