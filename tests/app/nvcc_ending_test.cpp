#include <csignal>
#include <fstream>

#include "tests/app/limits_fixture.h"
#include "tests/support/ssh_server.h"

namespace launchlab::test {
namespace {

/// An nvcc that never finishes. Like the real one, it has a child and a temporary file.
class EndlessNvcc : public OneKernel {
 protected:
  EndlessNvcc() {
    std::filesystem::permissions(folder.write("nvcc", R"(#!/bin/sh
trap '' INT TERM HUP
sleep 600 &
echo $PPID $$ $! $PWD $(mktemp) > "$0.new"
mv "$0.new" "$0.started"
wait
)"),
                                 std::filesystem::perms::owner_all);
  }

  [[nodiscard]] std::vector<std::string> check() const {
    return {"check", experimentWith("__global__ void k(int* p) { *p = std::gcd(2, 4); }")};
  }

  [[nodiscard]] bool hasStarted() const { return std::filesystem::exists(pathOf("nvcc.started")); }

  void expectNothingLeft() const {
    std::ifstream started(pathOf("nvcc.started"));
    std::string word;
    // One that has ended, but that nobody has waited for, has no command line.
    for (int process = 0; process < 3; ++process) {
      ASSERT_TRUE(started >> word);
      EXPECT_TRUE(eventually([&] { return std::ifstream("/proc/" + word + "/cmdline").get() == EOF; })) << word;
    }
    for (int path = 0; path < 2; ++path) {
      ASSERT_TRUE(started >> word);
      EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(word); })) << word;
    }
  }

  void expectEndedBy(int signal) const {
    runLaunchlab(check(), ".", [&](int process) {
      EXPECT_TRUE(eventually([&] { return hasStarted(); }));
      kill(-process, signal);
    });
    expectNothingLeft();
  }

  ScopedVariable chosen{"LAUNCHLAB_NVCC", pathOf("nvcc")};
};

TEST_F(EndlessNvcc, EndsWithAKilledWorker) { expectEndedBy(SIGKILL); }

TEST_F(EndlessNvcc, EndsOnCtrlC) { expectEndedBy(SIGINT); }

TEST_F(EndlessNvcc, EndsAtTheTimeLimit) {
  const ScopedVariable limit("LAUNCHLAB_COMPILE_SECONDS", "3");
  expectRefusal(check(), {"limit of 3 s"});
  if (!hasStarted()) GTEST_SKIP() << "This machine is too busy to reach nvcc in time.";
  expectNothingLeft();
}

}  // namespace
}  // namespace launchlab::test
