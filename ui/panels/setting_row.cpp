#include "ui/panels/setting_row.h"

#include <cmath>

#include "ui/text.h"
#include "ui/widgets/value_field.h"

namespace launchlab {
namespace {

constexpr double positionsPerDoubling = 4;

}  // namespace

uint64_t SliderScale::valueAt(int position) const {
  if (step != 0) return std::max(least, position * step);
  // Linear while the powers are too close together to round apart.
  return position < 16 ? position + 1 : std::llround(std::exp2((position + 1) / positionsPerDoubling));
}

int SliderScale::positionOf(uint64_t value) const {
  value = std::clamp(value, least, most);
  if (step != 0) return static_cast<int>((value + step / 2) / step);
  return static_cast<int>(value <= 16 ? value : std::lround(std::log2(value) * positionsPerDoubling)) - 1;
}

SettingRow::SettingRow(const QString& name, size_t axes, bool withSlider)
    : m_auto(makeToolButton("auto", name + " auto", "Go back to what the file says")),
      m_slider(named(name + " slider", new QSlider(Qt::Horizontal))) {
  for (size_t axis = 0; axis < axes; ++axis) {
    m_fields.push_back(new ValueField(axes == 1 ? name : name + " " + axisNames[axis]));
    m_line->addWidget(m_fields.back(), axis == 0 ? 3 : 2);
    connect(m_fields.back(), &ValueField::entered, this,
            [this, axis](const std::string& formula) { change(axis, formula); });
  }
  m_line->addWidget(m_auto);
  layOut(this, makeColumn({m_line, m_formula, m_slider}, 3));
  m_slider->setVisible(withSlider);
  setFocusProxy(m_fields[0]);
  connect(m_auto, &QToolButton::clicked, this, [this] { emit edited(m_asWritten, false); });
  connect(m_slider, &QSlider::valueChanged, this,
          [this](int position) { change(0, std::to_string(m_scale.valueAt(position))); });
}

void SettingRow::change(size_t axis, const std::string& formula) {
  std::vector<std::string> formulas = m_formulas;
  formulas.at(axis) = formula == "auto" ? m_asWritten.at(axis) : formula;
  emit edited(formulas, true);
}

void SettingRow::display(std::span<const uint64_t> values, std::span<const experiment::Formula> formulas,
                         std::vector<std::string> asWritten) {
  m_asWritten = std::move(asWritten);
  m_formulas.clear();
  QStringList driven;
  for (size_t axis = 0; axis < m_fields.size(); ++axis) {
    m_fields[axis]->display(static_cast<int64_t>(values[axis]), formulas[axis]);
    m_formulas.push_back(formulas[axis].text());
    if (!formulas[axis].literal)
      driven << (m_fields.size() == 1 ? "" : QString(axisNames[axis]) + " ") + "= " + qt(m_formulas.back());
  }
  // The line keeps its place when a formula is detached, so that a slider does not jump while it is dragged.
  if (driven.isEmpty() && m_slider->isSliderDown() && m_formula->isVisible()) driven << "set by hand";
  m_formula->setMinimumHeight(m_slider->isSliderDown() ? m_formula->height() : 0);
  setOrHide(m_formula, driven.join('\n'));
  m_auto->setEnabled(m_formulas != m_asWritten);
  const QSignalBlocker quiet(m_slider);
  m_slider->setValue(m_scale.positionOf(values[0]));
}

void SettingRow::setScale(const SliderScale& scale) {
  m_scale = scale;
  const QSignalBlocker quiet(m_slider);
  m_slider->setMaximum(scale.positionOf(scale.most));
  m_slider->setPageStep(4);
}

}  // namespace launchlab
