#include "core/program/confine/working_folder.h"

#include "tests/core/program/confine/confined.h"

namespace launchlab::test {
using namespace program;

class ScratchFolder : public ConfinedTest {
 protected:
  Ending run(const std::vector<std::string>& words, const std::vector<std::string>& arguments = {}) {
    m_folder.emplace(m_own, arguments, m_calledFrom);
    ConfinedCommand command{.words = words, .limits = {.seconds = 120}};
    m_folder->lendTo(command);
    return runConfined(command, {});
  }

  [[nodiscard]] std::map<std::string, std::string> written() const {
    std::map<std::string, std::string> contents;
    for (const WorkingFolder::File& file : m_folder->writtenFiles()) {
      contents[file.name] = readFile(file.path);
      EXPECT_EQ(file.bytes, contents[file.name].size());
    }
    return contents;
  }

  TemporaryFolder m_all;
  std::filesystem::path m_own = std::filesystem::path(m_all.write("my project/in.txt", "in;")).parent_path();
  std::string m_nested = m_all.write("my project/data/deep/table.txt", "table;");
  std::filesystem::path m_calledFrom = m_own;
  std::optional<WorkingFolder> m_folder;
};

using testing::Pair;

TEST_F(ScratchFolder, ReadsAsInPlaceAndGoesAway) {
  EXPECT_EQ(run(shell("cat in.txt data/deep/table.txt '../my project/in.txt'; ls")).output,
            "in;table;in;data\nin.txt\n");
  EXPECT_THAT(written(), IsEmpty());
  const std::filesystem::path path = m_folder->path();
  m_folder.reset();
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_EQ(readFile(m_nested), "table;");
}

TEST_F(ScratchFolder, ChangesOnlyPrivateCopies) {
  const Ending ending =
      run(shell("printf new > in.txt; cd data/deep; printf more >> table.txt; mkdir a; printf b > a/b"));
  EXPECT_EQ(ending.errorOutput, "");
  EXPECT_THAT(ending.refusals, IsEmpty());
  EXPECT_THAT(written(), ElementsAre(Pair("data/deep/a/b", "b"), Pair("data/deep/table.txt", "table;more"),
                                     Pair("in.txt", "new")));
  for (const char* action : {"append", "overwrite", "truncate", "chmod", "touch", "remove", "rename"})
    EXPECT_EQ(run(doing(action, "data/deep/table.txt")).output, "done\n") << action;
  EXPECT_THAT(written(), ElementsAre(Pair("renamed", "table;")));
  EXPECT_THAT(run(doing("overwrite", m_nested)).refusals, ElementsAre("write " + m_nested));
  EXPECT_EQ(readFile(m_own / "in.txt"), "in;");
  EXPECT_EQ(readFile(m_nested), "table;");
  EXPECT_FALSE(std::filesystem::exists(m_own / "data/deep/a"));
}

TEST_F(ScratchFolder, AFileOnlyOpenedForUpdateWasNotWritten) {
  EXPECT_EQ(run(doing("update", "in.txt")).output, "done\n");
  EXPECT_THAT(written(), IsEmpty());
}

TEST_F(ScratchFolder, TheCLibrarysTemporaryFilesWork) {
  EXPECT_EQ(run(doing("tmpfile")).output, "done\n");
  EXPECT_THAT(written(), IsEmpty());
}

TEST_F(ScratchFolder, FollowsNoLinkOutside) {
  const std::string secret = m_all.write("private/secret", "hidden");
  std::filesystem::create_symlink(secret, m_own / "theirs");
  const Ending ending = run(shell("ln -s '" + secret + "' mine; ln -s '" + m_all.path().string() +
                                  "/private' folder; for f in theirs mine folder/secret; do echo >> $f; cat $f; done"));
  EXPECT_EQ(ending.output, "");
  EXPECT_THAT(written(), IsEmpty());
  EXPECT_EQ(readFile(secret), "hidden");
}

TEST_F(ScratchFolder, LendsWhatArgumentsName) {
  m_calledFrom = std::filesystem::path(m_all.write("work/in.txt", "named;")).parent_path();
  m_all.write("work/results/old", "old;");
  m_all.write("sets/a", "a;");
  m_all.write("unnamed", "unnamed;");
  const std::string far = m_all.write("far", "far;");
  const Ending ending = run(shell("cat in.txt ../sets/a '" + far + "' ../unnamed results/old '" +
                                  m_all.path().string() + "/unnamed'; printf out > results/out; printf x >> in.txt"),
                            {"in.txt", "--sets=../sets/", far, "results/out", "/", "12"});
  EXPECT_EQ(ending.output, "named;a;far;");
  EXPECT_THAT(written(), ElementsAre(Pair("in.txt", "named;x"), Pair("results/out", "out")));
  EXPECT_EQ(readFile(m_calledFrom / "in.txt"), "named;");
}

TEST_F(ScratchFolder, ShowsOfTheHomeFolderOnlyItsPlainFiles) {
  const ScopedVariable home("HOME", m_own);
  m_all.write("my project/.token", "hidden");
  const std::vector<std::string> reading = shell("cat in.txt .token data/deep/table.txt");
  EXPECT_EQ(run(reading).output, "in;");
  EXPECT_EQ(run(reading, {"."}).output, "in;");
  EXPECT_EQ(run(reading, {"data"}).output, "in;table;");
}

TEST_F(ScratchFolder, LinksAHugeFolderOnDemand) {
  constexpr int count = 1000;
  for (int index = 0; index < count; ++index)
    std::filesystem::create_hard_link(m_own / "in.txt", m_own / std::to_string(index));
  EXPECT_EQ(run(shell("cat 0 250 500 750 999; rm 0; test -e 0 || printf gone; printf x >> 123")).output,
            "in;in;in;in;in;gone");
  EXPECT_THAT(written(), ElementsAre(Pair("123", "in;x")));
  EXPECT_LT(std::distance(std::filesystem::directory_iterator(m_folder->path()), {}), count / 2);
  EXPECT_EQ(run(shell("ls | wc -l")).output, std::to_string(count + 2) + "\n");
}

}  // namespace launchlab::test
