#pragma once

#include "core/base/descriptor.h"
#include "core/program/confine/confined_run.h"

namespace launchlab::program {

/// The files that a command may reach, as a Landlock ruleset. It uses no right that Debian 12's kernel lacks, so that
/// a command is held in one way everywhere. The filter of system calls does the rest.
class FileRules {
 public:
  FileRules(const ConfinedCommand& command, const std::filesystem::path& executable);

  /// Less than 1, with the cause in errno, where the kernel has no Landlock.
  static int kernelVersion();

  /// Binds the calling process for good, and lets it see its own part of /proc. It only makes system calls.
  [[nodiscard]] bool enforce() const;

 private:
  void allow(const char* path, uint64_t rights) const;
  void allowMatches(const char* pattern, uint64_t rights) const;

  uint64_t m_handled = 0;
  Descriptor m_ruleset;
};

}  // namespace launchlab::program
