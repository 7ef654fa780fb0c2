// NumPy wrote the files; tests/data/npz/README.md says how.
#include "core/base/files.h"
#include "core/experiment/data/data_file.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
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

TEST(Npz, ACompressedOneIsReadAndItsChecksumCompared) {
  EXPECT_THAT(sixIn(archive("compressed")), ElementsAre(0, 1, 2, 3, 4, 5));
  std::string changed = archive("one");
  changed[changed.find("PK\1\2") - 1] ^= 1;
  EXPECT_THAT(complaintOf([&] { sixIn(changed); }), HasSubstr("damaged"));
}

TEST(Npz, ALargeArrayIsUnpackedOnlyWhereItFits) {
  const std::string large = archive("large");
  EXPECT_EQ(parseDataFile("a.npz", large, ElementType::UInt8, Shape{20'000'000}).at(19'999'999), 7);
  const ScopedVariable little("LAUNCHLAB_MEMORY_MIB", "17");
  EXPECT_THAT(complaintOf([&] { sixIn(large); }), HasSubstr("it holds 20,000,000 values"));
  EXPECT_THROW(parseDataFile("a.npz", large, ElementType::UInt8, Shape{20'000'000}), UnsupportedError);
}

TEST(Npz, WhatCannotBeReadSaysHowToSaveIt) {
  std::string other = archive("one");
  for (int copy = 0; copy < 2; ++copy) other.replace(other.rfind(".npy"), 4, ".xml");
  EXPECT_THAT(complaintOf([&] { sixIn(other); }), HasSubstr("no .npy in it"));
}

TEST(Npz, ATruncatedArchiveIsRefused) {
  const std::string whole = archive("two");
  constexpr size_t unreadEnd = 2;  // the length of the archive's comment
  for (size_t size = 0; size < whole.size() - unreadEnd; ++size)
    EXPECT_THROW(sixIn(whole.substr(0, size), "halves"), InputError) << size;
}

}  // namespace launchlab::test
