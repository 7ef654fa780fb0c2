#pragma once

#include "ui/views/memory/memory_chart.h"
#include "ui/views/view.h"

class QComboBox;
class QSpinBox;

namespace launchlab {

class AccessPanel;
class Plot;
struct Traced;

/// For a chosen array: which block, warp and thread touched each element, and one warp's access as sectors or banks.
class MemoryView : public View {
 public:
  explicit MemoryView(Workbench& bench);

 private:
  QString redraw() override;
  void addControls();
  /// Chooses the array, thread and element that a finding names.
  void follow(const Finding& finding);
  void followTheFirstFinding(const CheckedLaunch& launch);
  void chooseElement(int64_t element);
  void showControls(const AccessLog& trace);
  void showMap(const Traced& map, const LoggedArray& array);
  void zoomToFinding();

  AccessQuery m_query;
  MemoryPicture m_picture;
  std::optional<int64_t> m_element;
  /// Until the user chooses, the view goes to what is wrong.
  bool m_userChose = false;
  bool m_choseSide = false;
  bool m_zoomsNext = false;

  QComboBox* m_arrays;
  QComboBox* m_side;
  QComboBox* m_colouring;
  QSpinBox* m_slice;
  QSpinBox* m_block;
  QSpinBox* m_thread;
  QLabel* m_status;
  Plot* m_map;
  AccessPanel* m_accesses;
};

}  // namespace launchlab
