#include "ui/panes.h"

#include <QApplication>
#include <QLayout>
#include <QMainWindow>
#include <QMenu>
#include <QMouseEvent>
#include <QScopedValueRollback>
#include <QSettings>

#include "ui/panels/launch_pane.h"

namespace launchlab {
namespace {

/// In heights of a line of text: from here on, the code has a column of its own.
constexpr int wideWindow = 112;

int lineHeight() { return QFontMetrics(QApplication::font()).height(); }

QDockWidget* makeDock(const QString& name, QWidget* content) {
  auto* dock = new QDockWidget(name);
  dock->setObjectName(name);
  dock->setAccessibleName(name + " pane");
  dock->setWidget(content);
  return dock;
}

void showTitle(QDockWidget& dock, bool shown) {
  if (shown == (dock.titleBarWidget() == nullptr)) return;
  const std::unique_ptr<QWidget> blank(dock.titleBarWidget());
  dock.setTitleBarWidget(shown ? nullptr : new QWidget);
}

}  // namespace

Panes::Panes(QMainWindow& window, QWidget* library, LaunchPane* launch, QWidget* code, QWidget* verdict)
    : m_window(window),
      m_controls(launch),
      m_library(makeDock("Samples", library)),
      m_launch(makeDock("Launch", launch)),
      m_code(makeDock("Code", code)),
      m_verdict(makeDock("Verdict", verdict)) {
  // A floating pane would have none of the window's keys.
  for (QDockWidget* dock : all()) {
    dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
    dock->installEventFilter(this);
    connect(dock, &QDockWidget::dockLocationChanged, this, [this] {
      if (m_isDocking) return;
      m_wasMoved = true;
      m_sizes.clear();
      QMetaObject::invokeMethod(this, &Panes::shareRoom, Qt::QueuedConnection);
    });
  }
  m_verdict->setFeatures(QDockWidget::DockWidgetMovable);  // it also tells of files that have changed on disk
  m_launch->setTitleBarWidget(launch->title());
  connect(code, &QWidget::windowTitleChanged, m_code, &QWidget::setWindowTitle);
  connect(launch, &LaunchPane::foldedByUser, this, &Panes::shareRoom);
  window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  window.setContextMenuPolicy(Qt::NoContextMenu);
  window.installEventFilter(this);
  dockAsUsual();
}

Panes::~Panes() {
  m_window.removeEventFilter(this);
  qDeleteAll(all());
}

bool Panes::isWide() const { return !m_scene.isPresenting && m_window.width() >= wideWindow * lineHeight(); }

bool Panes::codeIsUnderLaunch() const { return m_window.dockWidgetArea(m_code) == m_window.dockWidgetArea(m_launch); }

void Panes::dockAsUsual() {
  const QScopedValueRollback docking(m_isDocking, true);
  m_isDockedWide = isWide();
  for (QDockWidget* dock : all())
    if (dock->parent() != nullptr) m_window.removeDockWidget(dock);
  m_window.addDockWidget(Qt::LeftDockWidgetArea, m_library);
  m_window.splitDockWidget(m_library, m_launch, Qt::Horizontal);
  if (m_isDockedWide)
    m_window.addDockWidget(Qt::RightDockWidgetArea, m_code);
  else
    m_window.splitDockWidget(m_launch, m_code, Qt::Vertical);
  m_window.addDockWidget(Qt::BottomDockWidgetArea, m_verdict);
  showWhatMatters();
}

void Panes::suit(const Scene& scene) {
  if (std::exchange(m_scene, scene) != scene) showWhatMatters();
}

void Panes::showWhatMatters() {
  const QString before = nameOfSet();
  const auto& [view, isPresenting, hasExperiment] = m_scene;
  const bool debugs = view == "Debug";
  const bool isAboutCode = debugs || QStringList{"Memory", "Data", "Correctness"}.contains(view);
  // A slide has room for the controls or the code.
  const bool showsCode =
      hasExperiment && view != "Source" && (debugs || !m_putAway.contains("Code")) && (isAboutCode || !isPresenting);
  m_library->setVisible(!m_putAway.contains("Samples") && !isPresenting);
  m_launch->setVisible(!m_putAway.contains("Launch") && hasExperiment);
  m_code->setVisible(showsCode);
  m_verdict->setVisible(hasExperiment);
  m_controls->suggestFolding(isAboutCode && showsCode && codeIsUnderLaunch(), debugs || isPresenting);
  for (QDockWidget* dock : {m_code, m_verdict}) showTitle(*dock, !isPresenting);
  if (m_isDocking || nameOfSet() != before || debugs) shareRoom();
}

QString Panes::nameOfSet() const {
  QString name = m_controls->isFolded() ? "folded" : "open";
  for (const QDockWidget* dock : all()) name += dock->isHidden() ? "" : dock->objectName();
  return name + (m_scene.isPresenting ? "Presented" : "");
}

QList<QSize> Panes::usualSizes() const {
  const QSize room = m_window.size();
  const int line = lineHeight();
  const bool debugs = m_scene.view == "Debug";
  const int library = std::min(line * (isWide() ? 17 : 14), room.width() / 5);
  int column = m_controls->widthOfControls();
  if (m_controls->isFolded() && codeIsUnderLaunch())
    column = std::max(column, room.width() * (m_library->isHidden() ? 37 : 30) / 100);
  const int code = m_controls->isFolded() ? room.height() : std::max(room.height() - (line * 36), line * 10);
  const int verdict = room.height() * (m_scene.isPresenting ? 16 : debugs ? 20 : 25) / 100;
  return {{library, 0},
          {column, m_controls->isFolded() ? 1 : room.height() - code - (line * 4)},
          {codeIsUnderLaunch() ? column : std::min(room.width() / 4, line * 60), code},
          {0, std::min(verdict, line * 18)}};
}

void Panes::shareRoom() {
  // Controls that were folded while the text grew ask for their room through an event for each level of layout.
  for (int level = 0; level < 4; ++level) QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  QList<QSize> sizes = usualSizes();
  const QVariantList chosen = m_sizes.value(nameOfSet()).toList();
  for (qsizetype i = 0; i < std::min(sizes.size(), chosen.size()); ++i) sizes[i] = chosen[i].toSize();
  m_window.layout()->activate();
  for (const Qt::Orientation way : {Qt::Horizontal, Qt::Vertical}) {
    QList<QDockWidget*> docks;
    QList<int> lengths;
    for (qsizetype i = 0; QDockWidget * dock : all()) {
      const int length = way == Qt::Horizontal ? sizes[i].width() : sizes[i].height();
      ++i;
      if (dock->isHidden() || length <= 0) continue;
      docks << dock;
      lengths << length;
    }
    m_window.resizeDocks(docks, lengths, way);
  }
  m_window.layout()->activate();
}

bool Panes::eventFilter(QObject* watched, QEvent* event) {
  if (watched != &m_window) {
    if (event->type() == QEvent::Close) m_putAway << watched->objectName();
    return false;
  }
  if (event->type() == QEvent::Resize || event->type() == QEvent::Show) {
    if (!m_wasMoved && m_isDockedWide != isWide()) dockAsUsual();
    if (!m_sizes.contains(nameOfSet()) || event->type() == QEvent::Show) shareRoom();
  }
  // The window itself handles the mouse only on the bars between panes.
  if (event->type() == QEvent::MouseButtonRelease &&
      m_window.childAt(static_cast<QMouseEvent*>(event)->position().toPoint()) == nullptr) {
    QVariantList sizes;
    for (const QDockWidget* dock : all()) sizes << dock->size();
    m_sizes[nameOfSet()] = sizes;
  }
  return false;
}

void Panes::reset() {
  m_putAway.clear();
  m_sizes.clear();
  m_wasMoved = false;
  dockAsUsual();
}

void Panes::addActionsTo(QMenu* menu) {
  for (const QDockWidget* dock : {m_library, m_launch, m_code}) {
    const QString name = dock->objectName();
    QAction* action = menu->addAction(name, this, [this, name](bool shown) {
      m_putAway.removeAll(name);
      if (!shown) m_putAway << name;
      showWhatMatters();
    });
    action->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, action, [this, action, name] { action->setChecked(!m_putAway.contains(name)); });
  }
  menu->addSeparator();
  menu->addAction("&Reset the layout", this, &Panes::reset);
}

void Panes::store(QSettings& settings) const {
  settings.setValue("panes/putAway", m_putAway);
  settings.setValue("panes/sizes", m_sizes);
  settings.setValue("panes/places", m_wasMoved ? m_window.saveState() : QByteArray());
}

void Panes::restore(const QSettings& settings) {
  const QScopedValueRollback docking(m_isDocking, true);
  m_putAway = settings.value("panes/putAway").toStringList();
  m_sizes = settings.value("panes/sizes").toMap();
  m_wasMoved = m_window.restoreState(settings.value("panes/places").toByteArray());
  showWhatMatters();
}

}  // namespace launchlab
