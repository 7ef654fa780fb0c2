#pragma once

#include "ui/model/workbench.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

/// Asks before a program runs unconfined, and says where its source and the controls part, with the edit that joins
/// them.
class ProgramBar : public QWidget {
 public:
  explicit ProgramBar(Workbench& bench);

 private:
  void offerWholeRun();
  void refresh();
  void ask(const QString& problem);
  void sayUnfixed(const Agreement& agreement);
  void sayEdited(const Agreement& agreement);
  void say(Mark mark, const QString& sentences);
  void offer(const QString& text, const QString& tip, const std::function<void()>& action);

  Workbench& m_bench;
  QLabel* m_mark = new QLabel;
  QLabel* m_words = named("Program notice", selectable(makeLabel()));
  QBoxLayout* m_buttons = makeColumn({}, 3);
};

}  // namespace launchlab
