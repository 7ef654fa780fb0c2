#pragma once

#include <QDockWidget>
#include <QVariantMap>

class QMainWindow;
class QMenu;
class QSettings;

namespace launchlab {

class LaunchPane;

/// Docks the panes around the views, and gives each the room that the view in front leaves it.
class Panes : public QObject {
 public:
  Panes(QMainWindow& window, QWidget* library, LaunchPane* launch, QWidget* code, QWidget* verdict);
  ~Panes() override;

  /// What decides which panes matter.
  struct Scene {
    QString view;
    bool isPresenting = false;
    /// False while a trace's row has no launch.
    bool hasExperiment = true;

    bool operator==(const Scene&) const = default;
  };
  [[nodiscard]] const Scene& scene() const { return m_scene; }
  void suit(const Scene& scene);
  /// After a change to the size of the text.
  void shareRoom();

  void addActionsTo(QMenu* menu);
  void store(QSettings& settings) const;
  void restore(const QSettings& settings);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] QList<QDockWidget*> all() const { return {m_library, m_launch, m_code, m_verdict}; }
  [[nodiscard]] bool isWide() const;
  [[nodiscard]] bool codeIsUnderLaunch() const;
  /// Names the set of panes that show, since each set has sizes of its own.
  [[nodiscard]] QString nameOfSet() const;
  [[nodiscard]] QList<QSize> usualSizes() const;
  void dockAsUsual();
  void showWhatMatters();
  void reset();

  QMainWindow& m_window;
  LaunchPane* m_controls;
  QDockWidget* m_library;
  QDockWidget* m_launch;
  QDockWidget* m_code;
  QDockWidget* m_verdict;
  Scene m_scene;
  /// What the user has done: the names of closed panes, and sizes by nameOfSet.
  QStringList m_putAway;
  QVariantMap m_sizes;
  bool m_wasMoved = false;
  bool m_isDocking = false;
  bool m_isDockedWide = false;
};

}  // namespace launchlab
