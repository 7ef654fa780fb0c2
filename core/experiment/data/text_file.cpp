#include "core/experiment/data/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/data/number_text.h"
#include "core/experiment/data/text_reading.h"

namespace launchlab::experiment {
namespace {

constexpr std::string_view anySeparator = " \t,;|";

/// The first word with a comma between two digits.
std::optional<PlacedCell> commaInsideNumber(const TextLines& lines) {
  for (const TextLine& line : lines.lines) {
    const std::string_view text = line.text;
    for (size_t at = text.find(',', 1); at < text.size() - 1; at = text.find(',', at + 1)) {
      if (!isDigit(text[at - 1]) || !isDigit(text[at + 1])) continue;
      const size_t start = text.find_last_of(" \t;|\"", at) + 1;
      return PlacedCell{text.substr(start, text.find_first_of(" \t;|\"", at) - start), line.number};
    }
  }
  return std::nullopt;
}

bool anyLineHas(const TextLines& lines, std::string_view part) {
  return std::ranges::any_of(lines.lines, [&](const TextLine& line) { return contains(line.text, part); });
}

/// Reads plain numbers between any separators without building a table, and gives up at whatever needs one.
class PlainReader {
 public:
  explicit PlainReader(const Destination& destination)
      : m_destination(destination), m_array(destination.type, *destination.shape) {}

  std::optional<Array> read(const TextLines& lines) {
    uint64_t width = 0;
    bool isRegular = true;
    bool endsInSeparator = false;
    for (const TextLine& line : lines.lines) {
      const uint64_t before = m_count;
      if (!readLine(line.text)) return std::nullopt;
      if (width == 0) width = m_count - before;
      isRegular = isRegular && m_count - before == width;
      endsInSeparator = endsInSeparator || isSeparator(line.text.back());
    }
    if (m_count != m_array.numbers() || (endsInSeparator && !isRegular)) return std::nullopt;
    const bool mayHaveHeader = width > 2 && m_array.at(0) == 0 && m_array.at(1) == 1 && m_array.at(2) == 2 &&
                               !contains(lines.lines[0].text, ".");
    const bool mayHaveIndex = endsInSeparator && m_count > width && m_array.at(width) == m_array.at(0) + 1;
    if (m_hasDot && (!m_hasDecimalPoint || mayHaveHeader || mayHaveIndex)) return std::nullopt;
    if (isRegular && width != 0) m_destination.requireSameAxes({m_count / width, width});
    return std::move(m_array);
  }

 private:
  static bool isSeparator(char letter) { return letter == ' ' || letter == ',' || letter == ';' || letter == '\t'; }

  bool readLine(std::string_view text) {
    const Field& field = m_destination.type.fields[0];
    if (contains(text, ",") && (contains(text, ";") || contains(text, "\t"))) return false;  // decimal commas, perhaps
    bool followsNumber = false;
    for (size_t at = 0; at < text.size();) {
      if (isSeparator(text[at])) {
        if (text[at++] != ' ' && !std::exchange(followsNumber, false)) return false;  // an empty cell
        continue;
      }
      const std::string_view word(text.begin() + at, std::find_if(text.begin() + at, text.end(), isSeparator));
      const std::optional<Number> value = parseWrittenNumber(word, '.', field.type);
      if (!value || !fits(*value, field) || m_count == m_needed) return false;
      if (!m_hasDecimalPoint && contains(word, ".")) {
        m_hasDot = true;
        m_hasDecimalPoint = !mayGroupThousands(word);
      }
      m_array.set(m_count++, *value);
      followsNumber = true;
      at += word.size();
    }
    return true;
  }

  const Destination& m_destination;
  Array m_array;
  uint64_t m_needed = m_array.numbers();
  uint64_t m_count = 0;
  bool m_hasDot = false;
  bool m_hasDecimalPoint = false;
};

/// The likelier ones first, and last the one that takes any separator.
std::vector<Dialect> dialectsFor(const TextLines& lines, const FileOptions& options) {
  std::vector<std::string> separators;
  const std::string& stated = options.separator.empty() ? lines.declaredSeparator : options.separator;
  if (stated.empty()) {
    for (const char* separator : {";", "\t", "|", ","})
      if (anyLineHas(lines, separator)) separators.emplace_back(separator);
    separators.insert(separators.end(), {" \t", "", std::string(anySeparator)});
  } else {
    separators.push_back(stated == " " ? " \t" : stated);
  }
  const std::string decimals = !options.decimal.empty() ? options.decimal : commaInsideNumber(lines) ? ".," : ".";
  if (stated == "," && decimals == ",") return {{",", ','}};
  std::vector<Dialect> dialects;
  for (const std::string& separator : separators)
    for (const char decimal : decimals)
      if (decimal == '.' || !contains(separator, ",") || (separator == "," && anyLineHas(lines, "\"")))
        dialects.push_back({separator, decimal});
  return dialects;
}

[[noreturn]] void refuse(const PlacedCell& cell, const Field& field) {
  const std::string place =
      fmt::format("line {}{}", cell.line, cell.column != 0 ? fmt::format(", column {}", cell.column) : "");
  if (cell.text.empty())
    throw InputError(fmt::format("{}: a value is missing. Write {} in its place.", place,
                                 isFloat(field.type) ? "nan, or a number," : "a number"));
  const bool isGrouped = !parseWrittenNumber(cell.text, '.') && parseWrittenNumber(cell.text, ',');
  throw InputError(fmt::format("{}: '{}' is not a number that {} can hold.{}", place, cell.text.substr(0, 40),
                               describeField(field),
                               isGrouped ? R"( If it is, write { file = …, decimal = "," }.)" : ""));
}

/// Where the values of two readings of one length first differ.
void requireAgreement(const TextReading& a, const TextReading& b) {
  for (size_t i = 0; i < a.cells.size(); ++i) {
    const Number first = parseWrittenNumber(a.cells[i].text, a.dialect.decimal).value_or(NAN);
    const Number second = parseWrittenNumber(b.cells[i].text, b.dialect.decimal).value_or(NAN);
    if (first == second || (std::isnan(first) && std::isnan(second))) continue;
    const PlacedCell& cell = a.cells[i].text.size() >= b.cells[i].text.size() ? a.cells[i] : b.cells[i];
    throw InputError(fmt::format("line {}: '{}' may be {} or {}. Say which with {}.", cell.line,
                                 cell.text.substr(0, 40), static_cast<double>(first), static_cast<double>(second),
                                 a.dialect.decimal != b.dialect.decimal
                                     ? R"({ file = …, decimal = "," } or decimal = ".")"
                                     : R"({ file = …, separator = "," } or another separator)"));
  }
}

/// "1,5" on every line may as well be a table of two columns, of which the buffer should take one.
void requireSingleColumn(const TextReading& reading, const FileOptions& options) {
  if (reading.cells.empty() || !options.decimal.empty() || !options.separator.empty()) return;
  const auto mayBeSeveral = [&](const PlacedCell& cell) {
    const size_t mark = cell.text.find_first_of(", ");
    if (mark == notFound || cell.isQuoted) return false;
    return cell.text[mark + 1] != '0' || mark + 2 == cell.text.size() || !isDigit(cell.text[mark + 2]);  // no "1,05"
  };
  if (reading.shape.size() != 1 || reading.cells.front().line == reading.cells[1 % reading.cells.size()].line) return;
  const PlacedCell& first = reading.cells.front();
  if (!std::ranges::all_of(reading.cells, mayBeSeveral) || reading.hasHeader) return;
  throw InputError(fmt::format(
      R"(line {}: '{}' may be one number or several. For one, write {{ file = …, decimal = "{}" }}; for one column of several, {{ file = …, column = 2 }}.)",
      first.line, first.text.substr(0, 40), reading.dialect.decimal));
}

/// "1.000" is one with three decimals, unless every dot could separate thousands and something else speaks for that:
/// semicolons, an integer buffer, or a column in which "250" has no decimals.
void requireDecimalPoints(const TextReading& reading, const Destination& destination) {
  const std::string& separators = reading.dialect.separators;
  if (!destination.options.decimal.empty() || reading.dialect.decimal != '.' || separators == ",") return;
  const size_t width = reading.shape.size() == 2 ? reading.shape[1] : 1;
  std::vector<bool> hasInteger(width);
  for (size_t i = 0; i < reading.cells.size(); ++i) {
    const std::string_view text = reading.cells[i].text;
    if (text.find_first_of(".,") != notFound && !mayGroupThousands(text)) return;
    if (parseNumber<int64_t>(text).value_or(0) != 0) hasInteger[i % width] = true;
  }
  const std::vector<Field>& fields = destination.type.fields;
  for (size_t i = 0; i < reading.cells.size(); ++i) {
    const PlacedCell& cell = reading.cells[i];
    if (!contains(cell.text, ".")) continue;
    if (separators == ";" || !isFloat(fields[i % fields.size()].type) ||
        (hasInteger[i % width] && cell.text.ends_with('0')))
      throw InputError(fmt::format(
          R"(line {}: '{}' may be {} or {}. Say which with {{ file = …, decimal = "." }} or decimal = ",".)", cell.line,
          cell.text, static_cast<double>(parseWrittenNumber(cell.text, '.').value_or(NAN)),
          static_cast<double>(parseWrittenNumber(cell.text, ',').value_or(NAN))));
  }
}

Array toArray(const TextReading& reading, const Destination& destination) {
  Array array(destination.type, destination.shapeFor(reading.shape));
  destination.requireSameAxes(reading.shape);
  const Shape axes = destination.axes().value_or(Shape(reading.shape.rbegin(), reading.shape.rend()));
  const std::vector<Field>& fields = destination.type.fields;
  for (size_t i = 0; i < reading.cells.size(); ++i) {
    const PlacedCell& cell = reading.cells[destination.options.transpose == true ? fortranPosition(axes, i) : i];
    const Field& field = fields[i % fields.size()];
    const std::optional<Number> value = cell.text.empty()
                                            ? std::optional<Number>(NAN)
                                            : parseWrittenNumber(cell.text, reading.dialect.decimal, field.type);
    if (!value || !fits(*value, field)) refuse(cell, field);
    array.set(i, *value);
  }
  return array;
}

/// Of readings that failed, the one whose complaint is most likely the true one.
bool isCloser(const TextReading& a, const TextReading& b, uint64_t needed) {
  const auto rank = [&](const TextReading& reading) {
    const size_t count = reading.cells.size();
    return std::make_tuple(reading.faults * 2 > count, count != needed, reading.faults,
                           !reading.hint.empty() && reading.shape.size() == 1);
  };
  return rank(a) < rank(b);
}

[[noreturn]] void complain(const TextReading& reading, const Destination& destination) {
  if (!reading.doubt.empty()) throw InputError(reading.doubt);
  if (reading.faults != 0)
    refuse(reading.firstFault, Field{.type = destination.type.number(), .isBool = destination.type.fields[0].isBool});
  throw InputError(destination.countComplaint(reading.shape) + reading.hint);
}

/// `other` fits as well as `chosen` does, in a less likely dialect.
void requireNoRival(const TextReading& chosen, const TextReading& other, const Destination& destination) {
  if (chosen.hasHeader && !other.hasHeader) return;
  if (!destination.options.columns.empty() && other.dialect.separators != chosen.dialect.separators) return;
  if (other.cells.size() == chosen.cells.size()) return requireAgreement(chosen, other);
  if (chosen.dialect.decimal == ',' && other.dialect.decimal == '.')
    throw InputError(
        R"(its commas may be decimal points or separators. Say which with { file = …, decimal = "," } or decimal = ".".)");
}

TextReading chooseReading(const TextLines& lines, const Destination& destination) {
  std::optional<TextReading> chosen;
  std::optional<TextReading> closest;
  std::string refusal;
  std::string proven;
  for (const Dialect& dialect : dialectsFor(lines, destination.options)) {
    if (!refusal.empty() && dialect.separators == anySeparator) break;
    if (!proven.empty() && !dialect.separators.empty() && dialect.separators != proven) continue;
    TextReading reading;
    try {
      reading = readTable(lines, dialect, destination);
    } catch (const InputError& error) {
      if (refusal.empty() && !closest && !chosen) refusal = error.what();
      continue;
    }
    if (reading.provesSeparator) proven = dialect.separators;
    const uint64_t needed = destination.numbers().value_or(reading.cells.size());
    if (reading.faults != 0 || reading.cells.size() != needed) {
      if (!closest || isCloser(reading, *closest, needed)) closest = std::move(reading);
    } else if (chosen) {
      requireNoRival(*chosen, reading, destination);
    } else {
      chosen = std::move(reading);
    }
  }
  if (!chosen && closest && refusal.empty()) complain(*closest, destination);
  if (!chosen || !chosen->doubt.empty()) throw InputError(chosen ? chosen->doubt : refusal);
  requireDecimalPoints(*chosen, destination);
  if (chosen->dialect.separators.find_first_of(",;\t|") != 0) requireSingleColumn(*chosen, destination.options);
  return std::move(*chosen);
}

}  // namespace

Array parseTextFile(std::string_view text, const Destination& destination) {
  TextLines lines = splitLines(text, destination.options.skip.value_or(0));
  std::string lists;
  unwrapLists(lines, lists);
  if (lines.declaredSeparator.empty() && destination.type.isNumber() && destination.options == FileOptions{} &&
      destination.numbers().value_or(UINT64_MAX) <= text.size())
    if (auto plain = PlainReader(destination).read(lines)) return std::move(*plain);

  return toArray(chooseReading(lines, destination), destination);
}

}  // namespace launchlab::experiment
