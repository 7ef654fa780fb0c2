#pragma once

#include <span>
#include <string>

namespace launchlab::sim::ptx {

/// Joins separately compiled files into one text for the simulator. Private names that clash are changed, source files
/// are numbered afresh, and debug sections are left out. Nothing checks that every name is defined.
std::string link(std::span<const std::string> files);

}  // namespace launchlab::sim::ptx
