#pragma once

#include <QFrame>
#include <QTextBrowser>

#include "ui/classroom/story_player.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// One step of the story with Back and Next, or all of it.
class StoryPane : public QFrame {
 public:
  /// A column beneath the library, or a banner whose text is as large as fits.
  enum class Shape : uint8_t { Column, Banner };

  StoryPane(StoryPlayer& player, const Subject& subject, Shape shape);

 private:
  void arrange();
  void refresh();
  [[nodiscard]] QString markdown() const;
  [[nodiscard]] bool isCovered() const;
  void fitText();

  StoryPlayer& m_player;
  const Documents& m_documents;
  const CurrentVerdict& m_verdict;
  Shape m_shape;
  QTextBrowser* m_text = named("Story", new QTextBrowser);
  QLabel* m_notice = makeNotice("Story notice", 4);
  QWidget* m_controls = new QWidget;
  QLabel* m_place = named("Step", makeLabel({}, LabelStyle::Muted));
  QToolButton* m_back = makeToolButton("‹ Back", "Back", "Set up the step before (Page Up)");
  QToolButton* m_next = makeToolButton("Next ›", "Next", "Set up the next step (Page Down)");
  QToolButton* m_apply = makeToolButton("Set up", "Set up this step", "Set up the window as this step describes");
  QToolButton* m_whole = makeToolButton("Read all", "Whole story", "Show every step at once");
  QString m_shown;
};

}  // namespace launchlab
