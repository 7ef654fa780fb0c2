#include "core/program/build/build_options.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/text.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace program;
namespace {

TEST(ProgramOptions, ReadAWholeCommandLine) {
  const BuildOptions options = parseBuildOptions(
      {R"(/usr/local/cuda/bin/nvcc -O3 -std c++20 -ccbin g++-9 -I "my headers" -Iinc main.cu util.cpp -DNAME=\"a\" )"
       R"(-D N=4 -lcublas,m -L lib -Xcompiler "-Wall /EHsc -fopenmp" -rdc true -cudart static -g -o app)"});
  EXPECT_THAT(options.passed, ElementsAre("-O3", "-std=c++20", "-Xcompiler=-Wall,-fopenmp"));
  EXPECT_THAT(options.includeFolders, ElementsAre("my headers", "inc"));
  EXPECT_THAT(options.files, ElementsAre("main.cu", "util.cpp"));
  EXPECT_THAT(options.definitions, ElementsAre("NAME=\"a\"", "N=4"));
  EXPECT_THAT(options.libraries, ElementsAre("cublas", "m"));
  EXPECT_THAT(options.libraryFolders, ElementsAre("lib"));
  EXPECT_TRUE(options.relocatable);
}

TEST(ProgramOptions, TakeOneOptionAsItIs) {
  const BuildOptions options =
      parseBuildOptions({"-I/it's here/my headers", "-DNAME=\"a b\"", "-DN=1", "-DN=2", "-DM", "-UM", "-lineinfo"});
  EXPECT_THAT(options.includeFolders, ElementsAre("/it's here/my headers"));
  EXPECT_THAT(options.definitions, ElementsAre("NAME=\"a b\"", "N=2"));
  EXPECT_THAT(options.libraries, IsEmpty());
}

TEST(ProgramOptions, RefuseWhatCouldRunACommand) {
  for (const char* option : {"-Xcompiler=$(id)", "-std=c++17;id", "-l`id`", "-optf more", "@more", "-Xlinker @more"})
    EXPECT_THAT(complaintOf([&] { parseBuildOptions({option}); }), HasSubstr("is not allowed")) << option;
  EXPECT_THAT(complaintOf([] { parseBuildOptions({"-arch"}); }), HasSubstr("needs a value"));
  EXPECT_THAT(complaintOf([] { parseBuildOptions({"-O2 fast"}); }), HasSubstr("'fast' is neither"));
}

RC_GTEST_PROP(ProgramOptions, PassNothingThatAShellReads, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      " ", " -", "-", "Xcompiler", "std", "l", "U", "D", "O", "=", "a", "\"", "'", "\\", "$", "`", ";", ",", "\n"));
  BuildOptions options;
  complaintOf([&] { options = parseBuildOptions({"-" + joined(pieces, "")}); });
  for (const std::string& word : options.passed) RC_ASSERT(word.find_first_of(" \"'\\$`;\n") == notFound);
  for (const std::string& word : options.libraries) RC_ASSERT(isSafeForNvcc(word));
}

BuildTarget targetOf(const std::string& options, int card, bool ownFeatures = false) {
  return chooseTarget(parseBuildOptions({options}), {"nvcc", 13, 0, {75, 80, 86, 90, 100}}, card, ownFeatures);
}

TEST(ProgramTarget, IsTheCardOrTheNearestThatNvccKnows) {
  EXPECT_EQ(targetOf("", 86).gencode, "arch=compute_86,code=[sm_86,compute_86]");
  EXPECT_EQ(targetOf("-arch=native", 90, true).gencode, "arch=compute_90a,code=[sm_90a,compute_90a]");
  EXPECT_EQ(targetOf("", 61).gencode, "arch=compute_75,code=[sm_75,compute_75]");
  EXPECT_EQ(targetOf("", 120).gencode, "arch=compute_100,code=[sm_100,compute_100]");
  EXPECT_EQ(targetOf("", 61).note, "");
}

TEST(ProgramTarget, IsWhatTheCardTakesOfThoseNamed) {
  EXPECT_EQ(targetOf("-arch=sm_80", 90).gencode, "arch=compute_80,code=[sm_90,compute_80]");
  EXPECT_EQ(targetOf("-gencode arch=compute_75,code=sm_80 -gencode arch=compute_90,code=sm_90", 86).gencode,
            "arch=compute_75,code=[sm_80,compute_75]");
  const BuildTarget old = targetOf("-arch=sm_35", 90);
  EXPECT_EQ(old.gencode, "arch=compute_75,code=[sm_90,compute_75]");
  EXPECT_EQ(old.note, "nvcc 13.0 cannot build for sm_35, so it built for sm_75.");
}

TEST(ProgramTarget, KeepsTheMistakeOfNamingOnlyOtherCards) {
  EXPECT_EQ(targetOf("-arch=sm_100", 90).gencode, "arch=compute_100,code=[sm_100,compute_100]");
  EXPECT_EQ(targetOf("-gencode arch=compute_80,code=sm_80", 90).gencode, "arch=compute_80,code=[sm_80]");
}

}  // namespace
}  // namespace launchlab::test
