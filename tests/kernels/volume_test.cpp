#include <gtest/gtest.h>

#include <cmath>

#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

TEST(Volume, ACornerVoxelStandsInForItsThreeMissingNeighbours) {
  SampleData data({{"width", 3}, {"height", 2}, {"depth", 2}});
  data.provide<float>("volume", {8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  EXPECT_EQ(data.reference<float>("volume/smoothed", 12), (std::vector<float>{5, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0}));
}

TEST(Volume, PhantomIsAShellOfSmallIntegers) {
  SampleData data({{"width", 100}, {"height", 21}, {"depth", 21}});
  const auto voxels = data.generate<float>("volume", "volume/phantom", 44100);
  for (const float voxel : voxels) {
    ASSERT_EQ(voxel, std::floor(voxel));
    ASSERT_LT(std::fmod(voxel, 1000), 32);
  }
  const auto thousandsOnAxis = [&](size_t x) { return static_cast<int>(voxels[22000 + x]) / 1000; };
  EXPECT_EQ(thousandsOnAxis(4), 0);
  EXPECT_EQ(thousandsOnAxis(5), 2);
  EXPECT_EQ(thousandsOnAxis(10), 1);
  EXPECT_EQ(thousandsOnAxis(94), 2);
  EXPECT_EQ(thousandsOnAxis(95), 0);
}

}  // namespace
}  // namespace launchlab
