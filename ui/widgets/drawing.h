#pragma once

#include <QFont>
#include <QPen>
#include <QRectF>
#include <vector>

#include "ui/theme.h"

class QPainter;

namespace launchlab {

struct Ink {
  QColor color;
  bool bold = false;
  /// Of the window's text size.
  double scale = 1;
};

/// A picture as a list of boxes, lines and words. It is laid out in lines of text, so that it follows the text zoom.
class Drawing {
 public:
  struct Box {
    QRectF area;
    QBrush brush;
    QPen pen;
  };
  struct Stroke {
    QLineF line;
    QPen pen;
  };
  struct Words {
    QRectF area;
    QString text;
    Ink ink;
    int flags = 0;
  };

  /// It may grow taller than `room`, but never wider.
  explicit Drawing(const QFont& font = {}, QSizeF room = {});

  [[nodiscard]] QSizeF room() const { return m_room; }
  [[nodiscard]] double line() const { return m_line; }
  [[nodiscard]] const Colors& palette() const { return m_colors; }
  /// Pale enough to write on.
  [[nodiscard]] QColor tint(const QColor& color) const { return blend(color, m_colors.base, 0.55); }
  [[nodiscard]] Ink plain() const { return {m_colors.text}; }
  [[nodiscard]] Ink muted() const { return {m_colors.muted}; }
  [[nodiscard]] Ink heading(Mark mark = Mark::None) const;
  [[nodiscard]] double widthOf(const QString& text, const Ink& ink) const;
  [[nodiscard]] double heightOf(const QString& text, const Ink& ink, double width) const;
  [[nodiscard]] QString shortened(const QString& text, const Ink& ink, double width) const;

  void fill(const QRectF& area, const QColor& color);
  void hatch(const QRectF& area, const QColor& color);
  void outline(const QRectF& area, const QPen& pen);
  void stroke(const QLineF& line, const QPen& pen);
  void arrow(const QLineF& line, const QColor& color);
  /// Wraps, and returns the y below it.
  double write(QPointF at, double width, const QString& text, const Ink& ink, int alignment = Qt::AlignLeft);
  /// A heading across the top. Returns the y below it.
  double title(const QString& text, Mark mark = Mark::None) { return write({}, m_room.width(), text, heading(mark)); }
  /// Writes one line if it fits, and says whether it did.
  bool label(const QRectF& area, const QString& text, const Ink& ink, int alignment = Qt::AlignHCenter);
  /// Writes one line as near to centred on `x` as `row` allows.
  void tag(const QRectF& row, double x, const QString& text, const Ink& ink);
  /// Later areas lie over earlier ones.
  void hover(const QRectF& area, const QString& text);
  /// The part to scroll to when not all fits. The first call decides.
  void pointAt(const QRectF& area);
  /// Adds another, moved down by `top`.
  void place(const Drawing& part, double top);

  [[nodiscard]] double bottom() const;
  [[nodiscard]] const QRectF& pointedAt() const { return m_pointedAt; }
  [[nodiscard]] const std::vector<Box>& boxes() const { return m_boxes; }
  [[nodiscard]] const std::vector<Stroke>& strokes() const { return m_strokes; }
  [[nodiscard]] const std::vector<Words>& words() const { return m_words; }
  [[nodiscard]] QString hoverTextAt(QPointF point) const;
  /// Its words, for a screen reader.
  [[nodiscard]] QString description() const;
  /// An empty one of the same width and font.
  [[nodiscard]] Drawing blank() const { return Drawing(m_font, m_room); }
  void paint(QPainter& painter) const;

 private:
  [[nodiscard]] QFont fontOf(const Ink& ink) const;
  [[nodiscard]] int wrappingOf(const QString& text, const Ink& ink, double width) const;

  QFont m_font;
  QSizeF m_room;
  double m_line;
  Colors m_colors;
  std::vector<Box> m_boxes;
  std::vector<Stroke> m_strokes;
  std::vector<Words> m_words;
  std::vector<std::pair<QRectF, QString>> m_hovers;
  QRectF m_pointedAt;
};

}  // namespace launchlab
