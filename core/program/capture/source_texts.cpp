#include "core/program/capture/source_texts.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::program::capture {
namespace {

/// Its line ends, each with the indentation after it.
std::string breaksIn(std::string_view replaced) {
  std::string breaks;
  for (size_t at = replaced.find('\n'); at != notFound; at = replaced.find('\n', at + 1)) {
    const size_t start = at > 0 && replaced[at - 1] == '\r' ? at - 1 : at;
    breaks += replaced.substr(start, replaced.find_first_not_of(" \t", at + 1) - start);
  }
  return breaks;
}

/// The whole words that differ, and enough before them that they are the first of their kind on the line.
SourceEdit editOfLine(std::string_view before, std::string_view after) {
  size_t start = std::ranges::mismatch(before, after).in1 - before.begin();
  size_t tail = 0;
  while (start + tail < std::min(before.size(), after.size()) && before.rbegin()[tail] == after.rbegin()[tail]) ++tail;
  const auto isInWord = [&](size_t at) {
    return at < before.size() && (isNameLetter(before[at]) || !isAscii(before[at]));
  };
  while (tail > 0 && (isInWord(before.size() - tail) || start + tail == before.size())) --tail;
  const auto part = [&](std::string_view line) { return line.substr(start, line.size() - tail - start); };
  while (start > 0 && (isInWord(start - 1) || before.find(part(before)) != start)) --start;
  const std::string indentation(before.substr(0, before.find_first_not_of(" \t")));
  return {.before = std::string(part(before)),
          .after =
              replacedAll(part(after), SourceTexts::lineBreak, (before.ends_with('\r') ? "\r\n" : "\n") + indentation)};
}

}  // namespace

void SourceTexts::apply(const SourceUnit& unit, std::vector<Splice> splices) {
  std::ranges::stable_sort(splices, std::greater<>{}, &Splice::span);
  splices.erase(std::ranges::unique(splices, {}, &Splice::span).begin(), splices.end());
  for (const Splice& splice : splices) {
    const Span& span = splice.span;
    m_originals.try_emplace(unit.pathOf(span.file), unit.bytesOf(span.file));
    m_sources.unsaved[unit.pathOf(span.file)] = unit.bytesOf(span.file);
  }
  for (const auto& [span, text] : splices)
    m_sources.unsaved[unit.pathOf(span.file)].replace(span.begin, span.end - span.begin,
                                                      text + breaksIn(unit.bytesOf(span)));
}

SourceEdits SourceTexts::edits() const {
  SourceEdits edits;
  for (const auto& [path, original] : m_originals) {
    const std::vector<std::string_view> before = split(original, '\n');
    const std::vector<std::string_view> after = split(m_sources.unsaved.at(path), '\n');
    for (size_t line = 0; line < before.size(); ++line) {
      if (before[line] == after.at(line)) continue;
      SourceEdit& edit = edits.emplace_back(editOfLine(before[line], after[line]));
      edit.file = path;
      edit.line = static_cast<int>(line) + 1;
    }
  }
  return edits;
}

}  // namespace launchlab::program::capture
