#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchlab::report {

inline constexpr size_t pageWidth = 100;

/// In characters, not bytes.
size_t widthOf(std::string_view text);

/// Whole lines that fit the page. It keeps "a = 1" and "12 µs" whole. Lines after the first have `hanging` more spaces.
std::string wrapped(std::string_view text, size_t indent = 0, size_t hanging = 0);

/// A table whose first columns, which hold numbers, are flush right. Every row has as many cells as the first.
std::string alignedColumns(const std::vector<std::vector<std::string>>& rows, size_t numberColumns);

}  // namespace launchlab::report
