#pragma once

#include <QAbstractScrollArea>
#include <functional>

#include "ui/widgets/drawing.h"

namespace launchlab {

/// Shows a drawing, made afresh for each size and font. It scrolls when large text needs more height than there is.
class DrawingPane : public QAbstractScrollArea {
 public:
  /// It is kept, so it must own what it draws.
  using Artist = std::function<void(Drawing&)>;

  explicit DrawingPane(const QString& name);

  void display(Artist artist);
  [[nodiscard]] const Drawing& drawing() const { return m_drawing; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void compose();

  Artist m_artist;
  Drawing m_drawing;
};

}  // namespace launchlab
