#include "ui/model/output_tail.h"

#include <algorithm>
#include <utility>

#include "core/base/units.h"
#include "core/report/safe_text.h"

namespace launchlab {

bool OutputTail::add(std::string_view bytes) {
  const std::lock_guard lock(m_mutex);
  m_total += bytes.size();
  m_kept += bytes;
  if (m_kept.size() > 2 * mostBytes) m_kept.erase(0, m_kept.size() - mostBytes);
  return !std::exchange(m_isUnread, true);
}

std::string OutputTail::text() {
  const std::lock_guard lock(m_mutex);
  m_isUnread = false;
  if (m_total <= mostBytes) return report::printable(m_kept);
  std::string_view tail = std::string_view(m_kept).substr(m_kept.size() - mostBytes);
  if (const size_t lineEnd = tail.find('\n'); lineEnd < mostBytes / 2) tail.remove_prefix(lineEnd + 1);
  return "[The first " + formatBytes(m_total - tail.size()) + " are not shown.]\n" + report::printable(tail);
}

}  // namespace launchlab
