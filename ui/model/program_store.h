#pragma once

#include <deque>

#include "ui/model/work_queue.h"

namespace launchlab {

/// Recently compiled programs, so that an edit which needs no compiling is checked at once.
class ProgramStore {
 public:
  struct Entry {
    /// A device on the host whose compiler made it; one with no name stands for this machine.
    cuda::Device place;
    cuda::CompileRequest request;
    /// Null when no compiler could be reached, and `problem` then says so.
    std::shared_ptr<const cuda::Program> program;
    std::string problem;
  };

  explicit ProgramStore(std::function<void()> onCompiled) : m_onCompiled(std::move(onCompiled)) {}

  /// Null until it has been compiled. Valid until control returns to the event loop.
  [[nodiscard]] const Entry* find(const cuda::Device& device, const cuda::CompileRequest& request) const;
  /// In the background, unless that is already under way.
  void compile(const cuda::Device& device, const cuda::CompileRequest& request);
  /// Lets what a lost connection left uncompiled be tried again. False when there was nothing.
  bool forgetRemoteFailures();

 private:
  struct Compiler {
    std::optional<Entry> awaited;
    WorkQueue queue;
  };

  std::function<void()> m_onCompiled;
  std::deque<Entry> m_entries;
  /// Apart, so that a slow link never holds up this machine's compiling.
  Compiler m_local;
  Compiler m_remote;
};

}  // namespace launchlab
