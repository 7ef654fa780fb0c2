#include "core/base/line_diff.h"

#include <algorithm>
#include <cstdint>

namespace launchlab {
namespace {

/// Each with its line end.
using Lines = std::vector<std::string_view>;

Lines linesOf(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// The lines from `begin` to before `end` became those from `newBegin` to before `newEnd`.
struct Hunk {
  size_t begin = 0;
  size_t end = 0;
  size_t newBegin = 0;
  size_t newEnd = 0;
};

/// By the longest common subsequence. A difference too large for its table is one hunk.
std::vector<Hunk> differences(const Lines& before, const Lines& after) {
  constexpr size_t mostCells = 16'000'000;
  size_t first = 0;
  while (first < before.size() && first < after.size() && before[first] == after[first]) ++first;
  size_t rows = before.size() - first;
  size_t columns = after.size() - first;
  for (; rows > 0 && columns > 0 && before[first + rows - 1] == after[first + columns - 1]; --columns) --rows;
  if (rows * columns > mostCells) return {{first, first + rows, first, first + columns}};

  std::vector<uint16_t> table((rows + 1) * (columns + 1));
  const auto common = [&](size_t row, size_t column) -> uint16_t& { return table[(row * (columns + 1)) + column]; };
  const auto same = [&](size_t row, size_t column) { return before[first + row] == after[first + column]; };
  for (size_t row = rows; row-- > 0;)
    for (size_t column = columns; column-- > 0;)
      common(row, column) = same(row, column) ? common(row + 1, column + 1) + 1
                                              : std::max(common(row + 1, column), common(row, column + 1));
  std::vector<Hunk> hunks;
  bool inHunk = false;
  for (size_t row = 0, column = 0; row < rows || column < columns;) {
    if (row < rows && column < columns && same(row, column)) {
      ++row;
      ++column;
      inHunk = false;
      continue;
    }
    if (!inHunk) hunks.push_back({.begin = first + row, .newBegin = first + column});
    inHunk = true;
    const bool deletes = column == columns || (row < rows && common(row + 1, column) >= common(row, column + 1));
    ++(deletes ? row : column);
    hunks.back().end = first + row;
    hunks.back().newEnd = first + column;
  }
  return hunks;
}

size_t likeness(std::string_view a, std::string_view b) {
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

void append(std::string& text, const Lines& lines, size_t begin, size_t end) {
  for (size_t line = begin; line < end; ++line) text += lines[line];
}

/// One side's changes, taken in order.
class Changes {
 public:
  Changes(const Lines& base, std::string_view text)
      : m_base(base), m_lines(linesOf(text)), m_hunks(differences(base, m_lines)) {}

  [[nodiscard]] bool done() const { return m_next == m_hunks.size(); }
  /// Orders an insertion before a change that starts at the same line.
  [[nodiscard]] std::pair<size_t, size_t> nextRange() const {
    return done() ? std::pair{SIZE_MAX, SIZE_MAX} : std::pair{m_hunks[m_next].begin, m_hunks[m_next].end};
  }

  /// Takes the next hunk if it touches the range, which grows to hold it.
  bool take(std::pair<size_t, size_t>& range) {
    if (done() || (nextRange().first >= range.second && nextRange() != range)) return false;
    range.second = std::max(range.second, m_hunks[m_next++].end);
    return true;
  }

  /// That range of the base, with the hunks that were taken since the last call.
  std::string apply(std::pair<size_t, size_t> range) {
    std::string text;
    for (; m_applied < m_next; ++m_applied) {
      const Hunk& hunk = m_hunks[m_applied];
      append(text, m_base, range.first, hunk.begin);
      append(text, m_lines, hunk.newBegin, hunk.newEnd);
      range.first = hunk.end;
    }
    append(text, m_base, range.first, range.second);
    return text;
  }

 private:
  const Lines& m_base;
  Lines m_lines;
  std::vector<Hunk> m_hunks;
  size_t m_next = 0;
  size_t m_applied = 0;
};

}  // namespace

LineMap::LineMap(std::string_view before, std::string_view after) {
  const Lines from = linesOf(before);
  const Lines to = linesOf(after);
  size_t next = 0;
  const auto keepUntil = [&](size_t end) {
    while (m_lines.size() < end) m_lines.push_back(static_cast<int>(++next));
  };
  for (const Hunk& hunk : differences(from, to)) {
    keepUntil(hunk.begin);
    for (size_t line = hunk.begin; line < hunk.end; ++line) {
      if (next == hunk.newEnd) {
        m_lines.push_back(0);
        continue;
      }
      // Among added lines, a changed one is the most like what it was.
      const size_t last = hunk.newEnd - std::min(hunk.end - line, hunk.newEnd - next);
      for (size_t other = next + 1; other <= last; ++other)
        if (likeness(from[line], to[other]) > likeness(from[line], to[next])) next = other;
      m_lines.push_back(static_cast<int>(++next));
    }
    next = hunk.newEnd;
  }
  keepUntil(from.size());
}

int LineMap::operator()(int line) const {
  return line >= 1 && static_cast<size_t>(line) <= m_lines.size() ? m_lines[line - 1] : 0;
}

MergedText mergeLines(std::string_view base, std::string_view mine, std::string_view theirs) {
  const Lines lines = linesOf(base);
  const std::string lineEnd = mine.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  Changes ours(lines, mine);
  Changes others(lines, theirs);
  MergedText merged;
  const auto addLines = [&](const std::string& text) {
    if (!text.empty() && !merged.text.empty() && !merged.text.ends_with('\n')) merged.text += lineEnd;
    merged.text += text;
  };
  size_t copied = 0;
  while (!ours.done() || !others.done()) {
    std::pair<size_t, size_t> range = std::min(ours.nextRange(), others.nextRange());
    while (ours.take(range) || others.take(range)) {
    }
    append(merged.text, lines, copied, range.first);
    copied = range.second;
    std::string original;
    append(original, lines, range.first, range.second);
    const std::string ourText = ours.apply(range);
    const std::string otherText = others.apply(range);
    if (ourText == original || otherText == original || ourText == otherText) {
      addLines(ourText == original ? otherText : ourText);
      continue;
    }
    merged.clashes = true;
    for (const std::string& part :
         {"<<<<<<< yours" + lineEnd, ourText, "=======" + lineEnd, otherText, ">>>>>>> on disk" + lineEnd})
      addLines(part);
  }
  append(merged.text, lines, copied, lines.size());
  return merged;
}

}  // namespace launchlab
