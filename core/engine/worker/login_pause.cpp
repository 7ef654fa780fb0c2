#include "core/engine/worker/login_pause.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace launchlab::engine {
namespace {

constexpr std::chrono::milliseconds shortestPause{500};
constexpr std::chrono::milliseconds longestPause{4000};

}  // namespace

void LoginPause::noteLoss() {
  m_pause = std::clamp(2 * m_pause, shortestPause, longestPause);
  m_lostAt = std::chrono::steady_clock::now();
}

void LoginPause::wait(const Control& control) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, control.stop, m_lostAt + m_pause, [] { return false; });
  if (control.stop.stop_requested()) throw Interrupted(false, {"Connecting"});
}

}  // namespace launchlab::engine
