#include "core/worker/worker.h"

#include "core/base/files.h"
#include "core/base/process.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

std::string failureOf(const std::vector<std::string>& command) {
  try {
    Worker(command).detect({});
  } catch (const UnsupportedError& error) {
    return error.what();
  }
  return "(it worked)";
}

}  // namespace

TEST(Worker, SaysWhatWentWrongWithTheProcess) {
  EXPECT_THAT(failureOf({"/no/such/program"}), HasSubstr("could not be started"));
  EXPECT_THAT(failureOf({"sh", "-c", "kill -SEGV $$"}), HasSubstr("Segmentation fault"));
  EXPECT_THAT(failureOf({"sh", "-c", "echo Welcome to this machine; sleep 5"}),
              HasSubstr("other than launchlab's protocol"));
  const std::string helloFromVersion23 = R"(llab\0\0\0\0\1\0\0\0\0\0\0\0\27)";
  EXPECT_THAT(failureOf({"sh", "-c", "printf '" + helloFromVersion23 + "'; sleep 5"}), HasSubstr("speaks protocol 23"));
}

TEST(Worker, EndsWhenItsInputCloses) {
  const ChildProcess shell(
      {"sh", "-c", "true | \"$0\" worker >/dev/null; echo ended $?", programDirectory() / "launchlab"});
  EXPECT_EQ(shell.channel().readToEnd(), "ended 0\n");
}

}  // namespace launchlab::test
