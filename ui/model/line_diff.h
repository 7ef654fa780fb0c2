#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchlab {

/// Where each line of one text is in a later one.
class LineMap {
 public:
  LineMap(std::string_view before, std::string_view after);

  /// Both count from 1. A changed line keeps its place, and a deleted one gives 0.
  [[nodiscard]] int operator()(int line) const;

 private:
  std::vector<int> m_lines;
};

struct MergedText {
  /// Where the two clash it has both, between marker lines.
  std::string text;
  bool clashes = false;
};

/// Two sets of changes to `base` in one text. They clash where they change the same line differently.
MergedText mergeLines(std::string_view base, std::string_view mine, std::string_view theirs);

}  // namespace launchlab
