#pragma once

#include "ui/model/subject.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// Above a whole program's controls: says what they hold and what Run will run, and leads back to the whole program.
class ScopeBar : public QWidget {
 public:
  explicit ScopeBar(const Subject& subject);

 private:
  void refresh();
  [[nodiscard]] QString words() const;

  Subject m_subject;
  QLabel* m_words = named("Scope", makeLabel());
  QPushButton* m_back;
  QPushButton* m_draft;
};

}  // namespace launchlab
