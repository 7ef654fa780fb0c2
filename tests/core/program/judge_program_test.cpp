#include "core/program/judge_program.h"

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/own_verdict.h"
#include "tests/support/environment.h"

namespace launchlab::test {
namespace {

class JudgedProgram : public testing::Test {
 protected:
  engine::Status statusAgainst(const std::string& expected) {
    const std::optional<Finding> difference = program::differenceFrom(expected, ending.output);
    m_run.outputMatches = !difference;
    return judge(difference).status;
  }

  const engine::Result& judge(const std::optional<Finding>& difference = {}) {
    m_run.ending = ending;
    m_run.record = record;
    return m_run.result = program::judgeProgram(m_run, cuda::defaultCard(), true, difference);
  }

  [[nodiscard]] bool needsDraft() const { return program::needsDraft(m_run); }

  [[nodiscard]] std::string headline() const {
    return m_run.result.program.value_or(engine::ProgramVerdict{}).headline;
  }

  program::Ending ending;
  program::DeviceRecord record{.steps = {{.kind = program::Step::Kind::Library}}};

 private:
  program::ProgramRun m_run;
};

TEST_F(JudgedProgram, AFailureThatWasExpectedInItsOutputIsNone) {
  ending.output = "Ann: PASS\nBo: FAIL\n";
  EXPECT_EQ(statusAgainst(ending.output), engine::Status::Ok);
}

TEST_F(JudgedProgram, AnEarlierLineOfFailureDoesNotHideThatItPrintedSomethingElse) {
  ending.output = "naive: FAILED\n7\n";
  EXPECT_EQ(statusAgainst("naive: FAILED\n8\n"), engine::Status::WrongResult);
  EXPECT_THAT(headline(), testing::HasSubstr("printed something else"));
}

TEST_F(JudgedProgram, OutputThatConfinementMayHaveCutShortIsNotWrong) {
  ending = {.exitStatus = 1, .refusals = {"write /srv/out.txt"}};
  EXPECT_EQ(statusAgainst("42\n"), engine::Status::Partial);
}

TEST_F(JudgedProgram, AHostOverrunLeavesCudasErrorUnknown) {
  record.observed.findings = {{.kind = FindingKind::HostOverrun}};
  EXPECT_FALSE(judge().cudaError.has_value());
}

TEST_F(JudgedProgram, ADraftNeverReplacesWhatIsUnsupported) {
  record = {.unsupported = "It calls cufftPlan1d."};
  EXPECT_EQ(judge().status, engine::Status::Unsupported);
  EXPECT_FALSE(needsDraft());
}

TEST_F(JudgedProgram, ErrorsThatItsListHadNoRoomForKeepItFromOk) {
  record.unlistedFindings = 5;
  EXPECT_EQ(judge().status, engine::Status::Ok);
  record.unlistedErrors = 2;
  EXPECT_EQ(judge().status, engine::Status::Partial);
  EXPECT_THAT(judge().program->summary, testing::HasSubstr("leaves out 5, with 2 errors among them"));
}

TEST(ProgramForAnotherHostsGpu, RunsOnTheSimulatorAsThatCard) {
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  program::ProgramRequest request{.sources = {{dataPath("programs/endings.cu")}}, .device = cuda::defaultCard()};
  request.device.ordinal = 0;
  request.device.host = "cluster";
  const engine::Result result = program::runProgram(request, {}).result;
  EXPECT_EQ(result.status, engine::Status::Ok) << result.message;
  EXPECT_EQ(result.origin, engine::Origin::Simulator);
}

}  // namespace
}  // namespace launchlab::test
