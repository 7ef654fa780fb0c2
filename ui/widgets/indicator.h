#pragma once

#include <QWidget>

#include "ui/theme.h"

namespace launchlab {

struct Reading {
  Mark mark = Mark::None;
  QString text;
  /// The bar is left out when the limit is zero.
  double value = 0;
  double limit = 0;
  QString detail;

  bool operator==(const Reading&) const = default;
};

/// An icon, a number against its limit in words, and the same as a bar.
class Indicator : public QWidget {
  Q_OBJECT

 public:
  explicit Indicator(const QString& name);

  void setReading(const Reading& reading);
  [[nodiscard]] const Reading& reading() const { return m_reading; }
  [[nodiscard]] QSize minimumSizeHint() const override;
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Reading m_reading;
};

}  // namespace launchlab
