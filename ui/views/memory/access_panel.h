#pragma once

#include <QWidget>

#include "core/engine/run/access_log.h"

class QComboBox;
class QLabel;

namespace launchlab {

class WarpPicture;

/// The accesses of the chosen thread, and what its warp does in the one that is picked.
class AccessPanel : public QWidget {
 public:
  AccessPanel();

  /// A null trace is still being made. It picks the access to `element` of the query's array, if there is one,
  /// and otherwise its costliest.
  void display(const std::shared_ptr<const AccessLog>& trace, const AccessQuery& query, std::optional<int64_t> element,
               std::optional<int> line);

 private:
  void showPicked();

  std::shared_ptr<const AccessLog> m_trace;
  AccessQuery m_query;
  std::optional<int64_t> m_element;
  QComboBox* m_accesses;
  QLabel* m_verdict;
  WarpPicture* m_picture;
};

/// The elements of the query's array that its thread reads, or writes, in order.
std::vector<int64_t> elementsOfThread(const AccessLog& trace, const AccessQuery& query, bool writes);

}  // namespace launchlab
