#include "core/experiment/data/compare.h"

#include <bit>
#include <cmath>

#include "core/experiment/data/fill.h"
#include "core/experiment/data/statistics.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace experiment;
namespace {

template <class T>
Array arrayOf(const std::vector<T>& values) {
  Array array(elementTypeOf<T>(), {values.size()});
  std::copy(values.begin(), values.end(), array.as<T>(values.size()).begin());
  return array;
}

}  // namespace

TEST(Compare, AppliesBothTolerancesAndTreatsNanAsEqualToNan) {
  const Comparison result = compare(arrayOf<float>({101, 103, NAN, NAN, INFINITY, 5, -0.0F}),
                                    {arrayOf<float>({100, 100, NAN, 1, INFINITY, INFINITY, 0})}, {0.01, 1});
  EXPECT_EQ(result.right, 4U);
  EXPECT_EQ(result.wrong, 3U);
  EXPECT_EQ(result.firstWrong->index, 1U);
  EXPECT_EQ(result.firstWrong->gotText, "103");
  EXPECT_EQ(result.worst.front().index, 3U);
}

TEST(Compare, TellsApartIntegersThatADoubleCannot) {
  EXPECT_EQ(compare(arrayOf<uint64_t>({UINT64_MAX}), {arrayOf<uint64_t>({UINT64_MAX - 1})}, {}).wrong, 1U);
  EXPECT_EQ(compare(arrayOf<int64_t>({INT64_MIN}), {arrayOf<int64_t>({INT64_MAX})}, {0, 5}).wrong, 1U);
}

TEST(Compare, PoisonIsUnwrittenEvenWhereNanIsExpected) {
  const auto poison = std::bit_cast<float>(poisonWord(ElementType::Float32));
  const Comparison result =
      compare(arrayOf<float>({NAN, poison}), {arrayOf<float>({NAN, NAN})}, {}, {.poisoned = true});
  EXPECT_EQ(result.unwritten, 1U);
  EXPECT_EQ(result.firstUnwritten, 1U);
  EXPECT_TRUE(result.expectedAllNan);
}

RC_GTEST_PROP(Compare, CountsAndMapsEveryCheckedDifference, ()) {
  const Shape shape{*rc::gen::inRange<uint64_t>(1, 700), *rc::gen::inRange<uint64_t>(1, 300)};
  Array got(ElementType::Int16, shape);
  const auto place = rc::gen::inRange<size_t>(0, got.size());
  const auto changed = *rc::gen::container<std::vector<size_t>>(*rc::gen::inRange(0, 5), place);
  Expected expected{got};
  const size_t skipped = *rc::gen::arbitrary<bool>() ? *place : got.size();
  if (skipped < got.size()) {
    expected.checked.assign(got.size(), 1);
    expected.checked[skipped] = 0;
  }
  std::set<size_t> wrong(changed.begin(), changed.end());
  for (const size_t index : wrong) got.set(index, 7);
  wrong.erase(skipped);

  const Comparison result = compare(got, expected, {});
  RC_ASSERT(result.wrong == wrong.size());
  RC_ASSERT(result.right + result.wrong + result.unchecked == got.size());
  std::set<size_t> mapped;
  for (size_t index = 0; index < got.size(); ++index)
    if (result.map.at(index) == ElementState::Wrong) mapped.insert(index);
  RC_ASSERT(mapped == wrong);
  RC_ASSERT(skipped == got.size() || result.map.at(skipped) == ElementState::Unchecked);
}

TEST(Statistics, GivesMedianAndQuartiles) {
  const Spread spread = spreadOf({9, 1, 3, 1000, 5});
  EXPECT_EQ(spread.median, 5);
  EXPECT_EQ(spread.lowerQuartile, 3);
  EXPECT_EQ(spread.upperQuartile, 9);
  EXPECT_EQ(spreadOf({1, 2}).median, 1.5);
}

}  // namespace launchlab::test
