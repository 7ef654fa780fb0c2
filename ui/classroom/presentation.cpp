#include "ui/classroom/presentation.h"

#include <QDockWidget>
#include <QEvent>
#include <QLayout>
#include <QMenuBar>
#include <cmath>

#include "ui/classroom/backstage.h"
#include "ui/classroom/story_pane.h"
#include "ui/main_window.h"
#include "ui/panels/verdict_panel.h"
#include "ui/panes.h"

namespace launchlab {
namespace {

/// Three steps suit 1280×720, and larger screens show the same layout larger.
int zoomFor(QSize size) {
  const double scale = std::min(size.width() / 1280.0, size.height() / 720.0);
  return 3 + static_cast<int>(std::floor(std::log(scale) / std::log(1.1) + 0.01));
}

}  // namespace

Presentation::Presentation(MainWindow& window, StoryPlayer& player)
    : m_window(window), m_player(player), m_banner(new QDockWidget) {
  m_banner->setObjectName("Story");
  m_banner->setFeatures(QDockWidget::NoDockWidgetFeatures);
  m_banner->setTitleBarWidget(new QWidget);
  m_banner->setWidget(new StoryPane(player, window.bench().subject(), StoryPane::Shape::Banner));
  m_banner->toggleViewAction()->setVisible(false);
  window.addDockWidget(Qt::TopDockWidgetArea, m_banner);
  m_banner->hide();
  window.installEventFilter(this);
  connect(&player, &StoryPlayer::changed, this, &Presentation::showBanner);
}

Presentation::~Presentation() { delete m_banner; }

void Presentation::start(bool fillsScreen) {
  if (std::exchange(m_on, true)) return;
  m_window.verdictPanel().setPresenting(true);
  m_zoomBefore = m_window.zoom();
  m_geometryBefore = m_window.saveGeometry();
  m_window.suitPanes();
  // A hidden menu bar's shortcuts stop working, unless the window has them too.
  m_window.addActions(m_window.menuBar()->actions());
  m_putAway = {m_window.menuBar()};
  for (QWidget* widget : m_window.findChildren<QWidget*>(backstage))
    if (!widget->isHidden()) m_putAway << widget;
  for (QWidget* widget : m_putAway) widget->hide();
  if (QWidget* focused = m_window.focusWidget()) focused->clearFocus();
  showBanner();
  if (fillsScreen) m_window.showFullScreen();
  m_fittedTo = {};
  fitWindow();
}

void Presentation::end() {
  if (!std::exchange(m_on, false)) return;
  m_window.verdictPanel().setPresenting(false);
  showBanner();
  for (QAction* menu : m_window.menuBar()->actions()) m_window.removeAction(menu);
  // Smaller type lets the window shrink, and the columns are shared out once it has.
  m_window.setZoom(m_zoomBefore);
  for (QWidget* widget : m_putAway)
    if (widget != nullptr) widget->show();
  m_window.suitPanes();
  m_window.setWindowState(m_window.windowState() & ~Qt::WindowFullScreen);
  m_window.restoreGeometry(m_geometryBefore);
  m_window.setZoom(m_zoomBefore);
}

void Presentation::showBanner() {
  const bool wanted = m_on && m_player.hasStory();
  if (wanted != m_banner->isHidden()) return;
  m_banner->setVisible(wanted);
  if (m_on) shareHeight();
}

void Presentation::shareHeight() {
  m_window.resizeDocks({m_banner}, {m_window.height() * 14 / 100}, Qt::Vertical);
  m_window.layout()->activate();
  m_window.panes().shareRoom();
}

void Presentation::fitWindow() {
  if (!m_on || std::exchange(m_fittedTo, m_window.size()) == m_window.size()) return;
  m_window.setZoom(zoomFor(m_fittedTo));
  shareHeight();
}

bool Presentation::eventFilter(QObject* watched, QEvent* event) {
  // The window manager grants the full screen some time after it is asked.
  if (m_on && event->type() == QEvent::Resize)
    QMetaObject::invokeMethod(this, &Presentation::fitWindow, Qt::QueuedConnection);
  return QObject::eventFilter(watched, event);
}

}  // namespace launchlab
