#pragma once

#include <QLineEdit>

#include "ui/widgets/code_pane.h"

namespace launchlab {

/// Finds as it is typed in. Ctrl+F comes here, Enter and F3 go on, with Shift backwards, and Esc returns to the code.
class FindField : public QLineEdit {
 public:
  explicit FindField(CodePane& pane);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search(CodePane::Search direction);

  CodePane& m_pane;
  QAction* m_notFound;
};

}  // namespace launchlab
