#include "core/engine/sweep/connection_gate.h"

namespace launchlab::engine {

void ConnectionGate::pass(const std::string& host, const Control& control, const std::function<void()>& connect) {
  constexpr int mostAtOnce = 4;
  if (host.empty()) return connect();
  {
    std::unique_lock lock(m_mutex);
    if (!m_freed.wait(lock, control.stop, [&] { return m_connecting[host] < mostAtOnce; }))
      throw Interrupted(false, {});
    ++m_connecting[host];
  }
  const auto leave = [&] {
    const std::lock_guard lock(m_mutex);
    --m_connecting[host];
    m_freed.notify_all();
  };
  try {
    connect();
  } catch (...) {
    leave();
    throw;
  }
  leave();
}

}  // namespace launchlab::engine
