#pragma once

#include "core/experiment/data/file_layout.h"
#include "core/experiment/data/text_table.h"

namespace launchlab::experiment {

struct PlacedCell {
  std::string_view text;
  size_t line = 0;
  uint32_t column = 0;
  bool isQuoted = false;
};

/// One way to read a text file's lines.
struct TextReading {
  Dialect dialect;
  /// What it takes as data, row after row. An empty one is a missing value.
  std::vector<PlacedCell> cells;
  /// Rows and columns, or just the count where rows differ in length.
  Shape shape;
  /// The first of the cells that should be numbers and are not, and how many there are.
  PlacedCell firstFault;
  size_t faults = 0;
  /// Where the count may have gone wrong, as a sentence.
  std::string hint;
  /// Its header has a name for each column.
  bool hasHeader = false;
  /// Its header, empty cells or decimal commas show that no looser dialect is meant.
  bool provesSeparator = false;
  /// Other cells would give the count as well, or may be the ones that were asked for, as a complaint.
  std::string doubt;
};

/// Leaves out titles, headers, and columns of labels. The count that is needed decides about empty rows and columns,
/// and about those that may only number the rest. Throws an InputError when the columns that were asked for are not
/// there.
TextReading readTable(const TextLines& lines, const Dialect& dialect, const Destination& destination);

}  // namespace launchlab::experiment
