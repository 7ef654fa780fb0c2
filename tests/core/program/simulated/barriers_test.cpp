#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

class LibraryBarriers : public Simulating {
 protected:
  /// As the program numbers them.
  enum Mistake : uint8_t { NoWait = 1, TooFew, NoSync, EarlyRelease, NoFirstSync, NoLastSync };

  void expectFirst(const std::string& scenario, Mistake mistake, FindingKind kind, const std::string& line,
                   const std::string& words) {
    run("barriers.cu", {scenario, std::to_string(mistake)});
    const Findings& findings = record.observed.findings;
    const auto first = std::ranges::find_if(findings, &Finding::isError);
    ASSERT_NE(first, findings.end()) << scenario << ending.output << record.unsupported;
    EXPECT_EQ(first->kind, kind) << complaints();
    EXPECT_THAT(std::vector({first->line, first->otherLine}), Contains(lineWith(line))) << complaints();
    EXPECT_THAT(first->message, HasSubstr(words));
  }
};

TEST_F(LibraryBarriers, CorrectProgramsAreQuiet) {
  for (const char* scenario :
       {"meeting", "barrier-copy", "group-copy", "thread-pipeline", "split-pipeline", "cluster", "cluster-attribute"}) {
    run("barriers.cu", {scenario});
    EXPECT_EQ(ending.output, "PASS\n") << scenario << ending.errorOutput << record.unsupported;
    EXPECT_EQ(complaints(), "") << scenario;
  }
}

TEST_F(LibraryBarriers, MistakesAreNamedOnTheUsersLines) {
  const FindingKind race = FindingKind::SharedRace;
  expectFirst("meeting", NoWait, race, "between the arrival and the wait", "An mbarrier orders only");
  expectFirst("meeting", TooFew, FindingKind::Timeout, "the first wait", "barrier lacks 1 of its 65 arrivals");
  expectFirst("meeting", NoSync, race, "the first arrival", "after the initialisation");
  expectFirst("barrier-copy", NoWait, race, "after the copy with a barrier", "may still be writing it");
  expectFirst("group-copy", NoWait, race, "after the group's copy", "Wait for its group first");
  expectFirst("split-pipeline", EarlyRelease, race, "the refill", "asynchronous copy");
  expectFirst("cluster", NoFirstSync, race, "before the first sync", "may not have started");
  expectFirst("cluster", NoSync, race, "its own sum", "put cluster.sync() between them");
  expectFirst("cluster", NoLastSync, race, "the last visit", "may have ended");
}

}  // namespace
}  // namespace launchlab::test
