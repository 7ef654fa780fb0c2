#include "core/base/files.h"
#include "tests/core/engine/estimate/estimated.h"

namespace launchlab::test {

using nlohmann::json;
using testing::ElementsAre;

TEST_F(Estimated, ALoopFarTooLongToSimulateCostsItsLength) {
  const auto loop = [&](const std::string& rounds) {
    return workOf(estimate(kernel("__shared__ float s[256]; float x = i; for (long r = 0; r < " + rounds +
                                  "; ++r) { s[t] = x; __syncthreads(); x += s[255 - t]; __syncthreads(); } b[i] = x;"),
                           launch("1000")));
  };
  EXPECT_NEAR(loop("n / 32768 * 10000000L") / loop("n / 32768"), 1e7, 2e5);
}

TEST_F(Estimated, AnAssertionDoesNotKeepALoopFromBeingShortened) {
  const auto loop = [&](const std::string& rounds) {
    return workOf(estimate(
        kernel("float x = 0.5f; for (int r = 0; r < " + rounds + "; ++r) { x = x * x; assert(x < 2); } b[i] = x;"),
        launch("1000")));
  };
  EXPECT_NEAR(loop("n") / loop("n / 1024"), 1024, 20);
}

TEST_F(Estimated, ATriangularLoopCostsHalfASquareOne) {
  const auto nest = [&](const std::string& limit) {
    return workOf(estimate(kernel("float x = i; for (int r = 0; r < n / 1024; ++r) for (int c = 0; c < " + limit +
                                  "; ++c) x = x * x + 1; b[i] = x;"),
                           launch("1000")));
  };
  EXPECT_NEAR(nest("r") / nest("n / 1024"), 0.5, 0.03);
}

TEST_F(Estimated, ALoopThatItsDataEndsEarlyIsNotCountedToItsLimit) {
  const auto until = [&](const std::string& limit) {
    return workOf(estimate(
        kernel("float x = a[i] + 1; for (int r = 0; r < " + limit + " && x < 1e6f; ++r) x *= 1.01f; b[i] = x;"),
        launch("4096")));
  };
  EXPECT_NEAR(until("n") / until("n / 16384"), 1, 0.05);
}

TEST_F(Estimated, AnOverrunInTheLastBlockOrTheLastIterationIsAFault) {
  for (const auto& [body, grid] : {std::pair{"b[i + 1] = 1;", "n / 256"},
                                   {"for (int r = i; r <= n; r += gridDim.x * blockDim.x) b[r] = 1;", "64"}}) {
    const json answer = estimate(kernel(body), launch(grid));
    EXPECT_EQ(answer["status"], "fault") << body;
    EXPECT_THAT(kindsOf(answer), ElementsAre("out-of-bounds"));
    EXPECT_EQ(answer["findings"][0]["index"], elements);
    EXPECT_FALSE(answer["launches"][0].contains("time_us") && answer["launches"][0]["time_us"].is_number());
  }
}

TEST_F(Estimated, WildLanesAmongGoodOnesAreAFault) {
  for (const char* pointer : {"(int*)(size_t)a[1]", "(int*)~size_t{255}"})
    EXPECT_THAT(
        kindsOf(estimate(kernel(std::string("int* p = t == 5 + a[0] ? ") + pointer + " : b; p[t] = 1;"), launch("64"))),
        ElementsAre("out-of-bounds"));
}

TEST_F(Estimated, AFaultThatOnlyAShortenedLoopCausesIsNotReported) {
  // The index is in bounds only once every iteration has had its say.
  const json answer = estimate(kernel("int left = 5000 * 4999 / 2;\n#pragma unroll 1\n"
                                      "for (int r = 0; r < 5000 + a[0]; ++r) left -= r; b[i - left * 50] = 1;"),
                               launch("512"));
  EXPECT_GT(timeOf(answer), 10);
}

TEST_F(Estimated, ABlockThatCanNeverEndIsATimeout) {
  const json answer =
      estimate(kernel("__shared__ volatile int flag; flag = 0; __syncthreads(); while (flag == 0) {}"), launch("1000"));
  EXPECT_EQ(answer["status"], "timeout");
  EXPECT_THAT(answer["findings"][0]["message"], HasSubstr("never finish"));
}

TEST_F(Estimated, WaitingForABlockThatWasLeftOutIsNotATimeout) {
  const json chained = estimate(kernel("volatile int* done = a; if (t == 0) { while (blockIdx.x > 0 && done[blockIdx.x "
                                       "- 1] == 0) {} done[blockIdx.x] = 1; }"),
                                launch("5000"));
  EXPECT_GT(timeOf(chained), 3);
  const auto synced = [&](const std::string& rounds) {
    return workOf(estimate(
        "#include <cooperative_groups.h>\n" +
            kernel("for (int r = 0; r < " + rounds + "; ++r) { a[i] += r; cooperative_groups::this_grid().sync(); }"),
        launch("132", "256", "cooperative = true")));
  };
  EXPECT_NEAR(synced("n / 32") / synced("n / 32768"), 1024, 50);
}

/// The first launch fills `b` with places in `a`, and the second goes by them.
class EstimatedPipeline : public Estimated {
 protected:
  json run(const std::string& tables = "") {
    return estimate(
        kernel("b[i] = i + 1000;", "fill") +
            kernel("float x = a[b[i] - 1000]; for (int r = 0; r < min(b[i], 1000); ++r) x = x * x + 1; a[i] = x;"),
        launch("n / 256", "256", "", "fill") + launch("n / 256") + tables);
  }
};

TEST_F(EstimatedPipeline, ALaunchThatSteersTheNextIsSimulatedInFull) {
  elements = 1 << 20;
  const json answer = run();
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre());
  const json known = estimate(kernel("float x = a[i]; for (int r = 0; r < min(n, 1000); ++r) x = x * x + 1; a[i] = x;"),
                              launch("n / 256"));
  EXPECT_NEAR(timeOf(answer, 1) / timeOf(known), 1, 0.2);
}

TEST_F(EstimatedPipeline, OneTooLongForThatGivesAWarningOrTheSmallerSizeButNoFault) {
  elements = 1 << 27;
  const json rough = run();
  EXPECT_GT(timeOf(rough, 1), 0);
  EXPECT_THAT(kindsOf(rough, "warning"), ElementsAre("rough-estimate"));
  const json smaller = run("[simulator]\nn = 4096");
  EXPECT_THAT(kindsOf(smaller, "warning"), ElementsAre());
  EXPECT_EQ(smaller["launches"][1]["estimated_size"], "simulator");
}

TEST_F(Estimated, OnlyInputsTooLargeToMakeQuicklyFallBackToTheSmallerSize) {
  const auto size = [&](const std::string& body = "b[i] = a[a[i]];") {
    return estimate(kernel(body), launch("n / 256") + "[simulator]\nn = 4096")["launches"][0]["estimated_size"];
  };
  EXPECT_EQ(size(), "full");
  elements = 1 << 30;
  EXPECT_EQ(size(), "full");
  initial = "iota";
  EXPECT_EQ(size(), "simulator");
  EXPECT_EQ(size("b[i] = a[i];"), "full") << "inputs that decide nothing are not made";
}

TEST_F(Estimated, RepeatsAndStepsAreAveragedWithoutRunningThemAll) {
  const std::string source = kernel("if (i < n) b[i] = a[i];");
  const double once = timeOf(estimate(source, launch("n / 256")));
  const json repeated = estimate(source, launch("n / 256", "256", "repeat = 100000"));
  EXPECT_NEAR(timeOf(repeated) / once, 1, 0.01);
  EXPECT_EQ(repeated["launches"][0]["repeat"], 100000);
  const json growing = estimate(source, launch("n / 256 * (iteration + 1) / 1000", "256", "repeat = 1000"));
  EXPECT_NEAR(timeOf(growing) / once, 0.5, 0.06);
}

TEST_F(Estimated, APointOfASweepSeesNothingOfThoseBeforeIt) {
  elements = 1 << 20;
  initial = "random";
  const std::string file = experiment(kernel("if (a[i] == -1) b[-1] = 0; a[i] = -1;"), launch("n / block.x"));
  const auto sweep = [&] {
    const std::string output = folder.path() / "sweep.csv";
    runLaunchlab({"sweep", file, "--estimate", "--device", device, "--over", "block.x=32..1024*2", "--output", output});
    return readFile(output);
  };
  const std::string first = sweep();
  for (int threads = 32; threads <= 1024; threads *= 2) EXPECT_THAT(first, HasSubstr(std::to_string(threads) + ",ok,"));
  EXPECT_EQ(sweep(), first);
}

TEST(EstimatedWork, ASweepDoesNotSetOutToSimulateALargeTensorProductInFull) {
  const TemporaryFolder folder;
  const std::string output = folder.path() / "sweep.csv";
  runLaunchlab({"sweep", dataPath("estimate/building/tensor_product.toml"), "--estimate", "--device", "h100sxm",
                "--set", "n=512", "--over", "down=1", "--timeout", "2", "--output", output});
  EXPECT_THAT(readFile(output), HasSubstr("1,ok,"));
}

class EstimatedProgram : public testing::TestWithParam<std::string> {};

TEST_P(EstimatedProgram, HasATimeForEveryLaunchAndNoFault) {
  const json answer = askLaunchlab(
      {"run", dataPath("cases/programs/" + GetParam() + "/case.toml"), "--estimate", "--device", "h100sxm"});
  ASSERT_EQ(answer["status"], "partial") << answer["findings"];
  for (const json& launch : answer["launches"]) EXPECT_GT(launch["time_us"].get<double>(), 1);
}

INSTANTIATE_TEST_SUITE_P(Cases, EstimatedProgram, testing::ValuesIn(caseNames("programs")),
                         [](const auto& program) { return testName(program.param); });

}  // namespace launchlab::test
