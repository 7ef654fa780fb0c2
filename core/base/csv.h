#pragma once

#include "core/base/text.h"

namespace launchlab::inline base {

/// A quoted cell. Text that starts like a formula gets an apostrophe, or a spreadsheet would run it.
inline std::string csvText(std::string_view text) {
  return (text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"") + replacedAll(text, "\"", "\"\"") + '"';
}

}  // namespace launchlab::inline base
