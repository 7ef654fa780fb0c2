#pragma once

#include <set>

#include "core/base/process.h"
#include "core/engine/run/executor.h"
#include "core/engine/worker/protocol.h"

namespace launchlab::engine {

/// One worker process, here or on another host, that has said hello. After any exception it is of no more use.
class Connection {
 public:
  /// `host` is empty for this machine.
  Connection(std::string host, const std::vector<std::string>& command, const Control& control);

  /// An idle worker says nothing, so anything to read means that it has gone.
  [[nodiscard]] bool isAlive() const { return !m_process->channel().waitReadable(0); }
  /// Returns the reply. The timeout holds while kernels run; zero means none.
  Message ask(Message request, const Control& control, double timeoutSeconds);

  /// The hashes of the data files that the process holds.
  std::set<std::string> filesSent;

 private:
  void startProcess(const std::vector<std::string>& command);
  void skipToHello(const Control& control);
  void requireSameProtocol(const Wire& hello) const;
  void requireLiveLink(const Progress& during, const Control& control);
  [[noreturn]] void throwNotStarted();
  [[noreturn]] void throwLost(const Progress& during, const std::string& ending);

  std::string m_host;
  std::unique_ptr<ChildProcess> m_process;
};

}  // namespace launchlab::engine
