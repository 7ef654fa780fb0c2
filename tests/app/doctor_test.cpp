#include <gmock/gmock.h>

#include "core/base/files.h"
#include "core/cuda/compile/cuda_install.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"

namespace launchlab::test {
using namespace cuda;
namespace {
using nlohmann::json;
using testing::HasSubstr;

class Doctor : public testing::Test {
 protected:
  json checkup(const std::string& name, const json& host = nullptr) const {
    for (const json& entry : answer.at("checks"))
      if (entry["name"] == name && entry["host"] == host) return entry;
    return nullptr;
  }

  /// A toolkit with this machine's NVRTC and headers, less one header.
  void linkToolkit(const std::filesystem::path& root, const std::string& leftOut) const {
    namespace fs = std::filesystem;
    fs::create_directories(root / "include");
    fs::create_directory_symlink(real.library.parent_path(), root / "lib");
    for (const auto& entry : fs::directory_iterator(real.includeFolders[0]))
      if (entry.path().filename() != leftOut) fs::create_symlink(entry, root / "include" / entry.path().filename());
  }

  const CudaInstall real = findCudaInstall().value();
  TemporaryFolder folder;
  json answer;
};

TEST_F(Doctor, ReportsWhatItFoundWithPathsAndVersions) {
  const FakeDriver driver;
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 0) << answer;
  EXPECT_THAT(answer["message"], HasSubstr("on a GPU"));
  EXPECT_THAT(checkup("driver")["path"], HasSubstr("fake-driver/libcuda.so.1"));
  EXPECT_THAT(checkup("driver")["detail"], HasSubstr("supports CUDA 1"));
  EXPECT_THAT(checkup("gpu")["detail"], HasSubstr("gpu0: "));
  EXPECT_EQ(checkup("nvrtc")["path"], real.library.string());
  EXPECT_THAT(checkup("nvrtc")["version"], testing::StartsWith(std::to_string(real.major) + "."));
  for (const char* name : {"headers", "simulator", "samples", "cache"}) EXPECT_EQ(checkup(name)["ok"], true) << name;
}

TEST_F(Doctor, TriesAWholeProgramAndDoesNotRequireIt) {
  const FakeDriver driver("no-gpu");
  answer = askLaunchlab({"doctor"});
  if (checkup("nvcc")["ok"] == false) GTEST_SKIP() << "Needs nvcc.";
  EXPECT_THAT(checkup("g++")["path"], HasSubstr("g++"));
  EXPECT_EQ(checkup("runtime")["ok"], true) << checkup("runtime");
  EXPECT_EQ(checkup("confinement")["required"], false);

  const ScopedVariable noCompiler("NVCC_CCBIN", "/nowhere");
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 0);
  EXPECT_EQ(checkup("g++")["remedy"], "sudo apt install g++");
  EXPECT_THAT(checkup("runtime")["problem"], HasSubstr("Not tried"));
}

TEST_F(Doctor, HavingNoGpuOrNoCacheIsNoFailure) {
  const FakeDriver driver("no-gpu");
  const ScopedVariable cache("XDG_CACHE_HOME", folder.write("a-file", ""));
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 0) << answer;
  EXPECT_EQ(answer["message"], "Ready: kernels run on the simulator.");
  EXPECT_THAT(checkup("driver")["problem"], HasSubstr("found no GPU"));
  EXPECT_EQ(checkup("gpu"), nullptr);
  EXPECT_THAT(checkup("cache")["problem"], HasSubstr("cannot be written"));
}

TEST_F(Doctor, SaysWhatEachMissingThingCostsAndHowToGetIt) {
  const FakeDriver driver("old");
  const ScopedVariable cuda("LAUNCHLAB_CUDA", "/nowhere");
  const ScopedVariable path("PATH", folder.path());
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_EQ(answer["status"], "unsupported");
  EXPECT_THAT(checkup("driver")["problem"], HasSubstr("update it to 525"));
  EXPECT_EQ(checkup("nvrtc")["remedy"], "unset LAUNCHLAB_CUDA; launchlab fetch-cuda");
  EXPECT_THAT(checkup("ssh")["remedy"], HasSubstr("openssh-client"));
  for (const json& entry : answer["checks"]) EXPECT_EQ(entry["cost"].is_null(), entry["ok"]) << entry;

  const Output text = runLaunchlab({"doctor"});
  EXPECT_EQ(text.exitCode, 3);
  EXPECT_THAT(text.out, testing::ContainsRegex("MISSING +nvrtc +NVRTC.* not found in /nowhere"));
  EXPECT_THAT(text.out, HasSubstr("Not ready. Mend these: nvrtc, headers, simulator."));
}

TEST_F(Doctor, ReportsEachHostAndFailsForOneThatCannotBeUsed) {
  const FakeDriver driver;
  const std::string ssh = folder.write("ssh", R"(#!/bin/sh
case " $* " in *" box "*) for last; do :; done; exec sh -c "$last" ;; esac
echo "ssh: Could not resolve hostname" >&2
exit 255
)");
  std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
  const ScopedVariable standIn("LAUNCHLAB_SSH", ssh);
  const ScopedVariable program("LAUNCHLAB_REMOTE_PROGRAM", programDirectory() / "launchlab");
  answer = askLaunchlab({"doctor", "--remote", "box", "--remote", "gone"});
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_EQ(answer["message"], "Not ready. Mend these: gone: host.");
  EXPECT_THAT(checkup("host", "box")["detail"], HasSubstr("NVRTC 1"));
  EXPECT_THAT(checkup("gpu", "box")["detail"], HasSubstr("box:gpu0"));
  EXPECT_EQ(checkup("headers", "box")["ok"], true);
  EXPECT_THAT(checkup("host", "gone")["problem"], HasSubstr("Could not resolve"));
}

TEST_F(Doctor, TellsOfAGpuOlderThanNvrtcAsRunDoes) {
  if (real.major < 13) GTEST_SKIP() << "NVRTC 12 compiles for this GPU.";
  const FakeDriver driver("pascal");
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_THAT(checkup("gpu")["problem"], HasSubstr("compute capability 6.1"));
  EXPECT_THAT(checkup("gpu")["remedy"], HasSubstr("launchlab fetch-cuda --major 12"));

  const json run = askLaunchlab({"run", "vector-add/fixed"});
  EXPECT_EQ(run["status"], "unsupported");
  EXPECT_THAT(run["message"], HasSubstr("launchlab fetch-cuda --major 12"));
  EXPECT_THAT(run["message"], testing::Not(HasSubstr(".cu")));
  EXPECT_EQ(askLaunchlab({"run", "vector-add/fixed", "--on", "sim"})["status"], "ok");
}

TEST_F(Doctor, NoticesADamagedNvrtc) {
  const FakeDriver driver("no-gpu");
  folder.write("lib/libnvrtc.so.13", "not a library");
  const ScopedVariable cuda("LAUNCHLAB_CUDA", folder.path());
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_THAT(checkup("nvrtc")["problem"], HasSubstr("could not be loaded"));
}

TEST_F(Doctor, PrefersTheFetchedToolkitAndNoticesAMissingHeader) {
  const FakeDriver driver("no-gpu");
  linkToolkit(folder.path() / "launchlab/cuda", "curand_kernel.h");
  const ScopedVariable unchosen("LAUNCHLAB_CUDA", "");
  const ScopedVariable data("XDG_DATA_HOME", folder.path());
  answer = askLaunchlab({"doctor"});
  EXPECT_EQ(answer["exit"], 3);
  EXPECT_EQ(checkup("headers")["path"], std::filesystem::canonical(folder.path() / "launchlab/cuda/include").string());
  EXPECT_THAT(checkup("headers")["problem"], HasSubstr("curand_kernel.h"));
  EXPECT_EQ(checkup("nvrtc")["ok"], true);
  EXPECT_EQ(checkup("simulator")["ok"], true);
}

}  // namespace
}  // namespace launchlab::test
