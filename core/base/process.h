#pragma once

#include <string>
#include <vector>

#include "core/base/descriptor.h"

namespace launchlab {

/// A program whose standard input and output are both `channel()`. It is killed when this is destroyed.
class ChildProcess {
 public:
  explicit ChildProcess(const std::vector<std::string>& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] const Descriptor& channel() const { return m_channel; }

  /// Ends it, and says how it ended: "exit status 1", "Segmentation fault".
  std::string end();

 private:
  Descriptor m_channel;
  int m_pid = -1;
};

/// Replaces this process. Returns only by throwing.
[[noreturn]] void becomeProgram(const std::vector<std::string>& command);

}  // namespace launchlab
