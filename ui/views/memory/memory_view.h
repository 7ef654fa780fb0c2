#pragma once

#include "ui/model/memory_replay.h"
#include "ui/plots/plot.h"
#include "ui/views/memory/access_panel.h"
#include "ui/views/memory/memory_chart.h"
#include "ui/views/view.h"

class QSpinBox;

namespace launchlab {

/// For a chosen array: which block, warp and thread touched each element, and one warp's access as sectors or banks.
class MemoryView : public View {
 public:
  MemoryView(const Subject& subject, const Runs& runs, MemoryReplay& replay);

  /// Settles what to show, and asks for the replay that this needs. False when there is none to wait for.
  bool requestReplay();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* /*event*/) override { m_replay.withdraw(); }

 private:
  QString redraw() override;
  void addControls();
  /// After a change to the experiment or to what is chosen. Only a view that can be seen has anything replayed.
  void followChange();
  [[nodiscard]] bool hasLaunch() const { return m_selection.launch() != nullptr && !m_check.isOutOfDate(); }
  /// Chooses the array, thread and element that a finding names.
  void follow(const Finding& finding);
  void followTheFirstFinding(const experiment::CheckedLaunch& launch);
  void chooseElement(int64_t element);
  void followSpot();
  /// Goes to the chosen thread's access on the line of the code's cursor.
  void followLine();
  /// For an element that another view has chosen, once its array is mapped.
  void findToucher();
  void pointAtAccess();
  void showControls(const engine::AccessLog& log);
  void showMap(const Replay& map, const engine::LoggedArray& array);
  void zoomToFinding();

  MemoryReplay& m_replay;
  engine::AccessQuery m_query;
  MemoryPicture m_picture;
  std::optional<int64_t> m_element;
  std::optional<int> m_line;
  bool m_seeksToucher = false;
  /// The user's latest choice was made here.
  bool m_leads = false;
  /// Until the user chooses, the view goes to what is wrong.
  bool m_userChose = false;
  bool m_choseSide = false;
  bool m_zoomsNext = false;

  QComboBox* m_arrays = makeChooser("Array");
  QComboBox* m_side = makeChooser("Writes or reads", {"writes", "reads"});
  QComboBox* m_colouring = makeChooser("Colour by", {"by block", "by warp", "by thread"});
  QSpinBox* m_slice;
  QSpinBox* m_block;
  QSpinBox* m_thread;
  QLabel* m_status = named("Memory status", makeLabel({}, LabelStyle::Muted));
  Plot* m_map = new Plot("Map of accesses");
  AccessPanel* m_accesses = new AccessPanel;
};

}  // namespace launchlab
