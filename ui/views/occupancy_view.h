#pragma once

#include "ui/views/view.h"

namespace launchlab {

class Plot;

/// How occupancy would change with each resource, which one limits it now, and how the grid falls into waves.
class OccupancyView : public View {
 public:
  explicit OccupancyView(Workbench& bench);

 private:
  QString redraw() override;

  QLabel* m_summary;
  std::array<Plot*, 5> m_plots;
};

}  // namespace launchlab
