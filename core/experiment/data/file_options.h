#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/element_type.h"

namespace launchlab::experiment {

/// Settles what a data file leaves open. Whatever is not set is worked out from the file.
struct FileOptions {
  /// "." or ",".
  std::string decimal;
  std::string separator;
  /// Lines of text, or bytes of a raw file, to leave out at the start.
  std::optional<uint64_t> skip;
  /// By name, or by number from 1.
  std::vector<std::string> columns;
  /// Which one of a .npz.
  std::string array;
  /// What a raw file holds, when that is not the buffer's type.
  std::optional<ElementType> stored;
  bool bigEndian = false;
  /// True reverses the file's axes, and false takes its values as they come, whatever its shape.
  std::optional<bool> transpose;

  bool operator==(const FileOptions&) const = default;
};

}  // namespace launchlab::experiment
