#pragma once

#include <string>
#include <string_view>

namespace launchlab::cuda::source {

/// A source file as the compiler should see it: text with the same lines, and with plain spaces for those that a web
/// page or a word processor puts between tokens.
std::string cleanSource(std::string_view bytes);

/// Blanks each backslash that is only the second byte of a Shift-JIS or GBK character, and would swallow the next line,
/// a quote or a letter.
std::string withoutHalfCharacters(std::string bytes);

}  // namespace launchlab::cuda::source
