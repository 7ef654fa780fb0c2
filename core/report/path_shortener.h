#pragma once

#include "core/report/report.h"

namespace launchlab::report {

/// Makes the paths in a text relative to a report's own folders, and writes a home folder as "~".
class PathShortener {
 public:
  explicit PathShortener(const Report& report);
  std::string operator()(std::string_view text) const;

 private:
  void add(const std::filesystem::path& folder, bool isHome);

  /// Each prefix and what replaces it, longest first.
  std::vector<std::pair<std::string, std::string>> m_prefixes;
};

}  // namespace launchlab::report
