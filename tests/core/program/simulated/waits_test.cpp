#include <csignal>

#include "core/program/judge_program.h"
#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

class Waiting : public Simulating {
 protected:
  [[nodiscard]] engine::Result verdict() const {
    return program::judgeProgram({.ending = ending, .record = record}, card, true);
  }
};

struct WaitingMistake {
  const char* scenario;
  FindingKind kind;
  const char* says = "";
};

void PrintTo(const WaitingMistake& mistake, std::ostream* out) { *out << mistake.scenario; }

class WaitingMistakes : public Waiting, public testing::WithParamInterface<WaitingMistake> {};

TEST_P(WaitingMistakes, AreNamedOnTheirLineAndTheirTwinsAreNot) {
  const WaitingMistake& mistake = GetParam();
  run("waits.cu", {mistake.scenario});
  ASSERT_TRUE(hasError(record.observed.findings)) << complaints() << ending.errorOutput;
  const Finding& first = record.observed.findings[0];
  EXPECT_EQ(nameOf(first.kind), nameOf(mistake.kind));
  EXPECT_THAT(first.message, HasSubstr(mistake.says));
  EXPECT_EQ(first.line, lineWith(std::string("// ") + mistake.scenario + "\n"));
  EXPECT_EQ(ending.signal, 0);

  run("waits.cu", {mistake.scenario, "right"});
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(verdict().status, engine::Status::Ok) << ending.errorOutput;
}

constexpr auto waitingMistakes = std::to_array<WaitingMistake>({
    {"childLeaves", FindingKind::MissingWait},
    {"sleeps", FindingKind::MissingWait},
    {"sleepsBesideOtherMemory", FindingKind::MissingWait, "at byte 0"},
    {"goesOverInput", FindingKind::MissingWait, "reads 'out'"},
    {"ownHandler", FindingKind::MissingWait},
    {"blocksSignals", FindingKind::MissingWait},
    {"copiesUnwritten", FindingKind::UninitializedRead},
    {"neverSet", FindingKind::Timeout},
    {"counterBesideRace", FindingKind::StreamRace},
    {"readsBesideStall", FindingKind::MissingWait},
    {"sleepsOnRegistered", FindingKind::MissingWait},
    {"virtualCall", FindingKind::HostPointer, "a virtual function"},
    {"reference", FindingKind::HostPointer, "is a reference"},
});

INSTANTIATE_TEST_SUITE_P(Simulated, WaitingMistakes, testing::ValuesIn(waitingMistakes),
                         [](const auto& it) { return it.param.scenario; });

class SoundWaits : public Waiting, public testing::WithParamInterface<const char*> {};

TEST_P(SoundWaits, EndAndAreNotBlamed) {
  run("waits.cu", {GetParam(), "right"});
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(verdict().status, engine::Status::Ok) << ending.errorOutput;
}

INSTANTIATE_TEST_SUITE_P(Simulated, SoundWaits,
                         testing::Values("pollsLate", "pollsUnguarded", "awaitsCopy", "awaitsEarlierKernel",
                                         "alternate", "alternateWithHost", "awaitsThread", "awaitsStore",
                                         "laterBlockAsks", "pollsByCopy", "watchdog", "timesAWait",
                                         "callsWhatAnotherKernelMade"),
                         [](const auto& it) { return it.param; });

TEST_F(Waiting, QueuedKernelsAreCheckedHoweverTheProgramLeaves) {
  for (const auto& [way, signal] :
       {std::pair{"_exit", 0}, {"_Exit", 0}, {"quick_exit", 0}, {"abort", SIGABRT}, {"crash", SIGSEGV}}) {
    run("waits.cu", {"leave", way});
    ASSERT_TRUE(hasKind(record.observed.findings, FindingKind::OutOfBounds)) << way;
    EXPECT_EQ(findingOf(FindingKind::OutOfBounds).line, lineWith("// overrun"));
    EXPECT_EQ(ending.signal, signal) << way;
    EXPECT_EQ(record.launchesNeverRun, 0);
  }
}

TEST_F(Waiting, AProgramThatVanishesWithKernelsQueuedIsNotOk) {
  run("waits.cu", {"leave", "unseen"});
  EXPECT_EQ(verdict().status, engine::Status::Partial);
  EXPECT_THAT(verdict().program->summary, HasSubstr("It left 1 launch queued and unchecked."));
}

TEST_F(Waiting, AKernelThatCountsOnAnotherRunningBesideItGetsAdvice) {
  run("waits.cu", {"alternate"});
  EXPECT_THAT(findingOf(FindingKind::StreamRace).message, HasSubstr("CUDA does not promise"));
  run("waits.cu", {"awaitsCopy"});
  EXPECT_FALSE(hasKind(record.observed.findings, FindingKind::StreamRace));
}

TEST_F(Waiting, UnwrittenValuesThatAreComputedWithAreNotTakenForPadding) {
  run("waits.cu", {"halfUnwritten"});
  EXPECT_THAT(findingOf(FindingKind::UninitializedRead).message, HasSubstr("[1] is read"));
}

TEST_F(Waiting, AThreadThatHasEndedCannotEndAWait) {
  run("waits.cu", {"joinedThread"});
  EXPECT_EQ(verdict().status, engine::Status::Timeout);
}

TEST_F(Waiting, AWaitThatAnotherThreadMightEndIsNotCalledAHang) {
  budgetSeconds = 1;
  run("waits.cu", {"awaitsThread"});
  EXPECT_EQ(verdict().status, engine::Status::Partial);
  EXPECT_EQ(findingOf(FindingKind::Timeout).severity, Severity::Warning);
}

}  // namespace
}  // namespace launchlab::test
