#include "core/program/build/build_cache.h"

#include <gtest/gtest.h>

#include <chrono>

#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace program;
namespace {
namespace fs = std::filesystem;

class CachedBuilds : public testing::Test {
 protected:
  TemporaryFolder folder;
  ScopedVariable cache{"XDG_CACHE_HOME", folder.path()};
};

TEST_F(CachedBuilds, LastUntilAFileThatWasReadChanges) {
  const std::string header = folder.write("a.h", "one");
  ASSERT_TRUE(BuildCache("key").store({"app", "a warning", {"-lm", "-lcublas"}}, "code", {header}));
  const std::optional<CachedBuild> found = BuildCache("key").find();
  ASSERT_TRUE(found);
  EXPECT_EQ(readFile(found->executable), "code");
  EXPECT_EQ(found->executable.filename(), "app");
  EXPECT_EQ(found->log, "a warning");
  EXPECT_THAT(found->addedOptions, ElementsAre("-lm", "-lcublas"));
  EXPECT_FALSE(BuildCache("other").find());

  const fs::file_time_type written = fs::last_write_time(header);
  folder.write("a.h", "two");
  fs::last_write_time(header, written);
  EXPECT_FALSE(BuildCache("key").find());
}

TEST_F(CachedBuilds, AreMendedWhenDamaged) {
  const fs::path executable = BuildCache("key").store({"app"}, "code", {}).value();
  writeFileAtomically(executable, "coda");
  EXPECT_FALSE(BuildCache("key").find());
  EXPECT_EQ(BuildCache("key").store({"app"}, "code", {}), executable);
  EXPECT_TRUE(BuildCache("key").find());
}

TEST_F(CachedBuilds, MakeRoomByDroppingWhatWasUsedLongestAgo) {
  constexpr uint64_t room = 2500;
  ASSERT_TRUE(BuildCache("used", room).store({"app"}, std::string(1000, 'a'), {}));
  ASSERT_TRUE(BuildCache("unused", room).store({"app"}, std::string(1000, 'b'), {}));
  for (const fs::directory_entry& entry : fs::directory_iterator(cacheDirectory() / "builds"))
    fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_TRUE(BuildCache("used", room).find());
  ASSERT_TRUE(BuildCache("new", room).store({"app"}, std::string(1000, 'c'), {}));
  EXPECT_TRUE(BuildCache("used", room).find());
  EXPECT_TRUE(BuildCache("new", room).find());
  EXPECT_FALSE(BuildCache("unused", room).find());
}

}  // namespace
}  // namespace launchlab::test
