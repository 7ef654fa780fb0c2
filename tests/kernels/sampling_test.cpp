#include "kernels/sampling.h"

#include <gtest/gtest.h>

namespace launchlab {
namespace {

TEST(Subset, CheapWorkIsDoneInFull) {
  const Subset subset = chooseSubset(3, 1, "rows");
  EXPECT_EQ(subset.indices, (std::vector<size_t>{0, 1, 2}));
  EXPECT_EQ(subset.description, "");
}

TEST(Subset, CostlyWorkIsSampledEvenlyAndSaysSo) {
  const Subset subset = chooseSubset(1200, 0.5, "rows");
  EXPECT_EQ(subset.description, "12 of 1,200 rows, chosen at random");
  ASSERT_EQ(subset.indices.size(), 12);
  for (size_t i = 0; i < 12; ++i) EXPECT_EQ(subset.indices[i] / 100, i);
  EXPECT_EQ(subset.indices, chooseSubset(1200, 0.5, "rows").indices);
}

TEST(Subset, IsNeverEmpty) { EXPECT_EQ(chooseSubset(5, 1e6, "rows").indices.size(), 1); }

}  // namespace
}  // namespace launchlab
