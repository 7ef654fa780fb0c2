#pragma once

#include <linux/seccomp.h>

#include <span>

#include "core/base/descriptor.h"
#include "core/program/confine/call_filter.h"
#include "core/program/confine/process_group.h"

namespace launchlab::program {

/// Answers the system calls that the filter holds up. A path in the caller's memory can change after it was read, so
/// a call with one is either left to Landlock, or made here on the very file that was judged.
class CallReferee {
 public:
  CallReferee(const ConfinedCommand& command, const ProcessGroup& group);

  /// The group's `heldCalls()` must be readable.
  void answerNext();

  [[nodiscard]] const std::vector<std::string>& refusals() const { return m_refusals; }

 private:
  /// Zero or an errno; nothing lets the call go on.
  std::optional<int> answer(std::string_view call);
  /// For an openat that Landlock would refuse and that harms nobody; nothing for any other.
  [[nodiscard]] Descriptor openOnItsBehalf() const;
  int changeAttribute(std::string_view call);
  /// What the path names, if the command may write it; or else nothing, with the cause in errno.
  Descriptor openWritable(const PathArgument& argument, int flags);
  void announce(const PathArgument& argument);
  void noteRefusal(const std::string& what);

  [[nodiscard]] bool mayWrite(const std::filesystem::path& path) const;
  [[nodiscard]] size_t readMemory(uint64_t address, std::span<std::byte> bytes) const;
  [[nodiscard]] std::optional<std::string> pathIn(const PathArgument& argument) const;
  /// The link in /proc to where the path starts.
  [[nodiscard]] std::filesystem::path startOf(const PathArgument& argument) const;

  const ConfinedCommand& m_command;
  const ProcessGroup& m_group;
  std::vector<std::filesystem::path> m_writable;
  std::vector<std::string> m_refusals;
  seccomp_notif m_held{};
};

}  // namespace launchlab::program
