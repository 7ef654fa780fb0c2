#include "kernels/itemsets/itemsets.h"

#include <gtest/gtest.h>

#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

using itemsets::noItem;
using itemsets::rowLength;

SampleData smallShop(int64_t maxFrequent) {
  SampleData data({{"transaction_count", 6},
                   {"items", 5},
                   {"threshold", 2},
                   {"max_candidates", 10},
                   {"max_frequent", maxFrequent}});
  std::vector<int16_t> rows;
  for (std::vector<int16_t> row : {std::vector<int16_t>{0, 1, 2}, {0, 1, 2, 3}, {0, 3}, {1, 2}, {4}, {0}}) {
    row.resize(rowLength, noItem);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  data.provide("transactions", rows);
  return data;
}

TEST(Itemsets, ReferenceMatchesACaseWorkedByHand) {
  SampleData data = smallShop(4);
  using Rows = std::vector<int32_t>;
  EXPECT_EQ(data.reference<int32_t>("itemsets/items", 16),
            (Rows{0, -1, -1, 4, 1, -1, -1, 3, 2, -1, -1, 3, 3, -1, -1, 2}));
  EXPECT_EQ(data.reference<int32_t>("itemsets/pairs", 16), (Rows{0, 1, -1, 2, 0, 2, -1, 2, 0, 3, -1, 2, 1, 2, -1, 3}));
  EXPECT_EQ(data.reference<int32_t>("itemsets/triples", 16), (Rows{0, 1, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  // {0, 1, 3} and {0, 2, 3} are pruned, since {1, 3} and {2, 3} are rare.
  EXPECT_EQ(data.reference<int32_t>("itemsets/counts", 6), (Rows{5, 4, 6, 4, 1, 1}));
}

TEST(Itemsets, ListsThatDoNotFitAreRefused) {
  EXPECT_THROW(smallShop(3).reference<int32_t>("itemsets/items", 12), InputError);
}

TEST(Itemsets, TransactionsAreAscendingAndPadded) {
  SampleData data({{"transaction_count", 500}, {"items", 48}, {"patterns", 5}});
  const auto rows = data.generate<int16_t>("transactions", "itemsets/transactions", 500 * rowLength);
  for (auto row = rows.begin(); row != rows.end(); row += rowLength) {
    const auto end = std::find(row, row + rowLength, noItem);
    ASSERT_NE(end, row);
    EXPECT_EQ(std::adjacent_find(row, end, std::greater_equal()), end);
    EXPECT_LT(end[-1], 48);
    EXPECT_EQ(std::count(end, row + rowLength, noItem), row + rowLength - end);
  }
}

}  // namespace
}  // namespace launchlab
