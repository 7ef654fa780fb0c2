#pragma once

#include <QTableView>

#include "ui/views/sweep/sweep_scene.h"
#include "ui/views/sweep/sweep_table_model.h"

namespace launchlab {

/// A sweep's points. Every column has the width that it needs, and the result takes what is left.
class SweepTableView : public QTableView {
 public:
  /// `onChosen` is given the point that is clicked or entered.
  explicit SweepTableView(const std::function<void(size_t)>& onChosen);

  void display(const SweepScene& scene);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fitColumns();

  SweepTableModel* m_model;
  /// Until these differ, the columns keep any widths that the user gave them.
  QList<int> m_fitted;
};

}  // namespace launchlab
