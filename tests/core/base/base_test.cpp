#include "core/base/disk_cache.h"
#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace fs = std::filesystem;

TEST(Units, ReadAsPeopleWriteThem) {
  EXPECT_EQ(withCommas(110082), "110,082");
  EXPECT_EQ(withCommas(999), "999");
  EXPECT_EQ(formatBytes(209715200), "200 MiB");
  EXPECT_EQ(formatBytes(1), "1 byte");
  EXPECT_EQ(formatTime(999.7), "1.00 ms");
  EXPECT_EQ(formatTime(12.34), "12.3 µs");
  EXPECT_EQ(dimAsCode({64, 1, 2}), "dim3(64, 1, 2)");
}

TEST(Text, SuggestsOnlyNearNames) {
  EXPECT_EQ(didYouMean("blokc", {"grid", "block"}), " Did you mean 'block'?");
  EXPECT_EQ(didYouMean("colour", {"grid", "block"}), "");
}

TEST(Text, AListHoldsOnlyItsWholeWords) {
  for (const char* word : {"int", "uint", "long", "in"}) EXPECT_TRUE(isListed(word, "uint int long in")) << word;
  for (const char* word : {"", " ", "nt", "lon", "int long", "longer"})
    EXPECT_FALSE(isListed(word, "uint int long in")) << word;
  EXPECT_FALSE(isListed("a", ""));
}

TEST(Random, MatchesSplitMix64AndSkipsAhead) {
  SplitMix64 random(0);
  EXPECT_EQ(random.next(), 0xE220A8397B1DCDAF);
  EXPECT_EQ(random.next(), SplitMix64(0).skipped(1).next());
}

TEST(Parallel, VisitsEachItemOnceAndPassesOnErrors) {
  std::vector<int> visits(1001);
  parallelFor(visits.size(), 7, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) ++visits[i];
  });
  EXPECT_THAT(visits, testing::Each(1));
  EXPECT_EQ(complaintOf([] { parallelFor(100, 1, [](size_t, size_t) { throw InputError("no"); }); }), "no");
}

TEST(Files, WritingKeepsLinksAndPermissionsAndLeavesNothingElse) {
  const TemporaryFolder folder;
  const fs::path file = folder.write("a.txt", "old");
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, folder.path() / "link");
  writeFileAtomically(folder.path() / "link", "new");
  EXPECT_EQ(readFile(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_THAT(complaintOf([&] { readFile(folder.path() / "gone"); }),
              AllOf(HasSubstr("gone"), HasSubstr("No such file")));
  EXPECT_THAT(complaintOf([&] { readFile(folder.path()); }), HasSubstr("it is a folder"));
  EXPECT_THAT(complaintOf([&] { writeFileAtomically(folder.write("file", "") + "/below", ""); }),
              HasSubstr("cannot be written"));
}

TEST(DiskCache, ADamagedEntryIsAMiss) {
  const TemporaryFolder folder;
  const ScopedVariable cache("XDG_CACHE_HOME", folder.path());
  writeCacheEntry("things", "key", "contents");
  EXPECT_EQ(readCacheEntry("things", "key"), "contents");
  const fs::path entry = fs::directory_iterator(cacheDirectory() / "things")->path();
  fs::resize_file(entry, fs::file_size(entry) - 1);
  EXPECT_EQ(readCacheEntry("things", "key"), std::nullopt);
}

}  // namespace launchlab::test
