#pragma once

#include <QTimer>
#include <functional>

namespace launchlab {

/// Does its action once, a while after start(). Starting it again puts that off.
class Delay : public QTimer {
 public:
  Delay(int milliseconds, std::function<void()> action) {
    setSingleShot(true);
    setInterval(milliseconds);
    callOnTimeout(this, std::move(action));
  }

  void startUnlessActive() {
    if (!isActive()) start();
  }
};

}  // namespace launchlab
