#include "ui/widgets/fitting_tabs.h"

#include <QApplication>
#include <QProxyStyle>
#include <QTabBar>
#include <QTabWidget>

namespace launchlab {
namespace {

constexpr int widestPadding = 24;
constexpr int narrowestPadding = 12;
constexpr double smallestPoints = 8;

class TabFitter : public QProxyStyle {
 public:
  explicit TabFitter(QTabWidget& tabs) : QProxyStyle("Fusion"), m_tabs(tabs) {
    setParent(tabs.tabBar());
    tabs.tabBar()->setStyle(this);
    tabs.installEventFilter(this);
  }

  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    return metric == PM_TabBarTabHSpace ? m_padding : QProxyStyle::pixelMetric(metric, option, widget);
  }

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Resize || event->type() == QEvent::FontChange) fit();
    return false;
  }

 private:
  [[nodiscard]] int paddingWith(const QFont& font) const {
    int room = m_tabs.width() - 8;
    for (int i = 0; i < m_tabs.count(); ++i) room -= QFontMetrics(font).size(0, m_tabs.tabText(i)).width();
    return room / std::max(1, m_tabs.count());
  }

  void fit() {
    QFont font = QApplication::font();
    while (paddingWith(font) < narrowestPadding && font.pointSizeF() > smallestPoints)
      font.setPointSizeF(font.pointSizeF() - 0.5);
    m_padding = std::clamp(paddingWith(font), narrowestPadding, widestPadding);
    m_tabs.tabBar()->setFont(font);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_tabs.tabBar(), &m_tabs}) {
      QEvent restyled(QEvent::StyleChange);
      QCoreApplication::sendEvent(widget, &restyled);
    }
  }

  QTabWidget& m_tabs;
  int m_padding = widestPadding;
};

}  // namespace

void keepTabsFitting(QTabWidget& tabs) { new TabFitter(tabs); }

}  // namespace launchlab
