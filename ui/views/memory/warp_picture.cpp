#include "ui/views/memory/warp_picture.h"

#include <QPainter>

#include "core/engine/run/access_cost.h"
#include "ui/theme.h"
#include "ui/views/memory/memory_chart.h"
#include "ui/widgets/events.h"

namespace launchlab {
namespace {

constexpr int linesHigh = 4;
constexpr int bottomLine = linesHigh - 1;

void writeIfItFits(QPainter& painter, const QRectF& box, const QString& text) {
  painter.setPen(colors().text);
  if (painter.fontMetrics().horizontalAdvance(text) <= box.width()) painter.drawText(box, Qt::AlignCenter, text);
}

}  // namespace

WarpPicture::WarpPicture() {
  setAccessibleName("The warp's access");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  showTips(this, [this](QPoint point) { return tipAt(point); });
}

void WarpPicture::display(std::optional<engine::WarpAccess> access, const engine::LoggedArray& array,
                          size_t chosenLane) {
  m_access = access;
  m_array = array;
  m_chosenLane = chosenLane;
  update();
}

QSize WarpPicture::minimumSizeHint() const { return {200, (fontMetrics().height() * linesHigh) + 2}; }

QRectF WarpPicture::rowAt(int line) const {
  const double left = fontMetrics().horizontalAdvance("Sectors ");
  const double high = fontMetrics().height();
  return {left, (line * high) + 1, width() - left - 2, high};
}

QRectF WarpPicture::boxOfLane(size_t lane) const {
  const QRectF row = rowAt(0);
  const double wide = row.width() / warpSize;
  return {row.left() + (static_cast<double>(lane) * wide), row.top(), wide - 1, row.height()};
}

QColor WarpPicture::colorOfLane(const engine::WarpAccess& access, size_t lane) const {
  if (!access.isActive(lane)) return colors().line;
  return engine::isFaulty(access, lane, m_array) ? colors().bad : colors().accent;
}

WarpPicture::Landing WarpPicture::paintSectors(QPainter& painter, const engine::WarpAccess& access) const {
  constexpr double gap = 0.35;
  const std::map<int64_t, uint32_t> sectors = engine::sectorsOf(access);
  std::map<int64_t, double> starts;
  double length = 0;
  for (const auto& [sector, used] : sectors) {
    if (!starts.empty() && !starts.contains(sector - 1)) length += gap;
    starts[sector] = length++;
  }
  const QRectF row = rowAt(bottomLine);
  const double wide = row.width() / std::max(length, 4.0);
  const double byteWide = wide / sectorBytes;
  for (const auto& [sector, used] : sectors) {
    const QRectF box(row.left() + (starts[sector] * wide), row.top(), wide, row.height());
    painter.fillRect(box, blend(colors().warning, colors().base, 0.55));
    for (int byte = 0; byte < sectorBytes; ++byte)
      if (((used >> byte) & 1) != 0)
        painter.fillRect(QRectF(box.left() + (byte * byteWide), box.top(), byteWide + 0.5, box.height()),
                         blend(colors().accent, colors().base, 0.45));
    painter.setPen(colors().muted);
    painter.drawRect(box);
    writeIfItFits(painter, box,
                  QString("bytes %1 to %2").arg(sector * sectorBytes).arg(((sector + 1) * sectorBytes) - 1));
  }
  return [=](int64_t offset) {
    return row.left() + (starts.at(unitOf(offset, sectorBytes)) * wide) +
           ((static_cast<double>(offset & (sectorBytes - 1)) + (access.bytes / 2.0)) * byteWide);
  };
}

WarpPicture::Landing WarpPicture::paintBanks(QPainter& painter, const engine::WarpAccess& access) const {
  const auto words = engine::wordsByBank(access);
  const bool conflicts = engine::conflictDegree(access) > 1;
  for (size_t bank = 0; bank < words.size(); ++bank) {
    const QRectF box = boxOfLane(bank).translated(0, rowAt(bottomLine).top() - rowAt(0).top());
    const size_t count = words[bank].size();
    const QColor busy = conflicts && count > 1 ? colors().bad : colors().accent;
    painter.fillRect(box, blend(count == 0 ? colors().line : busy, colors().base, 0.45));
    if (count > 1) writeIfItFits(painter, box, QString::number(count));
  }
  return [this](int64_t offset) { return boxOfLane(unitOf(offset, bankBytes) & (bankCount - 1)).center().x(); };
}

void WarpPicture::paintEvent(QPaintEvent* /*event*/) {
  if (!m_access || m_array.space == engine::LoggedArray::Space::Local) return;
  const engine::WarpAccess access = *m_access;
  const bool isShared = m_array.space == engine::LoggedArray::Space::Shared;
  QPainter painter(this);
  painter.setPen(colors().muted);
  painter.drawText(rowAt(0).translated(-rowAt(0).left(), 0), Qt::AlignVCenter, "Lanes");
  painter.drawText(rowAt(bottomLine).translated(-rowAt(0).left(), 0), Qt::AlignVCenter, isShared ? "Banks" : "Sectors");
  QFont small = font();
  small.setPointSizeF(small.pointSizeF() * 0.78);
  painter.setFont(small);

  const Landing landing = isShared ? paintBanks(painter, access) : paintSectors(painter, access);
  painter.setRenderHint(QPainter::Antialiasing);
  for (size_t lane = 0; lane < warpSize; ++lane) {
    const QRectF box = boxOfLane(lane);
    const QColor color = colorOfLane(access, lane);
    painter.fillRect(box, blend(color, colors().base, 0.5));
    writeIfItFits(painter, box, QString::number(lane));
    if (!access.isActive(lane)) continue;
    painter.setPen(lane == m_chosenLane ? QPen(colors().text, 2) : QPen(color, 1));
    painter.drawLine(QLineF(box.center().x(), box.bottom(), landing(access.offsets[lane]), rowAt(bottomLine).top()));
    if (lane == m_chosenLane) painter.drawRect(box);
  }
}

QString WarpPicture::tipAt(QPoint point) const {
  if (!m_access) return {};
  for (size_t lane = 0; lane < warpSize; ++lane) {
    if (!boxOfLane(lane).adjusted(0, 0, 1, rowAt(0).height()).contains(point)) continue;
    const QString element = nameOfElement(m_array, unitOf(m_access->offsets[lane], m_array.elementBytes));
    return QString("Lane %1: %2").arg(lane).arg(m_access->isActive(lane) ? element : "takes no part");
  }
  if (m_array.space == engine::LoggedArray::Space::Shared)
    return "A number counts the different words that one bank must serve.";
  return "Memory moves whole sectors of 32 bytes. Blue bytes are used, and yellow ones are moved for nothing.";
}

}  // namespace launchlab
