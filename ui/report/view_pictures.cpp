#include "ui/report/view_pictures.h"

#include <qcustomplot.h>

#include <QAbstractSpinBox>
#include <QApplication>
#include <QBuffer>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabWidget>
#include <QToolButton>

#include "ui/main_window.h"
#include "ui/model/landing.h"
#include "ui/theme.h"
#include "ui/views/memory/memory_view.h"
#include "ui/views/timing_view.h"

namespace launchlab {
namespace {

constexpr QSize pictureSize(900, 540);
constexpr int pixelsPerPoint = 2;

struct NamedView {
  QString name;
  View* view = nullptr;
};

/// The source and a program's output are in a report as text. The data and the debugger are for exploring.
std::vector<NamedView> picturedViews(MainWindow& window) {
  const QTabWidget& tabs = window.views();
  std::vector<NamedView> views;
  for (int i = 0; i < tabs.count(); ++i)
    if (!QStringList{"Source", "Program", "Data", "Debug"}.contains(tabs.tabText(i)))
      views.push_back({tabs.tabText(i), static_cast<View*>(tabs.widget(i))});
  return views;
}

/// Lets styles and layouts catch up, but nothing paint.
void arrange() {
  for (const auto type : {QEvent::ApplicationPaletteChange, QEvent::ApplicationFontChange, QEvent::PolishRequest})
    QCoreApplication::sendPostedEvents(nullptr, type);
  // Each level of layout asks its parent for room through an event.
  for (int level = 0; level < 6; ++level) {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    // Queued calls show a widget that is new to its layout, and a scroll area's bars.
    for (QWidget* widget : QApplication::allWidgets()) {
      const bool isNew = widget->isHidden() && !widget->testAttribute(Qt::WA_WState_ExplicitShowHide);
      if (isNew || qobject_cast<QAbstractScrollArea*>(widget) != nullptr)
        QCoreApplication::sendPostedEvents(widget, QEvent::MetaCall);
    }
  }
}

/// Where the user is in the window, which a change of text size or of a view's size would lose.
class Place {
 public:
  explicit Place(const QWidget& window) : m_focused(window.focusWidget()) {
    for (QScrollBar* bar : window.findChildren<QScrollBar*>())
      if (bar->isVisible()) m_scrolled.emplace_back(bar, bar->value());
  }

  void restore() const {
    arrange();
    for (const auto& [bar, value] : m_scrolled)
      if (bar) bar->setValue(value);
    if (m_focused) m_focused->setFocus();
  }

 private:
  QPointer<QWidget> m_focused;
  std::vector<std::pair<QPointer<QScrollBar>, int>> m_scrolled;
};

/// How much taller a view must be to need no scrolling.
int hiddenHeight(const View& view) {
  int height = 0;
  for (const QScrollArea* area : view.findChildren<QScrollArea*>())
    if (area->isVisibleTo(&view)) height = std::max(height, area->verticalScrollBar()->maximum());
  return height;
}

/// While it lives, the application has the light theme and normal text.
class PlainLook {
 public:
  PlainLook() {
    if (m_wasDark) applyTheme(false);
    applyTextZoom(0);
    arrange();
  }
  PlainLook(const PlainLook&) = delete;
  PlainLook& operator=(const PlainLook&) = delete;
  ~PlainLook() {
    if (m_wasDark) applyTheme(true);
    QApplication::setFont(m_font);
    arrange();
  }

 private:
  bool m_wasDark = isDarkTheme();
  QFont m_font = QApplication::font();
};

/// While it lives, a view counts as visible and has a picture's size. No event loop may run, or the screen would show
/// it.
class Pose {
 public:
  explicit Pose(View& view) : m_view(view), m_geometry(view.geometry()), m_wasHidden(view.isHidden()) {
    view.parentWidget()->layout()->setEnabled(false);
    view.resize(pictureSize);
    view.redrawSoon();
    view.show();
    view.catchUp();
    arrange();
    if (const int more = std::min(hiddenHeight(view), pictureSize.height()); more > 0) {
      view.resize(pictureSize + QSize(0, more));
      arrange();
    }
  }
  Pose(const Pose&) = delete;
  Pose& operator=(const Pose&) = delete;
  ~Pose() {
    if (m_wasHidden) m_view.hide();
    m_view.setGeometry(m_geometry);
    m_view.parentWidget()->layout()->setEnabled(true);
    m_view.parentWidget()->layout()->update();
  }

 private:
  View& m_view;
  QRect m_geometry;
  bool m_wasHidden;
};

/// What the view's visible label of that name says, if it has one.
QString noticeOf(const View& view, const QString& name) {
  for (const QLabel* label : view.findChildren<QLabel*>())
    if (label->accessibleName() == name && label->isVisibleTo(&view)) return label->text();
  return {};
}

/// What stands in for a control: a chooser's value, or nothing for a button. No answer for any other widget.
std::optional<QString> standInFor(const QWidget* widget) {
  if (const auto* chooser = qobject_cast<const QComboBox*>(widget)) return chooser->currentText();
  if (const auto* field = qobject_cast<const QAbstractSpinBox*>(widget)) return field->text();
  if (qobject_cast<const QPushButton*>(widget) != nullptr || qobject_cast<const QToolButton*>(widget) != nullptr)
    return QString();
  return std::nullopt;
}

/// Painting over the controls, rather than hiding them, leaves the focus where it is.
void paintOverControls(const View& view, QImage& picture) {
  QPainter painter(&picture);
  QFont bold = view.font();
  bold.setBold(true);
  painter.setPen(colors().text);
  for (const QWidget* widget : view.findChildren<QWidget*>()) {
    const std::optional<QString> text = widget->isVisibleTo(&view) ? standInFor(widget) : std::nullopt;
    if (!text) continue;
    const QRect place(widget->mapTo(&view, QPoint()), widget->size());
    painter.fillRect(place, colors().base);
    painter.setFont(QFontMetrics(bold).horizontalAdvance(*text) < place.width() ? bold : view.font());
    painter.drawText(place, Qt::AlignCenter, painter.fontMetrics().elidedText(*text, Qt::ElideRight, place.width()));
  }
}

std::string pngOf(View& view) {
  // A plot draws into a buffer of its own, which is only as sharp as the screen.
  std::vector<std::pair<QCustomPlot*, double>> sharpened;
  for (QCustomPlot* plot : view.findChildren<QCustomPlot*>()) {
    if (!plot->isVisibleTo(&view)) continue;
    sharpened.emplace_back(plot, plot->bufferDevicePixelRatio());
    plot->setBufferDevicePixelRatio(pixelsPerPoint);
    const QCP::PlottingHints hints = plot->plottingHints();
    plot->setPlottingHint(QCP::phCacheLabels, false);
    plot->replot(QCustomPlot::rpQueuedRefresh);
    plot->setPlottingHints(hints);
  }
  QImage picture(view.size() * pixelsPerPoint, QImage::Format_RGB32);
  picture.setDevicePixelRatio(pixelsPerPoint);
  picture.fill(colors().base);
  view.render(&picture);
  paintOverControls(view, picture);
  for (const auto& [plot, ratio] : sharpened) {
    plot->setBufferDevicePixelRatio(ratio);
    plot->replot(QCustomPlot::rpQueuedReplot);
  }
  QBuffer png;
  picture.save(&png, "PNG");
  return png.data().toBase64().toStdString();
}

void addPicture(View& view, std::string caption, report::Report& report) {
  if (!noticeOf(view, "Hint").isEmpty()) return;
  if (!noticeOf(view, "Stale").isEmpty()) caption += " (stale: it shows earlier settings than this report's)";
  report.pictures.push_back({std::move(caption), pngOf(view)});
}

void addTimingPictures(TimingView& view, report::Report& report) {
  using Side = TimingView::Side;
  const Side shown = view.side();
  for (const Side side : {Side::Sweep, Side::Runs, Side::Why}) {
    view.turnTo(side);
    arrange();
    addPicture(
        view,
        std::array{"Timing of the runs", "Timing of the sweep", "Why it takes its time"}.at(static_cast<size_t>(side)),
        report);
  }
  view.turnTo(shown);
}

/// The view that shows the cause of a failure, or else the times.
QString leadingView(const report::Report& report) {
  const engine::Result& result = report.result;
  if (hasError(result.findings)) return viewForFinding(result.findings.front(), result);
  return "Timing";
}

}  // namespace

void addViewPictures(MainWindow& window, report::Report& report) {
  std::vector<NamedView> views = picturedViews(window);
  const QString leading = leadingView(report);
  std::ranges::stable_partition(views, [&](const NamedView& each) { return each.name == leading; });
  MemoryView& memory = window.memoryView();
  const bool lacksReplay = memory.requestReplay();
  if (lacksReplay) report.notes.emplace_back("The Memory view is left out, since its simulation had not finished.");
  if (lacksReplay && !memory.isVisible()) window.bench().replay.forget();
  const Place place(window);
  {
    const PlainLook look;
    for (const auto& [name, view] : views) {
      if (view == &memory && lacksReplay) continue;
      const Pose pose(*view);
      if (auto* timing = dynamic_cast<TimingView*>(view))
        addTimingPictures(*timing, report);
      else
        addPicture(*view, name.toStdString(), report);
    }
  }
  for (const auto& [name, view] : views) view->redrawNow();
  place.restore();
}

}  // namespace launchlab
