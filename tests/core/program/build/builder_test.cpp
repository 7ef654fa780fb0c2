#include <future>

#include "core/base/text.h"
#include "core/engine/run/executor.h"
#include "core/program/build/build_log.h"
#include "tests/core/program/build/building.h"

namespace launchlab::test {
using namespace program;
namespace {
using testing::StartsWith;

std::string asUtf16(std::string_view ascii) {
  std::string wide = "\xFF\xFE";
  for (const char letter : ascii) wide += std::string{letter, '\0'};
  return wide;
}

TEST_F(Building, TakesSourcesAsPeopleSaveThemAndNamesTheRealFiles) {
  const std::string own = "it's \"my\" $HOME `x`, é/";
  const std::string main = write(own + "ma in.CU.txt", asUtf16("#include <cstdio>\r\n#include \"Inc\\Value.h\"\r\n"
                                                               "extern \"C\" int fromC(void);\r\nint fromCpp();\r\n"
                                                               "__global__ void kernel(int* p) { *p = VALUE; }\r\n"
                                                               "int wmain(int count, wchar_t* words[]) {\r\n"
                                                               "printf(\"%d %d %d %s %ls %s\", VALUE, fromC(), "
                                                               "fromCpp(), TEXT, words[1], __FILE__); return 0; }"));
  const std::string header = write(own + "inc/value.h", "#define VALUE 1");
  write("else where/other.h", "#define OTHER\xC2\xA0 3");
  const BuiltProgram built = build(
      {.files = {main, write(own + "part.c", "%%writefile part.c\nint fromC(void) { int class = 2; return class; }"),
                 write(own + "part.cpp", "#include <other.h>\nint fromCpp() { return OTHER; }"), header},
       .includeFolders = {folder.path() / "else where"},
       .options = {"-DTEXT=\"a $b\"", "-O2 -lcuda -lcufft"},
       .unsaved = {{header, "#define VALUE 7"}}});
  EXPECT_EQ(printedBy(built), "7 2 3 a $b word " + main);
  ASSERT_EQ(built.userFiles.size(), 5);
  EXPECT_EQ(built.userFiles[0], main);
  EXPECT_THAT(built.userFiles, Contains(header));
  const std::string executable = readFile(built.executable);
  EXPECT_TRUE(contains(executable, R"(\042my\042 $HOME `x`, \303\251/ma in.CU.txt")")) << "The PTX names another file.";
}

TEST_F(Building, IsCachedUntilAnythingThatItReadChanges) {
  const ProgramSources sources{
      {write("a.c", "#include <stdio.h>\n#include \"a.h\"\nint main(void) { printf(\"%d\", A); return 0; }")}};
  write("a.h", "#define A 1");
  auto other = std::async(std::launch::async, [&] { return build(sources); });
  EXPECT_EQ(printedBy(build(sources)), "1");
  EXPECT_EQ(printedBy(other.get()), "1");
  write("a.h", "#define A 1");
  EXPECT_TRUE(build(sources).wasCached);
  write("a.h", "#define A 2");
  EXPECT_EQ(printedBy(build(sources)), "2");

  // Only the compiler knows that it reads this one.
  ProgramSources forced = sources;
  forced.options = {"-Xcompiler=-include,b.h"};
  write("b.h", "#define B 3");
  write("a.h", "#define A B");
  EXPECT_EQ(printedBy(build(forced)), "3");
  write("b.h", "#define B 4");
  EXPECT_EQ(printedBy(build(forced)), "4");

  const ScopedVariable unwritable("XDG_CACHE_HOME", "/dev/null");
  EXPECT_EQ(printedBy(build(forced)), "4");
}

TEST_F(Building, ReadsNothingOutsideTheFoldersNamedToIt) {
  if (const auto problem = confinementProblem()) GTEST_SKIP() << *problem;
  const std::string outside = write("common/shared.h", "#define SECRET 5");
  const std::string source = write("own/a.c",
                                   "#include <stdio.h>\n#include \"../common/shared.h\"\n"
                                   "int main(void) { printf(\"%d\", SECRET); return 0; }");
  EXPECT_THAT(build({{source}}).failure, AllOf(StartsWith(source + ":2: "), HasSubstr("with --include")));
  EXPECT_EQ(printedBy(build({{source}, {folder.path() / "common"}})), "5");
  EXPECT_EQ(printedBy(buildProgram({{source}}, cuda::defaultCard(), true, {})), "5");

  std::filesystem::create_symlink(outside, folder.path() / "own/link.h");
  for (const std::string name : {"link.h", "none/../link.h"})
    EXPECT_THAT(build({{write("own/c.c", "#include \"" + name + "\"\nint main(void) { return SECRET; }")}}).failure,
                HasSubstr("outside the program's folder"));

  const std::string plain = write("own/b.c", "int main(void) { return 0; }");
  EXPECT_THAT(build({.files = {plain}, .options = {"-Xcompiler=-include," + outside}}).log,
              HasSubstr("Permission denied"));
  EXPECT_NE(build({.files = {plain}, .options = {"-Xlinker=-Map=" + plain + ".map"}}).failure, "");
  EXPECT_FALSE(std::filesystem::exists(plain + ".map"));
}

TEST_F(Building, AddsTheOptionsThatTheProgramPlainlyNeeds) {
  const ProgramSources sources{
      {write("a.cu", "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\nint main() {}"),
       write("b.cu", "__device__ int f() { return 1; }")}};
  const BuiltProgram built = build(sources);
  EXPECT_EQ(built.failure, "");
  EXPECT_THAT(built.notes, ElementsAre(HasSubstr("-rdc=true")));
  EXPECT_EQ(build(sources).notes, built.notes);
}

TEST_F(Building, PutsEachToolsErrorOnTheUsersLine) {
  const std::string host = write("host.c", "\nint main(void) { return x; }");
  EXPECT_THAT(build({{host}}).failure, StartsWith(host + ":2: 'x' undeclared"));
  const std::string link = write("link.cpp", "void f(int);\nint main() {\n  f(1);\n}");
  EXPECT_EQ(build({{link}}).failure, link + ":3: undefined reference to 'f(int)'");
  const std::string first = write("first.c", "\nint main(void) { return 0; }");
  const std::string second = write("second.c", "int main(void) { return 0; }");
  EXPECT_EQ(build({{first, second}}).failure,
            fmt::format("{}:1: multiple definition of 'main', which {}:2 defines too", second, first));
  const std::string lacking = write("lacking.c", "#include <helper_cuda.h>");
  EXPECT_THAT(build({{lacking}}).failure, AllOf(StartsWith(lacking + ":1: "), HasSubstr("cuda-samples")));

  const std::string device = write("device.cu",
                                   "int main() {}\n__global__ void big(int* p) {\n  __shared__ int s[20000];\n"
                                   "  s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]];\n}");
  const BuiltProgram built = build({{device}});
  EXPECT_THAT(built.failure, StartsWith(device + ":2: Entry function 'big(int*)' uses too much shared data"));
  EXPECT_TRUE(hasKind(built.findings, FindingKind::SharedLimit));
}

TEST_F(Building, EndsOnRequest) {
  const std::stop_source stop;
  std::stop_source(stop).request_stop();
  EXPECT_THROW(buildProgram({{write("a.cu", "int main() {}")}}, cuda::defaultCard(), true, stop.get_token()),
               engine::Interrupted);
}

TEST(BuildingWithoutNvcc, SaysHowToGetIt) {
  const ScopedVariable none("LAUNCHLAB_NVCC", "off");
  EXPECT_THAT([] { buildProgram({{"a.cu"}}, cuda::defaultCard(), false, {}); },
              testing::ThrowsMessage<UnsupportedError>(HasSubstr("fetch-cuda")));
}

TEST(BuildLog, MovesAnErrorInATemplateToTheLineThatUsedIt) {
  const auto all = diagnosticsOfBuild(
      "/cuda/sort.h(9): error: no operator \"<\" matches\n"
      "          detected during instantiation of \"void sort(T)\" at line 12 of /my/error.cu\n"
      "/my/error.cu: In function 'int error(int)':\n"
      "/my/b.cpp:7:3:   required from here\n/usr/include/vector:80:1: error: no match\n"
      "collect2: error: ld returned 1 exit status\n",
      {"/my/error.cu", "/my/b.cpp"});
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(failureOfBuild(all, ""), "/my/error.cu:12: no operator \"<\" matches (in /cuda/sort.h:9)");
  EXPECT_EQ(failureOfBuild({all[1]}, ""), "/my/b.cpp:7: no match (in /usr/include/vector:80)");
}

TEST(BuildLog, AsksOnlyForOptionsThatLeaveNoDoubt) {
  const auto missing = [](const std::string& message, size_t sources = 1) {
    return joined(optionsMissingFrom({{.isError = true, .message = message}}, sources), " ");
  };
  EXPECT_EQ(missing("undefined reference to 'cublasCreate_v2'"), "-lcublas");
  EXPECT_EQ(missing("undefined reference to 'cuInit'"), "-lcuda");
  EXPECT_EQ(missing("undefined reference to 'omp_get_wtime'"), "-fopenmp");
  EXPECT_EQ(missing("undefined reference to 'cublasHelper(int)'"), "");
  EXPECT_EQ(missing("undefined reference to 'cuMine(int)'"), "");
  EXPECT_EQ(missing("undefined reference to 'cut'"), "");
  EXPECT_EQ(missing("Unresolved extern function 'f()'", 2), "-rdc=true");
  EXPECT_EQ(missing("Unresolved extern function 'f()'"), "");
}

TEST(BuildLog, ReadsTheNamesInMakesRules) {
  EXPECT_THAT(prerequisitesIn("a.o: /my\\ b.h \\\n /c$$\\#.h\nb.o: /d.h"), ElementsAre("/c$#.h", "/d.h", "/my b.h"));
}

}  // namespace
}  // namespace launchlab::test
