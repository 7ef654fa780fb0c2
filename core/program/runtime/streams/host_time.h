#pragma once

#include <chrono>

namespace launchlab::runtime {

/// How long a thread has worked or slept since this was made on it. Waiting for a busy processor does not count.
class HostTime {
 public:
  using Clock = std::chrono::steady_clock;

  HostTime();
  [[nodiscard]] Clock::duration spent() const;

 private:
  Clock::time_point m_wall = Clock::now();
  Clock::duration m_processor;
  long m_sleeps;
};

}  // namespace launchlab::runtime
