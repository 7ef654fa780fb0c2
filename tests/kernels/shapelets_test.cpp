#include "kernels/shapelets/shapelets.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "tests/kernels/sample_data.h"

namespace launchlab {
namespace {

TEST(Shapelets, ReferenceMatchesACaseWorkedByHand) {
  // The best correlations with the shapelet (0, 1, 2) are 1, 1/2, -1/2 and -1: distances of 0, 1, sqrt(3) and 2.
  SampleData data({{"series_count", 4}, {"candidates", 1}, {"compared", 4}, {"samples", 4}, {"window", 3}});
  data.provide<float>("series", {0, 1, 2, 0, /**/ 9, 1, 0, 2, /**/ 1, 2, 0, -2, /**/ 3, 2, 1, 0});
  data.provide<uint16_t>("labels", {0, 1, 5, 5});
  const double root3 = std::sqrt(3.0);
  const double secondClassWithin = (2 - root3) * (2 - root3) / 2;
  const double betweenClasses = (1 + root3) * (1 + root3) / 4;

  const auto classF = data.reference<double>("shapelets/class-f", 4);
  EXPECT_NEAR(classF[0], betweenClasses / ((0.5 + secondClassWithin) / 2), 1e-9);
  EXPECT_GT(classF[1], 0);
  EXPECT_EQ(classF[2], 0);  // no window fits here

  // Splitting the first class moves its 0.5 from within to between. Empty subclasses are not groups.
  EXPECT_NEAR(data.reference<double>("shapelets/subclass-f", 4)[0], (betweenClasses + 0.5) / 2 / secondClassWithin,
              1e-9);
}

TEST(Shapelets, LabelsHaveTheReportedSizesAndOpenWithEveryGroup) {
  SampleData data({{"series_count", 51021}});
  const auto labels = data.generate<uint16_t>("labels", "shapelets/labels", 51021);
  std::vector<int> sizes(shapelets::subclassCount);
  for (const uint16_t label : labels) ++sizes.at(label);
  EXPECT_EQ(sizes, (std::vector<int>{38102, 3949, 3783, 16, 16, 810, 100, 32, 2, 3683, 105, 415, 0, 8}));

  std::set<int> classes;
  for (size_t i = 0; i < 10; ++i) classes.insert(shapelets::classOfSubclass[labels[i]]);
  EXPECT_EQ(classes.size(), 5);
  EXPECT_EQ(std::set(labels.begin(), labels.begin() + 26).size(), 13);
}

TEST(Shapelets, BeatsPeakInTheMiddle) {
  SampleData data({{"series_count", 30}, {"candidates", 2}, {"compared", 30}, {"samples", 200}});
  data.generate<uint16_t>("labels", "shapelets/labels", 30);
  const auto series = data.generate<float>("series", "shapelets/series", 6000);
  for (auto beat = series.begin(); beat != series.end(); beat += 200) {
    EXPECT_NEAR(std::max_element(beat, beat + 200) - beat, 100, 6);
    EXPECT_NEAR(*beat, 0, 0.021);
  }
}

}  // namespace
}  // namespace launchlab
