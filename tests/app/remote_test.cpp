#include <fmt/core.h>

#include <csignal>
#include <fstream>

#include "core/base/files.h"
#include "core/base/stopwatch.h"
#include "core/engine/worker/protocol.h"
#include "tests/app/remote_fixture.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace engine;
using nlohmann::json;

namespace {

const std::string startingLibraryPath = environmentVariable("LD_LIBRARY_PATH");

/// A line of sh that prints a worker's first frame.
std::string sayingHello(const Wire& hello) {
  const std::string body = toBinary(hello);
  const std::string frame = std::string(helloOpening) + static_cast<char>(body.size()) + std::string(7, '\0') + body;
  std::string escaped;
  for (const unsigned char byte : frame) escaped += fmt::format("\\{:03o}", byte);
  return "printf '" + escaped + "'; read -r line; exit";
}

int parentOf(int process) {
  std::string skipped;
  int parent = 0;
  std::ifstream(fmt::format("/proc/{}/stat", process)) >> skipped >> skipped >> skipped >> parent;
  return parent;
}

/// Starts a kernel that takes a minute, and does `meanwhile` once the host has begun to run it.
Output duringALongKernel(const SshServer& server, const std::function<void(int launchlab, int worker)>& meanwhile,
                         const char* timeout = "100") {
  return runLaunchlab(
      {"run", dataPath("toy/misbehave.toml"), "--set", "milliseconds=60000", "--timeout", timeout, "--remote", "box"},
      ".", [&](int launchlab) {
        int worker = 0;
        ASSERT_TRUE(eventually([&] {
          const std::vector<int> workers = server.workersOn("box");
          if (workers.empty()) return false;
          std::string waitsIn;
          std::ifstream(fmt::format("/proc/{}/wchan", worker = workers.back())) >> waitsIn;
          return waitsIn.find("nanosleep") != std::string::npos;
        }));
        meanwhile(launchlab, worker);
      });
}

}  // namespace

TEST_F(Remote, ItsGpusJoinTheListBesideHostsThatFail) {
  server().addHost("other");
  server().addHost("bare", "export FAKE_DRIVER=no-gpu");
  const std::vector<std::string> command{"devices",  "--remote", "box",      "--remote", "bare",
                                         "--remote", "other",    "--remote", "box"};
  const json answer = askLaunchlab(command);
  EXPECT_EQ(answer["devices"][0]["id"], "box:gpu0");
  EXPECT_EQ(answer["devices"][0]["host"], "box");
  EXPECT_EQ(answer["devices"][1]["id"], "other:gpu0");
  EXPECT_EQ(answer["devices"][2]["host"], nullptr);
  ASSERT_EQ(answer["hosts"].size(), 3);
  EXPECT_EQ(answer["hosts"][0]["driver_version"], 13000);
  EXPECT_EQ(answer["hosts"][0]["problem"], nullptr);
  EXPECT_THAT(runLaunchlab(command).out, AllOf(HasSubstr("other:gpu0  Fake GPU"), HasSubstr("bare has no GPU")));
}

TEST_F(Remote, ALaptopWithoutACompilerRunsThereAndSimulatesHere) {
  const ScopedVariable noCompiler("LAUNCHLAB_CUDA", folder().path());
  const json answer = runOn("box");
  EXPECT_EQ(answer["exit"], 0) << answer;
  EXPECT_EQ(answer["origin"], "gpu");
  EXPECT_EQ(answer["verified"], "full");
  EXPECT_EQ(askLaunchlab({"check", dataPath("toy/scale.toml"), "--remote", "box"})["status"], "ok");

  const json simulated = runOn("box", {"--on", "sim"});
  EXPECT_EQ(simulated["origin"], "simulator") << simulated;
  EXPECT_EQ(simulated["verified"], "full");
  EXPECT_TRUE(eventually([&] { return server().workersOn("box").empty(); }));
}

TEST_F(Remote, ALocalGpuComesFirstUnlessTheOtherIsNamed) {
  const FakeDriver local;
  std::vector<std::string> command{"run", dataPath("toy/scale.toml"), "--remote", "box"};
  EXPECT_THAT(runLaunchlab(command).out, HasSubstr("(gpu0)"));
  command.insert(command.end(), {"--device", "box:gpu0"});
  EXPECT_THAT(runLaunchlab(command).out, HasSubstr("(box:gpu0)"));
}

TEST_F(Remote, RunsOnARealGpu) {
  SKIP_WITHOUT_GPU();
  server().addHost("box", "export LD_LIBRARY_PATH='" + startingLibraryPath + "'");
  const json answer = runOn("box");
  EXPECT_EQ(answer["device"], realGpus().gpus[0].name) << answer;
  EXPECT_EQ(answer["origin"], "gpu");
  EXPECT_EQ(answer["verified"], "full");
}

TEST_F(Remote, SourcesHeadersAndDataTravelToAHostThatCannotSeeThem) {
  if (ChildProcess({"sh", "-c", "unshare -rm true 2>&1 && echo can"}).channel().readToEnd() != "can\n")
    GTEST_SKIP() << "Needs user namespaces, to hide a folder.";
  folder().write("include/step.h", "#include \"deeper/type.h\"\n");
  folder().write("include/deeper/type.h", "using Step = int;\n");
  folder().write("beside.h", "using Count = First;\n");
  folder().write("first.h", "#include <vector>\nusing First = int;\ninline void host() { std::vector<int> v; }\n");
  folder().write("k.cu",
                 "#include <step.h>\n#include \"beside.h\"\n"
                 "extern \"C\" __global__ void increment(int* v, Step step, Count n) { v[threadIdx.x] += step; }\n");
  folder().write("in.txt", "1 2 3 4");
  folder().write("out.txt", "8 9 10 11");
  const std::string experiment =
      folder().write("e.toml",
                     "format = 1\nsource = 'k.cu'\n[compiler]\ninclude = ['include']\noptions = ['-include "
                     "first.h']\n[buffers.v]\ntype = 'int32'\n"
                     "shape = 4\ninit = 'in.txt'\nexpect = 'out.txt'\n"
                     "[[launch]]\nkernel = 'increment'\nblock = 4\ngrid = 1\nargs = ['v', 7, 4]");
  server().addHost("box", fmt::format("export PATH=$PATH:/usr/bin:/bin XDG_CACHE_HOME=$HOME/cache\n"
                                      "exec unshare -rm sh -c 'mount -t tmpfs none {0} && test ! -e {0}/k.cu && "
                                      "PATH=$HOME/bin exec sh -c \"$SSH_ORIGINAL_COMMAND\"'",
                                      folder().path().string()));
  const json answer = askLaunchlab({"run", experiment, "--remote", "box"});
  EXPECT_EQ(answer["origin"], "gpu") << answer;
  EXPECT_EQ(answer["outputs"][0]["right"], 4);
}

TEST_F(Remote, AFaultThereIsAFaultAndNotALostConnection) {
  const json answer =
      askLaunchlab({"run", dataPath("toy/misbehave.toml"), "--set", "index=1000000000000", "--remote", "box"});
  EXPECT_EQ(answer["cuda_error"], "cudaErrorIllegalAddress") << answer;
}

TEST_F(Remote, ANoisyLoginAndAJumpHostDoNoHarm) {
  server().addHost("box", R"(printf 'Welcome to llab\n%9000s\0llab\0ll' x; echo Mind the quota >&2)");
  EXPECT_EQ(runOn("box")["verified"], "full");
  server().addHost("inner");
  server().configure("inner", "ProxyJump box");
  EXPECT_EQ(runOn("inner")["verified"], "full");
}

TEST_F(Remote, FindsTheProgramInTheUsualPlacesOrWhereItIsTold) {
  namespace fs = std::filesystem;
  const fs::path home = server().homeOf("box");
  fs::rename(home / "launchlab", home / ".local");
  EXPECT_EQ(runOn("box")["exit"], 0);
  fs::rename(home / ".local", home / "it's $odd");
  if (!fs::exists("/usr/local/bin/launchlab") && !fs::exists("/opt/launchlab")) {
    EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("launchlab is not installed on box."), HasSubstr("docs/install.md")));
  }
  const ScopedVariable named("LAUNCHLAB_REMOTE_PROGRAM", "~/it's $odd/bin/launchlab");
  EXPECT_EQ(runOn("box")["exit"], 0);
}

TEST_F(Remote, EachFailureOfSshHasItsOwnAdviceAndSshsWords) {
  EXPECT_THAT(problemOf("stranger"), AllOf(HasSubstr("ssh-copy-id stranger"), HasSubstr("Permission denied")));

  server().folder().write("known_hosts", "test-server " + server().makeKey("earlier_key"));
  EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("The host key of box has changed"), HasSubstr("ssh said: ")));
  server().folder().write("known_hosts", "");
  EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("Run 'ssh box' once"), HasSubstr("Host key verification failed")));

  const auto withSshThatSays = [&](const std::string& words) {
    const ScopedVariable ssh("LAUNCHLAB_SSH", "sh " + folder().write("ssh", "echo '" + words + "' >&2; exit 255"));
    return problemOf("box");
  };
  for (const auto& [words, advice] :
       {std::pair{"ssh: Could not resolve hostname box: Name or service not known", "No host is known as box"},
        {"ssh: connect to host box port 22: Connection refused", "box cannot be reached"},
        {"Something new", "did not start on box (exit status 255)"}})
    EXPECT_THAT(withSshThatSays(words), AllOf(HasSubstr(advice), HasSubstr(words)));

  const ScopedVariable none("LAUNCHLAB_SSH", folder().path() / "missing");
  EXPECT_THAT(problemOf("box"), HasSubstr("install openssh-client"));
}

TEST_F(Remote, AHostThatLacksSomethingSaysWhat) {
  server().addHost("box", "export FAKE_DRIVER=no-gpu");
  EXPECT_THAT(problemOf("box"), HasSubstr("box has no GPU"));
  server().addHost("box", "export LAUNCHLAB_CUDA=$HOME");
  EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("box cannot compile"), HasSubstr("NVRTC")));
}

TEST_F(Remote, AnotherVersionIsNamedBesideThisOne) {
  const std::string ours =
      fmt::format("this is launchlab {} and speaks protocol {}", LAUNCHLAB_VERSION, protocolVersion);
  server().addHost("box", sayingHello({{"protocol", 99}, {"release", "4.2.0"}}));
  EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("on box is launchlab 4.2.0 and speaks protocol 99"), HasSubstr(ours)));
  server().addHost("box", sayingHello(7));
  EXPECT_THAT(problemOf("box"), AllOf(HasSubstr("an older launchlab and speaks protocol 7"), HasSubstr(ours)));
}

TEST_F(Remote, ANameIsNeverAnOptionOrShellText) {
  for (const char* name : {"-V", "box -v", "box;true", "$(true)", "me@-V", "slurm:-V", "slurm:"}) {
    const json answer = runOn(name);
    EXPECT_EQ(answer["exit"], 2) << name;
    EXPECT_THAT(answer["message"], HasSubstr("is not a host"));
  }
}

TEST_F(Remote, AWorkerThatDiesIsALostConnection) {
  const Output output = duringALongKernel(server(), [&](int, int) { server().crash("box"); });
  EXPECT_THAT(output.out + output.err, AllOf(HasSubstr("The connection to box was lost"), HasSubstr("reconnects")));
}

TEST_F(Remote, KeepAlivesNoticeALinkThatGoesSilent) {
  const ScopedVariable sooner("LAUNCHLAB_SSH", environmentVariable("LAUNCHLAB_SSH") + " -o ServerAliveInterval=1");
  int session = 0;
  const Output output = duringALongKernel(server(), [&](int, int worker) {
    ASSERT_GT(session = parentOf(worker), 1);
    kill(session, SIGSTOP);
  });
  if (session > 1) kill(session, SIGCONT);
  EXPECT_THAT(output.out + output.err, AllOf(HasSubstr("was lost"), HasSubstr("not responding")));
  EXPECT_TRUE(eventually([&] { return server().workersOn("box").empty(); }));
}

TEST_F(Remote, KillingSshOrLaunchlabEndsTheKernelThere) {
  const std::string sshId = folder().path() / "id";
  const ScopedVariable noting("LAUNCHLAB_SSH",
                              "sh " + folder().write("ssh", fmt::format("echo $$ >{}; exec {} \"$@\"", sshId,
                                                                        environmentVariable("LAUNCHLAB_SSH"))));
  for (const bool killsSsh : {true, false}) {
    const Stopwatch waited;
    duringALongKernel(server(),
                      [&](int launchlab, int) { kill(killsSsh ? std::stoi(readFile(sshId)) : launchlab, SIGKILL); });
    EXPECT_TRUE(eventually([&] { return server().workersOn("box").empty(); }));
    EXPECT_LT(waited.seconds(), 55) << "The kernel ran to its end.";
  }
}

TEST_F(Remote, AnEndlessKernelTimesOutButASilentLinkIsNotBlamedOnTheKernel) {
  const ScopedVariable sooner("LAUNCHLAB_SSH", environmentVariable("LAUNCHLAB_SSH") + " -o ServerAliveInterval=2");
  EXPECT_THAT(duringALongKernel(server(), [](int, int) {}, "2").out, HasSubstr("timeout: "));
  int session = 0;
  const Output silent = duringALongKernel(
      server(),
      [&](int, int worker) {
        ASSERT_GT(session = parentOf(worker), 1);
        kill(session, SIGSTOP);
      },
      "4");
  if (session > 1) kill(session, SIGCONT);
  EXPECT_THAT(silent.out, AllOf(HasSubstr("was lost"), Not(HasSubstr("timeout: ")), Not(HasSubstr("Nothing was run"))));
}

TEST_F(Remote, ALaptopWithoutACompilerIsReadyWhileItsHostIs) {
  const ScopedVariable noCompiler("LAUNCHLAB_CUDA", folder().path());
  EXPECT_EQ(askLaunchlab({"doctor", "--remote", "box"})["exit"], 0);
  EXPECT_THAT(askLaunchlab({"doctor", "--remote", "stranger"})["message"], HasSubstr("nvrtc"));
  EXPECT_THAT(askLaunchlab({"run", dataPath("toy/scale.toml"), "--device", "box:gpu0"})["message"],
              HasSubstr("--remote box"));
}

}  // namespace launchlab::test
