#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/engine/run/access_log.h"

namespace launchlab::program {

/// Finds where the user's own code made a call, with addr2line.
class CallSites {
 public:
  /// `callers` is as in a recording's events. The file is empty without debug information or addr2line.
  const engine::SourceLine& find(const std::string& callers, const std::string& kernel);

 private:
  std::map<std::string, engine::SourceLine> m_known;
};

}  // namespace launchlab::program
