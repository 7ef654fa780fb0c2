#include "core/program/runtime/source/site.h"

#include <fmt/core.h>

#include <filesystem>

namespace launchlab::runtime {

std::string Site::lineAsSeenFrom(const Site& from) const {
  if (place.line == 0) return "an unknown line";
  if (place.file == from.place.file) return fmt::format("line {}", place.line);
  return fmt::format("line {} of {}", place.line, std::filesystem::path(place.file).filename().string());
}

Finding Site::cite(Finding finding) const {
  finding.file = place.file;
  if (place.line != 0) finding.line = place.line;
  return finding;
}

}  // namespace launchlab::runtime
