#pragma once

#include <string>
#include <string_view>

namespace launchlab::report {

/// Valid UTF-8 whose only control characters are tab and line feed. Anything else becomes U+FFFD, or a line feed.
std::string printable(std::string_view bytes);

/// Printable, and safe both between tags and in a quoted attribute.
std::string htmlEscaped(std::string_view bytes);
/// Printable, on one line, and free of markup anywhere after a line's start.
std::string markdownEscaped(std::string_view bytes);
/// A Markdown code block whose fence is longer than any run of backticks in it.
std::string fenced(std::string_view bytes, std::string_view language);

}  // namespace launchlab::report
