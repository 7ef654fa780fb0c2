#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/build/builder.h"
#include "core/program/build/toolchain.h"
#include "core/program/confine/confined_run.h"
#include "core/program/simulated/simulation.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

/// Runs the scenarios of kernels.cu on the stand-in runtime.
class Launching : public testing::Test {
 protected:
  void SetUp() override {
    try {
      program::toolchainFor(settings.device);
    } catch (const UnsupportedError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  void run(const std::string& scenario, bool isRight = false) {
    const program::BuiltProgram built = program::buildProgram({{source}}, cuda::findDevice("sm_90", {}), true, {});
    ASSERT_EQ(built.failure, "");
    settings.userFiles = built.userFiles;
    const TemporaryFolder folder;
    const program::Simulation simulation(settings, folder.path());
    program::ConfinedCommand command{{built.executable, scenario}, simulation.environment(), folder.path()};
    if (isRight) command.words.emplace_back("right");
    command.trusted = true;
    ending = program::runConfined(command, {});
    record = simulation.read();
    findings = record.observed.findings;
    std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::Advice; });
  }

  /// It has this one error, on the line that ends with the comment, and its twin has nothing.
  Finding onlyError(const std::string& scenario, FindingKind kind, const std::string& comment = {}) {
    run(scenario, true);
    EXPECT_EQ(messages(), "");
    EXPECT_THAT(ending.output, HasSubstr("cudaSuccess"));
    run(scenario);
    return soleError(kind, comment);
  }

  Finding soleError(FindingKind kind, const std::string& comment = {}) {
    EXPECT_EQ(std::ranges::count_if(findings, &Finding::isError), 1) << messages();
    const auto error = std::ranges::find_if(findings, &Finding::isError);
    if (error == findings.end()) return {};
    EXPECT_EQ(nameOf(error->kind), nameOf(kind));
    EXPECT_EQ(error->line, comment.empty() ? error->line : lineOf(comment));
    return *error;
  }

  [[nodiscard]] int lineOf(const std::string& comment) const {
    const std::string text = readFile(source);
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find("// " + comment + "\n")), '\n'));
  }

  [[nodiscard]] std::string messages() const {
    std::string all;
    for (const Finding& finding : findings) all += finding.message + "\n";
    return all;
  }

  template <class Number>
  static Number numberIn(const std::string& bytes, size_t index = 0) {
    Number number{};
    std::memcpy(&number, &bytes.at(index * sizeof number), sizeof number);
    return number;
  }

  const std::filesystem::path source = canonicalName(dataPath("programs/kernels.cu"));
  program::SimulationSettings settings{cuda::findDevice("sm_90", {})};
  program::Ending ending;
  program::DeviceRecord record;
  /// Errors and warnings.
  Findings findings;
};

TEST_F(Launching, NamesAHostPointerWhereverItWasPassed) {
  const Finding argument = onlyError("host-argument", FindingKind::HostPointer, "host argument");
  EXPECT_THAT(argument.message, HasSubstr("Argument 1 of put points to host memory"));
  EXPECT_EQ(argument.otherLine, lineOf("put's store"));
  EXPECT_EQ(ending.output, "cudaErrorIllegalAddress\n");
  EXPECT_THAT(onlyError("host-in-struct", FindingKind::HostPointer, "host in struct").message,
              HasSubstr("is a struct, whose pointer at byte 8"));
  EXPECT_THAT(onlyError("host-in-table", FindingKind::HostPointer, "host in table").message,
              HasSubstr("The pointer at byte 24 of 'table'"));
}

TEST_F(Launching, NamesAFreedPointerAndWhereItWasFreed) {
  EXPECT_THAT(onlyError("freed", FindingKind::UseAfterFree, "freed").message,
              HasSubstr("which was freed on line " + std::to_string(lineOf("freed") - 1)));
}

TEST_F(Launching, FaultsStickButAShortOverrunLetsTheProgramGoOn) {
  run("null");
  EXPECT_THAT(soleError(FindingKind::OutOfBounds).message, HasSubstr("is null"));
  EXPECT_EQ(ending.output, "cudaErrorIllegalAddress\ncudaErrorIllegalAddress\n");
  run("short-overrun");
  EXPECT_EQ(soleError(FindingKind::OutOfBounds, "put's store").cudaError, "");
  EXPECT_EQ(ending.output, "cudaSuccess\n7\n");
  run("far-overrun");
  EXPECT_EQ(soleError(FindingKind::OutOfBounds, "put's store").cudaError, "cudaErrorIllegalAddress");
}

TEST_F(Launching, GivesTheSharedSizeThatWasOmittedOrCountedInElements) {
  EXPECT_EQ(onlyError("shared-omitted", FindingKind::SharedSize, "shared omitted").fixes.at(0).launch->shared, 256U);
  run("shared-in-elements");
  EXPECT_THAT(soleError(FindingKind::SharedSize).message, AllOf(HasSubstr("256 bytes"), HasSubstr("only 64")));
}

TEST_F(Launching, HoldsAKernelToWhatItOptedInTo) {
  run("opt-in", true);
  EXPECT_EQ(ending.output, "cudaSuccess\n");
  run("opt-in");
  EXPECT_EQ(ending.output, "cudaErrorInvalidValue\n");
  EXPECT_EQ(record.observed.findings.at(0).kind, FindingKind::SharedOptIn);
  EXPECT_EQ(record.observed.findings.at(0).line, lineOf("opt in"));
}

TEST_F(Launching, RefusesCodeForAnotherCardAndEstimatesFactsWithoutItsCubin) {
  settings.device = cuda::findDevice("sm_86", {});
  run("short-overrun");
  EXPECT_EQ(soleError(FindingKind::Architecture).cudaError, "cudaErrorNoKernelImageForDevice");
  settings.device = cuda::findDevice("sm_120", {});
  run("freed", true);
  EXPECT_TRUE(record.launches.at(0).facts.registersEstimated);
  EXPECT_EQ(ending.output, "cudaSuccess\n");
}

TEST_F(Launching, TellsAWidthPassedForAPitchFromWorkOnWholeRows) {
  EXPECT_EQ(onlyError("pitched", FindingKind::Pitch, "pitched").value, 200U);
  run("whole-rows", true);
  EXPECT_FALSE(hasKind(record.observed.findings, FindingKind::Pitch));
}

TEST_F(Launching, ConvictsNeverWrittenMemoryOnceItsResultIsFetched) {
  onlyError("never-cleared", FindingKind::UninitializedRead, "accumulate's sum");
  EXPECT_EQ(findings.size(), 1U);
  run("never-fetched");
  EXPECT_EQ(findings.at(0).severity, Severity::Warning);
  run("struct-padding");
  EXPECT_EQ(messages(), "");
}

TEST_F(Launching, PrintsAndAssertsWhenTheHostWaits) {
  onlyError("printing", FindingKind::Assert);
  EXPECT_EQ(ending.output, "before\ndevice 0\ndevice 1\ncudaErrorAssert\n");
  EXPECT_THAT(ending.errorOutput,
              HasSubstr("void speak(int): block: [0,0,0], thread: [1,0,0] Assertion `threadIdx.x != failing` failed."));
}

TEST_F(Launching, HoldsRecursionToTheStackThatWasAskedFor) {
  EXPECT_EQ(onlyError("stack", FindingKind::OutOfBounds).limit, 1024U);
  EXPECT_EQ(ending.output, "cudaErrorIllegalAddress\n");
}

TEST_F(Launching, SharesVariablesWithTheHostUntilAReset) {
  run("variables");
  EXPECT_EQ(ending.output, "15 56\n6\n");
  EXPECT_EQ(messages(), "");
  const cuda::Launch::Memory& memory = record.launches.at(0).memory.value();
  const auto factor = std::ranges::find(memory, "factor", &cuda::Launch::Allocation::name);
  ASSERT_NE(factor, memory.end());
  EXPECT_TRUE(factor->isVariable);
  EXPECT_EQ(numberIn<int>(factor->contents), 5);
}

TEST_F(Launching, RunsACooperativeGridAndAnswersFromItsCubin) {
  run("cooperative");
  EXPECT_EQ(ending.output, "3 400 128\n");
  EXPECT_EQ(messages(), "");
  EXPECT_FALSE(record.launches.at(0).facts.registersEstimated);
}

TEST_F(Launching, SparesRepeatsAndStillChargesTheirTimeAndCosts) {
  run("repeats");
  EXPECT_EQ(ending.output, "7168 microseconds each\n");
  EXPECT_EQ(record.launchesReused, 49U + 48U);
  EXPECT_EQ(record.launches.at(0).count, 50U);
  EXPECT_GT(record.launches.at(1).estimate.value().microseconds, 1);
  const auto store = std::ranges::find(record.observed.lineCosts, lineOf("put's store"), &sim::LineCost::line);
  ASSERT_NE(store, record.observed.lineCosts.end());
  EXPECT_EQ(store->sectors, 50U * 1024 * 4 / 32);
}

TEST_F(Launching, KeepsWhatALaunchCanReachThroughPointersInBuffers) {
  run("host-in-table", true);
  const program::ProgramLaunch& launch = record.launches.at(0);
  EXPECT_TRUE(launch.code->kernels.contains(launch.kernel));
  ASSERT_EQ(launch.memory.value().size(), 3U);
  EXPECT_EQ(launch.memory->at(0).address, numberIn<uint64_t>(launch.arguments.value().at(0)));
  EXPECT_EQ(launch.memory->at(2).contents, std::string(128, '\0'));
}

TEST_F(Launching, KeepsTheFirstTimeThatFails) {
  run("fails-later");
  const program::ProgramLaunch& launch = record.launches.at(0);
  EXPECT_EQ(numberIn<int64_t>(launch.arguments.value().at(1)), 3);
  EXPECT_EQ(numberIn<int>(launch.memory.value().at(0).contents, 33), 7);
}

TEST_F(Launching, KeepsLargeMemoryOnlyOnRequest) {
  run("large");
  EXPECT_FALSE(record.launches.at(0).memory);
  settings.launchToKeep = 0;
  run("large");
  EXPECT_EQ(record.launches.at(0).memory.value().at(0).contents.size(), 40U << 20);
}

TEST_F(Launching, EndsTheProgramAtALaunchThatCannotFitTheBudget) {
  settings.budgetSeconds = 0.5;
  run("too-long");
  EXPECT_THAT(record.observed.leftOut,
              AllOf(HasSubstr("churn on line " + std::to_string(lineOf("too long"))), HasSubstr("131,072 blocks")));
  EXPECT_EQ(ending.output + messages(), "");
}

TEST_F(Launching, GoesOnAfterASpreadInASpotCheckAndBlamesNothingOnWhatIsMissing) {
  settings.budgetSeconds = 2;
  settings.isSpotCheck = true;
  run("too-long");
  EXPECT_THAT(record.observed.leftOut, HasSubstr("spread"));
  EXPECT_EQ(ending.output + messages(), "cudaSuccess\n");
}

TEST_F(Launching, EndsTheProgramAtAProvenHang) {
  run("hang");
  soleError(FindingKind::Timeout);
  EXPECT_EQ(ending.output, "");
}

}  // namespace
}  // namespace launchlab::test
