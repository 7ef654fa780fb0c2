#include "core/data/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/number_text.h"
#include "core/data/text_reading.h"

namespace launchlab {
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

/// Plain numbers between any separators, read without building a table. Nothing unless that is all there is.
std::optional<Array> readPlainNumbers(const TextLines& lines, const Destination& destination, size_t textBytes) {
  const uint64_t needed = destination.numbers().value_or(UINT64_MAX);
  if (!destination.type.isNumber() || destination.options != FileOptions{} || !destination.shape || needed > textBytes)
    return std::nullopt;
  Array array(destination.type, *destination.shape);
  const Field& field = destination.type.fields[0];
  const auto isSeparator = [](char letter) {
    return letter == ' ' || letter == ',' || letter == ';' || letter == '\t';
  };
  uint64_t count = 0;
  uint64_t width = 0;
  bool isRegular = true;
  for (const TextLine& line : lines.lines) {
    const uint64_t before = count;
    const auto* const last = line.text.end();
    for (const auto* at = std::find_if_not(line.text.begin(), last, isSeparator); at != last;) {
      const auto* const end = std::find_if(at, last, isSeparator);
      const std::optional<Number> value = parseWrittenNumber({at, end}, '.', field.type);
      if (!value || !fits(*value, field) || count == needed) return std::nullopt;
      array.set(count++, *value);
      at = std::find_if_not(end, last, isSeparator);
    }
    if (width == 0) width = count - before;
    isRegular = isRegular && (count == before || count - before == width);
  }
  if (count != needed) return std::nullopt;
  if (isRegular && width != 0) destination.requireSameAxes({count / width, width});
  return array;
}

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
  if (cell.text.empty())
    throw InputError(fmt::format("line {}: a value is missing. Write nan, or a number, in its place.", cell.line));
  throw InputError(fmt::format("line {}, column {}: '{}' is not a number that {} can hold.", cell.line, cell.column,
                               cell.text.substr(0, 40), describeField(field)));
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

Array toArray(const TextReading& reading, const Destination& destination) {
  Array array(destination.type, destination.shapeFor(reading.shape));
  destination.requireSameAxes(reading.shape);
  const Shape axes = destination.axes().value_or(Shape(reading.shape.rbegin(), reading.shape.rend()));
  const std::vector<Field>& fields = destination.type.fields;
  for (size_t i = 0; i < reading.cells.size(); ++i) {
    const PlacedCell& cell = reading.cells[destination.options.transpose == true ? fortranPosition(axes, i) : i];
    const Field& field = fields[i % fields.size()];
    const std::optional<Number> value = parseWrittenNumber(cell.text, reading.dialect.decimal, field.type);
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
  for (const Dialect& dialect : dialectsFor(lines, destination.options)) {
    if (!refusal.empty() && dialect.separators == anySeparator) break;
    TextReading reading;
    try {
      reading = readTable(lines, dialect, destination);
    } catch (const InputError& error) {
      if (refusal.empty() && !closest && !chosen) refusal = error.what();
      continue;
    }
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
  if (!chosen) throw InputError(refusal);
  if (chosen->dialect.separators.find_first_of(",;\t|") != 0) requireSingleColumn(*chosen, destination.options);
  return std::move(*chosen);
}

}  // namespace

Array parseTextFile(std::string_view text, const Destination& destination) {
  TextLines lines = splitLines(text, destination.options.skip.value_or(0));
  std::string lists;
  unwrapLists(lines, lists);
  if (lines.declaredSeparator.empty())
    if (auto plain = readPlainNumbers(lines, destination, text.size())) return std::move(*plain);

  return toArray(chooseReading(lines, destination), destination);
}

}  // namespace launchlab
