#pragma once

#include <QSlider>

#include "core/experiment/experiment.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

class ValueField;

/// How a slider's positions stand for values.
struct SliderScale {
  /// Zero makes the scale logarithmic.
  uint64_t step = 0;
  uint64_t least = 1;
  uint64_t most = 1;

  [[nodiscard]] uint64_t valueAt(int position) const;
  [[nodiscard]] int positionOf(uint64_t value) const;
};

/// The controls of one launch setting: a field for each axis, their formulas, `auto`, and a slider for the first.
class SettingRow : public QWidget {
  Q_OBJECT

 public:
  SettingRow(const QString& name, size_t axes, bool withSlider = true);

  /// `asWritten` are the formulas that `auto` restores.
  void display(std::span<const uint64_t> values, std::span<const experiment::Formula> formulas,
               std::vector<std::string> asWritten);
  void setScale(const SliderScale& scale);
  void addBesideFields(QWidget* widget) { m_line->insertWidget(m_line->count() - 1, widget); }

 signals:
  void edited(const std::vector<std::string>& formulas, bool merges);

 private:
  void change(size_t axis, const std::string& formula);

  std::vector<ValueField*> m_fields;
  QBoxLayout* m_line = makeRow({});
  QToolButton* m_auto;
  QLabel* m_formula = makeLabel({}, LabelStyle::Muted);
  QSlider* m_slider;
  SliderScale m_scale;
  std::vector<std::string> m_formulas;
  std::vector<std::string> m_asWritten;
};

}  // namespace launchlab
