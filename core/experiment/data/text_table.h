#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Cuts a text file into cells. Everything here points into the text.
namespace launchlab::experiment {

struct TextLine {
  /// Without its comment.
  std::string_view text;
  /// From 1.
  size_t number = 0;
};

struct TextLines {
  /// None is blank, though one may hold only tabs.
  std::vector<TextLine> lines;
  /// The numbers of those that hold nothing, not even a comment.
  std::vector<size_t> emptyLines;
  /// From a first line such as "sep=;".
  std::string declaredSeparator;
  /// The last comment before the first line, which is where NumPy puts a header.
  TextLine heading;
};

TextLines splitLines(std::string_view text, uint64_t skip);

/// Turns lists as Python, NumPy, PyTorch and C print them into one line of numbers for each innermost list. The
/// numbers of the lines that they came from are kept. `storage` then holds the lines. Any other text is left alone.
void unwrapLists(TextLines& lines, std::string& storage);

struct Dialect {
  /// Any of them ends a cell. With none, a line is one cell.
  std::string separators;
  char decimal = '.';
};

struct Cell {
  std::string_view text;
  /// From 1, in bytes.
  uint32_t column = 0;
  bool isNumber = false;
  bool isQuoted = false;

  [[nodiscard]] bool isWord() const { return !isNumber && !text.empty(); }
};

struct Row {
  size_t line = 0;
  /// Up to the last that is not empty.
  std::vector<Cell> cells;
  /// With the empty ones at the end.
  size_t width = 0;

  [[nodiscard]] Cell at(size_t column) const { return column < cells.size() ? cells[column] : Cell{}; }
};

/// A run of spaces counts once, and not at all beside another separator.
Row splitRow(const TextLine& line, const Dialect& dialect);

}  // namespace launchlab::experiment
