#include "core/experiment/data/text_body.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/data/number_text.h"

namespace launchlab::experiment {
namespace {

bool hasNumber(const Row& row) { return std::ranges::any_of(row.cells, &Cell::isNumber); }

Columns wordsIn(const Row& row) {
  Columns columns;
  for (size_t i = 0; i < row.cells.size(); ++i)
    if (row.cells[i].isWord()) columns.push_back(i);
  return columns;
}

/// The columns that hold words in most rows of data.
Columns labelColumns(const std::vector<Row>& rows) {
  std::map<Columns, size_t> counts;
  for (const Row& row : rows)
    if (hasNumber(row)) ++counts[wordsIn(row)];
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most != counts.end() ? most->first : Columns{};
}

bool hasSameCells(const Row& a, const Row& b) {
  return std::ranges::equal(a.cells, b.cells, {}, &Cell::text, &Cell::text);
}

bool isBareInteger(const Cell& cell) { return parseNumber<int64_t>(cell.text).has_value(); }

/// Empty cells at its end may be columns or not.
bool hasWidth(const Row& row, size_t width) { return row.cells.size() <= width && width <= row.width; }

/// The first with the commonest number of cells. The header's number breaks a tie.
const Row& usualRow(Rows rows, const Row& header) {
  std::map<size_t, size_t> votes{{header.cells.size(), 1}};
  for (const Row* row : rows) votes[row->cells.size()] += 2;
  return **std::ranges::max_element(rows, {}, [&](const Row* row) { return votes[row->cells.size()]; });
}

std::string widthsOf(const Row& odd, const Row& usual) {
  return fmt::format("line {} has {}, but line {} has {}, so its columns cannot be told.", odd.line,
                     counted(odd.cells.size(), "cell"), usual.line, usual.cells.size());
}

}  // namespace

std::vector<std::string_view> numberTexts(const Row& row) {
  std::vector<std::string_view> texts;
  for (const Cell& cell : row.cells)
    if (cell.isNumber) texts.push_back(cell.text);
  return texts;
}

bool hasFraction(const Row* row) {
  return std::ranges::any_of(row->cells, [](const Cell& cell) { return cell.isNumber && !isBareInteger(cell); });
}

bool countsUp(const std::vector<std::string_view>& texts) {
  const int64_t first = texts.empty() ? -1 : parseNumber<int64_t>(texts[0]).value_or(-1);
  if (first != 0 && first != 1) return false;
  for (size_t i = 0; i < texts.size(); ++i)
    if (parseNumber<int64_t>(texts[i]) != first + static_cast<int64_t>(i)) return false;
  return true;
}

bool isRowNumbers(Rows rows, size_t column) {
  std::vector<std::string_view> texts;
  for (const Row* row : rows) texts.push_back(row->at(column).text);
  return rows.size() > 1 && countsUp(texts);
}

TableBody::TableBody(const TextLines& lines, const Dialect& dialect, const Destination& destination)
    : m_destination(destination), m_heading(splitRow(lines.heading, dialect)) {
  for (const TextLine& line : lines.lines)
    if (Row row = splitRow(line, dialect); row.width != 0) m_rows.push_back(std::move(row));
  m_labels = labelColumns(m_rows);
  leaveOutText();
  listRows();
  if (topRowIsHeader()) {
    m_above.push_back(*m_filled[0]);
    m_rows.erase(m_rows.begin(), m_rows.begin() + (m_filled[0] - m_rows.data()) + 1);
    listRows();
  }
  if (!lines.emptyLines.empty() && isOneColumn()) addEmptyLines(lines);
}

/// "7,5" and "1 200" may be two, unless a header or an option says otherwise.
bool TableBody::isOneColumn() const {
  const bool isSettled = hasHeader() || !m_destination.options.decimal.empty();
  return !m_filled.empty() && std::ranges::all_of(m_rows, [&](const Row& row) {
    return row.width == 1 && (isSettled || row.at(0).text.find_first_of(", ") == notFound);
  });
}

/// A spreadsheet writes an empty cell of a single column as an empty line.
void TableBody::addEmptyLines(const TextLines& lines) {
  const auto isData = [&](size_t line) { return std::ranges::binary_search(m_rows, line, {}, &Row::line); };
  std::vector<size_t> empty;
  std::set<size_t> spacedLines;
  for (const size_t line : lines.emptyLines) {
    const auto next = std::ranges::lower_bound(lines.lines, line, {}, &TextLine::number);
    if (next == lines.lines.begin() || next == lines.lines.end() || !isData(next->number)) continue;
    if (!isData(next[-1].number) && next->number != m_rows[0].line) continue;  // after a repeated header
    empty.push_back(line);
    spacedLines.insert(next->number);
  }
  const size_t spaces = m_rows.size() - (m_above.empty() ? 1 : 0);
  const bool isDoubleSpaced = spaces > 1 && spacedLines.size() == spaces;
  if (empty.empty() || (isDoubleSpaced && m_filled.size() != m_rows.size())) return;
  if (const auto gap = std::ranges::upper_bound(empty, m_rows[0].line); gap != empty.end() && !isDoubleSpaced)
    m_firstGap = *gap;
  m_hasEmptyLines = true;
  for (const size_t line : empty) m_rows.push_back({.line = line, .width = 1});
  std::ranges::sort(m_rows, {}, &Row::line);
  listRows();
}

/// Titles and headers above the data, the header where it repeats, and remarks below.
void TableBody::leaveOutText() {
  auto first = std::ranges::find_if(
      m_rows, [&](const Row& row) { return hasNumber(row) && std::ranges::includes(m_labels, wordsIn(row)); });
  if (first == m_rows.end()) return;
  const bool isOneColumn = first->cells.size() == 1;
  while (first != m_rows.begin() && isBlank(first[-1])) --first;
  m_above.assign(m_rows.begin(), first);
  m_rows.erase(m_rows.begin(), first);
  if (!m_above.empty()) std::erase_if(m_rows, [&](const Row& row) { return hasSameCells(row, m_above.back()); });
  const auto isRemark = [&](const Row& row) {
    return !isBlank(row) && (!isOneColumn || row.cells.size() > 1 || contains(row.cells[0].text, " "));
  };
  const auto end = std::ranges::find_if(std::views::reverse(m_rows), hasNumber).base();
  m_rows.erase(std::remove_if(end, m_rows.end(), isRemark), m_rows.end());
}

void TableBody::listRows() {
  m_filled.clear();
  m_withBlank.clear();
  m_width = 0;
  for (const Row& row : m_rows) {
    m_withBlank.push_back(&row);
    if (!isBlank(row)) m_filled.push_back(&row);
    m_width = std::max(m_width, row.cells.size());
  }
  // The last column may have a name and no values.
  if (!m_above.empty() && !m_filled.empty() && m_above.back().width == m_filled[0]->width)
    m_width = std::max(m_width, m_above.back().cells.size());
}

bool TableBody::isBlank(const Row& row) const {
  return !hasNumber(row) && std::ranges::includes(m_labels, wordsIn(row));
}

/// A header may be made of numbers, as pandas writes one for columns that have no names.
bool TableBody::topRowIsHeader() const {
  if (m_filled.size() < 2 || m_destination.options.skip || hasHeader()) return false;
  const Row& top = *m_filled[0];
  const Rows below = rows().subspan(1);
  for (const std::string& asked : m_destination.options.columns)
    if (const size_t number = parseNumber<size_t>(asked).value_or(0); number == 0 || number > m_width)
      if (std::ranges::count(top.cells, asked, &Cell::text) != 0) return true;
  const std::vector<std::string_view> numbers = numberTexts(top);
  if (top.cells[0].text.empty() && numbers.size() + 1 == m_width && !below[0]->cells[0].text.empty())
    return countsUp(numbers) || isRowNumbers(below, 0);
  return numbers.size() > 2 && countsUp(numbers) && numbers[0] == "0" &&
         std::ranges::none_of(below, [](const Row* row) { return std::ranges::any_of(row->cells, isBareInteger); });
}

/// "t,x" above "7,5" is no sign of a single column.
bool TableBody::hasHeader() const {
  if (m_above.empty() || m_filled.empty() || m_above.back().cells.size() != m_width) return false;
  const std::string_view marks = contains(m_filled[0]->cells[0].text, " ") ? ", " : ",";
  return m_width > 1 || m_above.back().cells[0].text.find_first_of(marks) == notFound;
}

/// Of several rows above the data, the one that names a column which is wanted.
const Row& TableBody::namingRow() const {
  const std::vector<std::string>& asked = m_destination.options.columns;
  const std::string& field = m_destination.type.fields[0].name;
  const std::string wanted = lowerCase(asked.empty() ? field.substr(field.empty() ? 0 : 1) : asked[0]);
  const auto isWanted = [&](const Cell& cell) { return !wanted.empty() && lowerCase(cell.text) == wanted; };
  for (const Row& row : m_above)
    if (row.cells.size() == m_width && std::ranges::any_of(row.cells, isWanted)) return row;
  return m_above.empty() ? m_heading : m_above.back();
}

std::vector<std::string> TableBody::names() const { return namesIn(namingRow()); }

std::vector<std::string> TableBody::namesIn(const Row& row) const {
  std::vector<std::string> found(m_width);
  if (row.cells.size() != m_width && !mayName(row)) return found;
  const size_t first = hasRowNames(row) ? 1 : 0;
  for (size_t i = 0; i < row.cells.size(); ++i) found[first + i] = row.cells[i].text;
  return found;
}

/// R leaves the column of row names without a name, so every row is one cell wider than the header.
bool TableBody::hasRowNames(const Row& header) const {
  if (header.cells.size() + 1 != m_width) return false;
  const auto isFull = [&](const Row* row) { return row->cells.size() == m_width && row->width > header.width; };
  const auto isAlike = [&](const Row* row) { return row->width == m_filled[0]->width && row->width > header.width; };
  return std::ranges::all_of(m_filled, isFull) || std::ranges::all_of(m_filled, isAlike);
}

/// Unlike a title, it is as wide as some row, with or without a row name.
bool TableBody::mayName(const Row& header) const {
  return !header.cells.empty() && header.cells.size() <= m_width && std::ranges::any_of(m_filled, [&](const Row* row) {
    return hasWidth(*row, header.width) || hasWidth(*row, header.width + 1);
  });
}

const Row* TableBody::longRow(Rows rows, const Row& header) const {
  if (!mayName(header) || hasRowNames(header)) return nullptr;
  // A first row with one word too many passes for a second header.
  for (const Row& row : m_above)
    if (row.line > header.line && row.cells.size() > header.width && hasNumber(row) &&
        row.cells[0].isNumber == m_filled[0]->cells[0].isNumber)
      return &row;
  const Row* longest = *std::ranges::max_element(rows, {}, [](const Row* row) { return row->cells.size(); });
  return longest->cells.size() > header.width ? longest : nullptr;
}

std::string TableBody::unevenness(Rows rows, bool isSpaced) const {
  if (rows.empty()) return {};
  const Row& header = namingRow();
  const Row& usual = usualRow(rows, header);
  for (const Row* row : rows)
    if (isSpaced && m_width > 1 && row->cells.size() != usual.cells.size())
      return widthsOf(*row, usual) + " Write nan for a missing value, and quotes around text that holds a space.";
  const Row* row = longRow(rows, header);
  return row != nullptr ? widthsOf(*row, header) + " Put quotes around text that holds a separator." : "";
}

/// Something made of digits and marks alone is a number in another dialect, and never a label. Dates are.
bool TableBody::isLabel(const Cell& cell, size_t column, size_t rows) const {
  if (!std::ranges::binary_search(m_labels, column) || (rows == 1 && column != 0)) return false;
  if (cell.text.find_first_not_of("0123456789,.;| \t'\"%$()eE+") == notFound) return false;
  const size_t mark = cell.text.find_first_of(",;| \t%");
  // "10 mg" is one too, unless a decimal comma may have cut it from "2,10 mg".
  if (mark != notFound && cell.text[mark] == ' ' && (cell.isQuoted || (column == 0 && hasHeader()))) return true;
  return !parseWrittenNumber(cell.text.substr(0, mark), '.');
}

Columns TableBody::dataColumns(Rows rows, bool withBlank) const {
  std::vector<size_t> values(m_width);
  std::vector<size_t> labels(m_width);
  for (const Row* row : rows)
    for (size_t i = 0; i < row->cells.size(); ++i)
      if (const Cell& cell = row->cells[i]; !cell.text.empty())
        ++(cell.isWord() && isLabel(cell, i, rows.size()) ? labels : values)[i];
  Columns columns;
  size_t end = m_width;
  while (end > 0 && values[end - 1] + labels[end - 1] == 0) --end;
  bool hasBegun = false;
  for (size_t i = 0; i < m_width; ++i) {
    const bool isEmpty = values[i] + labels[i] == 0;
    const bool isNamed = hasHeader() && !m_above.back().cells[i].text.empty();
    // Among labels, "42" and "NA" are labels, provided that a count confirms it.
    const bool isData = values[i] != 0 && (values[i] >= labels[i] || !m_destination.shape);
    if (isData || (isEmpty && withBlank && (isNamed || (hasBegun && i < end)))) columns.push_back(i);
    hasBegun = hasBegun || !isEmpty;
  }
  // A separator may just end each line. With numbered rows, an empty last column gives the same count.
  if (withBlank && !hasHeader() && isRowNumbers(rows, 0) && std::ranges::any_of(rows, hasFraction) &&
      rows[0]->width > m_width)
    columns.push_back(m_width);
  return columns;
}

}  // namespace launchlab::experiment
