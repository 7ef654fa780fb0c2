#pragma once

#include <QScrollArea>

#include "ui/model/workbench.h"

class QBoxLayout;
class QLabel;

namespace launchlab {

/// What will happen, or what did: one sentence, then each finding with its fixes.
class VerdictPanel : public QScrollArea {
 public:
  explicit VerdictPanel(Workbench& bench);

 private:
  void refresh();
  void addNextStep(const Result& result);
  void addFinding(const Finding& finding, bool nameTheKernel);
  void addFixes(QBoxLayout* column, const std::vector<Fix>& fixes);
  [[nodiscard]] QString explanation(const Result& result) const;

  Workbench& m_bench;
  QLabel* m_icon;
  QLabel* m_headline;
  QLabel* m_explanation;
  QBoxLayout* m_findings;
};

}  // namespace launchlab
