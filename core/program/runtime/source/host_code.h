#pragma once

#include <deque>
#include <unordered_map>

#include "core/program/runtime/context.h"
#include "core/program/runtime/source/debug_info.h"

namespace launchlab::runtime {

/// It is the system's, the compiler's or CUDA's.
bool isToolsFile(std::string_view file);

/// Finds the user's own line on this thread's stack.
class HostCode : public Part {
 public:
  explicit HostCode(Context& context) : m_userFiles(context.settings.userFiles) {}

  /// For a call that returns to this address, and that has not returned yet.
  const Site& callerOf(const void* returnAddress);
  /// Also from a signal's handler. `callersUp` passes over that many of the user's own functions.
  const Site& current(int callersUp = 0);
  [[nodiscard]] const std::vector<Dwarf_Die>& scopesOf(const Site& site) { return m_scopes[&site]; }

 private:
  struct Frame {
    std::string function;
    /// Null unless it is in one of the user's files.
    const Site* site = nullptr;
  };

  const std::vector<Frame>& framesAt(uintptr_t address);
  /// `callee` is the function of the frame before, and becomes that of the last one looked at.
  const Site* firstOwn(uintptr_t address, std::string_view& callee, int& callersUp);
  /// As the user's files are named; empty for any other.
  const std::string& ownFile(const std::string& file);

  const std::vector<std::string>& m_userFiles;
  DebugInfo m_debugInfo;
  std::unordered_map<uintptr_t, std::vector<Frame>> m_frames;
  std::unordered_map<std::string, std::string> m_ownFiles;
  std::deque<Site> m_sites;
  std::unordered_map<const Site*, std::vector<Dwarf_Die>> m_scopes;
  Site m_unknown;
};

}  // namespace launchlab::runtime
