#pragma once

#include <QToolButton>

#include "ui/model/subject.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// The launch's controls, which fold to their title: the launch in one line.
class LaunchPane : public QWidget {
  Q_OBJECT

 public:
  explicit LaunchPane(const Subject& subject);

  [[nodiscard]] QWidget* title() const { return m_title; }
  [[nodiscard]] int widthOfControls() const { return m_controls->sizeHint().width(); }
  [[nodiscard]] bool isFolded() const { return m_controls->isHidden(); }
  /// Controls that the user has been working with stay open, unless it `insists`.
  void suggestFolding(bool folded, bool insists);

 signals:
  void foldedByUser();

 private:
  void fold(bool folded);
  void foldForUser(bool folded);
  void refresh();

  Subject m_subject;
  QWidget* m_controls;
  QWidget* m_title = new QWidget;
  QToolButton* m_switch;
  QLabel* m_mark = new QLabel;
  QLabel* m_line = named("Launch in one line", unwrapped(makeLabel()));
  /// Until another experiment opens.
  std::optional<bool> m_userWantsFolded;
  QList<QAction*> m_shortcuts;
};

}  // namespace launchlab
