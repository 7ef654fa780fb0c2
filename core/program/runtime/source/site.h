#pragma once

#include <string>

#include "core/base/finding.h"
#include "core/engine/run/access_log.h"

namespace launchlab::runtime {

/// An instruction in the user's own host code. Sites last as long as the process, so pointers to them may be kept and
/// compared.
struct Site {
  /// Empty without debug information.
  engine::SourceLine place;
  uintptr_t address = 0;
  /// The function that it is written in.
  std::string function;

  /// "line 12", or "line 12 of util.cu" when `from` is in another file; "an unknown line" without a place.
  [[nodiscard]] std::string lineAsSeenFrom(const Site& from) const;
  /// Puts the finding on this line.
  [[nodiscard]] Finding cite(Finding finding) const;
};

}  // namespace launchlab::runtime
