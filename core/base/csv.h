#pragma once

#include <string>
#include <string_view>

namespace launchlab {

/// A quoted cell. Text that starts like a formula gets an apostrophe, or a spreadsheet would run it.
inline std::string csvText(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace launchlab
