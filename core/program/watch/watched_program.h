#pragma once

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::program {

/// The user's program, with this process's input and output. While it runs, signals meant to end this process are
/// passed on to it instead. Make it before starting any thread.
class WatchedProgram {
 public:
  struct Ending {
    /// As a shell gives it.
    int exitStatus = 0;
    int signal = 0;
  };

  /// `variables` are NAME=VALUE. Throws an InputError when it cannot be started.
  WatchedProgram(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                 bool outputToStandardError);
  WatchedProgram(const WatchedProgram&) = delete;
  WatchedProgram& operator=(const WatchedProgram&) = delete;
  ~WatchedProgram();

  /// Nothing if it is still running after that long.
  std::optional<Ending> wait(std::chrono::milliseconds patience);

 private:
  sigset_t m_heard{};
  sigset_t m_before{};
  int m_pid = -1;
};

}  // namespace launchlab::program
