#include "ui/widgets/code_margin.h"

#include <Qsci/qsciscintilla.h>

#include <QMouseEvent>
#include <QPainter>

#include "ui/widgets/events.h"

namespace launchlab {
namespace {

constexpr int gap = 3;

QFont smallFont() {
  QFont font = codeFont();
  font.setPointSizeF(font.pointSizeF() * 0.85);
  return font;
}

int letterWidth() { return QFontMetrics(smallFont()).horizontalAdvance('0'); }

}  // namespace

CodeMargin::CodeMargin(QsciScintilla& editor) : m_editor(editor) {
  setAccessibleName("Margin");
  setMouseTracking(true);
  showTips(this, [this](QPoint point) { return explanationAt(point); });
  connect(&editor, &QsciScintilla::SCN_PAINTED, this, qOverload<>(&QWidget::update));
}

void CodeMargin::display(const QList<LineNote>& notes, const QList<LineBar>& bars) {
  m_notes = notes;
  m_bars = bars;
  int mostFlags = 0;
  for (const LineBar& bar : bars) mostFlags = std::max(mostFlags, static_cast<int>(bar.flags.size()));
  m_barWidth = bars.isEmpty() ? 0 : letterWidth() * 6;
  setFixedWidth(m_barWidth + (mostFlags * (letterWidth() + (2 * gap))) + gap + m_editor.textHeight(0));
  update();
}

QRect CodeMargin::rowRect(int line) const {
  const long position = m_editor.SendScintilla(QsciScintilla::SCI_POSITIONFROMLINE, line - 1);
  if (position < 0) return {};
  const long top = m_editor.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0UL, position);
  return {0, static_cast<int>(top), width(), m_editor.textHeight(0)};
}

QRect CodeMargin::markerRect(int line) const {
  const QRect row = rowRect(line);
  return row.adjusted(row.width() - row.height(), 0, 0, 0);
}

QRect CodeMargin::barRect(int line) const {
  const QRect row = rowRect(line);
  return row.adjusted(0, 0, -row.height(), 0);
}

void CodeMargin::drawBar(QPainter& painter, const LineBar& bar, double largestShare) const {
  const Colors theme = colors();
  QRect box = barRect(bar.line).adjusted(0, 1, 0, -1);
  if (!box.intersects(rect())) return;
  box.setWidth(std::max(1, static_cast<int>(m_barWidth * bar.share / largestShare)));
  painter.fillRect(box, blend(bar.stale ? theme.muted : theme.accent, theme.base, 0.6));
  box.setWidth(m_barWidth);
  painter.setPen(bar.stale ? theme.muted : theme.text);
  if (bar.share >= 0.005)
    painter.drawText(box.adjusted(gap, 0, 0, 0), Qt::AlignVCenter, QString::number(qRound(bar.share * 100)) + "%");
  for (const QChar flag : bar.flags) {
    box = {box.right() + gap, box.top(), letterWidth() + gap + 1, box.height()};
    painter.fillRect(box, blend(bar.stale ? theme.muted : theme.warning, theme.base, 0.55));
    painter.drawText(box, Qt::AlignCenter, flag);
  }
}

void CodeMargin::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setFont(smallFont());
  double largestShare = 1e-9;
  for (const LineBar& bar : m_bars) largestShare = std::max(largestShare, bar.share);
  for (const LineBar& bar : m_bars) drawBar(painter, bar, largestShare);
  QSet<int> marked;
  for (const LineNote& note : m_notes) {
    if (marked.contains(note.line)) continue;
    marked << note.line;
    painter.setOpacity(note.stale ? 0.35 : 1);
    markIcon(note.mark).paint(&painter, markerRect(note.line));
  }
}

int CodeMargin::clickableAt(QPoint point) const {
  for (int i = 0; i < m_notes.size(); ++i)
    if (!m_notes[i].action.isEmpty() && markerRect(m_notes[i].line).contains(point)) return i;
  return -1;
}

QString CodeMargin::explanationAt(QPoint point) const {
  QStringList parts;
  for (const LineNote& note : m_notes)
    if (markerRect(note.line).contains(point)) parts << note.text;
  if (const int note = clickableAt(point); note >= 0) parts << m_notes[note].action;
  for (const LineBar& bar : m_bars)
    if (barRect(bar.line).contains(point)) parts << bar.text;
  return parts.join('\n');
}

void CodeMargin::mouseMoveEvent(QMouseEvent* event) {
  setCursor(clickableAt(event->pos()) >= 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void CodeMargin::mouseReleaseEvent(QMouseEvent* event) {
  if (const int note = clickableAt(event->pos()); note >= 0 && event->button() == Qt::LeftButton)
    emit noteClicked(note);
}

}  // namespace launchlab
