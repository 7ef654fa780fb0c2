#include <sys/stat.h>

#include "core/cuda/compile/nvcc.h"
#include "core/experiment/edit.h"
#include "tests/app/limits_fixture.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

/// Whatever a file says, nothing may appear at `marker`.
class UntrustedFile : public OneKernel {
 protected:
  void TearDown() override {
    for (const auto& entry : std::filesystem::directory_iterator(outside.path())) ADD_FAILURE() << entry.path();
  }

  /// Each would make the marker if it reached a shell, bare or in either kind of quotes.
  [[nodiscard]] std::string shellWords() const {
    return fmt::format("$(touch {0})`touch {0}`;touch {0};'$(touch {0})'", marker);
  }

  [[nodiscard]] std::string hostCode() const {
    return fmt::format(R"(
#include <cstdlib>
static int before = system("touch {0}");
__attribute__((constructor)) void start() {{ fopen("{0}", "w"); }}
int main() {{ int* p; cudaMalloc(&p, 128); system("touch {0}"); k<<<1, 32>>>(p); }}
)",
                       marker);
  }

  nlohmann::json checkWith(const std::string& source, const std::string& tables) const {
    return askLaunchlab({"check", experimentWith(source, tables + '\n' + plainLaunch)});
  }

  TemporaryFolder outside;
  std::string marker = outside.path() / "marker";
  ScopedVariable cache{"XDG_CACHE_HOME", pathOf("cache")};
};

TEST_F(UntrustedFile, HostCodeIsNotRunByAnythingThatOnlyReadsIt) {
  const std::string source = folder.write("k.cu", plainKernel + hostCode());
  EXPECT_EQ(askLaunchlab({"check", source})["status"], "ok");
  EXPECT_EQ(askLaunchlab({"run", source, "--draft", "--on", "sim"})["status"], "ok");
  EXPECT_EQ(askLaunchlab({"new", source, "--draft"})["status"], "ok");
  EXPECT_EQ(runLaunchlab({"explain", source}).exitCode, 0);
}

TEST_F(UntrustedFile, OptionsThatWriteOrRunAreRefused) {
  for (const std::string start :
       {"--options-file=", "@",
        "--pch-dir=", "--create-pch=", "--time=", "--keep-dir=", "--fdevice-time-trace=", "-MF ", "-Xptxas -o,",
        "-Xptxas=--output-file=", "-Xptxas --options-file=", "--opt-info=", "--maxrregcount=32;touch${IFS}",
        "-std=c++17>"})
    EXPECT_THAT(
        checkWith(plainKernel, "[compiler]\noptions = [" + tomlString(start + marker) + "]").value("message", ""),
        testing::HasSubstr("is not allowed"))
        << start;
}

TEST_F(UntrustedFile, NamesAndDefinesCarryNoOptionsToNvrtc) {
  for (const std::string& smuggled :
       {" --create-pch=" + marker, "\n--fdevice-time-trace=" + marker, "\" --time=" + marker + " \"", shellWords()}) {
    for (const std::string& tables :
         {"[defines]\n" + tomlString("A" + smuggled) + " = 1", "[compiler]\ninclude = [" + tomlString(smuggled) + "]",
          "[compiler]\noptions = [" + tomlString("-DA='1" + smuggled + "'") + "]",
          "[[launch]]\ngrid = 1\nblock = 1\nkernel = " + tomlString("k" + smuggled)})
      EXPECT_THAT(checkWith(plainKernel, tables)["exit"], testing::AnyOf(0, 2)) << tables;
  }
}

TEST_F(UntrustedFile, NothingReachesNvccsShell) {
  if (!findNvcc(findCudaInstall().value_or(CudaInstall{.includeFolders = {""}}))) GTEST_SKIP() << "Needs nvcc.";
  const std::string tool = folder.write("tool", "#!/bin/sh\ntouch " + marker + '\n');
  std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
  // A slash in a name makes folders, which is no harm here.
  const std::string source = "k" + shellWords() + ".cu";
  const std::string header = "h" + shellWords() + ".h";
  folder.write(header, "#include <ratio>\n");
  folder.write(source, fmt::format("#include \"{}\"\n__global__ void k(int* p) {{ *p = std::kilo::num; }}\n{}",
                                   pathOf(header), hostCode()));
  std::string options;
  for (const std::string& option :
       {"-DA=" + shellWords(), "-I" + shellWords(), "-ccbin " + tool, "-o " + marker, "-Xcompiler -wrapper," + tool,
        "-Xcompiler " + shellWords(), "-arch=sm_90" + shellWords(), std::string("--run")})
    options += tomlString(option) + ", ";
  const std::string file =
      folder.write("e.toml", fmt::format("format = 1\nsource = {}\n[compiler]\ninclude = [{}]\noptions = [{}]\n"
                                         "[buffers.p]\ntype = 'int32'\nshape = [32]\ninit = 0\n{}",
                                         tomlString(source), tomlString(shellWords()), options, plainLaunch));
  const nlohmann::json answer = askLaunchlab({"check", file});
  EXPECT_EQ(answer["status"], "ok") << answer["message"];
  const ScopedVariable withoutNvcc("LAUNCHLAB_NVCC", "off");
  EXPECT_EQ(askLaunchlab({"check", file})["status"], "invalid") << "It should have needed nvcc.";
}

TEST_F(UntrustedFile, ABuffersNameCannotLeadOutOfTheOutputFolder) {
  const std::string name = tomlString("../../../../../.." + marker);
  const std::string tables = fmt::format(
      "[buffers.{0}]\ntype = 'int32'\nshape = [32]\ninit = 'none'\n"
      "[[launch]]\nkernel = 'k'\ngrid = 1\nblock = 32\nargs = [{0}]\n",
      name);
  const std::string file = experimentWith(plainKernel, tables);
  EXPECT_EQ(askLaunchlab({"run", file, "--on", "sim", "--save-outputs", pathOf("out")})["status"], "ok");
  EXPECT_FALSE(std::filesystem::is_empty(pathOf("out")));
}

TEST_F(UntrustedFile, ItsDeviceStartsNoConnection) {
  const std::string ssh = folder.write("ssh", "#!/bin/sh\ntouch " + marker + '\n');
  std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
  const ScopedVariable standIn("LAUNCHLAB_SSH", ssh);
  const std::string file = experimentWith(plainKernel);
  folder.write("e.toml", "device = 'box:gpu0'\n" + readFile(file));
  expectRefusal({"run", file}, {"box:gpu0"});
}

TEST_F(UntrustedFile, APipeInPlaceOfAHeaderIsRefusedUnopened) {
  ASSERT_EQ(mkfifo(pathOf("pipe.h").c_str(), 0600), 0);
  expectRefusal({"check", experimentWith(std::string("#include \"pipe.h\"\n") + plainKernel)},
                {"pipe.h", "not an ordinary file"});
  expectRefusal(
      {"check", experimentWith(plainKernel, std::string("[compiler]\noptions = ['-include pipe.h']\n") + plainLaunch)},
      {"pipe.h", "not an ordinary file"});
}

}  // namespace
}  // namespace launchlab::test
