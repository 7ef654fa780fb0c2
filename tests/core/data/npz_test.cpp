// NumPy wrote the files; tests/data/npz/README.md says how.
#include "core/base/files.h"
#include "core/data/data_file.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

std::string archive(const std::string& name) { return readFile(dataPath("npz/" + name + ".npz")); }

std::vector<float> sixIn(std::string_view contents, const std::string& array = "") {
  const Array read = parseDataFile("a.npz", contents, ElementType::Float32, Shape{2, 3}, {.array = array});
  const std::span<const float> values = read.as<float>(6);
  return {values.begin(), values.end()};
}

}  // namespace

TEST(Npz, TheOnlyArrayNeedsNoName) {
  EXPECT_THAT(sixIn(archive("one")), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(sixIn(archive("one"), "arr_0"), sixIn(archive("one")));
}

TEST(Npz, OneOfSeveralIsChosenByName) {
  EXPECT_THAT(sixIn(archive("two"), "counts"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(sixIn(archive("two"), "halves"), ElementsAre(0, 0.5, 1, 1.5, 2, 2.5));
  EXPECT_THAT(complaintOf([] { sixIn(archive("two")); }),
              HasSubstr("a.npz: its arrays are counts, halves. Choose one"));
  EXPECT_THAT(complaintOf([] { sixIn(archive("two"), "halfs"); }), HasSubstr("Did you mean 'halves'?"));
}

TEST(Npz, WhatCannotBeReadSaysHowToSaveIt) {
  EXPECT_THAT(complaintOf([] { sixIn(archive("compressed")); }),
              HasSubstr("it is compressed. Save it with numpy.savez"));
  std::string other = archive("one");
  other.replace(other.rfind(".npy"), 4, ".xml");
  EXPECT_THAT(complaintOf([&] { sixIn(other); }), HasSubstr("no .npy in it"));
}

TEST(Npz, ATruncatedArchiveIsRefused) {
  const std::string whole = archive("two");
  constexpr size_t unreadEnd = 2;  // the length of the archive's comment
  for (size_t size = 0; size < whole.size() - unreadEnd; ++size)
    EXPECT_THROW(sixIn(whole.substr(0, size), "halves"), InputError) << size;
}

}  // namespace launchlab::test
