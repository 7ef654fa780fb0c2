#pragma once

#include <QPoint>
#include <QString>
#include <QWidget>
#include <functional>
#include <memory>

#include "ui/main_window.h"
#include "ui/plots/chart.h"

namespace launchlab::test {

/// Works a real window with mouse and key events, finding widgets by their accessible names as a screen reader would.
class WindowDriver {
 public:
  /// Returns once it has looked for GPUs. With `resumes` it starts as the program does.
  explicit WindowDriver(bool resumes = false);

  MainWindow& window() { return *m_window; }
  Workbench& bench() { return m_window->bench(); }

  /// The visible widget whose accessible name is this, or starts with it when it ends in "*". Throws if none is.
  [[nodiscard]] QWidget* widget(const QString& name) const;
  template <class Widget>
  Widget* find(const QString& name) const {
    return qobject_cast<Widget*>(widget(name));
  }
  [[nodiscard]] bool shows(const QString& name) const;
  /// What a label, field, chooser or indicator says.
  [[nodiscard]] std::string text(const QString& name) const;

  void click(const QString& name, QPoint at = {}) const;
  /// Replaces a field's text, a key at a time.
  void type(const QString& name, const QString& keys);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void choose(const QString& chooser, const QString& part);
  void clickTab(const QString& title, bool waits = true);
  void clickSample(const QString& sample, const QString& scenario);
  /// As a file dropped on the window.
  void open(const std::string& path) { openTogether({path}); }
  void openTogether(const std::vector<std::string>& paths);
  void run();
  /// Presses Sweep, and waits for it to end.
  void sweep();
  /// Drags with the left button, between two places in a widget.
  void drag(const QString& name, QPoint from, QPoint to) const;
  /// Does `action`, and types `path` into the file dialog that it opens.
  static void answerFileDialog(const std::string& path, const std::function<void()>& action,
                               const QString& filter = {});

  /// Throws after a minute.
  static void waitUntil(const std::function<bool()>& condition);
  /// Waits for compiling, running and drawing to end.
  void settle();

 private:
  std::unique_ptr<MainWindow> m_window;
};

/// Throws if the chart has none of that name.
const Series& seriesNamed(const Chart& chart, const QString& name);

/// Call it once, before any window.
void startApplication();

}  // namespace launchlab::test
