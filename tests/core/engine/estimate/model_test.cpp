#include <gmock/gmock.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "tests/core/engine/estimate/estimated.h"

namespace launchlab::test {
using namespace cuda;

using nlohmann::json;

TEST_F(Estimated, TheLineAtFaultIsFirstAndGetsItsAdvice) {
  for (const auto& [line, cause, kind] :
       {std::tuple{"for (int r = 0; r < 500; ++r) x = x * 0.99 + 0.1;", "FP64 conversions", "use-floats"},
        {"x = pow(x + 1.5, 2.5) + pow(x + 2.5, 1.5);", "FP64 arithmetic", ""},
        {"if (t % 8 == 0) atomicAdd(b + t % 16, a[0] + t);", "atomic contention", "combine-atomics"}}) {
    const json why = estimate(kernel("float x = a[i];\n" + std::string(line) + "\na[i] = x;"),
                              launch("16384"))["launches"][0]["why"];
    EXPECT_EQ(why["lines"][0]["line"], 4) << line;
    EXPECT_EQ(why["lines"][0]["cause"], cause) << line;
    EXPECT_THAT(why["suggestion"].dump(), testing::HasSubstr(kind)) << line;
  }
}

TEST_F(Estimated, EachBottleneckIsNamed) {
  const auto repeated = [](const std::string& type, const std::string& step) {
    return type + " x = i, y = t; for (int r = 0; r < 2000; ++r) { " + step + " } b[i] = x + y;";
  };
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"memory bandwidth", "b[i] = a[i] + a[n - 1 - i];", launch("n / 256")},
      {"block scheduling", "b[i] = 1;", launch("n / 32", "32")},
      {"launch overhead", "b[i] = 1;", launch("4")},
      {"atomic contention", "atomicAdd(a + t % 2, i);", launch("4096")},
      {"FP32 arithmetic", repeated("float", "x = x * x + y; y = y * y + x;"), launch("4096")},
      {"FP64 arithmetic", repeated("double", "x = x * x + y; y = y * y + x;"), launch("4096")},
      {"special functions", repeated("float", "x = __sinf(x); y = __cosf(y);"), launch("4096")},
      {"too few blocks", repeated("float", "x = x * x + y;"), launch("8", "32")},
      {"latency", "for (int r = i; r < n; r += 132 * 32) b[r] = a[r];", launch("132", "32")},
      {"bank conflicts",
       "__shared__ int s[1024]; s[t] = t; __syncthreads();" + repeated("int", "x += s[(t * 32 + r) & 1023];"),
       launch("4096")},
      {"uncoalesced access", repeated("int", "x += a[(t * 32 + r) & 8191];"), launch("4096")}};
  for (const auto& [name, body, tables] : cases)
    EXPECT_EQ(estimate(kernel(body), tables)["launches"][0]["bottleneck"], name) << body;
}

TEST_F(Estimated, AColdCacheCostsOnlyWhatWouldHaveFitted) {
  const auto coldOverWarm = [&] {
    const std::string copy = kernel("reinterpret_cast<int4*>(b)[i] = reinterpret_cast<int4*>(a)[i];");
    return timeOf(estimate(copy, launch("n / 1024"), {"--cache", "cold"})) / timeOf(estimate(copy, launch("n / 1024")));
  };
  EXPECT_DOUBLE_EQ(coldOverWarm(), 1);
  elements = 3 << 20;
  EXPECT_GT(coldOverWarm(), 1.2);
}

TEST_F(Estimated, OneBlockPastAFullWaveCostsMuchOfAnother) {
  const std::string source = kernel("float x = i; for (int r = 0; r < 50000; ++r) x = x * x + 1; b[i] = x;");
  EXPECT_GT(timeOf(estimate(source, launch("265", "1024"))), 1.4 * timeOf(estimate(source, launch("264", "1024"))));
}

TEST_F(Estimated, ACopyOnEveryCardIsNearItsBandwidth) {
  const std::string copy = kernel("reinterpret_cast<int4*>(b)[i] = reinterpret_cast<int4*>(a)[i];");
  for (const Device& card : catalogueCards()) {
    device = card.name;
    const double atPeak = 8.0 * static_cast<double>(elements) / ratesOf(card).bandwidthGbPerSecond / 1000;
    const double ratio = timeOf(estimate(copy, launch("n / 1024"))) / atPeak;
    EXPECT_GT(ratio, 1) << card.name;
    EXPECT_LT(ratio, 2) << card.name;
  }
}

TEST(Rates, EveryDeviceHasThemAll) {
  std::vector<Device> devices = catalogueCards();
  devices.insert(devices.end(), catalogueArchitectures().begin(), catalogueArchitectures().end());
  devices.push_back({.name = "a card from the future", .ordinal = 0, .architecture = 150, .sms = 300});
  for (const Device& device : devices) {
    const Rates rates = ratesOf(device);
    for (const double rate :
         {rates.schedulers, rates.fp32Lanes, rates.integerLanes, rates.specialLanes, rates.sharedBytesPerClock,
          rates.l2BytesPerSmClock, rates.arithmeticLatency, rates.sharedLatency, rates.memoryNanoseconds, rates.sms,
          rates.clockMhz, rates.bandwidthGbPerSecond})
      EXPECT_GT(rate, 0) << device.name;
    EXPECT_LE(rates.l1Latency, rates.l2Latency) << device.name;
  }
}

/// A few of the kernels behind the table in tests/data/estimate/README.md, held to the same targets.
class AgainstTheH100 : public testing::TestWithParam<std::string> {};

TEST_P(AgainstTheH100, TheEstimatesAreCloseAndInOrder) {
  const TemporaryFolder folder;
  const std::string output = folder.path() / "sweep.csv";
  const std::string stem = dataPath("estimate/" + GetParam());
  ASSERT_EQ(runLaunchlab({"sweep", stem + ".toml", "--estimate", "--device", "h100sxm", "--output", output}).exitCode,
            0);
  const std::string estimates = readFile(output);
  const std::string recorded = readFile(stem + ".h100.csv");

  struct Point {
    double estimated;
    double measured;
  };
  std::vector<Point> points;
  std::vector<double> errors;
  const std::vector<std::string_view> rows = split(trimmed(recorded), '\n');
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const size_t comma = row.rfind(',');
    const std::string start = "\n" + std::string(row.substr(0, comma)) + ",ok,";
    ASSERT_THAT(estimates, HasSubstr(start));
    points.push_back({std::stod(estimates.substr(estimates.find(start) + start.size())),
                      std::stod(std::string(row.substr(comma + 1)))});
    errors.push_back(std::abs((points.back().estimated / points.back().measured) - 1));
  }
  std::sort(errors.begin(), errors.end());
  EXPECT_LT(errors.at(errors.size() / 2), 0.35);
  EXPECT_LT(std::ranges::min(points, {}, &Point::estimated).measured,
            1.15 * std::ranges::min(points, {}, &Point::measured).measured);
  for (const Point& slow : points)
    for (const Point& fast : points)
      EXPECT_TRUE(slow.measured < 2 * fast.measured || slow.estimated > fast.estimated)
          << slow.measured << " and " << fast.measured;
}

INSTANTIATE_TEST_SUITE_P(Recorded, AgainstTheH100,
                         testing::Values("building/jacobi", "building/transpose", "building/tree_sum",
                                         "building/records", "building/histogram", "building/nbody", "held-out/grey",
                                         "building/lookup", "building/median", "building/relax", "building/gram",
                                         "building/smoothing", "held-out/label_spread", "spills-held-out/oscillators"),
                         [](const auto& kernel) { return testName(kernel.param); });

}  // namespace launchlab::test
