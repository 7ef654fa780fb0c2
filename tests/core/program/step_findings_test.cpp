#include "core/program/step_findings.h"

#include <gmock/gmock.h>

namespace launchlab::test {
namespace {

/// Which step the finding marks, where all share its line.
std::vector<std::string> callsMarkedBy(Finding finding) {
  using Kind = program::Step::Kind;
  program::ProgramRun run;
  run.record.steps = {
      {.kind = Kind::Allocate, .call = "malloc a", .buffer = "a"},
      {.kind = Kind::Fill, .call = "memset a", .buffer = "a", .blamedFor = {FindingKind::MemsetValue}},
      {.kind = Kind::Upload, .call = "upload b", .buffer = "b", .error = "cudaErrorInvalidValue"},
      {.kind = Kind::Launch, .call = "launch", .launch = 0},
      {.kind = Kind::Download, .call = "download c", .buffer = "c"},
  };
  for (program::Step& step : run.record.steps) step.place = {"/p.cu", 5};
  finding.file = "/p.cu";
  finding.line = 5;
  run.result.findings = {std::move(finding)};
  std::vector<std::string> calls;
  for (size_t step = 0; const Finding* found : program::findingsBySteps(run))
    if (const std::string& call = run.record.steps[step++].call; found != nullptr) calls.push_back(call);
  return calls;
}

TEST(FindingsOfSteps, MarkOnlyTheCallThatIsMeant) {
  using testing::ElementsAre;
  EXPECT_THAT(callsMarkedBy({.kind = FindingKind::BlockDim, .launch = 0}), ElementsAre("launch"));
  EXPECT_THAT(callsMarkedBy({.kind = FindingKind::MemsetValue, .buffer = "a"}), ElementsAre("memset a"));
  EXPECT_THAT(callsMarkedBy({.kind = FindingKind::CopySize, .cudaError = "cudaErrorInvalidValue"}),
              ElementsAre("upload b"));
  EXPECT_THAT(callsMarkedBy({.kind = FindingKind::UninitializedRead, .buffer = "c"}), ElementsAre("download c"));
  EXPECT_THAT(callsMarkedBy({.kind = FindingKind::DevicePointer, .buffer = "a"}), testing::IsEmpty());
}

}  // namespace
}  // namespace launchlab::test
