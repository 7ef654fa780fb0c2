#pragma once

#include <functional>
#include <string>
#include <thread>

namespace launchlab::cuda {

/// Holds a compile to its limits on time and memory for as long as it lives.
class CompileClock {
 public:
  explicit CompileClock(const std::string& file);

  /// A compiler cannot be interrupted, so `giveUp` is called on another thread, and must end the
  /// process. Until one is set, nothing is watched.
  static void onOverrun(std::function<void(const std::string& message)> giveUp);

 private:
  std::jthread m_watcher;
};

}  // namespace launchlab::cuda
