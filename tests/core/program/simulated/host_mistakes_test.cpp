#include <csignal>

#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {
using enum FindingKind;

struct HostMistake {
  const char* scenario;
  FindingKind kind;
  const char* says;
  /// What CUDA answers.
  const char* error = "";
  Severity severity = Severity::Error;
};

void PrintTo(const HostMistake& mistake, std::ostream* out) { *out << mistake.scenario; }

class HostMistakes : public Simulating, public testing::WithParamInterface<HostMistake> {};

TEST_P(HostMistakes, AreNamedFirstOnTheirLineAndTheirTwinsAreNot) {
  const HostMistake& mistake = GetParam();
  run("host_mistakes.cu", {mistake.scenario});
  ASSERT_FALSE(record.observed.findings.empty()) << ending.errorOutput;
  const Finding& first = record.observed.findings[0];
  EXPECT_EQ(nameOf(first.kind), nameOf(mistake.kind));
  EXPECT_EQ(first.severity, mistake.severity);
  EXPECT_THAT(first.message, HasSubstr(mistake.says));
  EXPECT_EQ(first.cudaError, mistake.error);
  EXPECT_EQ(first.file, source);
  EXPECT_EQ(first.line, lineWith(std::string("// ") + mistake.scenario + "\n"));
  EXPECT_TRUE(!first.fixes.empty() || first.kind == Crash);

  run("host_mistakes.cu", {mistake.scenario, "right"});
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(ending.exitStatus, 0) << ending.errorOutput;
}

constexpr const char* invalid = "cudaErrorInvalidValue";

constexpr auto hostMistakes = std::to_array<HostMistake>({
    {"direction", CopyPointer, "its destination 'host.data()' is on the host", invalid},
    {"hostAsDevice", CopyPointer, "which is host memory", invalid},
    {"addressOfPointer", CopyPointer, "where the host keeps the pointer", invalid},
    {"tooLong", CopySize, "16,384 bytes into 'd', which holds 16,380 after its first 4", invalid},
    {"allocationInElements", CopySize, "gives 'd' only 4,096 bytes"},
    {"pastHostArray", HostOverrun, "'array', which holds 64"},
    {"pastHeapBlock", HostOverrun, "'block', which holds at most 4,104"},
    {"unsetHostPointer", HostOverrun, "crashed in this copy"},
    {"missingSizeof", CopySize, "uploads only 4,096 of the 16,384 bytes"},
    {"sizeofPointer", CopySize, "sizeof(d) is the size of the pointer"},
    {"sizeofVector", CopySize, "sizeof(values) is the size of the vector object"},
    {"shortMemset", CopySize, "sizeof(float) is 4, but each double takes 8"},
    {"otherType", CopyPointer, "converts nothing", "", Severity::Warning},
    {"memsetValue", MemsetValue, "becomes 50,529,027, and not 3"},
    {"memsetFraction", MemsetValue, "becomes 0, and not 0.5f"},
    {"memsetSwapped", MemsetValue, "the value comes before the size"},
    {"ignoredPitch", Pitch, "40 bytes apart, but cudaMallocPitch put them 512 apart"},
    {"narrowPitch", Pitch, "is only 10", "cudaErrorInvalidPitchValue"},
    {"symbolByAddress", CopyPointer, "not a __device__ or __constant__ variable", "cudaErrorInvalidSymbol"},
    {"symbolAsArgument", HostPointer, "the host's stand-in for a __device__", "cudaErrorIllegalAddress"},
    {"pastSymbol", CopySize, "copies 20 bytes, but 'table' holds 16", invalid},
    {"readsDevice", DevicePointer, "at byte 20"},
    {"allocatesInsideDevice", DevicePointer, "cudaMalloc is given a place inside"},
    {"freesWithFree", DevicePointer, "'d' came from CUDA"},
    {"freesPinned", CopyPointer, "'p', which came from cudaMallocHost", invalid},
    {"freesTwice", UseAfterFree, "already freed on line", invalid},
    {"freesAfterReset", UseAfterFree, "cudaDeviceReset frees everything", "", Severity::Warning},
    {"readsFreed", UseAfterFree, "The host reads 'm'"},
    {"lostAllocation", CopyPointer, "reserve's own copy"},
    {"readsManagedEarly", MissingWait, "reads 'out'"},
    {"assertsTooSoon", MissingWait, "the kernel tally"},
    {"readsEachRound", MissingWait, "reads 'total'"},
#ifdef __x86_64__
    {"readsBesideResult", MissingWait, "at byte 4"},
    {"refillsTooSoon", MissingWait, "writes 'p', at byte 60"},
#endif
    {"waitsForWrongStream", MissingWait, "without waiting for cudaMemcpyAsync"},
    {"savesTooSoon", MissingWait, "reads 'p'"},
    {"timesTooSoon", MissingWait, "the event 'stop'", "cudaErrorNotReady"},
    {"lostPrintf", LostPrintf, "the kernel greet", "", Severity::Warning},
    {"kernelsRace", StreamRace, "In stream 2, the kernel twice reads 'a'"},
    {"downloadRaces", StreamRace, "In the default stream, cudaMemcpy reads 'd'"},
    {"chunksOverlap", StreamRace, "from byte 400"},
    {"shortGrid", UninitializedRead, "nothing has written the last 1,024", "", Severity::Warning},
    {"destroyedStream", Refused, "has been destroyed", "cudaErrorInvalidResourceHandle"},
    {"tooMuchMemory", DeviceMemory, "16.0 TiB", "cudaErrorMemoryAllocation"},
    {"refusedLaunch", BlockDim, "2,048", invalid},
    {"nullOnHost", Crash, "null pointer"},
});

INSTANTIATE_TEST_SUITE_P(Simulated, HostMistakes, testing::ValuesIn(hostMistakes),
                         [](const auto& it) { return it.param.scenario; });

TEST_F(Simulating, SaysWhenNobodyChecksAnError) {
  run("host_mistakes.cu", {"refusedLaunch"});
  EXPECT_EQ(findingOf(UncheckedError).line, lineWith("// refusedLaunch"));
  run("host_mistakes.cu", {"direction"});
  EXPECT_THAT(findingOf(UncheckedError).message, HasSubstr("cudaMemcpy fails with \"invalid argument\""));
  run("host_mistakes.cu", {"tooMuchMemory"});
  EXPECT_FALSE(hasKind(record.observed.findings, UncheckedError));
}

TEST_F(Simulating, MakesAdviceOfAnErrorThatTheProgramGetsOver) {
  run("host_mistakes.cu", {"refusedLaunch", "right"});
  EXPECT_EQ(findingOf(BlockDim).severity, Severity::Advice);
  EXPECT_EQ(record.firstError, invalid);
}

TEST_F(Simulating, GivesTheOldValueToAHostThatDoesNotWait) {
  run("host_mistakes.cu", {"readsEachRound"});
  EXPECT_EQ(ending.output, "0\n0\n0\n");
  run("host_mistakes.cu", {"readsEachRound", "right"});
  EXPECT_EQ(ending.output, "32\n64\n96\n");
  run("host_mistakes.cu", {"lostPrintf"});
  EXPECT_EQ(ending.output, "");
  run("host_mistakes.cu", {"lostPrintf", "right"});
  EXPECT_EQ(ending.output, "hello\n");
}

TEST_F(Simulating, MendsASizeInTheSource) {
  run("host_mistakes.cu", {"shortMemset"});
  EXPECT_EQ(findingOf(CopySize).fixes.at(0).sourceEdits,
            (SourceEdits{{source, lineWith("// shortMemset"), "cudaMemset(d, 0, n * sizeof(float))",
                          "cudaMemset(d, 0, n * sizeof(double))"}}));
}

TEST_F(Simulating, BlamesTheStepOfTheCallItself) {
  run("host_mistakes.cu", {"memsetValue"});
  std::vector<int> lines;
  for (const program::Step& step : record.steps)
    if (step.blamedFor == std::vector{MemsetValue}) lines.push_back(step.place.line);
  EXPECT_THAT(lines, ElementsAre(lineWith("// memsetValue")));
}

TEST_F(Simulating, ExplainsAStackOverflowBeforeTheFirstCall) {
  run("host_mistakes.cu", {"stackOverflow"});
  EXPECT_EQ(ending.signal, SIGSEGV);
  EXPECT_THAT(findingOf(Crash).message, HasSubstr("more than the stack's"));
  EXPECT_NEAR(findingOf(Crash).line.value_or(0), lineWith("// stackOverflow"), 2);
}

TEST_F(Simulating, WarnsOfHostCodeThatNamesADeviceVariable) {
  run("host_mistakes.cu", {"direction", "right"});
  Findings findings = program::buildProgram({{source}}, card, true, {}).findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind != DevicePointer; });
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].message, HasSubstr("The host writes 'table'"));
  EXPECT_EQ(findings[0].line, lineWith("void setsVariable"));
}

TEST_F(Simulating, AdvisesOnLeaks) {
  run("host_mistakes.cu", {"kernelsRace", "right"});
  EXPECT_EQ(findingOf(Leak).message, "The program ends without freeing 'a', 'b' (32.0 KiB).");
  run("host_mistakes.cu", {"freesTwice", "right"});
  EXPECT_FALSE(hasKind(record.observed.findings, Leak));
}

}  // namespace
}  // namespace launchlab::test
