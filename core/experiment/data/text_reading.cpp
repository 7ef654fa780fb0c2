#include "core/experiment/data/text_reading.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/data/text_body.h"

namespace launchlab::experiment {
namespace {

/// The cells that one reading takes.
struct Selection {
  Rows rows;
  Columns columns;
  bool wereAskedFor = false;
  /// A list that a spreadsheet wraps may end before its last row does.
  bool endsEarly = false;
};

class TableReader {
 public:
  TableReader(const TextLines& lines, const Dialect& dialect, const Destination& destination)
      : m_dialect(dialect), m_destination(destination), m_body(lines, dialect, destination) {}

  [[nodiscard]] TextReading read() const {
    const Selection plain = columnChoices(m_body.rows(), m_body.names(), false)[0];
    TextReading whole = take(plain);
    const bool hasBlanks = m_body.rows(true).size() != plain.rows.size() ||
                           (!plain.wereAskedFor && m_body.dataColumns(plain.rows, true).size() !=
                                                       m_body.dataColumns(plain.rows, false).size());
    const bool hasGaps = std::ranges::any_of(whole.cells, [](const PlacedCell& cell) { return cell.text.empty(); });
    const bool hasDecimalCommas = m_dialect.decimal == ',' && plain.rows.size() > 1;
    whole.provesSeparator = whole.faults == 0 && isGrid(plain.rows) && plain.columns.size() > 1 &&
                            (whole.hasHeader || hasBlanks || hasGaps || hasDecimalCommas);
    if (!m_destination.shape && m_body.firstGap() != 0 && !m_body.keepsGaps())
      whole.doubt = fmt::format("line {} is empty: write nan if a value is missing, or remove it.", m_body.firstGap());
    if (!m_destination.shape || (fits(whole) && !hasBlanks)) return whole;

    std::optional<std::pair<Selection, TextReading>> fitting;
    for (const Selection& selection : selections()) {
      TextReading reading = take(selection);
      if (!fits(reading)) continue;
      reading.provesSeparator = whole.provesSeparator;
      if (!fitting) fitting.emplace(selection, std::move(reading));
      if (fitting->second.doubt.empty()) fitting->second.doubt = doubtBetween(fitting->first, selection);
    }
    if (fitting) return std::move(fitting->second);
    explainCount(whole, plain);
    return whole;
  }

 private:
  [[nodiscard]] bool fits(const TextReading& reading) const {
    return reading.faults == 0 && reading.cells.size() == m_destination.numbers();
  }

  /// Each way to leave out what a program adds around a table: a line with its size, numbers for its columns and rows,
  /// and empty rows and columns.
  [[nodiscard]] std::vector<Selection> selections() const {
    std::vector<Selection> all;
    const auto add = [&](Rows rows, const std::vector<std::string>& names) {
      for (const bool withBlank : {false, true})
        for (Selection& selection : columnChoices(rows, names, withBlank)) {
          const auto isSame = [&](const Selection& other) { return doubtBetween(other, selection).empty(); };
          if (std::ranges::none_of(all, isSame)) all.push_back(std::move(selection));
        }
    };
    for (const bool withBlank : {false, true}) {
      const Rows rows = m_body.rows(withBlank);
      add(rows, m_body.names());
      if (m_body.rows().size() < 2 || m_destination.options.skip || m_body.hasHeader()) continue;
      const Row& top = *m_body.rows()[0];
      const Rows below(std::ranges::find(rows, &top) + 1, rows.end());
      if (isColumnNumbers(top, below, rows.size() != m_body.rows().size()))
        add(below, m_body.namesIn(top));
      else if (isSizeLine(top))
        add(below, m_body.names());
    }
    if (m_destination.axes()->size() == 1 && !all[0].wereAskedFor) all.emplace_back(Selection(all[0])).endsEarly = true;
    return all;
  }

  /// The likeliest comes first.
  [[nodiscard]] std::vector<Selection> columnChoices(Rows rows, const std::vector<std::string>& names,
                                                     bool withBlank) const {
    if (Columns chosen = chooseColumns(names, m_destination); !chosen.empty()) return {{rows, std::move(chosen), true}};
    const Selection all{rows, m_body.dataColumns(rows, withBlank)};
    if (all.columns.size() < 2) return {all};
    const Selection rest{rows, {all.columns.begin() + 1, all.columns.end()}};
    const bool counts = isRowNumbers(rows, all.columns[0]);
    const bool isUnnamed = all.columns[0] == 0 && m_body.hasHeader() && m_body.header()->cells[0].text.empty();
    if (counts && isUnnamed) return {rest};
    return counts || isUnnamed ? std::vector{all, rest} : std::vector{all};
  }

  /// As pandas writes them. Where empty rows could make up the count, any whole numbers above fractions may be names.
  static bool isColumnNumbers(const Row& top, Rows below, bool hasBlankRows) {
    if (hasBlankRows && !hasFraction(&top) && std::ranges::any_of(below, hasFraction)) return true;
    const std::vector<std::string_view> numbers = numberTexts(top);
    return (top.cells.size() > 1 || hasBlankRows) && countsUp(numbers) && (numbers[0] == "0" || hasBlankRows);
  }

  /// "3 4" above twelve values, or "3" above three rows.
  [[nodiscard]] bool isSizeLine(const Row& top) const {
    Shape sizes;
    for (const std::string_view text : numberTexts(top)) sizes.push_back(parseNumber<uint64_t>(text).value_or(0));
    return sizes.size() <= 3 &&
           (elementCount(sizes) == m_destination.numbers() || sizes == Shape{m_body.rows().size() - 1});
  }

  /// Empty when they take the same cells.
  static std::string doubtBetween(const Selection& a, const Selection& b) {
    const auto [rowOfA, rowOfB] = std::ranges::mismatch(a.rows, b.rows);
    const auto [columnOfA, columnOfB] = std::ranges::mismatch(a.columns, b.columns);
    const auto lineAt = [](auto row, Rows rows) { return row != rows.end() ? (*row)->line : SIZE_MAX; };
    const auto valueAt = [](auto column, const Columns& all) { return column != all.end() ? *column : SIZE_MAX; };
    const size_t line = std::min(lineAt(rowOfA, a.rows), lineAt(rowOfB, b.rows));
    const size_t column = std::min(valueAt(columnOfA, a.columns), valueAt(columnOfB, b.columns));
    if (line == SIZE_MAX && column == SIZE_MAX) return {};
    return fmt::format(
        "the count is right both with and without {}, since empty cells may be missing values and 0, 1, 2 may only "
        "number the rest. Write nan for what is missing, or say what to read with {{ file = …, skip = …, column = "
        "[ … ] }}.",
        line != SIZE_MAX ? fmt::format("line {}", line) : fmt::format("column {}", column + 1));
  }

  /// Every cell has a known column, so an empty one is a missing value. Otherwise the rows may be one wrapped list.
  [[nodiscard]] bool isGrid(Rows rows) const {
    return !contains(m_dialect.separators, " ") &&
           (m_body.hasHeader() ||
            std::ranges::all_of(rows, [&](const Row* row) { return row->width == rows[0]->width; }));
  }

  [[nodiscard]] TextReading take(const Selection& selection) const {
    const auto& [rows, columns, wereAskedFor, endsEarly] = selection;
    TextReading reading{m_dialect};
    reading.hasHeader = m_body.hasHeader();
    const bool hasPlaces = wereAskedFor || m_body.hasEmptyLines() || isGrid(rows);
    if (wereAskedFor) reading.doubt = m_body.unevenness(rows, contains(m_dialect.separators, " "));
    bool isRegular = true;
    for (const Row* row : rows) {
      const bool mayBeShort = (!hasPlaces && !reading.hasHeader) || (endsEarly && row == rows.back());
      for (const size_t column : columns) {
        if (column >= row->cells.size() && mayBeShort) {
          isRegular = false;
          break;
        }
        const Cell cell = row->at(column);
        reading.cells.push_back({cell.text, row->line, cell.column, cell.isQuoted});
        const bool isMissingValue = cell.text.empty() && hasPlaces && column < row->width;
        if (!cell.isNumber && !isMissingValue && reading.faults++ == 0) reading.firstFault = reading.cells.back();
      }
    }
    const bool isTable = isRegular && rows.size() > 1 && columns.size() > 1;
    reading.shape = isTable ? Shape{rows.size(), columns.size()} : Shape{reading.cells.size()};
    return reading;
  }

  void explainCount(TextReading& reading, const Selection& plain) const {
    if (reading.faults != 0 || plain.rows.empty()) return;
    if (m_body.keepsGaps()) {
      reading.hint = fmt::format(" Line {} is empty, which counts as a missing value.", m_body.firstGap());
      return;
    }
    const Row* header = m_body.header();
    const Cell* word = nullptr;
    for (size_t i = 0; header != nullptr && i < header->cells.size(); ++i)
      if (header->cells[i].isWord()) word = &header->cells[i];
    // A first row with one bad value passes for a header.
    if (word != nullptr && numberTexts(*header).size() + 1 + m_body.labelCount() >= header->cells.size() &&
        reading.cells.size() + header->cells.size() - m_body.labelCount() == m_destination.numbers() &&
        (!numberTexts(*header).empty() || header->cells[0].text.find_first_of("0123456789") <= 1)) {
      reading.firstFault = {word->text, header->line, word->column};
      reading.faults = 1;
      return;
    }
    reading.hint = hintAboutRows(plain);
    if (reading.hint.empty()) reading.hint = hintAboutEdges(reading.cells.size(), plain);
  }

  [[nodiscard]] std::string hintAboutRows(const Selection& plain) const {
    if (isGrid(plain.rows)) return {};
    const auto widthOf = [&](const Row* row) {
      return std::ranges::count_if(plain.columns, [&](size_t i) { return i < row->cells.size(); });
    };
    const Row* typical = plain.rows[plain.rows.size() / 2];
    const Row* usual = widthOf(typical) >= widthOf(plain.rows[0]) ? typical : plain.rows[0];
    const auto odd = std::ranges::find_if(plain.rows, [&](const Row* row) { return widthOf(row) != widthOf(usual); });
    if (odd == plain.rows.end()) return {};
    return fmt::format(
        " Line {} has {} and line {} has {}: write nan for a missing value, or leave out lines at the top with {{ "
        "file = …, skip = 1 }}.",
        (*odd)->line, counted(widthOf(*odd), "value"), usual->line, widthOf(usual));
  }

  [[nodiscard]] std::string hintAboutEdges(uint64_t count, const Selection& plain) const {
    const uint64_t needed = m_destination.numbers().value_or(0);
    const Row* header = m_body.header();
    if (plain.columns.size() > 1 && needed != 0 && needed % plain.rows.size() == 0 && needed < count)
      return " Choose columns with { file = …, column = … }, by name or by number from 1.";
    if (count == needed + plain.columns.size() && m_body.hasHeader())
      return fmt::format(" That is one row too many. If line {} holds totals, remove it.", plain.rows.back()->line);
    if (count == needed + plain.columns.size())
      return fmt::format(" If line {0} is a header, leave it out with {{ file = …, skip = {0} }}.",
                         plain.rows[0]->line);
    if (const auto blank = std::ranges::mismatch(m_body.rows(true), plain.rows).in1;
        count < needed && blank != m_body.rows(true).end())
      return fmt::format(" Line {} holds no value: write nan for each that is missing.", (*blank)->line);
    if (count < needed && count + plain.rows.size() == needed && plain.rows[0]->width > plain.columns.size() &&
        header == nullptr && m_body.labelCount() == 0)
      return " An empty column at its edge was left out: write nan for each value that is missing.";
    if (header == nullptr) return {};
    if (count + plain.rows.size() == needed && !plain.wereAskedFor && header->cells[0].text.empty())
      return " Column 1 has no name, so it was left out. To keep it, list it in { file = …, column = [1, 2, …] }.";
    if (const auto word = std::ranges::find_if(header->cells, &Cell::isWord); word != header->cells.end())
      return fmt::format(" Line {} was taken as a header, because '{}' is not a number.", header->line,
                         word->text.substr(0, 40));
    return fmt::format(
        " Line {} was taken as a header that numbers the columns. If it is data, write {{ file = …, skip = {} }}.",
        header->line, header->line - 1);
  }

  const Dialect& m_dialect;
  const Destination& m_destination;
  TableBody m_body;
};

}  // namespace

TextReading readTable(const TextLines& lines, const Dialect& dialect, const Destination& destination) {
  return TableReader(lines, dialect, destination).read();
}

}  // namespace launchlab::experiment
