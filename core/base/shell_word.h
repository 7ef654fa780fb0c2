#pragma once

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::inline base {

/// As one word of a shell's command, in quotes if it needs them.
inline std::string asShellWord(std::string_view text) {
  const auto isPlain = [](char letter) { return isNameLetter(letter) || contains("-./", {&letter, 1}); };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) return std::string(text);
  return "'" + replacedAll(text, "'", "'\\''") + "'";
}

}  // namespace launchlab::inline base
