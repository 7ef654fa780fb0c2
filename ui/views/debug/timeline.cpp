#include "ui/views/debug/timeline.h"

#include <QMouseEvent>
#include <QPainter>

#include "core/report/debug_report.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/events.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

constexpr double roundsShownAtFirst = 40;
constexpr double fewestColumns = 8;
/// So many steps of one pixel are looked at for a barrier.
constexpr ptrdiff_t mostStepsInAPixel = 64;

/// Neighbouring lines differ, so that a loop shows as a pattern.
QColor colorOfLine(int line, const Colors& theme) { return blend(theme.accent, theme.base, 0.1 + (0.2 * (line % 3))); }

}  // namespace

Timeline::Timeline(Debugger& debugger) : m_debugger(debugger) {
  named("Timeline", this);
  setMinimumHeight(60);
  setCursor(Qt::PointingHandCursor);
  showTips(this, [this](QPoint point) { return describe(point); });
}

void Timeline::showRows(Rows rows) {
  m_frame.rows = rows;
  if (m_debugger.playback() != nullptr) showAll();
}

void Timeline::showAll() {
  m_frame.playback = m_debugger.run()->playback;
  m_frame.warp = m_frame.playback->steps()[m_debugger.step()].warp;
  m_frame.first = 0;
  m_frame.count = static_cast<double>(columnCount());
  if (m_frame.rows == Rows::Lanes) m_frame.count = std::min(m_frame.count, roundsShownAtFirst);
  display();
}

void Timeline::display() {
  m_frame.warp = m_frame.playback->steps()[m_debugger.step()].warp;
  const auto column = static_cast<double>(columnOf(m_debugger.step()));
  if (column < m_frame.first || column + 1 > m_frame.first + m_frame.count)
    m_frame.first = std::max(std::floor(column - (m_frame.count / 2)), 0.0);
  update();
}

QRectF Timeline::area() const {
  const int labels = fontMetrics().horizontalAdvance("warp 31") + 6;
  return QRectF(rect()).adjusted(labels, m_frame.rows == Rows::Lanes ? fontMetrics().height() : 2, -4, -2);
}

size_t Timeline::rowCount() const { return m_frame.rows == Rows::Lanes ? warpSize : m_frame.playback->warpCount(); }

size_t Timeline::columnCount() const {
  return m_frame.rows == Rows::Lanes ? m_frame.playback->stepsOf(m_frame.warp).size()
                                     : m_frame.playback->steps().size();
}

size_t Timeline::columnOf(uint32_t step) const {
  const std::span<const uint32_t> own = m_frame.playback->stepsOf(m_frame.warp);
  return m_frame.rows == Rows::Lanes ? std::ranges::lower_bound(own, step) - own.begin() : step;
}

double Timeline::xOf(double column) const {
  return area().left() + ((column - m_frame.first) / m_frame.count * area().width());
}

QRectF Timeline::cellOf(size_t row, double first, double end) const {
  const QRectF all = area();
  const double height = std::min(all.height() / static_cast<double>(rowCount()), 2.0 * fontMetrics().height());
  const double scale = all.width() / m_frame.count;
  return {all.left() + ((first - m_frame.first) * scale), all.top() + (static_cast<double>(row) * height),
          std::max((end - first) * scale, 1.0), height};
}

QPoint Timeline::positionOf(const engine::Moment& moment) const {
  const auto column = static_cast<double>(columnOf(moment.step));
  const size_t row =
      m_frame.rows == Rows::Lanes ? moment.lane.value_or(0) : m_frame.playback->steps()[moment.step].warp;
  return cellOf(row, column, column + 1).center().toPoint();
}

std::optional<engine::Moment> Timeline::momentAt(QPointF point) const {
  if (m_frame.playback == nullptr || m_frame.playback.get() != m_debugger.playback()) return std::nullopt;
  const auto within = [](double place, size_t count) {
    return static_cast<uint32_t>(std::clamp(place, 0.0, static_cast<double>(count) - 1));
  };
  const uint32_t row = within((point.y() - area().top()) / cellOf(0, 0, 1).height(), rowCount());
  const uint32_t column =
      within(m_frame.first + ((point.x() - area().left()) / area().width() * m_frame.count), columnCount());
  if (m_frame.rows == Rows::Lanes) return engine::Moment{m_frame.playback->stepsOf(m_frame.warp)[column], row};
  return sameTimeIn(*m_frame.playback, column, row);
}

QString Timeline::describe(QPoint point) const {
  const std::optional<engine::Moment> moment = momentAt(point);
  if (!moment) return {};
  const engine::DebugStep& step = m_frame.playback->steps()[moment->step];
  QString text = QString("Warp %1, line %2, lanes %3. The height is how many.")
                     .arg(step.warp)
                     .arg(m_frame.playback->lineOf(moment->step).line)
                     .arg(qt(report::lanesText(step.lanes)));
  if (step.has(engine::DebugStep::Barrier)) text += "\nIt waits at a barrier.";
  if (step.has(engine::DebugStep::Waits)) text += "\nIt waits for a copy or another warp.";
  return text;
}

void Timeline::drawWarp(QPainter& painter, size_t warp) const {
  const engine::Playback& playback = *m_frame.playback;
  const Colors theme = colors();
  const std::span<const uint32_t> own = playback.stepsOf(warp);
  const double perPixel = m_frame.count / area().width();
  auto next = std::ranges::lower_bound(own, static_cast<uint32_t>(m_frame.first));
  if (next != own.begin()) --next;
  while (next != own.end() && *next < m_frame.first + m_frame.count) {
    const uint32_t index = *next;
    const auto end = std::lower_bound(next + 1, own.end(), static_cast<uint32_t>(index + perPixel));
    uint8_t marks = playback.steps()[end[-1]].marks;
    for (const uint32_t step : std::span(next, std::min(end - next, mostStepsInAPixel)))
      marks |= playback.steps()[step].marks;
    const QRectF cell = cellOf(warp, index, end[-1] + 1);
    const double room = cell.height() * 0.8;
    const double height = std::max(room * std::popcount(playback.steps()[index].lanes) / warpSize, 1.5);
    painter.fillRect(QRectF(cell.left(), cell.center().y() + (room / 2) - height, cell.width(), height),
                     playback.steps()[index].line == m_frame.markedLine
                         ? theme.good
                         : colorOfLine(perPixel > 0.5 ? 0 : playback.lineOf(index).line, theme));
    if ((marks & (engine::DebugStep::Barrier | engine::DebugStep::Waits)) != 0) {
      const QColor color = (marks & engine::DebugStep::Barrier) != 0 ? theme.text : theme.purple;
      painter.fillRect(QRectF(cell.right() - 1, cell.top(), perPixel > 1 ? 1 : 2, cell.height()), color);
      painter.setPen(QPen(color, 1, Qt::DotLine));
      if (end != own.end())
        painter.drawLine(QPointF(cell.right(), cell.center().y()),
                         QPointF(std::min(xOf(*end), area().right()), cell.center().y()));
    }
    next = end;
  }
}

void Timeline::drawLanes(QPainter& painter) const {
  const engine::Playback& playback = *m_frame.playback;
  const Colors theme = colors();
  const std::span<const uint32_t> own = playback.stepsOf(m_frame.warp);
  const auto stride = static_cast<size_t>(std::ceil(m_frame.count / area().width()));
  double labelled = 0;
  for (auto column = static_cast<size_t>(m_frame.first);
       column < own.size() && static_cast<double>(column) < m_frame.first + m_frame.count; column += stride) {
    const int line = playback.lineOf(own[column]).line;
    const QColor active =
        playback.steps()[own[column]].line == m_frame.markedLine ? theme.good : colorOfLine(line, theme);
    QRectF cell;
    for (size_t lane = 0; lane < warpSize; ++lane) {
      cell = cellOf(lane, static_cast<double>(column), static_cast<double>(column + stride));
      painter.fillRect(cell.adjusted(0, 0, cell.width() > 4 ? -1 : 0, 0),
                       playback.steps()[own[column]].isActive(lane) ? active : blend(theme.muted, theme.base, 0.85));
    }
    const QString label = QString::number(line);
    if (cell.left() < labelled) continue;
    painter.setPen(theme.muted);
    painter.drawText(QPointF(cell.left(), fontMetrics().ascent()), label);
    labelled = cell.left() + fontMetrics().horizontalAdvance(label + " ");
  }
}

void Timeline::drawPicture() {
  m_picture = QImage(size() * devicePixelRatio(), QImage::Format_RGB32);
  m_picture.setDevicePixelRatio(devicePixelRatio());
  m_picture.fill(colors().base);
  QPainter painter(&m_picture);
  painter.setFont(font());
  painter.setPen(colors().muted);
  const bool showsLanes = m_frame.rows == Rows::Lanes;
  if (showsLanes) painter.drawText(QPointF(0, fontMetrics().ascent()), "line");
  const auto every = std::bit_ceil(static_cast<size_t>(std::ceil(fontMetrics().ascent() / cellOf(0, 0, 1).height())));
  for (size_t row = 0; row < rowCount(); row += every) {
    const QRectF cell = cellOf(row, 0, 1);
    painter.drawText(QRectF(0, cell.top(), area().left(), std::max<double>(cell.height(), fontMetrics().ascent())),
                     Qt::AlignVCenter | Qt::TextDontClip, QString(showsLanes ? "lane %1" : "warp %1").arg(row));
  }
  painter.setClipRect(QRectF(area().left(), 0, area().width(), height()));
  if (showsLanes) return drawLanes(painter);
  for (size_t warp = 0; warp < rowCount(); ++warp) drawWarp(painter, warp);
}

void Timeline::drawRace(QPainter& painter) const {
  const std::optional<engine::RacePair>& race = m_debugger.race();
  if (!race || m_frame.rows == Rows::Lanes) return;
  const Colors theme = colors();
  const double radius = fontMetrics().height() * 0.55;
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme.bad, 2));
  painter.setBrush(theme.base);
  painter.drawLine(positionOf(race->moments[0]), positionOf(race->moments[1]));
  for (size_t party = 0; party < race->moments.size(); ++party) {
    QPointF centre = positionOf(race->moments.at(party));
    centre.ry() = std::clamp(centre.y(), radius + 1, height() - radius - 1);
    const QRectF disc(centre - QPointF(radius, radius), centre + QPointF(radius, radius));
    painter.drawEllipse(disc);
    painter.drawText(disc, Qt::AlignCenter, race->writes.at(party) ? "W" : "R");
  }
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
  if (m_frame.playback == nullptr || m_frame.playback.get() != m_debugger.playback()) return;
  m_frame.size = size();
  m_frame.base = colors().base.rgb();
  if (std::exchange(m_drawn, m_frame) != m_frame) drawPicture();
  QPainter painter(this);
  painter.drawImage(0, 0, m_picture);
  const QPoint now = positionOf({m_debugger.step(), m_debugger.lane()});
  const double half = std::max(cellOf(0, 0, 1).height() / 2, 3.0);
  painter.setPen(QPen(colors().warning, 2));
  painter.drawLine(QPointF(now.x(), area().top()), QPointF(now.x(), cellOf(rowCount() - 1, 0, 1).bottom()));
  painter.drawRect(QRectF(now.x() - 4, now.y() - half, 8, 2 * half));
  drawRace(painter);
}

void Timeline::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void Timeline::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton)) return;
  if (const std::optional<engine::Moment> moment = momentAt(event->position())) m_debugger.goTo(*moment);
}

void Timeline::wheelEvent(QWheelEvent* event) {
  const auto all = static_cast<double>(columnCount());
  const double share = std::clamp((event->position().x() - area().left()) / area().width(), 0.0, 1.0);
  const double anchor = m_frame.first + (share * m_frame.count);
  m_frame.count =
      std::clamp(m_frame.count * std::pow(0.7, event->angleDelta().y() / 120.0), std::min(fewestColumns, all), all);
  m_frame.first = std::clamp(anchor - (share * m_frame.count), 0.0, all - m_frame.count);
  update();
}

}  // namespace launchlab
