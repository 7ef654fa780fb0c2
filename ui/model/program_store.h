#pragma once

#include <deque>

#include "ui/model/lane.h"

namespace launchlab {

/// Recently compiled programs, so that an edit which needs no compiling is judged at once.
class ProgramStore {
 public:
  struct Entry {
    CompileRequest request;
    /// Null when there is no compiler, and `problem` then says so.
    std::shared_ptr<const Program> program;
    std::string problem;
  };

  explicit ProgramStore(std::function<void()> onCompiled) : m_onCompiled(std::move(onCompiled)) {}

  /// Null while it is being compiled in the background. Valid until control returns to the event loop.
  const Entry* find(const CompileRequest& request, bool mayCompile = true);

 private:
  std::function<void()> m_onCompiled;
  std::deque<Entry> m_entries;
  std::optional<CompileRequest> m_awaited;
  Lane m_lane;
};

}  // namespace launchlab
