#pragma once

#include "ui/views/view.h"

namespace launchlab {

class Plot;

/// How occupancy would change with each resource, which one limits it now, and how the grid falls into waves.
class OccupancyView : public View {
 public:
  explicit OccupancyView(const Subject& subject);

 private:
  QString redraw() override;

  QLabel* m_summary = named("Occupancy summary", makeLabel());
  std::array<Plot*, 5> m_plots;
};

}  // namespace launchlab
