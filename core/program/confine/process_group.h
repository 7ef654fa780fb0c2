#pragma once

#include "core/program/confine/process_start.h"

namespace launchlab::program {

/// A command and all that it starts. None of them outlives this, or launchlab.
class ProcessGroup {
 public:
  explicit ProcessGroup(ProcessStart command);
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup() { end(); }

  [[nodiscard]] int firstEnded() const { return m_first.ended.get(); }
  [[nodiscard]] int heldCalls() const { return m_first.heldCalls.get(); }

  [[nodiscard]] bool hasFirstEnded() const;
  [[nodiscard]] std::vector<int> members() const;
  /// Whether a process, a thread or a group, as kill() takes them, is all the command's own.
  [[nodiscard]] bool covers(int target) const;

  /// Kills what is left, waits for it, and gives the first process's status as waitpid() does.
  int end();

 private:
  /// Leads the group, and kills it when the lifeline closes, however launchlab ends.
  ProcessStart::Child m_keeper;
  Descriptor m_lifeline;
  ProcessStart::Child m_first;
  /// Landlock's rules for the process's part of /proc hold only while the kernel keeps these same entries.
  Descriptor m_procEntries;
};

struct Pipe {
  /// Throws an UnsupportedError.
  Pipe();

  Descriptor reader;
  Descriptor writer;
};

}  // namespace launchlab::program
