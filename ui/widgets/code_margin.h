#pragma once

#include <QWidget>

#include "ui/theme.h"

class QsciScintilla;

namespace launchlab {

struct LineNote {
  /// From 1.
  int line = 0;
  Mark mark = Mark::Info;
  QString text;
  /// What a click on its marker does; empty when it does nothing.
  QString action;
  /// It is from before the last edit.
  bool stale = false;

  bool operator==(const LineNote&) const = default;
};

struct LineBar {
  int line = 0;
  /// Of the whole, from 0 to 1.
  double share = 0;
  /// A letter for each thing that is wasteful.
  QString flags;
  QString text;
  bool stale = false;

  bool operator==(const LineBar&) const = default;
};

/// Stands beside an editor, with a marker for each note and a bar for each line's cost.
class CodeMargin : public QWidget {
  Q_OBJECT

 public:
  explicit CodeMargin(QsciScintilla& editor);

  void display(const QList<LineNote>& notes, const QList<LineBar>& bars);
  [[nodiscard]] const QList<LineNote>& notes() const { return m_notes; }
  [[nodiscard]] const QList<LineBar>& bars() const { return m_bars; }
  [[nodiscard]] QRect markerRect(int line) const;
  [[nodiscard]] QRect barRect(int line) const;

 signals:
  /// By its place in notes().
  void noteClicked(int index);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QRect rowRect(int line) const;
  [[nodiscard]] int clickableAt(QPoint point) const;
  [[nodiscard]] QString explanationAt(QPoint point) const;
  void drawBar(QPainter& painter, const LineBar& bar, double largestShare) const;

  QsciScintilla& m_editor;
  QList<LineNote> m_notes;
  QList<LineBar> m_bars;
  int m_barWidth = 0;
};

}  // namespace launchlab
