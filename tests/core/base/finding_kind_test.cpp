#include "core/base/finding_kind.h"

#include <set>

#include "tests/support/matchers.h"

namespace launchlab::test {

TEST(FindingKinds, EachHasItsOwnNameAndIsFoundByIt) {
  std::set<std::string> names;
  for (int number = 1; number <= static_cast<int>(lastFindingKind); ++number) {
    const auto kind = static_cast<FindingKind>(number);
    EXPECT_THAT(nameOf(kind), testing::MatchesRegex("[a-z]+(-[a-z]+)*"));
    EXPECT_TRUE(names.insert(nameOf(kind)).second);
    EXPECT_EQ(findingKindNamed(nameOf(kind)), kind);
  }
  EXPECT_EQ(findingKindNamed("race"), FindingKind::None);
}

TEST(FindingKinds, TheNamesKeepStepWithEachGroupOfTheEnumeration) {
  using enum FindingKind;
  EXPECT_EQ(nameOf(None), "");
  EXPECT_EQ(nameOf(LocalMemory), "local-memory");
  EXPECT_EQ(nameOf(Refused), "refused");
  EXPECT_EQ(nameOf(Spills), "spills");
  EXPECT_EQ(nameOf(WarpMask), "warp-mask");
  EXPECT_EQ(nameOf(ShortGrid), "short-grid");
  EXPECT_EQ(nameOf(NanReference), "nan-reference");
}

}  // namespace launchlab::test
