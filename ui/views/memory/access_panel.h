#pragma once

#include "core/engine/run/access_log.h"
#include "ui/views/memory/warp_picture.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// The accesses of the chosen thread, and what its warp does in the one that is picked.
class AccessPanel : public QWidget {
  Q_OBJECT

 public:
  AccessPanel();

  /// A null log is still being made. It picks the access to `element` of the query's array, if there is one,
  /// and otherwise its costliest.
  void display(const std::shared_ptr<const engine::AccessLog>& log, const engine::AccessQuery& query,
               std::optional<int64_t> element, std::optional<int> line);
  /// Null when there is none.
  [[nodiscard]] const engine::WarpAccess* picked() const;
  /// What the picked access reaches of the query's array, in all its lanes or in the chosen thread's.
  [[nodiscard]] std::vector<int64_t> pickedElements(bool ofWholeWarp) const;

 signals:
  void pickedByUser();

 private:
  void showPicked();

  std::shared_ptr<const engine::AccessLog> m_log;
  engine::AccessQuery m_query;
  std::optional<int64_t> m_element;
  std::optional<int> m_line;
  QComboBox* m_accesses = makeNarrowChooser("Access", 22);
  QLabel* m_cost = named("Access verdict", makeLabel());
  WarpPicture* m_picture = new WarpPicture;
};

/// The elements of the query's array that its thread reads, or writes, in order.
std::vector<int64_t> elementsOfThread(const engine::AccessLog& log, const engine::AccessQuery& query, bool writes);

}  // namespace launchlab
