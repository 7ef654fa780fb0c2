#include "ui/model/line_diff.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace launchlab {

TEST(LineDiff, LinesAreFollowedThroughEdits) {
  const LineMap moved("a\nint x = 1;\nc\nd\ne", "new\na\n\nint x = 12;\nc\ne");
  EXPECT_EQ((std::vector{moved(0), moved(1), moved(2), moved(3), moved(4), moved(5), moved(6)}),
            (std::vector{0, 2, 4, 5, 0, 6, 0}));
}

TEST(LineDiff, ChangesToOneLineClashAndBothAreKept) {
  const MergedText merged = mergeLines("a\r\nb", "a\r\nmine", "a\r\ntheirs");
  EXPECT_TRUE(merged.clashes);
  EXPECT_EQ(merged.text, "a\r\n<<<<<<< yours\r\nmine\r\n=======\r\ntheirs\r\n>>>>>>> on disk\r\n");
  EXPECT_TRUE(mergeLines("a\nb\n", "a\nmine\nb\n", "a\ntheirs\nb\n").clashes);
  EXPECT_TRUE(mergeLines("a\nb\n", "a\nmine\n", "").clashes);
}

RC_GTEST_PROP(LineDiff, ChangesToDifferentLinesAllSurvive, (const std::vector<uint8_t>& fates)) {
  std::string base;
  std::array<std::string, 2> sides;
  std::string both;
  for (size_t i = 0; i < fates.size(); ++i) {
    const std::string line = std::to_string(i) + "\n";
    const std::string changed = std::array<std::string, 3>{line, "", "changed " + line}[fates[i] / 2 % 3];
    base += line;
    sides[fates[i] % 2] += changed;
    sides[1 - (fates[i] % 2)] += line;
    both += changed;
  }
  const MergedText merged = mergeLines(base, sides[0], sides[1]);
  RC_ASSERT(!merged.clashes);
  RC_ASSERT(merged.text == both);
}

RC_GTEST_PROP(LineDiff, OneSidesChangesAreTakenExactly, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab\r\n\n\xff")));
  const std::string base = *text;
  const std::string changed = *text;
  RC_ASSERT(mergeLines(base, base, changed).text == changed);
  RC_ASSERT(mergeLines(base, changed, base).text == changed);
  RC_ASSERT(mergeLines(base, changed, changed).text == changed);
}

}  // namespace launchlab
