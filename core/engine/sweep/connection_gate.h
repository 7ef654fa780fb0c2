#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "core/engine/run/executor.h"

namespace launchlab::engine {

/// Lets a few workers at a time connect to a host. By default sshd drops connections once ten are logging in, and a
/// sweep has two gates: one for its GPUs and one for its compilers.
class ConnectionGate {
 public:
  /// Waits its turn, unless the host is this machine. Throws an Interrupted after a stop.
  void pass(const std::string& host, const Control& control, const std::function<void()>& connect);

 private:
  std::mutex m_mutex;
  std::condition_variable_any m_freed;
  std::map<std::string, int> m_connecting;
};

}  // namespace launchlab::engine
