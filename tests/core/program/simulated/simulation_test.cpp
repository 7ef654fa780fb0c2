#include <rapidcheck.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "core/base/text.h"
#include "core/program/program_run.h"
#include "core/program/simulated/record_files.h"
#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

class CorrectUse : public Simulating, public testing::WithParamInterface<const char*> {};

TEST_P(CorrectUse, PassesItsOwnChecksAndIsNotBlamed) {
  run("runtime.cu", {GetParam()});
  EXPECT_EQ(ending.exitStatus, 0) << ending.errorOutput;
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(record.processes, 1);
  EXPECT_EQ(record.readEstimatedTimes, GetParam() == std::string("timing"));
}

INSTANTIATE_TEST_SUITE_P(Simulated, CorrectUse,
                         testing::Values("kinds", "rows", "symbols", "timing", "polling", "callbacks", "threads",
                                         "clearing", "reading", "rounding", "errors", "manyCalls", "waitsPassOn",
                                         "prefetching", "forwarding"),
                         [](const auto& it) { return it.param; });

TEST_F(Simulating, ListsStepsOnTheUsersLines) {
  using Kind = program::Step::Kind;
  run("runtime.cu", {"timing"});
  ASSERT_GE(record.steps.size(), 6);
  const program::Step& allocation = record.steps[0];
  EXPECT_EQ(std::tie(allocation.kind, allocation.call, allocation.buffer, allocation.bytes),
            std::tuple(Kind::Allocate, "cudaMalloc", "d", 8192));
  EXPECT_EQ(allocation.place.line, lineWith("cudaMalloc(&made"));
  const program::Step& launch = *std::ranges::find(record.steps, Kind::Launch, &program::Step::kind);
  EXPECT_EQ(launch.place.line, lineWith("for (int i = 0; i < 10; ++i) increase"));
  EXPECT_EQ(launch.count, 10);
  EXPECT_EQ(record.launches.at(launch.launch.value()).count, 10);
}

TEST_F(Simulating, KeepsAFaultUntilAReset) {
  run("runtime.cu", {"sticky"});
  EXPECT_EQ(ending.exitStatus, 0) << ending.errorOutput;
  EXPECT_EQ(record.firstError, "cudaErrorLaunchFailure");
}

TEST_F(Simulating, ServesSeveralProcesses) {
  run("runtime.cu", {"processes"});
  EXPECT_EQ(ending.exitStatus, 0) << ending.errorOutput;
  EXPECT_EQ(record.processes, 3);
  EXPECT_EQ(record.launches.size(), 2);
  EXPECT_THAT(complaints(), HasSubstr("CUDA was started before the fork"));
}

TEST_F(Simulating, HasTheRecordOfAKilledProcess) {
  run("runtime.cu", {"killed"});
  EXPECT_EQ(ending.signal, SIGKILL);
  EXPECT_EQ(record.steps.back().count, 3);
  EXPECT_EQ(record.steps.back().error, "cudaErrorInvalidValue");
  EXPECT_EQ(findingOf(FindingKind::CopyPointer).count, 3);
}

TEST_F(Simulating, LetsAProgramCrashInsideMalloc) {
  run("runtime.cu", {"spoiltHeap"});
  EXPECT_THAT(ending.signal, testing::AnyOf(SIGSEGV, SIGBUS, SIGABRT));
  EXPECT_EQ(ending.limit, program::Ending::Limit::None);
}

TEST_F(Simulating, JudgesCallsByTheTextsThatWereBuilt) {
  const std::string saved = R"(void clear(int*);
int main() {
  int *device, *host = new int[8];
  cudaMalloc(&device, 8 * sizeof(int));
  clear(device);
  cudaMemcpy(&host, device, 8 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device);
})";
  const std::string first = canonicalName(folder.write("own/main.cu", saved));
  const std::string other =
      canonicalName(folder.write("other/clear.cu", "void clear(int* p) { cudaMemset(p, 0, 8 * sizeof(char)); }"));
  const program::ProgramRun whole = program::runProgram(
      {.sources = {.files = {first, other}, .unsaved = {{first, replacedAll(saved, "&host", "host")}}},
       .device = card,
       .trusted = program::confinementProblem().has_value()},
      {});
  record = whole.record;
  EXPECT_FALSE(hasKind(record.observed.findings, FindingKind::HostOverrun));
  EXPECT_EQ(findingOf(FindingKind::CopySize).file, other);
}

TEST_F(Simulating, ReadsADamagedRecord) {
  run("runtime.cu", {"sticky"});
  const std::filesystem::path log = recordFolder() / program::record_files::log;
  const std::string whole = readFile(log);
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<uint16_t, char>>& changes, uint8_t cut) {
    std::string damaged = whole.substr(0, whole.size() - cut);
    for (const auto& [at, byte] : std::span(changes).first(changes.size() % 4)) damaged[at % damaged.size()] = byte;
    std::ofstream(log) << damaged;
    const program::DeviceRecord read = simulation->read();
    for (const program::Step& step : read.steps) {
      RC_ASSERT(step.kind <= program::Step::Kind::Other);
      RC_ASSERT(!step.launch || static_cast<size_t>(*step.launch) < read.launches.size());
    }
    for (const Finding& finding : read.observed.findings) {
      RC_ASSERT(finding.kind <= lastFindingKind);
      RC_ASSERT(finding.file.empty() || finding.file == source);
    }
  }));
  std::filesystem::remove(log);
  ASSERT_EQ(mkfifo(log.c_str(), S_IRUSR), 0);
  EXPECT_TRUE(simulation->read().steps.empty());
}

TEST_F(Simulating, LetsNoRecordNameAnotherFile) {
  run("host_mistakes.cu", {"shortMemset"});
  const std::filesystem::path log = recordFolder() / program::record_files::log;
  writeFileAtomically(log, replacedAll(readFile(log), "host_mistakes.cu", "host_passwords.h"));
  record = simulation->read();
  EXPECT_EQ(findingOf(FindingKind::CopySize).file, "");
  EXPECT_TRUE(findingOf(FindingKind::CopySize).fixes.at(0).sourceEdits.empty());
  EXPECT_EQ(record.steps.at(0).place.file, "");
}

}  // namespace
}  // namespace launchlab::test
