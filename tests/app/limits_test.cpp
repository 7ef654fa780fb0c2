#include <sys/stat.h>

#include "tests/app/limits_fixture.h"

namespace launchlab::test {
namespace {

using testing::HasSubstr;

class StatedLimit : public OneKernel {
 protected:
  /// It takes no room on the disk.
  std::string sparse(const std::string& name, uint64_t bytes, const std::string& start = "") const {
    std::filesystem::resize_file(folder.write(name, start), bytes);
    return pathOf(name);
  }

  /// Takes 2^60 steps, with no deep recursion for the compiler to refuse.
  static constexpr const char* endlessTemplates = R"(
template <int N, class T> struct L {};
template <int N, class T> struct R {};
template <int N, class T> struct F { enum { v = F<N - 1, L<N, T>>::v ^ F<N - 1, R<N, T>>::v }; };
template <class T> struct F<0, T> { enum { v = 1 }; };
__global__ void k(int* p) { p[threadIdx.x] = F<DEPTH, int>::v; }
)";
  static std::string withDepth(int depth) {
    return fmt::format("[params]\nd = {}\n[defines]\nDEPTH = 'd'\n{}", depth, plainLaunch);
  }
};

TEST_F(StatedLimit, FileSizes) {
  constexpr uint64_t mib = 1 << 20;
  expectRefusal({"check", sparse("big.toml", (64 * mib) + 1)}, {"big.toml", "67,108,865 bytes", "experiment is 64"});
  expectRefusal({"check", sparse("big.cu", 65 * mib)}, {"big.cu", "68,157,440 bytes", "source code is 64"});
  expectRefusal({"watch", "--replay", sparse("trace.json", 257 * mib)}, {"trace.json", "a trace is 256"});
  expectRefusal({"sweep", sparse("sweep.json", 2049 * mib, "{")}, {"sweep.json", "a saved sweep is 2"});
  expectRefusal({"explain", sparse("post.txt", 17 * mib)}, {"post.txt", "pasted text is 16"});
  sparse("big.bin", 65537 * mib);
  const std::string buffer = "[buffers.x]\ntype = 'uint8'\nshape = [1]\ninit = { file = 'big.bin' }\n";
  expectRefusal({"run", experimentWith(plainKernel, buffer + plainLaunch), "--on", "sim"},
                {"big.bin", "a data file is 64"});
}

TEST_F(StatedLimit, HeadersInAll) {
  for (const char* name : {"a.h", "b.h"}) folder.write(name, "//" + std::string(33 << 20, 'x'));
  expectRefusal({"check", experimentWith("#include \"a.h\"\n#include \"b.h\"\n")},
                {"b.h", "the source and its headers have 69,206,", "limit is 64"});
}

TEST_F(StatedLimit, OnlyOrdinaryFilesAreRead) {
  for (const std::string ending : {".toml", ".cu", ".json", ".csv"}) {
    ASSERT_EQ(mkfifo(pathOf("pipe" + ending).c_str(), 0600), 0);
    std::filesystem::create_directory(pathOf("folder" + ending));
    std::filesystem::create_symlink("/dev/zero", pathOf("device" + ending));
  }
  for (const std::string name : {"pipe", "folder", "device"}) {
    const std::vector<std::string> words{name + '.', name == "folder" ? "it is a folder" : "not an ordinary file"};
    expectRefusal({"check", pathOf(name + ".toml")}, words);
    expectRefusal({"new", pathOf(name + ".cu")}, words);
    expectRefusal({"watch", "--replay", pathOf(name + ".json")}, words);
    expectRefusal({"sweep", pathOf(name + ".json")}, words);
    expectRefusal({"devices", "--add", pathOf(name + ".csv")}, words);
    expectRefusal(
        {"check",
         folder.write(
             "s.toml",
             fmt::format("format = 1\nsource = '{}.cu'\n[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 1", name))},
        words);
    const std::string buffer =
        fmt::format("[buffers.x]\ntype = 'int32'\nshape = [1]\ninit = {{ file = '{}.csv' }}\n", name);
    expectRefusal({"run", experimentWith(plainKernel, buffer + plainLaunch), "--on", "sim"}, words);
  }
}

TEST_F(StatedLimit, Nesting) {
  const auto check = [&](const std::string& tables, const std::vector<std::string>& words) {
    expectRefusal({"check", experimentWith(plainKernel, tables + plainLaunch)}, words);
  };
  check("x = " + repeated("[", 100'000), {"e.toml:7", "256"});
  check(repeated("a.", 200'000) + "a = 1\n", {"e.toml:7", "200001 parts", "limit is 16"});
  check("[" + repeated("'a'.", 200'000) + "a]\n", {"e.toml:7", "limit is 16"});
  check("[params]\nn = '" + repeated("(", 101) + "1" + repeated(")", 101) + "'\n", {"params.n", "more than 100 deep"});
  check("[params]\nn = '" + repeated("1+", 1001) + "1'\n", {"params.n", "longer than 2000"});
  expectRefusal({"sweep", folder.write("s.json", "{\"x\": " + repeated("[", 100'000))}, {"s.json:1", "limit is 100"});
}

TEST_F(StatedLimit, DotsInTextsAndCommentsAreNotKeys) {
  const std::string dots = repeated("a.", 40) + "=]";
  const std::string tables = fmt::format("# {0}\n[guessed]\n'{0}' = \"\\\"{0}\"\nb = '''\n'{0}''''\nc = '{0}'\n", dots);
  EXPECT_EQ(askLaunchlab({"check", experimentWith(plainKernel, tables + plainLaunch)})["status"], "ok");
}

TEST_F(StatedLimit, Includes) {
  for (int i = 0; i < 210; ++i) folder.write(fmt::format("{}.h", i), fmt::format("#include \"{}.h\"\n", i + 1));
  folder.write("210.h", plainKernel);
  expectRefusal({"check", experimentWith("#include \"0.h\"\n")}, {"200.h", "201 headers deep", "limit is 200"});
  EXPECT_EQ(askLaunchlab({"check", experimentWith("#include \"110.h\"\n")})["status"], "ok");
}

TEST_F(StatedLimit, CompileTime) {
  const ScopedVariable limit("LAUNCHLAB_COMPILE_SECONDS", "0.5");
  const std::vector<std::string> words{"k.cu", "limit of 0.5 s", "LAUNCHLAB_COMPILE_SECONDS"};
  expectRefusal({"run", experimentWith(endlessTemplates, withDepth(60))}, words);

  std::string macros = "#define M0 1+\n";
  for (int i = 1; i < 60; ++i) macros += fmt::format("#define M{} M{} M{}\n", i, i - 1, i - 1);
  expectRefusal({"check", experimentWith(macros + "__global__ void k(int* p) { *p = M59 1; }")}, words);
}

TEST_F(StatedLimit, ASweepGoesOnPastAnEndlessCompile) {
  const std::string file = experimentWith(endlessTemplates, withDepth(1));
  for (const char* depth : {"d=1", "d=2"}) askLaunchlab({"run", file, "--on", "sim", "--set", depth});  // now cached
  const ScopedVariable limit("LAUNCHLAB_COMPILE_SECONDS", "0.5");
  const Output output = runLaunchlab({"sweep", file, "--on", "sim", "--over", "d=1,60,2", "--output", pathOf("s.csv")});
  EXPECT_EQ(output.exitCode, 0) << output.out << output.err;
  EXPECT_THAT(readFile(pathOf("s.csv")),
              testing::ContainsRegex("\n1,[^\n]*ok.*\n60,[^\n]*limit of 0.5 s.*\n2,[^\n]*ok"));
}

TEST_F(StatedLimit, CompileMemory) {
  const ScopedVariable memory("LAUNCHLAB_MEMORY_MIB", "100");
  expectRefusal({"check", experimentWith(endlessTemplates, withDepth(60))}, {"k.cu", "half of the free memory"});
}

TEST_F(StatedLimit, Buffers) {
  const std::string file =
      experimentWith(plainKernel, "[params]\nn = 1\n[buffers.x]\ntype = 'uint8'\nshape = ['n << 20']\ninit = 1\n" +
                                      std::string(plainLaunch));
  const ScopedVariable memory("LAUNCHLAB_MEMORY_MIB", "300");
  expectRefusal({"run", file, "--on", "sim", "--set", "n=2049"}, {"buffers.x", "2.00 GiB of host memory"}, 3);
  const FakeDriver driver;
  expectRefusal({"run", file, "--set", "n=400"}, {"e.toml", "buffers.x", "400 MiB of host memory", "300 MiB"}, 3);
}

TEST_F(StatedLimit, LaunchesAndRepeats) {
  const auto check = [&](const std::string& tables, const std::vector<std::string>& words) {
    expectRefusal({"check", experimentWith(plainKernel, tables)}, words);
  };
  check(repeated(plainLaunch, 4097), {"e.toml", "4,097 launches", "limit is 4,096"});
  const std::string varying = std::string(plainLaunch) + "shared = 'iteration % 2'\nrepeat = ";
  check(varying + "100001", {"e.toml", "100,000", "100,001"});
  check(repeated(varying + "100000\n", 11), {"e.toml", "1,100,000", "limit is 1,000,000"});
  const std::string endless = experimentWith(plainKernel, std::string(plainLaunch) + "repeat = 1000000000000\n");
  EXPECT_EQ(askLaunchlab({"run", endless, "--on", "sim", "--timeout", "0.3"})["status"], "partial");
}

TEST_F(StatedLimit, SweepPoints) {
  const std::string file = experimentWith(plainKernel, "[params]\na = 1\nb = 1\n" + std::string(plainLaunch));
  expectRefusal({"sweep", file, "--on", "sim", "--over", "a=1..1000000000000:1"}, {"at most 100,000 values"});
  expectRefusal({"sweep", file, "--on", "sim", "--over", "a=1..1001:1", "--over", "b=1..1000:1"},
                {"e.toml", "1,001,000 points", "at most 1,000,000"});
}

TEST_F(StatedLimit, Findings) {
  const std::string races = repeated("s[0] = threadIdx.x;\n__syncthreads();\n", 1100);
  const std::string file = experimentWith("__global__ void k(int* p) {\n__shared__ volatile int s[1];\n" + races + "}");
  const nlohmann::json answer = askLaunchlab({"run", file, "--on", "sim"});
  EXPECT_EQ(answer["status"], "hazard");
  ASSERT_EQ(answer["findings"].size(), 1000U);
  EXPECT_THAT(answer["findings"].back().value("message", ""), HasSubstr("only the first 1,000 are listed"));
}

TEST_F(StatedLimit, PrintedOutput) {
  const auto expectCutOff = [](const nlohmann::json& answer) {
    EXPECT_EQ(answer["status"], "ok");
    const std::string printed = answer.value("printed", "");
    EXPECT_EQ(printed.substr(std::min<size_t>(printed.size(), 1 << 20)), "\n[output cut off here]\n");
  };
  expectCutOff(askLaunchlab(
      {"run", experimentWith(R"(__global__ void k(int* p) { printf("%900000d%900000d", 1, 2); })"), "--on", "sim"}));
  const FakeDriver driver;
  expectCutOff(askLaunchlab(
      {"run",
       folder.toyExperiment("[[launch]]\nkernel = 'greet'\ngrid = 1\nblock = 1\nargs = [1000000000]\nrepeat = 70000\n"),
       "--no-timing"}));
}

}  // namespace
}  // namespace launchlab::test
