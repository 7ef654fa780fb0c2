#pragma once

#include <linux/filter.h>

#include <array>

#include "core/program/confine/file_rules.h"

namespace launchlab::program {

/// Like Spawn, it copies none of this process's memory, and so is quick and safe from any thread. Unlike it, it can
/// confine the child before its first instruction, and hands on no descriptors but those named.
struct ProcessStart {
  struct Child {
    int id = -1;
    /// Readable once it has ended. Kernels before 5.3 have none.
    Descriptor ended;
    /// Readable while a system call of a confined one waits for an answer.
    Descriptor heldCalls;
  };

  std::filesystem::path executable;
  std::vector<std::string> words;
  /// All of them.
  std::vector<std::string> variables;
  std::filesystem::path folder;
  /// Standard input, output and error; -1 for closed.
  std::array<int, 3> streams{-1, -1, -1};
  /// Zero begins a new one.
  int group = 0;
  bool ignoresSignals = false;
  /// Both or neither.
  const FileRules* rules = nullptr;
  const std::vector<sock_filter>* filter = nullptr;
  /// For a confined one. The kernel counts all of the user's processes and threads, and exempts root.
  uint64_t mostTasks = UINT64_MAX;

  /// Throws an UnsupportedError.
  [[nodiscard]] Child start() const;
};

}  // namespace launchlab::program
