#include "ui/model/line_diff.h"

#include <git2.h>

#include <algorithm>
#include <cstdint>
#include <new>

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

std::vector<Hunk> differences(std::string_view before, std::string_view after) {
  [[maybe_unused]] static const int started = git_libgit2_init();
  git_diff_options options{};
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT;
  options.context_lines = 0;
  const auto add = [](const git_diff_delta* /*file*/, const git_diff_hunk* hunk, void* all) {
    // Lines count from 1, but an empty range is named by the line before it.
    const size_t begin = hunk->old_start - std::min(hunk->old_lines, 1);
    const size_t newBegin = hunk->new_start - std::min(hunk->new_lines, 1);
    static_cast<std::vector<Hunk>*>(all)->push_back(
        {begin, begin + hunk->old_lines, newBegin, newBegin + hunk->new_lines});
    return 0;
  };
  std::vector<Hunk> hunks;
  if (git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options, nullptr,
                       nullptr, add, nullptr, &hunks) != 0)
    throw std::bad_alloc();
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
  Changes(std::string_view base, std::string_view text)
      : m_base(linesOf(base)), m_lines(linesOf(text)), m_hunks(differences(base, text)) {}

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
  Lines m_base;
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
  for (const Hunk& hunk : differences(before, after)) {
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

// Git's own merge would also call changes to neighbouring lines a clash, such as to a launch's grid and its block.
MergedText mergeLines(std::string_view base, std::string_view mine, std::string_view theirs) {
  const Lines lines = linesOf(base);
  const std::string lineEnd = mine.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  Changes ours(base, mine);
  Changes others(base, theirs);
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
