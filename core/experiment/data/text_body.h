#pragma once

#include <span>

#include "core/experiment/data/file_layout.h"
#include "core/experiment/data/text_table.h"

namespace launchlab::experiment {

/// From 0, in order.
using Columns = std::vector<size_t>;
using Rows = std::span<const Row* const>;

/// A text file's rows of data, told from the titles, headers, labels and remarks around them.
class TableBody {
 public:
  TableBody(const TextLines& lines, const Dialect& dialect, const Destination& destination);
  TableBody(const TableBody&) = delete;
  TableBody& operator=(const TableBody&) = delete;

  /// With those that hold no value, such as ",,,", or without.
  [[nodiscard]] Rows rows(bool withBlank = false) const { return withBlank || keepsGaps() ? m_withBlank : m_filled; }
  /// Whether it is one column, with rows that stand for empty lines.
  [[nodiscard]] bool hasEmptyLines() const { return m_hasEmptyLines; }
  /// The first of them between two values, or 0. Double spacing does not count.
  [[nodiscard]] size_t firstGap() const { return m_firstGap; }
  /// Under a header they are missing values, whatever the count.
  [[nodiscard]] bool keepsGaps() const { return m_firstGap != 0 && !m_above.empty(); }
  /// The last row above the data, or null.
  [[nodiscard]] const Row* header() const { return m_above.empty() ? nullptr : &m_above.back(); }
  /// Whether that has a name for each column.
  [[nodiscard]] bool hasHeader() const;
  /// One for each column, which may be empty.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::string> namesIn(const Row& row) const;
  /// Why a column cannot be picked from these rows, as a complaint. Empty when it can.
  [[nodiscard]] std::string unevenness(Rows rows, bool isSpaced) const;
  [[nodiscard]] size_t labelCount() const { return m_labels.size(); }
  /// All but the labels. `withBlank` adds the empty ones that have a name or lie between others.
  [[nodiscard]] Columns dataColumns(Rows rows, bool withBlank) const;

 private:
  void leaveOutText();
  void listRows();
  void addEmptyLines(const TextLines& lines);
  [[nodiscard]] bool isOneColumn() const;
  [[nodiscard]] const Row& namingRow() const;
  [[nodiscard]] bool hasRowNames(const Row& header) const;
  [[nodiscard]] bool mayName(const Row& header) const;
  [[nodiscard]] const Row* longRow(Rows rows, const Row& header) const;
  [[nodiscard]] bool isBlank(const Row& row) const;
  [[nodiscard]] bool isLabel(const Cell& cell, size_t column, size_t rows) const;
  [[nodiscard]] bool topRowIsHeader() const;

  const Destination& m_destination;
  /// From a comment.
  Row m_heading;
  std::vector<Row> m_above;
  std::vector<Row> m_rows;
  std::vector<const Row*> m_filled;
  std::vector<const Row*> m_withBlank;
  Columns m_labels;
  size_t m_width = 0;
  bool m_hasEmptyLines = false;
  size_t m_firstGap = 0;
};

/// The texts of its cells that are numbers.
std::vector<std::string_view> numberTexts(const Row& row);
/// Whether any of them is more than digits.
bool hasFraction(const Row* row);
/// 0, 1, 2, … or 1, 2, 3, …
bool countsUp(const std::vector<std::string_view>& texts);
bool isRowNumbers(Rows rows, size_t column);

}  // namespace launchlab::experiment
