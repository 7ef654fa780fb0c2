#include "ui/plots/ticks.h"

#include <qcustomplot.h>

namespace launchlab {
namespace {

/// Writes 65,536 rather than 6.55e4.
QString plainNumber(double value) {
  return QLocale(QLocale::English).toString(std::abs(value) < 1e-300 ? 0 : value, 'g', 9);
}

class PlainTicker : public QCPAxisTicker {
 public:
  explicit PlainTicker(const Axis& axis)
      : m_wholeNumbers(axis.wholeNumbers), m_logarithmic(axis.logarithmic), m_beyond(axis.beyond) {
    setTickCount(4);
  }

 protected:
  double getTickStep(const QCPRange& range) override {
    const double step = QCPAxisTicker::getTickStep(range);
    return m_wholeNumbers ? std::max(1.0, std::floor(step)) : step;
  }
  int getSubTickCount(double /*step*/) override { return 0; }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return m_beyond && tick == m_beyond->first ? m_beyond->second : plainNumber(tick);
  }

  QVector<double> createTickVector(double step, const QCPRange& range) override {
    QVector<double> ticks = numbersIn(step, range);
    if (!m_beyond) return ticks;
    ticks.removeIf([limit = m_beyond->first * (m_logarithmic ? 0.7 : 0.9)](double tick) { return tick > limit; });
    return ticks << m_beyond->first;
  }

 private:
  QVector<double> numbersIn(double step, const QCPRange& range) {
    if (!m_logarithmic || range.lower <= 0 || range.upper < range.lower * 8)
      return QCPAxisTicker::createTickVector(step, range);
    const bool roomy = range.upper < range.lower * 1000;
    QVector<double> ticks;
    for (auto power = static_cast<int>(std::floor(std::log10(range.lower))); power <= std::log10(range.upper); ++power)
      for (const int digit : {1, 2, 5})
        if (roomy || digit == 1) ticks << digit * std::pow(10, power);
    return ticks;
  }

  bool m_wholeNumbers;
  bool m_logarithmic;
  std::optional<std::pair<double, QString>> m_beyond;
};

/// Names as many of an axis's steps as have room.
class StepTicker : public QCPAxisTicker {
 public:
  StepTicker(const QCPAxis& target, QList<double> steps) : m_target(target), m_steps(std::move(steps)) {}

 protected:
  double getTickStep(const QCPRange& range) override {
    const QFontMetrics metrics(m_target.tickLabelFont());
    const bool across = m_target.orientation() == Qt::Horizontal;
    const int widest = std::max(metrics.horizontalAdvance(plainNumber(m_steps.first())),
                                metrics.horizontalAdvance(plainNumber(m_steps.last())));
    // Ticks are chosen before the plot is laid out, so only the canvas's size is up to date.
    const double length = 0.75 * (across ? m_target.parentPlot()->width() : m_target.parentPlot()->height());
    return std::max(1.0, std::ceil(range.size() * (across ? widest + 6 : metrics.height()) / std::max(length, 1.0)));
  }
  int getSubTickCount(double /*step*/) override { return 0; }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return tick >= 0 && tick < static_cast<double>(m_steps.size()) ? plainNumber(m_steps[std::llround(tick)]) : "";
  }

 private:
  const QCPAxis& m_target;
  QList<double> m_steps;
};

}  // namespace

void setTicks(QCPAxis& target, const Axis& axis) {
  if (!axis.steps.isEmpty()) return target.setTicker(QSharedPointer<StepTicker>::create(target, axis.steps));
  if (axis.labels.isEmpty()) return target.setTicker(QSharedPointer<PlainTicker>::create(axis));
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  ticker->setTicks(axis.labels);
  target.setTicker(ticker);
}

}  // namespace launchlab
