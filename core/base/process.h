#pragma once

#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/descriptor.h"

namespace launchlab::inline base {

struct Spawn {
  /// NAME=VALUE, in place of those inherited.
  std::vector<std::string> variables;
  /// Each first descriptor becomes the second.
  std::vector<std::pair<int, int>> redirections;
  /// Nothing for those that this thread blocks.
  std::optional<sigset_t> blockedSignals;
  bool ownSession = false;

  /// The process's id; or -1, with the cause in errno.
  [[nodiscard]] int start(const std::vector<std::string>& command) const;
};

/// A program whose standard input and output are both `channel()`. It is killed when this is destroyed.
class ChildProcess {
 public:
  /// A relay, such as ssh, stands for a program elsewhere. It has no terminal to ask questions on, its standard error
  /// is kept, and it gets a moment to end that program before it is killed.
  enum class Kind : uint8_t { Plain, Relay };

  explicit ChildProcess(const std::vector<std::string>& command, Kind kind = Kind::Plain);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] const Descriptor& channel() const { return m_channel; }

  /// Ends it, and says how it ended: "exit status 1", "Segmentation fault". A relay gets `patience` to end by itself.
  std::string end(std::chrono::milliseconds patience = std::chrono::milliseconds(100));
  /// The last of what a relay wrote to standard error.
  [[nodiscard]] std::string errors() const;

 private:
  Descriptor m_channel;
  Descriptor m_errors;
  int m_pid = -1;
};

/// Replaces this process. Returns only by throwing.
[[noreturn]] void becomeProgram(const std::vector<std::string>& command);

}  // namespace launchlab::inline base
