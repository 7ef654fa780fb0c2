#include "core/engine/worker/worker.h"

#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/stopwatch.h"
#include "core/engine/run/job_json.h"
#include "core/engine/worker/login_pause.h"
#include "core/engine/worker/message_contents.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace engine;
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

TEST(Worker, WaitsBeforeItLogsInAgainUnlessItIsStopped) {
  const TemporaryFolder folder;
  const ScopedVariable ssh("LAUNCHLAB_SSH", "sh " + folder.write("ssh", R"(echo login >>"$0.log"; exit 255)"));
  Worker worker;
  const Stopwatch watch;
  EXPECT_THROW(worker.describeHost("box", {}), WorkerLost);
  EXPECT_THROW(worker.describeHost("box", {}), WorkerLost);
  EXPECT_GE(watch.seconds(), 0.5);
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(worker.describeHost("box", {.stop = stop.get_token()}), Interrupted);
  EXPECT_EQ(readFile(folder.path() / "ssh.log"), "login\nlogin\n");
}

TEST(LoginPause, DoublesUpToALimitAndEndsWithASuccess) {
  LoginPause pause;
  for (const int milliseconds : {500, 1000, 2000, 4000, 4000}) {
    pause.noteLoss();
    EXPECT_EQ(pause.length().count(), milliseconds);
  }
  pause.noteSuccess();
  EXPECT_EQ(pause.length().count(), 0);
}

TEST(Worker, ARelayIsAskedToEndEvenByAProgramThatBlocksThatSignal) {
  std::jthread([] {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    EXPECT_EQ(ChildProcess({"sleep", "60"}, ChildProcess::Kind::Relay).end(), "Terminated");
  }).join();
}

TEST(Worker, ALoggedAccessOfAnImpossibleWidthIsRefused) {
  Job job;
  job.options.mode = AccessQuery{};
  const auto receiveWidth = [&](uint32_t bytes) {
    Execution sent{.accessLog = AccessLog{.arrays = {{}}, .lines = {{}}, .accesses = {{.bytes = bytes}}}};
    executionIn({MessageType::Answer, sent, std::vector<std::string>(bulkOf(sent).size())}, job);
  };
  EXPECT_NO_THROW(receiveWidth(16));
  EXPECT_THROW(receiveWidth(0), UnsupportedError);
  EXPECT_THROW(receiveWidth(256), UnsupportedError);
}

}  // namespace launchlab::test
