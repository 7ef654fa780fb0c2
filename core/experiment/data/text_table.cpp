#include "core/experiment/data/text_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/data/number_text.h"

namespace launchlab::experiment {
namespace {

/// A '#' also starts what Excel and Microsoft's C print for a value that is no number.
size_t commentStart(std::string_view line) {
  const std::string_view start = trimmed(line);
  if (start.starts_with('%') || start.starts_with('!') || start.starts_with("```")) return start.data() - line.data();
  for (size_t at = line.find_first_of("#/"); at != notFound; at = line.find_first_of("#/", at + 1)) {
    const std::string_view rest = line.substr(at);
    if (std::count(line.begin(), line.begin() + at, '"') % 2 != 0) continue;
    const auto starts = [&](std::string_view word) { return rest.substr(1).starts_with(word); };
    if (rest[0] == '/' && starts("/")) return at;
    if (rest[0] == '#' &&
        std::ranges::none_of(
            std::initializer_list<std::string_view>{"N/A", "DIV/0!", "VALUE!", "NUM!", "REF!", "NAME?"}, starts) &&
        !(line.substr(0, at).ends_with("1.") && (starts("I") || starts("QNAN") || starts("SNAN"))))
      return at;
  }
  return notFound;
}

bool isOpening(char letter) { return letter == '[' || letter == '(' || letter == '{'; }
bool isClosing(char letter) { return letter == ']' || letter == ')' || letter == '}'; }

bool looksLikeLists(const std::vector<TextLine>& lines) {
  auto filled = lines | std::views::filter([](const TextLine& line) { return !trimmed(line.text).empty(); });
  if (filled.empty()) return false;
  std::string_view first = trimmed(filled.front().text);
  for (const std::string_view prefix : {"np.", "numpy.", "torch.", "array", "tensor", "matrix"})
    if (first.starts_with(prefix)) first.remove_prefix(prefix.size());
  const std::string_view last = filled.back().text.substr(0, filled.back().text.find_last_not_of(" \t,;") + 1);
  // "(1.5)" may be an accountant's negative number.
  const bool isLoneValue = first.starts_with('(') && first.find(')') < first.find_first_of(",[");
  return !first.empty() && isOpening(first[0]) && !last.empty() && isClosing(last.back()) && !isLoneValue;
}

/// Gathers the words of printed lists into lines.
class ListReader {
 public:
  void read(const TextLine& line) {
    const std::string_view text = line.text;
    for (size_t at = 0; at < text.size();) {
      const size_t end = std::min(text.find_first_of("[](){} \t,;", at), text.size());
      const std::string_view word = text.substr(at, end - at);
      const char next = end < text.size() ? text[end] : ' ';
      if (word == "...")
        throw InputError(fmt::format(
            "line {}: '...' stands for values that were not printed. Save the array with numpy.save instead.",
            line.number));
      m_isPastData = m_isPastData || contains(word, "=");  // dtype=float32, device='cuda:0'
      if (!word.empty() && next != '(' && !m_isPastData) add(word, line.number);
      if (next == '(') m_isCall = !word.empty();  // np.float32(1.5)
      if (next == ';' || (isClosing(next) && !(next == ')' && m_isCall))) m_isInRow = false;
      m_isPastData = m_isPastData && !isClosing(next);
      at = end + 1;
    }
  }

  std::vector<TextLine> lines(std::string& storage) {
    storage = std::move(m_text);
    std::vector<TextLine> found;
    if (m_numbers.empty()) return found;
    for (const std::string_view text : split(std::string_view(storage).substr(1), '\n'))
      found.push_back({text, m_numbers[found.size()]});
    return found;
  }

 private:
  void add(std::string_view word, size_t line) {
    if (!m_isInRow) m_numbers.push_back(line);
    m_text += m_isInRow ? ' ' : '\n';
    m_text += word;
    m_isInRow = true;
  }

  std::string m_text;
  std::vector<size_t> m_numbers;
  bool m_isInRow = false;
  bool m_isCall = false;
  bool m_isPastData = false;
};

}  // namespace

TextLines splitLines(std::string_view text, uint64_t skip) {
  TextLines found;
  text = text.substr(0, text.find_last_not_of(std::string_view("\x1A\0", 2)) + 1);
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end =
        std::ranges::find_if(text, [](char letter) { return letter == '\r' || letter == '\n'; }) - text.begin();
    const std::string_view line = withoutByteOrderMark(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    if (number == 1) {
      const std::string start = lowerCase(line.substr(line.starts_with('"') ? 1 : 0, 5));
      if (start.size() == 5 && start.starts_with("sep=")) found.declaredSeparator = start.substr(4);
    }
    if (number <= skip || (number == 1 && !found.declaredSeparator.empty())) continue;
    const size_t comment = commentStart(line);
    if (!trimmed(line.substr(0, comment)).empty() || (comment == notFound && contains(line, "\t")))
      found.lines.push_back({line.substr(0, comment), number});
    else if (comment == notFound)
      found.emptyLines.push_back(number);
    else if (found.lines.empty())
      found.heading = {line.substr(comment + 1), number};
  }
  return found;
}

void unwrapLists(TextLines& lines, std::string& storage) {
  if (!looksLikeLists(lines.lines)) return;
  ListReader reader;
  for (const TextLine& line : lines.lines) reader.read(line);
  lines.lines = reader.lines(storage);
  lines.emptyLines.clear();
}

Row splitRow(const TextLine& line, const Dialect& dialect) {
  const std::string_view text = line.text;
  const std::string& separators = dialect.separators;
  const std::string_view blanks = contains(separators, "\t") && !contains(separators, " ") ? " " : " \t";
  Row row{line.number};
  for (size_t at = text.find_first_not_of(blanks); at != notFound; at = text.find_first_not_of(blanks, at)) {
    const size_t closing = text[at] == '"' || text[at] == '\'' ? text.find(text[at], at + 1) : notFound;
    const size_t end = std::min(text.find_first_of(separators, closing != notFound ? closing : at), text.size());
    std::string_view cell = trimmed(text.substr(at, end - at));
    const bool isQuoted = closing != notFound && closing + 1 == at + cell.size();
    if (isQuoted) cell = trimmed(cell.substr(1, cell.size() - 2));
    row.cells.push_back(
        {cell, static_cast<uint32_t>(at + 1), parseWrittenNumber(cell, dialect.decimal).has_value(), isQuoted});
    at = std::min(text.find_first_not_of(blanks, end), text.size());
    const bool hasSeparator = at < text.size() && separators.find(text[at]) != notFound;
    if (hasSeparator) ++at;
    row.width = row.cells.size() + (hasSeparator ? 1 : 0);
  }
  while (!row.cells.empty() && row.cells.back().text.empty()) row.cells.pop_back();
  return row;
}

}  // namespace launchlab::experiment
