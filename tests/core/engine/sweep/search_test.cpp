#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "core/engine/sweep/lattice.h"
#include "tests/core/engine/sweep/search_spaces.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;
namespace {

bool anyPoint(uint64_t /*point*/) { return true; }

uint64_t hashOf(uint64_t point) { return SplitMix64(point).next(); }

/// 2^62 combinations.
std::vector<SweepAxis> hugeAxes() {
  std::vector<SweepAxis> axes(6, countingAxis(1024));
  axes.push_back(countingAxis(4));
  return axes;
}

std::vector<uint64_t> pointsTried(Search& search, size_t most,
                                  const std::function<std::optional<double>(uint64_t)>& timeOf) {
  std::vector<uint64_t> points;
  for (std::optional<uint64_t> point; points.size() < most && (point = search.propose());) {
    points.push_back(*point);
    search.record(*point, timeOf(*point));
  }
  return points;
}

TEST(FullSearch, PointsThatGoFirstComeOnceAndOnlyIfAllowedAndNew) {
  const auto search = makeFullSearch(6, [](uint64_t point) { return point != 4; }, {5, 4, 2, 1});
  search->record(2, 1.0);
  std::vector<uint64_t> order;
  while (const std::optional<uint64_t> point = search->propose()) order.push_back(*point);
  EXPECT_EQ(order, (std::vector<uint64_t>{5, 1, 0, 3}));
}

TEST(FullSearch, GivesTheAllowedPointsThatAreNotRecordedInOrder) {
  const auto search = makeFullSearch(10, [](uint64_t point) { return point % 3 != 0; });
  search->record(4, 1.0);
  search->record(8, std::nullopt);
  EXPECT_THAT(pointsTried(*search, 99, [](uint64_t) { return 1.0; }), ElementsAre(1, 2, 5, 7));
  EXPECT_FALSE(search->propose());
}

RC_GTEST_PROP(Shuffle, GivesEveryNumberOnce, (uint64_t seed)) {
  std::vector<uint64_t> expected(*rc::gen::inRange<size_t>(0, 1100));
  std::iota(expected.begin(), expected.end(), 0);
  Shuffle shuffle(expected.size(), seed);
  std::vector<uint64_t> given;
  while (const auto number = shuffle.next()) given.push_back(*number);
  std::ranges::sort(given);
  RC_ASSERT(given == expected);
}

RC_GTEST_PROP(GuidedSearch, ExhaustsASmallSpaceExactlyOnce, (uint64_t seed)) {
  std::vector<SweepAxis> axes(*rc::gen::inRange<size_t>(0, 4));
  for (SweepAxis& axis : axes) axis = countingAxis(*rc::gen::inRange(1, 7), *rc::gen::element(-2, 1, 32));
  const uint64_t oneIn = *rc::gen::inRange(1, 4);
  const auto allows = [&](uint64_t point) { return hashOf(point + seed) % oneIn == 0; };
  // From all failures, through equal times and a time of zero, to varied ones.
  const uint64_t kinds = *rc::gen::element(1, 2, 3, 1000);
  const auto timeOf = [&](uint64_t point) -> std::optional<double> {
    const uint64_t kind = hashOf(point) % kinds;
    return kind == 0 ? std::nullopt : std::optional(static_cast<double>(kind - 1));
  };
  const auto search = makeGuidedSearch(axes, allows, seed);

  std::multiset<uint64_t> expected;
  const bool resumed = *rc::gen::arbitrary<bool>();
  for (uint64_t point = 0; point < combinationsOf(axes); ++point) {
    if (resumed && point % 3 == 0)
      search->record(point, timeOf(point));
    else if (allows(point))
      expected.insert(point);
  }
  const size_t outstanding = *rc::gen::element(1, 4, 40);
  std::multiset<uint64_t> proposed;
  std::deque<uint64_t> underWay;
  while (const auto point = search->propose()) {
    proposed.insert(*point);
    RC_ASSERT(proposed.size() <= expected.size());
    underWay.push_back(*point);
    if (underWay.size() < outstanding) continue;
    search->record(underWay.front(), timeOf(underWay.front()));
    underWay.pop_front();
  }
  RC_ASSERT(proposed == expected);
  RC_ASSERT(!search->propose());
}

TEST(GuidedSearch, FindsEveryPointThatASparseFilterAllows) {
  const auto search =
      makeGuidedSearch({countingAxis(1000), countingAxis(1000)}, [](uint64_t point) { return point % 99'991 == 7; }, 1);
  const std::vector<uint64_t> points =
      pointsTried(*search, 99, [](uint64_t point) { return 1.0 + static_cast<double>(point); });
  EXPECT_EQ(points.size(), 11);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 11);
}

TEST(GuidedSearch, IsTheSameForTheSameSeed) {
  const KnownSpace space = cliffSpace();
  const auto run = [&](uint64_t seed) {
    return pointsTried(*makeGuidedSearch(space.axes, anyPoint, seed), 100,
                       [&](uint64_t point) { return space.times[point]; });
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1), run(2));
}

class MatmulSearch : public testing::TestWithParam<size_t> {};

TEST_P(MatmulSearch, NeedsAtMostHalfThePointsOfRandomSampling) {
  const KnownSpace space = recordedSpace(dataPath("benchmarks/matmul.h100.csv"));
  ASSERT_EQ(space.times.size(), combinationsOf(space.axes));
  ASSERT_EQ(randomMedianToGoal(space), 128);
  const size_t median = guidedMedianToGoal(space, 100, GetParam());
  RecordProperty("median_points", static_cast<int>(median));
  EXPECT_LE(median, GetParam() <= 4 ? 128 / 4 : 128 / 2);
}

INSTANTIATE_TEST_SUITE_P(Outstanding, MatmulSearch, testing::Values(1, 4, 16), testing::PrintToStringParamName());

/// A third of its points are within 5% of the best, which leaves nothing to learn.
TEST(GuidedSearch, CostsLittleWhereRandomSamplingIsEnough) {
  const KnownSpace space = recordedSpace(dataPath("benchmarks/saxpy.h100.csv"));
  EXPECT_LE(guidedMedianToGoal(space, 100), randomMedianToGoal(space) + 1);
}

TEST(GuidedSearch, HalvesThePointsInSpacesOfOtherShapes) {
  for (const KnownSpace& space : {bowlSpace(), cliffSpace(), ruggedSpace()})
    EXPECT_LE(2 * guidedMedianToGoal(space, 11), randomMedianToGoal(space)) << space.times.size() << " points";
}

TEST(GuidedSearch, IsNotMisledByTheOrderOfValues) {
  std::vector<SweepAxis> axes(3, countingAxis(30));
  for (SweepAxis& axis : axes)
    std::ranges::sort(axis.values, {}, [](const Scalar& value) { return hashOf(std::get<int64_t>(value)); });
  const KnownSpace space = madeSpace(
      axes, 0, [](const auto& v) { return 3 + logDistance(v[0], 5) + logDistance(v[1], 20) + logDistance(v[2], 9); });
  EXPECT_LE(10 * guidedMedianToGoal(space, 11), randomMedianToGoal(space));
}

TEST(GuidedSearch, LearnsFromTheRecordsOfAnEarlierSweep) {
  const KnownSpace space = bowlSpace();
  const auto search = makeGuidedSearch(space.axes, anyPoint, 1);
  const double goal = space.goal();
  for (uint64_t point = 0; point < space.times.size(); point += 13)
    if (*space.times[point] > goal) search->record(point, space.times[point]);
  const auto timeOf = [&](uint64_t point) { return space.times[point]; };
  EXPECT_LE(*timeOf(std::ranges::min(pointsTried(*search, 10, timeOf), {}, timeOf)), goal);
}

TEST(GuidedSearch, DescendsAHugeSparseSpaceWithoutEnumeratingIt) {
  const std::vector<SweepAxis> axes = hugeAxes();
  uint64_t asked = 0;
  // A random point passes once in 32,768 times.
  const auto allows = [&](uint64_t point) {
    ++asked;
    const std::vector<double> v = valuesAt(axes, point);
    return std::fmod(v[0], 32) == 0 && v[1] * v[2] <= 160;
  };
  const auto timeOf = [&](uint64_t point) {
    const std::vector<double> v = valuesAt(axes, point);
    return 10 + logDistance(v[0], 256) + logDistance(v[1], 8) + logDistance(v[3], 20) + logDistance(v[4], 700);
  };
  const std::vector<uint64_t> points = pointsTried(*makeGuidedSearch(axes, allows, 1), 300, timeOf);
  EXPECT_LT(asked, 1'000'000);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 300);
  EXPECT_TRUE(std::ranges::all_of(points, allows));
  EXPECT_LE(timeOf(std::ranges::min(points, {}, timeOf)), 10.5);
}

TEST(GuidedSearch, GivesUpOnAHugeSpaceThatAllowsNothing) {
  EXPECT_FALSE(makeGuidedSearch(hugeAxes(), [](uint64_t) { return false; }, 1)->propose());
}

}  // namespace
}  // namespace launchlab::test
