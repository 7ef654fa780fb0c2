#pragma once

#include <QLineEdit>

#include "core/experiment/experiment.h"

namespace launchlab {

/// Shows a formula's value. A number typed into it applies at once, and a new formula on Enter.
/// Up and Down step by one; Page Up and Page Down double and halve.
class ValueField : public QLineEdit {
  Q_OBJECT

 public:
  explicit ValueField(const QString& name);

  void display(const experiment::Scalar& value, const experiment::Formula& formula);
  [[nodiscard]] QSize minimumSizeHint() const override;
  [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }

 signals:
  /// A number, a formula, or "auto".
  void entered(const std::string& formula);

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  bool event(QEvent* event) override;

 private:
  void showValue();

  experiment::Scalar m_value;
  bool m_typing = false;
};

}  // namespace launchlab
