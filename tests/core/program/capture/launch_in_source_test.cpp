// A configuration is written into the user's source, where it is defined.
#include "core/program/capture/launch_in_source.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/program/capture/set_constant.h"
#include "core/program/capture/source_edits.h"
#include "tests/support/environment.h"

namespace launchlab::test {
namespace {

bool agrees(const program::LaunchInSource& launch, const LaunchConfig& wanted, const experiment::UnsavedFiles& now,
            const experiment::Parameters& parameters = {}) {
  const program::SourceChange change = launch.editsFor(wanted, now, parameters);
  return change.edits.empty() && change.refusal.empty();
}
using program::LaunchInSource;
using testing::HasSubstr;

constexpr const char* editedFile = "/none/my program.cu";

LaunchConfig launchOf(uint64_t blocks, uint64_t threads, uint64_t shared = 0, bool optIn = false) {
  return {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .shared = shared, .optIn = optIn};
}

/// A program whose first launch, of `k`, was made so and given these integers.
struct Ran {
  Ran(std::string source, const LaunchConfig& config, const std::vector<int>& integers = {}) : text(std::move(source)) {
    sources = {.files = {editedFile}, .unsaved = {{editedFile, text}}};
    auto code = std::make_shared<cuda::Program>();
    program::ProgramLaunch& launch = run.record.launches.emplace_back();
    launch.kernel = "k";
    launch.config = config;
    const size_t at = std::min(text.find("<<<"), text.find("cudaLaunchKernel"));
    launch.place = {editedFile, static_cast<int>(split(text.substr(0, at), '\n').size())};
    launch.arguments.emplace();
    for (const int integer : integers) {
      code->kernels["k"].parameters.push_back({.bytes = sizeof integer, .element = ElementType::Int32});
      launch.arguments->emplace_back(reinterpret_cast<const char*>(&integer), sizeof integer);
    }
    launch.code = code;
  }

  /// The source with which it launches so, or else the refusal.
  [[nodiscard]] std::string editedFor(const LaunchConfig& wanted, const experiment::Parameters& parameters = {}) const {
    const LaunchInSource launch(sources, run, 0);
    const program::SourceChange change = launch.editsFor(wanted, sources.unsaved, parameters);
    if (!change.refusal.empty()) return "refused: " + change.refusal;
    std::string after = program::withSourceEdits(text, editedFile, change.edits);
    EXPECT_TRUE(agrees(launch, wanted, {{editedFile, after}}, parameters)) << after;
    EXPECT_EQ(agrees(launch, wanted, sources.unsaved, parameters), after == text);
    return after;
  }

  std::string text;
  program::ProgramSources sources;
  program::ProgramRun run;
};

struct Spelling {
  const char* name;
  const char* before;
  const char* after;
};

/// Each covers 1,000 elements with blocks of 256, and then of 128.
class HalvedBlock : public testing::TestWithParam<Spelling> {};

TEST_P(HalvedBlock, IsWrittenWhereItIsDefined) {
  const auto inMain = [](const std::string& body) {
    return "#define DIV_UP(a, b) (((a) + (b) - 1) / (b))\nint cdiv(int a, int b) { return (a + b - 1) / b; }\n"
           "int main(int argc, char** argv) {\n  int n = atoi(argv[1]);\n  " +
           body + "\n}\n";
  };
  EXPECT_EQ(Ran(inMain(GetParam().before), launchOf(4, 256), {1000}).editedFor(launchOf(8, 128)),
            inMain(GetParam().after));
}

INSTANTIATE_TEST_SUITE_P(
    LaunchInSource, HalvedBlock,
    testing::Values(
        Spelling{"Numbers", "k<<<(n + 255) / 256, 256>>>(n);", "k<<<(n + 127) / 128, 128>>>(n);"},
        Spelling{"PlainGrid", "k<<<4, 256>>>(n);", "k<<<(n + 127) / 128, 128>>>(n);"},
        Spelling{"MinusOne", "k<<<1 + (n - 1) / 256, 256>>>(n);", "k<<<1 + (n - 1) / 128, 128>>>(n);"},
        Spelling{"Ceil", "k<<<(int)ceil(n / 256.0f), 256>>>(n);", "k<<<(int)ceil(n / 128.0f), 128>>>(n);"},
        Spelling{"Variables", "const int t = 256, b = (n + t - 1) / t; printf(\"%d\", b); k<<<b, t>>>(n);",
                 "const int t = 128, b = (n + t - 1) / t; printf(\"%d\", b); k<<<b, t>>>(n);"},
        Spelling{"GridOfNumbers", "int b = (n + 255) / 256; k<<<b, 256>>>(n);",
                 "int b = (n + 127) / 128; k<<<b, 128>>>(n);"},
        Spelling{"Dim3", "dim3 block(256), grid(cdiv(n, block.x)); k<<<grid, block>>>(n);",
                 "dim3 block(128), grid(cdiv(n, block.x)); k<<<grid, block>>>(n);"},
        Spelling{"Braces", "dim3 block{256, 1}; k<<<DIV_UP(n, block.x), block>>>(n);",
                 "dim3 block{128, 1}; k<<<DIV_UP(n, block.x), block>>>(n);"},
        Spelling{"Assigned", "dim3 g, b; b.x = 256; g.x = (n + b.x - 1) / b.x; k<<<g, b>>>(n);",
                 "dim3 g, b; b.x = 128; g.x = (n + b.x - 1) / b.x; k<<<g, b>>>(n);"},
        Spelling{"Function", "k<<<cdiv(n, 256), 256>>>(n);", "k<<<cdiv(n, 128), 128>>>(n);"},
        Spelling{"MacroWithNumber", "k<<<DIV_UP(n, 256), 256>>>(n);", "k<<<(n + 127) / 128, 128>>>(n);"},
        Spelling{"Macro", "\n#define T (1 << 8) // threads\nk<<<DIV_UP(n, T), T>>>(n);",
                 "\n#define T 128 // threads\nk<<<DIV_UP(n, T), T>>>(n);"},
        Spelling{"Enumerator", "enum { T = 256 }; k<<<cdiv(n, T), T>>>(n);",
                 "enum { T = 128 }; k<<<cdiv(n, T), T>>>(n);"},
        Spelling{"SharedWithAnotherLaunch", "int t = 256; k<<<(n + t - 1) / t, t>>>(n); other<<<1, t>>>();",
                 "int t = 256; k<<<(n + 128 - 1) / 128, 128>>>(n); other<<<1, t>>>();"},
        Spelling{"SizesThePartialSums", "int t = 256, b = cdiv(n, t); cudaMalloc(&p, b * 4); k<<<b, t>>>(n);",
                 "int t = 128, b = cdiv(n, t); cudaMalloc(&p, b * 4); k<<<b, t>>>(n);"},
        Spelling{"Shadowed", "int t = 256; { int t = 256; } for (int t = 0; t < 2; ++t) f(t); k<<<cdiv(n, t), t>>>(n);",
                 "int t = 128; { int t = 256; } for (int t = 0; t < 2; ++t) f(t); k<<<cdiv(n, t), t>>>(n);"},
        Spelling{"ChangedOnTheWay", "int t = 64; if (argc) t = 256; k<<<cdiv(n, t), t>>>(n);",
                 "int t = 64; if (argc) t = 256; k<<<cdiv(n, 128), 128>>>(n);"},
        Spelling{"Called", "dim3 b(256); CHECK(cudaLaunchKernel((void*)k, dim3(cdiv(n, b.x)), b, args, 0, 0));",
                 "dim3 b(128); CHECK(cudaLaunchKernel((void*)k, dim3(cdiv(n, b.x)), b, args, 0, 0));"},
        Spelling{"OtherBytes", "/* caf\xE9 */ k<<< (n + 255)/256,\r\n\t256 >>>(n); // 256\r",
                 "/* caf\xE9 */ k<<< (n + 127)/128,\r\n\t128 >>>(n); // 256\r"}),
    [](const auto& spelling) { return spelling.param.name; });

TEST(LaunchInSource, TheProblemsSizeIsNotTheBlocksToChange) {
  const Ran ran("#define N 5000\n__global__ void k() { f(N); }\nint main() { cudaMalloc(&x, N); k<<<1, N>>>(); }",
                launchOf(1, 5000));
  EXPECT_EQ(ran.editedFor(launchOf(5, 1024)), replacedAll(ran.text, "1, N>", "(N + 1023) / 1024, 1024>"));
}

TEST(LaunchInSource, ATileIsChangedForTheKernelToo) {
  const Ran ran(
      "#define TILE 64\n__global__ void k() { __shared__ int s[TILE][TILE]; }\n"
      "int main() {\n  dim3 block(TILE, TILE), grid(128 / TILE, 256 / TILE);\n  k<<<grid, block>>>();\n}\n",
      {.grid = {2, 4, 1}, .block = {64, 64, 1}});
  const LaunchConfig halved{.grid = {4, 8, 1}, .block = {32, 32, 1}};
  const std::string after = replacedAll(ran.text, "TILE 64", "TILE 32");
  EXPECT_EQ(ran.editedFor(halved), after);
  EXPECT_EQ(ran.editedFor(halved, {{"TILE", int64_t{32}}}), after);
  const LaunchConfig oblong{.grid = {2, 16, 1}, .block = {64, 16, 1}};
  EXPECT_THAT(ran.editedFor(oblong), HasSubstr("refused: The kernel is compiled with TILE"));
  // An experiment that kept the tile has tried just that.
  EXPECT_THAT(ran.editedFor(oblong, {{"TILE", int64_t{64}}}), HasSubstr("block(TILE, 16), grid(128 / TILE, 256 / 16)"));

  program::ProgramRun run = ran.run;
  run.result.findings = {{.kind = FindingKind::BlockThreads, .fixes = {{.launch = oblong}}, .launch = 0}};
  addSourceEdits(run, ran.sources);
  const std::vector<Fix>& fixes = run.result.findings[0].fixes;
  ASSERT_EQ(fixes.size(), 2);
  EXPECT_EQ(fixes[0].label, "Set TILE to 32");
  EXPECT_EQ(fixes[0].launch, halved);
  EXPECT_EQ(fixes[0].sourceEdits, (SourceEdits{{editedFile, 1, "64", "32"}}));
  EXPECT_TRUE(fixes[1].sourceEdits.empty());
}

TEST(LaunchInSource, AFixOfTheBlockGetsTheGridThatTheProgramWorksOut) {
  const auto fixesOf = [](Ran ran) {
    ran.run.result.findings = {{.kind = FindingKind::BlockDim,
                                .fixes = {{.launch = launchOf(1, 1024)}, {.launch = launchOf(2, 1024)}},
                                .launch = 0}};
    addSourceEdits(ran.run, ran.sources);
    std::vector<std::string> texts;
    for (const Fix& fix : ran.run.result.findings[0].fixes)
      texts.push_back(program::withSourceEdits(ran.text, editedFile, fix.sourceEdits));
    return texts;
  };
  EXPECT_THAT(fixesOf({"void f(int n) { k<<<(n + 2047) / 2048, 2048>>>(n); }", launchOf(1, 2048), {1000}}),
              testing::ElementsAre("void f(int n) { k<<<(n + 1023) / 1024, 1024>>>(n); }"));
  EXPECT_THAT(
      fixesOf({"void f(int n) { int t = 2048; k<<<min(64, (n + t - 1) / t), t>>>(n); }", launchOf(1, 2048), {2000}}),
      testing::ElementsAre("void f(int n) { int t = 1024; k<<<min(64, (n + t - 1) / t), t>>>(n); }"));
  EXPECT_THAT(fixesOf({"void f() { k<<<1, 2048>>>(); }", launchOf(1, 2048)}),
              testing::ElementsAre("void f() { k<<<2, 1024>>>(); }", "void f() { k<<<1, 1024>>>(); }"));
}

TEST(LaunchInSource, AnotherAxisReplacesTheWholeBlock) {
  EXPECT_EQ(Ran("int main() { k<<<1, 256>>>(); }", launchOf(1, 256)).editedFor({.block = {16, 16, 1}}),
            "int main() { k<<<1, dim3(16, 16)>>>(); }");
}

TEST(LaunchInSource, SharedMemoryIsAddedAndOptedInTo) {
  EXPECT_EQ(Ran("int main() { k<<<1, 32>>>(); }", launchOf(1, 32)).editedFor(launchOf(1, 32, 128)),
            "int main() { k<<<1, 32, 128>>>(); }");
  const LaunchConfig large = launchOf(1, 32, 65536);
  EXPECT_EQ(Ran("int main() {\r\n\tsize_t bytes = f();\r\n\tk<<<1, 32, bytes>>>();\r\n}", large)
                .editedFor(launchOf(1, 32, 65536, true)),
            "int main() {\r\n\tsize_t bytes = f();\r\n\tcudaFuncSetAttribute(k, "
            "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);\r\n\tk<<<1, 32, bytes>>>();\r\n}");
  EXPECT_EQ(
      Ran("int main() { if (a) k<<<1, 32, 65536>>>(); else f(); }", large).editedFor(launchOf(1, 32, 65536, true)),
      "int main() { if (a) { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536); k<<<1, 32, "
      "65536>>>(); } else f(); }");
  EXPECT_EQ(Ran("int main() { int t = 32; k<<<1, t, t * sizeof(Pair)>>>(); }", launchOf(1, 32, 384))
                .editedFor(launchOf(1, 64, 768)),
            "int main() { int t = 64; k<<<1, t, t * sizeof(Pair)>>>(); }");
}

TEST(LaunchInSource, WhatIsNotCertainIsRefused) {
  const auto refusal = [](const std::string& body) {
    return Ran("int main() { " + body + " }", launchOf(4, 256)).editedFor(launchOf(8, 128));
  };
  EXPECT_THAT(refusal("thrust::sort(a, b);"), HasSubstr("refused: The launch was not found"));
  EXPECT_THAT(refusal("k<<<4, 256>>>(); k<<<4, 256>>>();"), HasSubstr("refused: The launch was not found"));
  EXPECT_THAT(refusal("k<<<4, sizes[i++]>>>();"), HasSubstr("refused: The launch's configuration changes a variable"));
  EXPECT_THAT(refusal("k<<<v.size() / 512 * 2, 256>>>();"), HasSubstr("refused: The grid is worked out while"));
  Ran twice("int main() { for (int t : {256, 512}) k<<<1, t>>>(); }", launchOf(1, 256));
  twice.run.record.launches.push_back(twice.run.record.launches[0]);
  twice.run.record.launches[1].config.block[0] = 512;
  EXPECT_THAT(twice.editedFor(launchOf(1, 128)), HasSubstr("refused: That line launches with several blocks"));
  const Ran sized("int main() { int n = f(); k<<<(n + 255) / 256, 256>>>(n); }", launchOf(4, 256), {1000});
  EXPECT_THAT(sized.editedFor(launchOf(8, 256), {{"n", int64_t{2000}}}), HasSubstr("refused: The argument n"));
  EXPECT_THAT(sized.editedFor({.grid = {4, 1, 1}, .block = {256, 1, 1}, .cooperative = true}),
              HasSubstr("refused: Only"));
}

TEST(LaunchInSource, AHeadersConstantIsEditedThere) {
  const TemporaryFolder folder;
  const std::string header = folder.write("my sizes.h", "\xEF\xBB\xBF#define THREADS 256\n");
  Ran ran("#include \"my sizes.h\"\nint main() { k<<<1, THREADS>>>(); }", launchOf(1, 256));
  ran.sources = {.files = {folder.write("main.cu", ran.text)}};
  ran.run.record.launches[0].place.file = ran.sources.files[0];
  const LaunchInSource launch(ran.sources, ran.run, 0);
  EXPECT_EQ(launch.editsFor(launchOf(1, 64), {}).edits, (SourceEdits{{header, 1, "256", "64"}}));
  folder.write("my sizes.h", "\n\n#define THREADS (32 * 2)\n");
  EXPECT_TRUE(agrees(launch, launchOf(1, 64), {}));
  EXPECT_FALSE(agrees(launch, launchOf(1, 256), {}));
}

TEST(LaunchInSource, AnEditOfAChangedLineIsRefused) {
  EXPECT_THROW(program::withSourceEdits("a\nb\n", "f.cu", {{"f.cu", 1, "b", "c"}}), InputError);
  EXPECT_THROW(program::withSourceEdits("a\nb\n", "f.cu", {{"f.cu", 9, "b", "c"}}), InputError);
  EXPECT_EQ(program::withSourceEdits("a\nb b\nd", "f.cu",
                                     {{"g.cu", 1, "a", "c"}, {"f.cu", 2, "b\nd", "e"}, {"f.cu", 1, "a", "1\n2"}}),
            "1\n2\nb e");
}

TEST(LaunchInSource, OnlyAConstantOfTheHostsIsSetBeforeBuilding) {
  const Ran ran(
      "#define N 64\n#define T 8\n__global__ void k(float a) { f(N, T); }\n"
      "int main() { float a = 2.0f; cudaMalloc(&x, N); k<<<N / T, T>>>(a); }",
      launchOf(8, 8));
  program::ProgramSources sources = ran.sources;
  EXPECT_FALSE(setHostConstant(sources, "T", int64_t{16}));
  EXPECT_FALSE(setHostConstant(sources, "missing", int64_t{16}));
  EXPECT_FALSE(setHostConstant(sources, "N", 0.5));
  EXPECT_EQ(sources, ran.sources);
  EXPECT_TRUE(setHostConstant(sources, "N", 1e3).value().isInDeviceCode);
  EXPECT_FALSE(setHostConstant(sources, "a", 0.5).value().isInDeviceCode);
  EXPECT_EQ(sources.unsaved.at(editedFile), replacedAll(replacedAll(ran.text, "N 64", "N 1000"), "2.0f", "0.5"));
}

RC_GTEST_PROP(LaunchInSource, AnyWordsAreEditedOrRefused, ()) {
  static const std::vector<std::string> words{"(", ")", "{", "}", ",", ";", "t", "n", "256", "dim3", "int", "=",  "/",
                                              "+", "-", "1", ".", "x", "<", ">", "?", ":",   "ceil", "T",   "\n", "f"};
  const auto some = [] {
    return joined(*rc::gen::resize(6, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(words))), " ");
  };
  const Ran ran(
      fmt::format("#define T 256\nint f(int n) {{ return {}; }}\nint main() {{ int t = {}; {}; k<<<{}, {}>>>(n); }}",
                  some(), some(), some(), some(), some()),
      launchOf(4, 256), {1000});
  const std::string after = ran.editedFor(launchOf(8, 128));
  RC_ASSERT(after.starts_with("refused: ") || split(after, '\n').size() == split(ran.text, '\n').size());
}

}  // namespace
}  // namespace launchlab::test
