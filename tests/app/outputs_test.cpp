#include <fstream>
#include <thread>

#include "core/base/output_file.h"
#include "tests/app/limits_fixture.h"

namespace launchlab::test {
namespace {
namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Outputs : public OneKernel {
 protected:
  /// In the folder, or one inside it.
  Output launchlab(std::vector<std::string> words, const std::string& place = ".") const {
    if (words[0] == "run" || words[0] == "sweep") words.insert(words.begin() + 1, {"--on", "sim"});
    return runLaunchlab(words, folder.path() / place);
  }
  [[nodiscard]] std::string onDisk(const std::string& name) const { return readFile(pathOf(name)); }
  [[nodiscard]] nlohmann::json jsonIn(const std::string& name) const { return nlohmann::json::parse(onDisk(name)); }

  void expectSpared(const std::vector<std::string>& words, const std::string& name, const std::string& reason) const {
    const std::string before = onDisk(name);
    const Output output = launchlab(words);
    EXPECT_EQ(output.exitCode, 2) << name;
    EXPECT_THAT(output.err, HasSubstr(reason));
    EXPECT_EQ(output.out, "") << "The work was done first";
    EXPECT_EQ(onDisk(name), before);
  }

  /// Each command that saves `name`, or a folder that holds it.
  const std::vector<std::pair<std::vector<std::string>, std::string>> savers{
      {{"run", "e.toml", "--save-outputs", "."}, "p.npy"},
      {{"run", "e.toml", "--report", "r.html"}, "r.html"},
      {{"check", "e.toml", "--report", "r.md"}, "r.md"},
      {{"sweep", "e.toml", "--over", "block.x=32", "--output", "s.json"}, "s.json"},
      {{"sweep", "e.toml", "--over", "block.x=32", "--output", "s.csv"}, "s.csv"},
      {{"sweep", "e.toml", "--over", "block.x=32", "--output", "s.t4.json"}, "s.t4.json"},
      {{"new", "k.cu", "--output", "n.toml"}, "n.toml"},
      {{"watch", "--output", "t.json", "--", "true"}, "t.json"}};
  const std::string program =
      std::string(plainKernel) + "int main() { int* p; cudaMalloc(&p, 128); k<<<1, 32>>>(p); }\n";
};

TEST_F(Outputs, NoneReplacesAFileOfAnotherKind) {
  experimentWith(plainKernel);
  for (const auto& [words, name] : savers) {
    folder.write(name, "[my]\nnotes = 1\n");
    expectSpared(words, name, name + ": it is already there, and is not a");
  }
}

TEST_F(Outputs, NoneReplacesAnInputThroughALink) {
  experimentWith(plainKernel);
  for (const auto& [words, name] : savers) {
    if (words[0] == "watch") continue;
    fs::create_symlink("k.cu", pathOf(name));
    expectSpared(words, "k.cu", "a file that it reads, and this is k.cu");
    fs::remove(pathOf(name));
    fs::create_hard_link(pathOf("k.cu"), pathOf(name));
    expectSpared(words, "k.cu", "a file that it reads, and this is k.cu");
  }
  folder.write("script", "echo ran\n");
  expectSpared({"watch", "--output", "script", "--", "sh", "script"}, "script", "a file that it reads");
}

TEST_F(Outputs, EachKeepsEveryEarlierResultAndSaysWhere) {
  experimentWith(plainKernel);
  for (const auto& [words, name] : savers) {
    ASSERT_EQ(launchlab(words).exitCode, 0) << name;
    std::map<std::string, std::string> earlier;
    for (const std::string ending : {".old", ".old-2"}) {
      std::ofstream(pathOf(name), std::ios::app) << std::string(ending.size(), '\n');
      earlier[name + ending] = onDisk(name);
      const Output output = launchlab(words);
      EXPECT_EQ(output.exitCode, 0) << output.err;
      EXPECT_THAT(output.out + output.err, HasSubstr(name + ending + "."));
    }
    for (const auto& [kept, contents] : earlier) EXPECT_EQ(onDisk(kept), contents);
  }
}

TEST_F(Outputs, SavedOutputsSpareTheReferenceButMayLieBesideAnInputThatIsOnlyRead) {
  experimentWith(plainKernel);
  launchlab({"run", "e.toml", "--save-outputs", "."});
  launchlab({"run", "e.toml", "--save-outputs", "."});
  EXPECT_FALSE(fs::exists(pathOf("p.npy.old"))) << "Nothing was lost, so nothing is kept";

  folder.write("k.cu", "__global__ void k(const int* p, int* q) { q[threadIdx.x] = p[threadIdx.x] + 1; }\n");
  const std::string start =
      "format = 1\nsource = 'k.cu'\n[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 32\nargs = ['p', 'q']\n"
      "[buffers.p]\ntype = 'int32'\nshape = 32\ninit = 'p.npy'\n[buffers.q]\ntype = 'int32'\nshape = 32\n";
  folder.write("e.toml", start);
  EXPECT_EQ(launchlab({"run", "e.toml", "--save-outputs", "."}).exitCode, 0);
  folder.write("e.toml", start + "expect = 'q.npy'\n");
  expectSpared({"run", "e.toml", "--save-outputs", "."}, "q.npy", "a file that it reads");
}

TEST_F(Outputs, AResumedSweepGrowsInPlaceAndAKeptOneResumes) {
  experimentWith(plainKernel);
  launchlab({"sweep", "e.toml", "--over", "block.x=1..32", "--budget-points", "2", "--output", "s.json"});
  launchlab({"sweep", "s.json", "--budget-points", "2"});
  EXPECT_EQ(jsonIn("s.json")["points"].size(), 4);
  EXPECT_FALSE(fs::exists(pathOf("s.json.old")));
  launchlab({"sweep", "e.toml", "--over", "block.x=2048", "--output", "s.json"});
  launchlab({"sweep", "s.json.old", "--budget-points", "2"});
  EXPECT_EQ(jsonIn("s.json.old")["points"].size(), 6);
}

TEST_F(Outputs, ASweepOutlivesItsJournalAndIsSavedElsewhere) {
  const FakeDriver driver;
  const std::string file = folder.toyExperiment(
      "[params]\nindex = 0\nwait = 0\n[buffers.out]\ntype = 'int32'\nshape = 4\n[[launch]]\nkernel = 'misbehave'\n"
      "block = 1\ngrid = 1\nargs = ['out', 'index', 'wait']\n[sweep]\nindex = [0, 1, 2, 3]\nwait = [0, 8000]");
  const Output output =
      runLaunchlab({"sweep", file, "--timeout", "1", "--output", "out/s.json"}, folder.path(), [&](int /*process*/) {
        for (int wait = 0; wait < 6000 && !fs::exists(pathOf("out/s.json")); ++wait)
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        fs::rename(pathOf("out"), pathOf("gone"));
        folder.write("out", "no longer a folder");
      });
  EXPECT_EQ(output.exitCode, 2);
  EXPECT_THAT(output.err, AllOf(HasSubstr("The sweep goes on"), HasSubstr("saved as experiment.sweep.json instead")));
  EXPECT_EQ(jsonIn("experiment.sweep.json")["points"].size(), 8);
}

TEST_F(Outputs, ACopiedFolderRunsItsOwnKernelAndResumesItsOwnSweep) {
  folder.write("first/k.cu", program);
  folder.write("first/inc/unused.h", "");
  launchlab({"new", "k.cu", "-I", "inc"}, "first");
  launchlab({"sweep", "k.toml", "--over=shared=0..31", "--budget-points=2", "--output=out/k.toml.json"}, "first");
  launchlab({"sweep", "k.cu", "--draft", "--over=shared=0..31", "--budget-points=2", "--output=out/k.cu.json"},
            "first");
  nlohmann::json absolute = jsonIn("first/out/k.toml.json");
  EXPECT_EQ(absolute["experiment"], "../k.toml");
  absolute["experiment"] = pathOf("first/k.toml");
  folder.write("first/out/absolute.json", absolute.dump());
  fs::copy(pathOf("first"), pathOf("second"), fs::copy_options::recursive);
  folder.write("first/k.cu", "not CUDA");

  EXPECT_EQ(launchlab({"run", "second/k.toml"}).exitCode, 0);
  for (const std::string name : {"second/out/k.toml.json", "second/out/k.cu.json", "second/out/absolute.json"}) {
    EXPECT_EQ(launchlab({"sweep", name, "--budget-points", "2"}).exitCode, 0) << name;
    EXPECT_EQ(jsonIn(name)["points"].size(), 4);
    EXPECT_THAT(onDisk(name), Not(HasSubstr(folder.path())));
  }
}

TEST_F(Outputs, AReportHoldsOnlyTheHeadersThatWereCompiled) {
  for (const std::string name : {"off", "commented", "host", "other", "absent", "on", "asked"})
    folder.write(name + ".h", "// the " + name + " text\n");
  folder.write("sub/k.cu",
               "#if 0\n#include \"../off.h\"\n#endif\n/*\n#include \"../commented.h\"\n*/\n"
               "#ifndef __CUDA_ARCH__\n#include \"../host.h\"\n#endif\n"
               "#ifdef ON\n#define H \"../on.h\"\n#else\n#define H \"../other.h\"\n#endif\n#include H\n"
               "#if __has_include(\"../asked.h\")\n#include \"../asked.h\"\n#else\n#include \"../absent.h\"\n#endif\n" +
                   program);
  for (const int exitCode : {0, 2}) {
    EXPECT_EQ(launchlab({"check", "sub/k.cu", "--option=-DON", "--report", "r.html"}).exitCode, exitCode);
    const std::string page = onDisk("r.html");
    EXPECT_THAT(page, AllOf(HasSubstr("the on text"), HasSubstr("the asked text"), Not(HasSubstr(folder.path()))));
    for (const std::string name : {"off", "commented", "host", "other", "absent"})
      EXPECT_THAT(page, Not(HasSubstr("the " + name + " text")));
    folder.write("on.h", "// the on text\n#error no\n");
  }
}

TEST_F(Outputs, AHeaderNamedByAMacroIsFound) {
  folder.write("v.h", "#define V 1\n");
  folder.write("inc/lib.h", "#define V 2\n");
  folder.write("v_3.h", "#define V 3\n");
  folder.write("sub/outer.h", "#define INNER \"v.h\"\n#include INNER\n");
  folder.write("sub/v.h", "#define V 4\n");
  const std::string quoting = "#define Q2(x) #x\n#define Q(x) Q2(x)\n#define J2(a, b) a##b\n#define J(a, b) J2(a, b)\n";
  for (const auto& [lines, value] : std::vector<std::pair<std::string, int>>{
           {"#define H \"v.h\"\n#include H\n", 1},
           {"#define H <lib.h>\n#include H\n", 2},
           {"#include GIVEN\n", 1},
           {"#if __CUDA_ARCH__ > 500\n#define H \"v_3.h\"\n#else\n#define H \"v.h\"\n#endif\n#include H\n", 3},
           {quoting + "#include Q(J(v_, N).h)\n", 3},
           {quoting + "#define H3 \"v.h\"\n#include J(H, N)\n", 1},
           {"#define H \"sub/outer.h\"\n#include H\n", 4}}) {
    experimentWith(lines + "__global__ void k(int* p) { p[threadIdx.x] = V; }\n",
                   fmt::format("expect = {}\n[defines]\nN = 3\n[compiler]\ninclude = ['inc']\n"
                               "options = ['-DGIVEN=\"v.h\"']\n{}",
                               value, plainLaunch));
    const Output output = launchlab({"run", "../e.toml"}, "inc");
    EXPECT_EQ(output.exitCode, 0) << lines << output.out << output.err;
  }
}

TEST_F(Outputs, MacrosThatDoubleAtEachStepDoNotHoldUpTheSearchForHeaders) {
  std::string source = "#define M0 x\n";
  for (int step = 1; step < 30; ++step) source += fmt::format("#define M{0} M{1} M{1}\n", step, step - 1);
  experimentWith(source + "#if 0\n#include M29\n#endif\n" + plainKernel);
  EXPECT_EQ(launchlab({"run", "e.toml"}).exitCode, 0);
}

TEST_F(Outputs, AFileThatAnotherProgramWroteMeanwhileIsKeptOrSpared) {
  OutputFile file(pathOf("a.png"), OutputKind::Png, {});
  EXPECT_EQ(file.write("\x89PNG 1"), "");
  EXPECT_EQ(file.write("\x89PNG 2"), "");
  folder.write("a.png", "\x89PNG theirs");
  EXPECT_EQ(readFile(file.write("\x89PNG 3")), "\x89PNG theirs");
  folder.write("a.png", "notes");
  EXPECT_ANY_THROW(file.write("\x89PNG 4"));
  EXPECT_EQ(onDisk("a.png"), "notes");
}

}  // namespace
}  // namespace launchlab::test
