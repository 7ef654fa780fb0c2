#include "core/experiment/expression.h"

#include <fmt/core.h>

#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace experiment;
namespace {

int64_t valueOf(const std::string& text) {
  return Expression(text).evaluate([](const std::string& name) { return static_cast<int64_t>(name.size()); });
}

}  // namespace

RC_GTEST_PROP(Expression, AgreesWithC, (int16_t a, int16_t b, int16_t c)) {
  const int64_t x = a;
  RC_PRE(c != 0);
  RC_ASSERT(valueOf(fmt::format("{0} - {1} - {0} * {1} / {2} % {2}", a, b, c)) == x - b - (x * b / c % c));
  RC_ASSERT(valueOf(fmt::format("{0} < {1} == {1} >= {2} || !{0} && {1}", a, b, c)) ==
            ((a < b) == (b >= c) || (!a && b)));
  RC_ASSERT(valueOf(fmt::format("{0} > 0 ? min({1}, {2}, 3) : {1} ? max({0}, {2}) : 7", a, b, c)) ==
            (a > 0 ? std::min<int>({b, c, 3}) : (b ? std::max(a, c) : 7)));
  RC_ASSERT(valueOf(fmt::format("ceil_div({}, {})", a, c)) == static_cast<int64_t>(std::ceil(1.0 * a / c)));
}

RC_GTEST_PROP(Expression, AnyTextGivesAValueOrAComplaint, ()) {
  const std::vector<std::string> pieces{"(",    ")", "n", "0", "9223372036854775807", "-", "*", "/", "%", "?", ":", ",",
                                        "min(", "!", " ", "<="};
  std::string text;
  for (const std::string& piece :
       *rc::gen::container<std::vector<std::string>>(*rc::gen::inRange(0, 9), rc::gen::elementOf(pieces)))
    text += piece;
  const std::string complaint = complaintOf([&] { valueOf(text); });
  if (complaint == "(nothing was thrown)") RC_ASSERT(valueOf(text) == valueOf("(" + text + ")"));
}

TEST(Expression, NamesItsErrors) {
  const auto complaint = [](const std::string& text) { return complaintOf([&] { valueOf(text); }); };
  EXPECT_THAT(complaint("9223372036854775807 + 1"), HasSubstr("overflows"));
  EXPECT_THAT(complaint("(-9223372036854775807 - 1) / -1"), HasSubstr("overflows"));
  EXPECT_THAT(complaint("1 % 0"), HasSubstr("divides by zero"));
  EXPECT_THAT(complaint("ceildiv(1, 2)"), HasSubstr("Did you mean 'ceil_div'?"));
  EXPECT_THAT(complaint("1 +"), HasSubstr("at the end"));
  EXPECT_THAT(complaint(std::string(500, '(')), HasSubstr("nested"));
  EXPECT_EQ(valueOf("0 && 1 / 0"), 0);
}

TEST(Expression, RoundsUpOnlyAWholeDivision) {
  EXPECT_EQ(Expression("2 * n / (block.x * 4)").roundedUp(), "ceil_div(2 * n, (block.x * 4))");
  EXPECT_EQ(Expression("n / 4 + 1").roundedUp(), std::nullopt);
}

}  // namespace launchlab::test
