#include "core/program/own_verdict.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace program;

TEST(OwnVerdict, IsReadFromTheUsualWordings) {
  for (const char* line : {"FAIL", "Result = FAIL", "*** FAILED ***", "Test failed!", "Failed.", "FAILED at index 7"})
    EXPECT_FALSE(statedVerdict(line).value_or(StatedVerdict{true}).passed) << line;
  for (const char* line : {"PASS\r\n", "Test PASSED\nDone\n", "Test passed", "12 PASSED, 0 FAILED"})
    EXPECT_TRUE(statedVerdict(line).value_or(StatedVerdict{}).passed) << line;
}

TEST(OwnVerdict, IsNotReadIntoOtherText) {
  for (const char* line : {"", "FAILED: 0", "0 tests FAILED", "12 sensors failed today", "pass 3 of 5", "PASS 3",
                           "NOT PASSED", "3 PASSED, 1 FAILED", "FAIL_RATE 2", "FAILED as expected"})
    EXPECT_EQ(statedVerdict(line), std::nullopt) << line;
}

TEST(OwnVerdict, AFailureOutranksALaterPass) {
  const StatedVerdict verdict = statedVerdict("a: FAIL\nb: PASS\n").value_or(StatedVerdict{true});
  EXPECT_FALSE(verdict.passed);
  EXPECT_FALSE(verdict.isLast);
}

TEST(ExpectedOutput, NamesTheFirstLineThatDiffers) {
  const auto message = [](const char* expected, const char* got) {
    return differenceFrom(expected, got).value_or(Finding{}).message;
  };
  EXPECT_EQ(message("a\nb\n", "a\nc\n"), "Line 2 of the output is \"c\", where \"b\" was expected.");
  EXPECT_EQ(message("a\nb\n", "a\n"), "Line 2 of the output is missing, where \"b\" was expected.");
  EXPECT_EQ(message("a", "a\nb"), "Line 2 of the output is \"b\", where no more was expected.");
}

RC_GTEST_PROP(ExpectedOutput, IgnoresOnlyLineEndingsAndTrailingBlanks, (const std::vector<int>& numbers)) {
  std::string plain;
  std::string saved = "\xEF\xBB\xBF";
  for (const int number : numbers) {
    plain += std::to_string(number) + "\n";
    saved += std::to_string(number) + " \r\n";
  }
  RC_ASSERT(!differenceFrom(saved + "\r\n", plain));
  RC_ASSERT(differenceFrom(saved, " 1\n" + plain).has_value());
}

}  // namespace launchlab::test
