#pragma once

#include <chrono>

#include "core/engine/run/executor.h"

namespace launchlab::engine {

/// Spaces out the logins to a host whose worker keeps being lost. That gives a network time to come back, and sshd
/// may lock out a client that fails many times in a few seconds.
class LoginPause {
 public:
  void noteLoss();
  /// The worker has done real work, so the next loss counts as a first one.
  void noteSuccess() { m_pause = {}; }
  /// Returns once the pause after the last loss is over. Throws an Interrupted after a stop.
  void wait(const Control& control) const;

  /// It doubles with each loss in a row, up to a few seconds.
  [[nodiscard]] std::chrono::milliseconds length() const { return m_pause; }

 private:
  std::chrono::milliseconds m_pause{};
  std::chrono::steady_clock::time_point m_lostAt;
};

}  // namespace launchlab::engine
