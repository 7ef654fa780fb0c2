#include "tests/support/window_driver.h"

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QScrollArea>
#include <QTabBar>
#include <QTabWidget>
#include <QTest>
#include <QThread>
#include <QTimer>
#include <QTreeWidget>

#include "tests/support/environment.h"
#include "ui/theme.h"

namespace launchlab::test {
namespace {

QWidget* search(const QWidget& window, const QString& name, bool evenHidden = false) {
  for (QWidget* child : window.findChildren<QWidget*>()) {
    const bool matches =
        name.endsWith('*') ? child->accessibleName().startsWith(name.chopped(1)) : child->accessibleName() == name;
    if (matches && (evenHidden || child->isVisible())) return child;
  }
  return nullptr;
}

/// Through the window system's path, so that it lands on whatever is really at that place.
void clickAt(QWidget* widget, QPoint position) {
  QTest::mouseClick(widget->window()->windowHandle(), Qt::LeftButton, {}, widget->mapTo(widget->window(), position), 0);
}

}  // namespace

const Series& seriesNamed(const Chart& chart, const QString& name) {
  for (const Series& series : chart.series)
    if (series.name == name) return series;
  throw std::runtime_error("The chart has no series named " + name.toStdString());
}

void startApplication() {
  isolateFromUser();
  static int count = 1;
  static std::string name = "launchlab-tests";
  static char* words = name.data();
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.contains("This plugin does not support")) std::fprintf(stderr, "%s\n", qPrintable(message));
  });
  new QApplication(count, &words);
  prepareFonts();
}

WindowDriver::WindowDriver(bool resumes) {
  applyTheme(false);
  applyTextZoom(0);
  m_window = std::make_unique<MainWindow>();
  if (resumes) m_window->restoreSettings();
  m_window->show();
  m_window->activateWindow();
  bench().machine.detect([this, resumes] {
    if (resumes) m_window->resume();
  });
  waitUntil([&] { return m_window->isActiveWindow(); });
  settle();
}

QWidget* WindowDriver::widget(const QString& name) const {
  QCoreApplication::processEvents();
  QWidget* found = search(*m_window, name);
  // As a user would, it unfolds the controls to reach one of them.
  const QWidget* controls = search(*m_window, "Launch pane");
  if (found == nullptr && controls != nullptr && search(*controls, "Block x") == nullptr &&
      search(*controls, name, true) != nullptr) {
    click("Fold the controls");
    QCoreApplication::processEvents();
    found = search(*m_window, name);
  }
  if (found == nullptr) throw std::runtime_error("The window shows nothing named " + name.toStdString());
  return found;
}

bool WindowDriver::shows(const QString& name) const {
  QCoreApplication::processEvents();
  return search(*m_window, name) != nullptr;
}

std::string WindowDriver::text(const QString& name) const {
  const QWidget* found = widget(name);
  for (const char* property : {"text", "currentText", "plainText"})
    if (found->property(property).isValid()) return found->property(property).toString().toStdString();
  return found->accessibleDescription().toStdString();
}

void WindowDriver::click(const QString& name, QPoint at) const {
  QWidget* target = widget(name);
  for (QWidget* outer = target; outer != nullptr; outer = outer->parentWidget())
    if (auto* area = qobject_cast<QScrollArea*>(outer); area != nullptr && target->visibleRegion().isEmpty())
      area->ensureWidgetVisible(target);
  clickAt(target, at.isNull() ? QPoint(std::min(10, target->width() / 2), target->height() / 2) : at);
}

void WindowDriver::type(const QString& name, const QString& keys) {
  click(name);
  press(Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(QApplication::focusWidget(), keys);
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  const QWidget* dialog = QApplication::activeModalWidget();
  QTest::keyClick((dialog != nullptr ? dialog : m_window.get())->windowHandle(), key, modifiers);
}

void WindowDriver::choose(const QString& chooser, const QString& part) {
  auto* box = find<QComboBox>(chooser);
  int row = chooser == "Device" ? box->findText(part, Qt::MatchEndsWith) : -1;  // "T4" is not the T4G
  if (row < 0) row = box->findText(part, Qt::MatchContains);
  if (row < 0) throw std::runtime_error("There is no choice like " + part.toStdString());
  while (box->currentIndex() != row) QTest::keyClick(box, box->currentIndex() < row ? Qt::Key_Down : Qt::Key_Up);
  settle();
}

void WindowDriver::clickTab(const QString& title, bool waits) {
  QTabBar* tabs = find<QTabWidget>("Views")->tabBar();
  clickAt(tabs, tabs->tabRect(static_cast<int>(m_window->viewNames().indexOf(title))).center());
  if (waits) settle();
}

void WindowDriver::clickSample(const QString& sample, const QString& scenario) {
  auto* tree = find<QTreeWidget>("Experiments");
  const auto clickItem = [&](QTreeWidgetItem* item) {
    tree->scrollToItem(item);
    clickAt(tree->viewport(), tree->visualItemRect(item).center());
    settle();
  };
  QTreeWidgetItem* group = tree->findItems(sample, Qt::MatchFixedString).at(0);
  if (!group->isExpanded()) clickItem(group);
  for (int i = 0; i < group->childCount(); ++i)
    if (group->child(i)->text(0) == scenario) return clickItem(group->child(i));
  throw std::runtime_error("There is no scenario " + scenario.toStdString());
}

void WindowDriver::openTogether(const std::vector<std::string>& paths) {
  QList<QUrl> urls;
  for (const std::string& path : paths) urls << QUrl::fromLocalFile(QString::fromStdString(path));
  QMimeData file;
  file.setUrls(urls);
  QDragEnterEvent enter({2, 2}, Qt::CopyAction, &file, Qt::LeftButton, {});
  QDropEvent drop({2, 2}, Qt::CopyAction, &file, Qt::LeftButton, {});
  QApplication::sendEvent(m_window.get(), &enter);
  QApplication::sendEvent(m_window.get(), &drop);
  settle();
}

void WindowDriver::run() {
  click("Run");
  settle();
}

void WindowDriver::sweep() {
  click("Sweep");
  settle();
}

void WindowDriver::drag(const QString& name, QPoint from, QPoint to) const {
  const QWidget* target = widget(name);
  QWindow* handle = target->window()->windowHandle();
  QTest::mousePress(handle, Qt::LeftButton, {}, target->mapTo(target->window(), from), 0);
  QTest::mouseMove(handle, target->mapTo(target->window(), to), 0);
  QTest::mouseRelease(handle, Qt::LeftButton, {}, target->mapTo(target->window(), to), 0);
}

void WindowDriver::answerFileDialog(const std::string& path, const std::function<void()>& action,
                                    const QString& filter) {
  QTimer typist;
  QObject::connect(&typist, &QTimer::timeout, [&] {
    auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
    if (dialog == nullptr || !dialog->isActiveWindow()) return;
    typist.stop();
    auto* kinds = dialog->findChild<QComboBox*>("fileTypeCombo");
    for (int row = 0; row < kinds->findText(filter, Qt::MatchContains); ++row) QTest::keyClick(kinds, Qt::Key_Down);
    auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
    name->setFocus();
    name->setCompleter(nullptr);  // its pop-up would take the keys
    QTest::keyClick(name, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(name, QString::fromStdString(path));
    QTest::keyClick(name, Qt::Key_Return);
  });
  typist.start(1);
  std::string stuck;
  QTimer watchdog;
  QObject::connect(&watchdog, &QTimer::timeout, [&] {
    QWidget* dialog = QApplication::activeModalWidget();
    if (dialog == nullptr) return;
    stuck = "This dialog stayed open: " + dialog->windowTitle().toStdString();
    dialog->close();
  });
  watchdog.start(20'000);
  action();
  if (!stuck.empty()) throw std::runtime_error(stuck);
  if (typist.isActive()) throw std::runtime_error("No file dialog opened.");
}

void WindowDriver::waitUntil(const std::function<bool()>& condition) {
  const QDeadlineTimer deadline(60'000);
  while (!condition()) {
    if (deadline.hasExpired()) throw std::runtime_error("The window did not get there within a minute.");
    QCoreApplication::processEvents();
    QThread::usleep(200);
  }
}

void WindowDriver::settle() {
  waitUntil([&] { return !bench().isBusy(); });
  window().settle();
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  QCoreApplication::processEvents();
}

}  // namespace launchlab::test
