#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "core/base/process.h"
#include "core/program/confine/paths.h"
#include "core/program/confine/process_group.h"
#include "tests/core/program/confine/confined.h"

namespace launchlab::test {
using namespace program;

class ConfinedRun : public ConfinedTest {
 protected:
  Ending run(std::vector<std::string> words, const std::stop_token& stop = {}) const {
    ConfinedCommand command = m_command;
    command.words = std::move(words);
    return runConfined(command, stop);
  }

  [[nodiscard]] bool can(const std::string& action, const std::string& target = "") const {
    const Ending ending = run(doing(action, target));
    EXPECT_EQ(ending.exitStatus, 0) << action << ": " << ending.errorOutput;
    return ending.output == "done\n";
  }

  Ending runAndStay(const std::string& action, const std::string& target) const {
    std::vector<std::string> words = doing(action, target);
    words.emplace_back("stay");
    return run(words);
  }

  static bool isAlive(int process) {
    const std::string status = processFile(process, "status");
    return !status.empty() && status.find("State:\tZ") == std::string::npos;
  }

  TemporaryFolder m_scratch;
  TemporaryFolder m_lent;
  TemporaryFolder m_outside;
  ConfinedCommand m_command{.workingFolder = m_scratch.path(),
                            .readable = {m_lent.path()},
                            .writable = {m_scratch.path()},
                            .limits = {.seconds = 120}};
};

TEST_F(ConfinedRun, GivesItsOutputAndStatus) {
  std::string heard;
  m_command.onOutput = [&](std::string_view text) { heard += text; };
  const Ending ending = run(shell("echo out; echo err >&2; exit 3"));
  EXPECT_EQ(ending.output, "out\n");
  EXPECT_EQ(ending.errorOutput, "err\n");
  EXPECT_EQ(heard, "out\nerr\n");
  EXPECT_EQ(ending.exitStatus, 3);
  EXPECT_EQ(ending.limit, Ending::Limit::None);

  const Ending aborted = run(doing("abort"));
  EXPECT_EQ(aborted.signal, SIGABRT);
  EXPECT_EQ(aborted.exitStatus, 128 + SIGABRT);
  EXPECT_THROW(run({"./absent"}), UnsupportedError);
}

TEST_F(ConfinedRun, ReadsOnlyWhatIsListed) {
  const std::string secret = m_outside.write("secret", "text");
  std::filesystem::create_symlink(secret, m_lent.path() / "link");
  EXPECT_TRUE(can("read", m_lent.write("data", "text")));
  EXPECT_TRUE(can("read", "/proc/self/maps"));
  EXPECT_FALSE(can("read", secret));
  EXPECT_FALSE(can("read", m_outside.path()));
  EXPECT_FALSE(can("read", m_lent.path() / "link"));
  EXPECT_FALSE(can("read", "/proc/" + std::to_string(getpid()) + "/environ"));
  m_command.readable.emplace_back(secret);
  EXPECT_TRUE(can("read", secret));
  EXPECT_FALSE(can("read", m_outside.write("neighbour", "text")));
}

TEST_F(ConfinedRun, ChangesNothingOutside) {
  for (const std::string& file : {m_outside.write("file", "text"), m_lent.write("file", "text")}) {
    struct stat before{};
    ASSERT_EQ(stat(file.c_str(), &before), 0);
    const std::filesystem::path link = m_scratch.path() / "link";
    std::filesystem::remove(link);
    std::filesystem::create_symlink(file, link);
    for (const char* action : {"update", "append", "overwrite", "empty", "truncate", "chmod", "fchmod", "chown",
                               "touch", "ftouch", "xattr", "flags"}) {
      EXPECT_FALSE(can(action, file)) << action;
      EXPECT_FALSE(can(action, link)) << action;
    }
    for (const char* action : {"remove", "rename", "link"}) EXPECT_FALSE(can(action, file)) << action;
    EXPECT_FALSE(can("append", file + ".new"));
    struct stat after{};
    ASSERT_EQ(stat(file.c_str(), &after), 0);
    EXPECT_EQ(std::tie(after.st_ctim.tv_sec, after.st_ctim.tv_nsec),
              std::tie(before.st_ctim.tv_sec, before.st_ctim.tv_nsec));
    EXPECT_EQ(readFile(file), "text");
  }
}

TEST_F(ConfinedRun, ChangesWhatIsWritable) {
  const std::string file = m_scratch.write("file", "text");
  for (const char* action : {"append", "truncate", "chmod", "fchmod", "touch", "ftouch", "link"})
    EXPECT_TRUE(can(action, "file")) << action;
  struct stat after{};
  ASSERT_EQ(stat(file.c_str(), &after), 0);
  EXPECT_EQ(after.st_mode & ACCESSPERMS, mode_t{S_IRWXU});
  EXPECT_EQ(after.st_mtim.tv_sec, 0);
  EXPECT_EQ(readFile(file), "t");
}

TEST_F(ConfinedRun, ReachesNoListener) {
  for (const auto& [action, type] : {std::pair{"tcp", SOCK_STREAM}, {"udp", SOCK_DGRAM}}) {
    const Descriptor listener(socket(AF_INET, type | SOCK_CLOEXEC, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size), 0);
    listen(listener.get(), 1);
    const std::string port = std::to_string(ntohs(address.sin_port));
    for (const bool usesGpu : {false, true}) {
      m_command.usesGpu = usesGpu;
      EXPECT_THAT(run(doing(action, port)).refusals, ElementsAre("use the network"));
    }
    EXPECT_FALSE(listener.waitReadable(0));
    m_command.trusted = true;
    EXPECT_TRUE(can(action, port));
    EXPECT_TRUE(listener.waitReadable(10'000));
    m_command.trusted = false;
  }
}

TEST_F(ConfinedRun, ReachesNoUnixSocket) {
  const Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  (m_scratch.path() / "socket").string().copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  listen(listener.get(), 1);
  EXPECT_FALSE(can("unix", "socket"));
  m_command.usesGpu = true;
  EXPECT_FALSE(can("unix", "socket"));
  m_command.trusted = true;
  EXPECT_TRUE(can("unix", "socket"));
}

TEST_F(ConfinedRun, TouchesOnlyItsOwnProcesses) {
  const int other = Spawn{}.start({"sleep", "120"});
  ASSERT_GT(other, 0);
  for (const char* action : {"signal", "trace", "peek", "limit"})
    EXPECT_FALSE(can(action, std::to_string(other))) << action;
  kill(other, SIGKILL);
  waitpid(other, nullptr, 0);
  EXPECT_FALSE(can("leave"));
  EXPECT_EQ(run(shell("sleep 120 & kill -KILL $!; wait $!; echo $?")).output, "137\n");
}

TEST_F(ConfinedRun, TheDriverCanStartInAForkedProcessToo) {
  m_command.usesGpu = true;
  EXPECT_EQ(run(shell("sh -c 'echo name > /proc/self/task/$$/comm && echo named'; true")).output, "named\n");
  EXPECT_EQ(run(shell("grep -c -m1 /grep /proc/self/maps; true")).output, "1\n");
  EXPECT_FALSE(can("read", "/proc/" + std::to_string(getpid()) + "/maps"));
  const std::filesystem::path file = m_outside.write("comm", "text");
  run(doing("append", "/proc/self/task/../../.." + file.string()));
  EXPECT_EQ(readFile(file), "text");
}

TEST_F(ConfinedRun, InheritsNoDescriptorOrSecret) {
  const Descriptor inheritable(open(m_outside.write("secret", "text").c_str(), O_RDONLY));
  EXPECT_FALSE(can("descriptor", std::to_string(inheritable.get())));
  const ScopedVariable secret("SOME_TOKEN", "hidden");
  m_command.variables = {"GIVEN=1"};
  EXPECT_THAT(run({"env"}).output, AllOf(HasSubstr("GIVEN=1\n"), HasSubstr("PATH="), Not(HasSubstr("hidden"))));
  m_command.trusted = true;
  EXPECT_THAT(run({"env"}).output, HasSubstr("SOME_TOKEN=hidden"));
}

TEST_F(ConfinedRun, LeavesNoProcessBehind) {
  EXPECT_FALSE(isAlive(std::stoi(run(shell("sleep 120 & echo $!")).output)));
}

TEST_F(ConfinedRun, EndsWhenItsStarterIsKilled) {
  Pipe told;
  const int starter = fork();
  if (starter == 0) {
    m_command.onOutput = [&](std::string_view text) {
      std::ignore = told.writer.writeAll(text);
      raise(SIGKILL);
    };
    run(shell("sleep 120 & echo $!; wait"));
    _exit(1);
  }
  told.writer = Descriptor();
  const int sleeper = std::stoi(told.reader.readToEnd());
  waitpid(starter, nullptr, 0);
  for (int look = 0; look < 3000 && isAlive(sleeper); ++look)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(isAlive(sleeper));
}

TEST_F(ConfinedRun, EndsAnEndlessProgram) {
  m_command.limits.seconds = 0.1;
  const Ending ending = run(shell("while :; do :; done"));
  EXPECT_EQ(ending.limit, Ending::Limit::Time);
  EXPECT_EQ(ending.limitMessage, "The program was ended because it was still running after 0.1 s.");
}

TEST_F(ConfinedRun, CountsMemoryThatIsUsedAndNotThatReserved) {
  m_command.limits.memoryBytes = 32 << 20;
  EXPECT_TRUE(can("memory", "8"));
  const Ending ending = runAndStay("memory", "64");
  EXPECT_EQ(ending.limit, Ending::Limit::Memory);
  EXPECT_THAT(ending.limitMessage, AllOf(HasSubstr("more than 32"), HasSubstr("MiB of memory")));
}

TEST_F(ConfinedRun, LimitsWhatItPrintsAndWrites) {
  m_command.limits.printedBytes = 1000;
  m_command.limits.writtenBytes = 1 << 20;
  const Ending printing = run({"yes"});
  EXPECT_EQ(printing.limit, Ending::Limit::Printed);
  EXPECT_EQ(printing.output.size(), 1000U);
  EXPECT_EQ(run(shell("head -c 500000 /dev/zero > small")).limit, Ending::Limit::None);
  EXPECT_THAT(run(shell("head -c 2000000 /dev/zero > large; sleep 120")).limitMessage,
              HasSubstr("it wrote more than 1"));
  EXPECT_EQ(run(shell("truncate -s 1G sparse")).limit, Ending::Limit::Written);
  EXPECT_EQ(runAndStay("nameless", "2").limit, Ending::Limit::Written);
}

TEST_F(ConfinedRun, HidesNoFilesFromTheLimit) {
  m_command.limits.writtenBytes = 1 << 20;
  EXPECT_EQ(run(shell("umask 400; mkdir dark; head -c 2000000 /dev/zero > dark/large")).limit, Ending::Limit::Written);
  EXPECT_EQ(run(shell("chmod 700 dark")).exitStatus, 0);
}

TEST_F(ConfinedRun, LimitsProcessesAndThreads) {
  m_command.limits.processes = 10;
  EXPECT_TRUE(can("threads", "8"));
  EXPECT_EQ(runAndStay("threads", "20").limit, Ending::Limit::Processes);
  EXPECT_THAT(run(shell("for i in $(seq 20); do sleep 120 & done; wait")).limitMessage,
              HasSubstr("more than 10 processes"));
}

TEST_F(ConfinedRun, StopsOnRequest) {
  std::stop_source stop;
  m_command.onOutput = [&](std::string_view) { stop.request_stop(); };
  EXPECT_EQ(run(shell("echo started; sleep 120"), stop.get_token()).limit, Ending::Limit::Stopped);
}

TEST_F(ConfinedRun, TakesFromItsInputOnlyWhatItReads) {
  Pipe source;
  ASSERT_TRUE(source.writer.writeAll("second\nthird\n"));
  m_command.input = {"first\n", source.reader.get()};
  EXPECT_EQ(run({"true"}).input, "first\n");
  const Ending ending = run(shell("read a; read b; echo $a $b"));
  EXPECT_EQ(ending.output, "first second\n");
  EXPECT_EQ(ending.input, "first\nsecond\n");
  source.writer = Descriptor();
  EXPECT_EQ(source.reader.readToEnd(), "third\n");
}

TEST_F(ConfinedRun, PassesLongInputWhole) {
  std::string text;
  for (int line = 0; line < 50'000; ++line) text += std::to_string(line) + "\n";
  const Descriptor file(open(m_outside.write("input", text).c_str(), O_RDONLY | O_CLOEXEC));
  m_command.input = {text, file.get()};
  const Ending ending = run({"cat", "/dev/stdin"});
  EXPECT_TRUE(ending.output == text + text);
  EXPECT_TRUE(ending.input == ending.output);
}

TEST_F(ConfinedRun, HearsATerminalWithoutReachingIt) {
  const Descriptor keyboard(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_EQ(unlockpt(keyboard.get()), 0);
  const std::string name = ptsname(keyboard.get());
  const Descriptor terminal(open(name.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  m_command.input.descriptor = terminal.get();
  EXPECT_FALSE(can("update", name));
  m_command.onOutput = [&](std::string_view) { std::ignore = keyboard.writeAll("typed\n"); };
  EXPECT_EQ(run(shell("echo ask; read a; test -t 0 || echo $a")).output, "ask\ntyped\n");
}

TEST_F(ConfinedRun, RunsFromManyThreadsAtOnce) {
  std::vector<std::future<Ending>> endings(8);
  for (size_t index = 0; index < endings.size(); ++index)
    endings[index] = std::async(std::launch::async, [this, index] { return run({"echo", std::to_string(index)}); });
  for (size_t index = 0; index < endings.size(); ++index)
    EXPECT_EQ(endings[index].get().output, std::to_string(index) + "\n");
}

TEST_F(ConfinedRun, BuildsAndRunsWithOpenMp) {
  if (!findOnPath("g++")) GTEST_SKIP() << "g++ is not installed";
  m_scratch.write("sum.cpp",
                  "int main() { int n = 0;\n#pragma omp parallel num_threads(4) reduction(+:n)\n++n; return n; }");
  const Ending ending = run(shell("g++ -fopenmp sum.cpp && OMP_PROC_BIND=true ./a.out"));
  EXPECT_EQ(ending.exitStatus, 4) << ending.errorOutput;
}

}  // namespace launchlab::test
