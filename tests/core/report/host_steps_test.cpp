#include "core/report/host_steps.h"

#include <fmt/core.h>

#include "core/cuda/device/catalogue.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace report;
namespace {

/// Two launches, of which only the first is given the output.
Plan planWith(const std::string& input = "", const std::string& firstLaunch = "block = 32") {
  const std::string text = fmt::format(
      "format = 1\nsource = 'k.cu'\n[params]\nn = 1000\n[buffers.in]\ntype = 'float32'\nshape = ['n']\ninit = 'iota'\n"
      "{}\n[buffers.out]\ntype = 'float32'\nshape = ['n']\ninit = 'none'\nexpect = 'baseline'\n"
      "[[launch]]\nkernel = 'first'\ngrid = 'n'\nargs = ['in', 'out']\n{}\n"
      "[[launch]]\nkernel = 'second'\ngrid = 1\nblock = 32\nargs = ['in']\n",
      input, firstLaunch);
  return resolve(parseExperiment({"e.toml", text}), defaultCard());
}

Result predictionOf(const Plan& plan) {
  return predictedResult(checkPlan(plan, nullptr, defaultCard(), 13), defaultCard());
}

HostSteps predicted(const Plan& plan) {
  const Result result = predictionOf(plan);
  return hostStepsOf(plan, result, &result.findings.at(0));
}

HostSteps observed(Origin origin, const Finding& finding, const std::optional<std::string>& error = "cudaSuccess") {
  return hostStepsOf(planWith(), {.origin = origin, .findings = {finding}, .cudaError = error}, &finding);
}

std::vector<std::string> answersOf(const HostSteps& host) {
  std::vector<std::string> answers;
  answers.reserve(host.steps.size());
  for (const HostStep& step : host.steps) answers.push_back(step.answer);
  return answers;
}

/// "where it is made -> where it surfaces"
std::string routeOf(const HostSteps& host) {
  if (!host.mistake) return "none";
  const std::optional<size_t> surfaces = host.mistake->surfacesAt;
  return host.steps.at(host.mistake->madeAt).title + " -> " + (surfaces ? host.steps.at(*surfaces).title : "never");
}

std::optional<Telling> tellingOf(const HostSteps& host) {
  return host.mistake ? std::optional(host.mistake->telling) : std::nullopt;
}

}  // namespace

TEST(HostSteps, HostMemoryGivenToAKernelIsNeitherAllocatedNorUploaded) {
  const HostSteps host = predicted(planWith("pointer = 'host'"));
  EXPECT_THAT(host.steps.at(0).detail, HasSubstr("in 1 buffer"));
  EXPECT_THAT(host.steps.at(1).detail, HasSubstr("nothing"));
}

TEST(HostSteps, APredictionClaimsNothingAboutWhatOnlyARunShows) {
  const HostSteps host = predicted(planWith());  // its only finding is advice
  EXPECT_EQ(routeOf(host), "none");
  EXPECT_THAT(answersOf(host),
              ElementsAre("success", "success", "launches", "launches", "success", "not run yet", "not run yet"));
}

TEST(HostSteps, OnlyTheCheckReportsARefusedLaunch) {
  const HostSteps host = predicted(planWith("", "block = 2048"));
  EXPECT_EQ(routeOf(host), "first -> Check");
  EXPECT_THAT(answersOf(host),
              ElementsAre("success", "success", "never runs", "launches", "invalid argument", "success", "success"));
}

TEST(HostSteps, EveryRuleOfALaunchIsMadeAtThatLaunch) {
  for (const char* kind : {"zero-dim", "block-dim", "block-threads", "grid-dim", "launch-bounds", "cluster",
                           "shared-limit", "shared-opt-in", "registers", "param-size", "refused", "device-memory"})
    EXPECT_EQ(routeOf(observed(Origin::Gpu,
                               {.kind = findingKindNamed(kind), .cudaError = "cudaErrorInvalidValue", .launch = 1})),
              "second -> Check")
        << kind;
}

TEST(HostSteps, ACooperativeLaunchReturnsItsOwnError) {
  EXPECT_EQ(routeOf(predicted(planWith("", "block = 1024\ncooperative = true"))), "first -> first");
}

TEST(HostSteps, ARuleThatTheGpuIgnoredIsNotReported) {
  const HostSteps host =
      observed(Origin::Gpu, {.kind = FindingKind::Registers, .severity = Severity::Warning, .launch = 0});
  EXPECT_EQ(routeOf(host), "first -> never");
  EXPECT_EQ(host.steps.at(2).answer, "launches");
}

TEST(HostSteps, MistakesInCopiesSurfaceAtTheUploadOrNever) {
  EXPECT_EQ(routeOf(predicted(planWith("pointer = 'host-array'"))), "Allocate -> Upload");
  EXPECT_EQ(routeOf(predicted(planWith("copy_bytes = 4001"))), "Upload -> Upload");
  EXPECT_EQ(routeOf(predicted(planWith("copy_bytes = 1000"))), "Upload -> never");

  const HostSteps overrun = predicted(planWith("host_bytes = 100"));
  EXPECT_EQ(tellingOf(overrun), Telling::Crash);
  EXPECT_THAT(answersOf(overrun), ElementsAre("success", "crashes", "not reached", "not reached", "not reached",
                                              "not reached", "not reached"));
}

TEST(HostSteps, TheAllocationReportsALackOfMemory) {
  Plan plan = planWith();
  plan.buffers.back().shape = {uint64_t{1} << 40};
  EXPECT_EQ(routeOf(predicted(plan)), "Allocate -> Allocate");
  EXPECT_EQ(predicted(plan).steps.front().answer, "out of memory");
}

TEST(HostSteps, AFaultIsReportedAtTheNextSynchroniseAndStays) {
  const HostSteps host =
      observed(Origin::Simulator, {.kind = FindingKind::Misaligned, .launch = 0}, "cudaErrorMisalignedAddress");
  EXPECT_THAT(answersOf(host), ElementsAre("success", "success", "launches", "never runs", "success",
                                           "misaligned address", "misaligned address"));
  for (const char* kind : {"out-of-bounds", "misaligned", "assert", "device-fault", "timeout"}) {
    const HostSteps onGpu =
        observed(Origin::Gpu, {.kind = findingKindNamed(kind), .cudaError = "cudaErrorAssert", .launch = 0});
    EXPECT_EQ(routeOf(onGpu), "first -> Synchronise") << kind;
    EXPECT_EQ(tellingOf(onGpu), Telling::Reported) << kind;
  }
}

TEST(HostSteps, ASimulatedOverrunMayGoUnreportedAndAHangHasNoError) {
  EXPECT_EQ(tellingOf(observed(Origin::Simulator, {.kind = FindingKind::OutOfBounds, .launch = 0}, std::nullopt)),
            Telling::MaybeReported);
  const HostSteps hang = observed(Origin::Gpu, {.kind = FindingKind::Timeout, .launch = 1}, std::nullopt);
  EXPECT_EQ(tellingOf(hang), Telling::Hang);
  EXPECT_EQ(hang.steps.back().answer, "not reached");
}

TEST(HostSteps, RacesAndWrongResultsAreNeverReported) {
  for (const char* kind : {"shared-race", "global-race", "uninitialized-read", "barrier-divergence", "warp-mask",
                           "argument-type", "unwritten-output", "mismatch"}) {
    const HostSteps host = observed(Origin::Simulator, {.kind = findingKindNamed(kind), .buffer = "out"});
    EXPECT_EQ(routeOf(host), "first -> never") << kind;
    EXPECT_THAT(answersOf(host), testing::Each(testing::AnyOf("success", "launches"))) << kind;
  }
}

TEST(HostSteps, RemarksOnTheChecksAreNoMistakeOfTheProgram) {
  for (const char* kind : {"prediction", "baseline", "rough-estimate", "nan-reference"})
    EXPECT_EQ(routeOf(observed(Origin::Gpu, {findingKindNamed(kind), Severity::Warning})), "none") << kind;
}

TEST(HostSteps, TheAnswersFollowTheFirstErrorWhicheverFindingIsMarked) {
  const Plan plan = planWith("copy_bytes = 1000", "block = 2048");
  const Result result = predictionOf(plan);
  const auto shortCopy = std::find_if(result.findings.begin(), result.findings.end(),
                                      [](const Finding& finding) { return finding.kind == FindingKind::CopySize; });
  const HostSteps host = hostStepsOf(plan, result, &*shortCopy);
  EXPECT_EQ(routeOf(host), "Upload -> never");
  EXPECT_EQ(host.steps.at(4).answer, "invalid argument");
}

TEST(HostSteps, EveryRefusedLaunchIsShownNotToRun) {
  Plan plan = planWith("", "block = 2048");
  plan.launches.back().steps.front().config.block = {0, 1, 1};
  EXPECT_THAT(answersOf(predicted(plan)),
              ElementsAre("success", "success", "never runs", "never runs", "invalid argument", "success", "success"));
}

TEST(HostSteps, AHostPointerFaultsInTheFirstLaunchThatIsGivenIt) {
  const HostSteps host = predicted(planWith("pointer = 'host'"));
  EXPECT_EQ(routeOf(host), "first -> Synchronise");
  EXPECT_THAT(answersOf(host),
              ElementsAre("success", "success", "launches", "launches", "success", "may fail", "may fail"));
}

TEST(HostSteps, AGuessIsNoMistakeOfTheProgram) {
  EXPECT_EQ(routeOf(observed(Origin::Simulator, {.kind = FindingKind::Guessed, .severity = Severity::Warning})),
            "none");
}

}  // namespace launchlab::test
