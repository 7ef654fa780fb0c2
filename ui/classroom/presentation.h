#pragma once

#include <QObject>
#include <QPointer>
#include <QSize>

class QDockWidget;

namespace launchlab {

class MainWindow;
class StoryPlayer;

/// The window as a projector shows it: full screen, in large type, with the story along the top.
class Presentation : public QObject {
 public:
  Presentation(MainWindow& window, StoryPlayer& player);
  ~Presentation() override;

  [[nodiscard]] bool isOn() const { return m_on; }
  /// Without `fillsScreen` the window keeps its size.
  void start(bool fillsScreen);
  /// Puts back the size, the text zoom and the panels.
  void end();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void fitWindow();
  void showBanner();
  void shareHeight();

  MainWindow& m_window;
  StoryPlayer& m_player;
  QDockWidget* m_banner;
  bool m_on = false;
  QSize m_fittedTo;

  int m_zoomBefore = 0;
  QByteArray m_geometryBefore;
  QList<QPointer<QWidget>> m_putAway;
};

}  // namespace launchlab
