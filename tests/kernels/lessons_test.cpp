#include <gtest/gtest.h>

#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

TEST(Lessons, VectorsAreAddedElementByElement) {
  SampleData data({{"n", 3}});
  data.provide<float>("a", {1, 2, 3});
  data.provide<float>("b", {10, -20, 0.5});
  EXPECT_EQ(data.reference<float>("vector-add/sum", 3), (std::vector<float>{11, -18, 3.5}));
}

TEST(Lessons, RowsOfAWideMatrixBecomeColumns) {
  SampleData data({{"width", 3}, {"height", 2}});
  data.provide<float>("in", {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(data.reference<float>("transpose/transposed", 6), (std::vector<float>{1, 4, 2, 5, 3, 6}));
}

TEST(Lessons, ATotalWrapsAtThirtyTwoBits) {
  SampleData data({{"n", 3}});
  data.provide<int32_t>("values", {5, -7, 100});
  EXPECT_EQ(data.reference<int32_t>("reduction/total", 1)[0], 98);
  data.provide<int32_t>("values", {INT32_MAX, 1, 2});
  EXPECT_EQ(data.reference<int32_t>("reduction/total", 1)[0], INT32_MIN + 2);
}

TEST(Lessons, AProductIsRowsOfATimesColumnsOfB) {
  SampleData data({{"n", 2}});
  data.provide<float>("a", {1, 2, 3, 4});
  data.provide<float>("b", {5, 6, 7, 8});
  EXPECT_EQ(data.reference<float>("matmul/product", 4), (std::vector<float>{19, 22, 43, 50}));
}

TEST(Lessons, AnInputOfTheWrongSizeIsRefused) {
  SampleData data({{"n", 3}});
  data.provide<float>("a", {1, 2});
  data.provide<float>("b", {1, 2});
  EXPECT_THROW(data.reference<float>("vector-add/sum", 3), InputError);
  EXPECT_THROW(data.reference<float>("matmul/product", 9), InputError);
}

}  // namespace
}  // namespace launchlab
