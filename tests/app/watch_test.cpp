// The whole path from a program's calls to the report, with a fake CUPTI in the real one's place.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using testing::ElementsAre;
using testing::IsEmpty;

class Watch : public testing::Test {
 protected:
  static std::string fakes() { return resourceDirectory() / "fake-cupti"; }
  static std::string program() { return fakes() + "/program"; }

  /// With the program's own output as "printed", and the exit status as "exit".
  static nlohmann::json watch(std::vector<std::string> steps, const std::string& launcher = program()) {
    steps.insert(steps.begin(), {"watch", "--json", "--", launcher});
    const Output output = runLaunchlab(steps);
    nlohmann::json answer = nlohmann::json::parse(output.out);
    answer.update({{"exit", output.exitCode}, {"printed", output.err}});
    return answer;
  }

  ScopedVariable cupti{"LAUNCHLAB_CUPTI", fakes() + "/libcuda.so.1"};
  ScopedVariable libraries{"LD_LIBRARY_PATH", fakes()};
  TemporaryFolder folder;
};

TEST_F(Watch, KernelsAreRankedByTheirTimeAlsoInASavedTrace) {
  const std::string trace = folder.path() / "trace.json";
  const Output live =
      runLaunchlab({"watch", "--output", trace, "--", program(), "launch=256", "launch=128", "launch=128"});
  EXPECT_THAT(live.err, HasSubstr("100%  37.5 µs         3  12.5 µs  demo::scale<float>"));
  EXPECT_THAT(live.err, HasSubstr("launchlab watch --capture scale -- "));
  EXPECT_EQ(askLaunchlab({"watch", "--replay", trace})["kernels"][0]["time_us"], 37.5);
}

TEST_F(Watch, ACaptureThatCannotBeHadSaysWhyAndSavesNothing) {
  const Output missed = runLaunchlab({"watch", "--capture", "scael", "--", program(), "launch=256"}, folder.path());
  EXPECT_EQ(missed.exitCode, 2);
  EXPECT_THAT(missed.err, HasSubstr("no kernel 'scael'. Did you mean 'scale'?"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_EQ(runLaunchlab({"watch", "--capture", "scael", "--", program(), "exit=7"}, folder.path()).exitCode, 7);
  EXPECT_THAT(runLaunchlab({"watch", "--capture", "scale", "--capture-to", "k.cu", "--", program()}).err,
              HasSubstr("ends in .toml"));
}

TEST_F(Watch, NamesTheKernelTheCauseAndTheMissingCheck) {
  const nlohmann::json answer = watch({"launch=256", "launch=2048", "sync=0", "exit=7"});
  EXPECT_EQ(answer["exit"], 7);
  EXPECT_EQ(answer["status"], "rejected");
  EXPECT_EQ(answer["cuda_error"], "cudaErrorInvalidValue");
  EXPECT_EQ(answer["printed"], "");
  EXPECT_THAT(kindsOf(answer), ElementsAre("block-threads"));
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("unchecked-error"));
  EXPECT_EQ(answer["launches"][1]["kernel"], "demo::scale<float>");
  EXPECT_EQ(answer["launches"][0]["blocks_per_sm"], 8);
  EXPECT_THAT(answer["findings"][0]["file"].get<std::string>(), testing::EndsWith("program.cpp"));
  EXPECT_THAT(kindsOf(watch({"launch=2048", "check"}), "warning"), IsEmpty());
}

TEST_F(Watch, ExplainsALaunchThatNeverReachedTheDriver) {
  const nlohmann::json answer = watch({"stopped-early=2048"});
  EXPECT_EQ(answer["cuda_error"], "cudaErrorInvalidConfiguration");
  EXPECT_THAT(kindsOf(answer), testing::Contains("block-threads"));
}

TEST_F(Watch, LeavesTheProgramItsOutputAndArguments) {
  const Output output = runLaunchlab({"watch", "--", "sh", "-c", R"(printf '%s|' "$@"; echo oops >&2; "$0" launch=64)",
                                      program(), "--json", "[a,b]", "", "run", "--"});
  EXPECT_EQ(output.out, "--json|[a,b]||run|--|");
  EXPECT_THAT(output.err, testing::StartsWith("oops\n\nlaunchlab: ok: No CUDA call failed."));
  EXPECT_THAT(output.err, testing::ContainsRegex("1 +264 +64 +0 +24 +100% +demo::scale<float>"));
}

TEST_F(Watch, KeepsWhatItSawOfACrashAndBlamesTheCopy) {
  const nlohmann::json answer = watch({"launch=64", "upload-pages=3"});
  EXPECT_EQ(answer["exit"], 128 + SIGSEGV);
  EXPECT_EQ(answer["status"], "fault");
  EXPECT_EQ(answer["cuda_error"], nullptr);
  EXPECT_EQ(answer["launches"].size(), 1);
  EXPECT_THAT(kindsOf(answer), ElementsAre("host-overrun"));
  EXPECT_EQ(answer["findings"][0]["limit"], 2 * sysconf(_SC_PAGESIZE));
  // Both its ends are readable, so nothing foresaw this one.
  EXPECT_THAT(watch({"upload-pages=4"})["findings"][0]["message"].get<std::string>(), HasSubstr("crashed during"));
  EXPECT_THAT(watch({"allocate=64", "upload-pages=2"})["findings"], IsEmpty());
}

TEST_F(Watch, CatchesAnOverrunThatDoesNotCrash) {
  const nlohmann::json answer = watch({"allocate=9000", "upload=8100"});
  EXPECT_EQ(answer["exit"], 0);
  EXPECT_THAT(kindsOf(answer), ElementsAre("host-overrun"));
  EXPECT_EQ(answer["findings"][0]["limit"], 8008);
  EXPECT_THAT(watch({"allocate=8000", "upload-rest=16"})["findings"], IsEmpty()) << "data that looks like a header";
}

TEST_F(Watch, SuspectsASizeofOnlyWhereTheRestIsNeverCopied) {
  EXPECT_THAT(kindsOf(watch({"allocate=8000", "upload=1000"}), "warning"), ElementsAre("copy-size"));
  EXPECT_THAT(kindsOf(watch({"allocate=2000", "upload=2000"}), "warning"), ElementsAre("copy-size"));
  EXPECT_THAT(watch({"allocate=8000", "upload=2000", "upload-rest=2000"})["findings"], IsEmpty());
  EXPECT_THAT(watch({"allocate=8000", "upload=8000", "upload=2000"})["findings"], IsEmpty());
  EXPECT_THAT(watch({"allocate=8000", "upload=2400"})["findings"], IsEmpty());
  EXPECT_THAT(watch({"allocate=32000", "upload=8000"})["findings"], IsEmpty()) << "a whole array into a larger buffer";
}

TEST_F(Watch, TiesAFaultToTheLaunchesSinceTheLastGoodSynchronisation) {
  const nlohmann::json answer = watch({"launch=64", "sync=0", "launch=128", "sync=700", "sync=700"});
  EXPECT_THAT(kindsOf(answer), ElementsAre("out-of-bounds"));
  EXPECT_EQ(answer["findings"][0]["launch"], 1);
  const nlohmann::json unsure = watch({"launch=64", "launch=128", "sync=700"})["findings"][0];
  EXPECT_EQ(unsure["launch"], nullptr);
  EXPECT_THAT(unsure["message"].get<std::string>(), testing::ContainsRegex("264, 128.*264, 64"));
}

TEST_F(Watch, NamesTheMemoryThatTheHostCrashesOn) {
  const nlohmann::json answer = watch({"allocate=4000", "launch=64", "touch=12"});
  EXPECT_EQ(answer["exit"], 128 + SIGSEGV);
  EXPECT_EQ(answer["status"], "fault");
  ASSERT_THAT(kindsOf(answer), ElementsAre("device-pointer"));
  EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("byte 12 of a device buffer of 4,000"));
  EXPECT_THAT(answer["findings"][0]["file"].get<std::string>(), testing::EndsWith("program.cpp"));
  EXPECT_THAT(watch({"allocate=64", "free-on-host"})["findings"][0]["message"].get<std::string>(),
              HasSubstr("free or delete"));
  EXPECT_THAT(kindsOf(watch({"allocate=64", "free", "touch"})), ElementsAre("use-after-free"));
  EXPECT_THAT(watch({"allocate=64", "pass-null", "touch"})["findings"][0]["message"].get<std::string>(),
              HasSubstr("null pointer"));
  const nlohmann::json aborted = watch({"abort"});
  EXPECT_EQ(aborted["exit"], 128 + SIGABRT);
  EXPECT_THAT(kindsOf(aborted), ElementsAre("crash"));
}

TEST_F(Watch, AProgramThatFailsAfterLaunchingHasAWrongResult) {
  const nlohmann::json answer = watch({"launch=64", "exit=3"});
  EXPECT_EQ(answer["status"], "wrong-result");
  EXPECT_THAT(kindsOf(answer), ElementsAre("program-failed"));
  EXPECT_EQ(watch({"allocate=8000", "upload=1000", "launch=64", "exit=3"})["findings"][0]["kind"], "copy-size");
  EXPECT_EQ(watch({"allocate=64", "exit=3"})["status"], "ok");
  EXPECT_EQ(watch({"-c", R"("$0" launch=64 abort; exit 0)", program()}, "sh")["status"], "ok") << "it expected that";
}

TEST_F(Watch, BlamesAFaultOnAnArgumentThatTheKernelCannotUse) {
  const nlohmann::json answer = watch({"pass-host", "launch=64", "sync=700"});
  ASSERT_THAT(kindsOf(answer), ElementsAre("host-pointer"));
  EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("Argument 1 of demo::scale<float>"));
  EXPECT_THAT(watch({"pass-null", "launch=64", "sync=700"})["findings"][0]["message"].get<std::string>(),
              HasSubstr("is a null pointer"));
  EXPECT_THAT(kindsOf(watch({"allocate=64", "free", "launch=64", "sync=700"})), ElementsAre("use-after-free"));
  EXPECT_THAT(watch({"pass-host", "launch=256", "sync=0"})["findings"], IsEmpty()) << "it may never use it";
}

TEST_F(Watch, WarnsOfWhatCudaAcceptsButCannotBeMeant) {
  EXPECT_THAT(kindsOf(watch({"allocate=64", "free", "launch=256"}), "warning"), ElementsAre("use-after-free"));
  EXPECT_THAT(watch({"allocate=64", "free", "allocate=64", "launch=256"})["findings"], IsEmpty());
  EXPECT_THAT(kindsOf(watch({"allocate=64", "memset=1000"}), "warning"), ElementsAre("memset-value"));
  EXPECT_THAT(watch({"allocate=64", "memset=255", "memset=4294967295", "memset=1061109567"})["findings"], IsEmpty());
  EXPECT_THAT(kindsOf(watch({"rows=200"}), "warning"), ElementsAre("pitch"));
  EXPECT_THAT(kindsOf(watch({"rows=50"})), ElementsAre("pitch"));
  EXPECT_THAT(watch({"rows=512"})["findings"], IsEmpty());
}

TEST_F(Watch, ALeakIsAdvice) {
  const nlohmann::json answer = watch({"malloc=4096"});
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_THAT(kindsOf(answer, "advice"), ElementsAre("leak"));
  EXPECT_THAT(watch({"malloc=4096", "free"})["findings"], IsEmpty());
}

TEST_F(Watch, ASavedTraceKeepsTheHostsMistakes) {
  const std::string trace = folder.path() / "trace.json";
  runLaunchlab(
      {"watch", "--output", trace, "--", program(), "memset=1000", "pass-host", "launch=64", "sync=700", "abort"});
  const nlohmann::json answer = askLaunchlab({"watch", "--replay", trace});
  EXPECT_THAT(kindsOf(answer), ElementsAre("host-pointer", "crash"));
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("memset-value"));
}

TEST_F(Watch, AnAllocationThatSucceedsOnRetryIsOnlyAWarning) {
  EXPECT_THAT(kindsOf(watch({"exhaust=4096", "allocate=64"})), ElementsAre("device-memory"));
  const nlohmann::json answer = watch({"exhaust=4096", "allocate=4096"});
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("device-memory"));
}

TEST_F(Watch, CountsAMillionLaunchesFromSeveralThreadsWithoutGrowing) {
  const nlohmann::json answer = watch({"threads=1000", "resident", "threads=250000", "resident"});
  EXPECT_EQ(answer["launches"][0]["count"], 1'004'000);
  const std::string printed = answer["printed"];
  const std::vector<std::string_view> peaks = split(printed, '\n');
  EXPECT_LE(parseNumber<int>(peaks.at(1)).value_or(INT_MAX), parseNumber<int>(peaks.at(0)).value_or(0) + 512)
      << printed;
}

TEST_F(Watch, AFullTableStillHasRoomForAFailure) {
  const nlohmann::json answer = watch({"vary=10000", "launch=2048"});
  EXPECT_EQ(answer["launches"].size(), 4001);
  EXPECT_EQ(answer["program"]["unlisted_launches"], 6000);
  EXPECT_THAT(kindsOf(answer), ElementsAre("block-threads"));
}

TEST_F(Watch, AddsUpChildProcessesAndIgnoresAFork) {
  const nlohmann::json answer = watch({"-c", R"("$0" threads=500 & "$0" threads=500 fork; wait)", program()}, "sh");
  EXPECT_EQ(answer["program"]["processes"], 2);
  ASSERT_EQ(answer["launches"].size(), 1);
  EXPECT_EQ(answer["launches"][0]["count"], 4000);
}

TEST_F(Watch, ExplainsAsItHappensAndStillReportsWhenInterrupted) {
  const std::string trace = folder.path() / "new/trace.json";
  const Output output =
      runLaunchlab({"watch", "--output", trace, "--", program(), "launch=2048", "wait=60"}, ".", [](int process) {
        const std::string errors = "/proc/" + std::to_string(process) + "/fd/2";
        for (int tries = 0; tries < 1000 && !contains(readFile(errors), "block-threads"); ++tries)
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        kill(process, SIGTERM);
      });
  EXPECT_EQ(output.exitCode, 128 + SIGTERM);
  EXPECT_THAT(output.err, testing::StartsWith("launchlab: error [block-threads]"));
  EXPECT_THAT(output.err, HasSubstr("was ended by signal 15"));
  EXPECT_THAT(kindsOf(askLaunchlab({"watch", "--replay", trace})), ElementsAre("block-threads"));
}

TEST_F(Watch, SaysWhyItSawNothing) {
  const auto messageOf = [](const nlohmann::json& answer) {
    EXPECT_EQ(answer["status"], "unsupported");
    EXPECT_EQ(answer["exit"], 5);
    return answer["message"].get<std::string>();
  };
  {
    const FakeDriver driver;
    EXPECT_THAT(messageOf(watch({"-c", "exit 5"}, "sh")), HasSubstr("never started CUDA"));
  }
  {
    const FakeDriver driver("no-gpu");
    EXPECT_THAT(messageOf(watch({"-c", "exit 5"}, "sh")), HasSubstr("no GPU here"));
  }
  {
    const ScopedVariable taken("FAKE_CUPTI_ERROR", "39");
    EXPECT_THAT(messageOf(watch({"launch=64", "exit=5"})), HasSubstr("Another tool"));
  }
  // The fake CUPTI is too little of a driver for detection, which crashes.
  EXPECT_THAT(messageOf(watch({"-c", "exit 5"}, "sh")), HasSubstr("looking for a GPU failed"));
  const ScopedVariable missing("LAUNCHLAB_CUPTI", folder.path() / "libcupti.so");
  EXPECT_THAT(messageOf(watch({"launch=64", "exit=5"})), testing::ContainsRegex("CUPTI.*was not found"));
}

TEST_F(Watch, RefusesBadArgumentsBeforeRunningAnything) {
  const std::string file = folder.write("plain", "");
  for (const auto& [arguments, complaint] : std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"watch"}, "Name the program"},
           {{"watch", "--", "./missing", "--json"}, "./missing: cannot be started: No such file"},
           {{"watch", "--", "plain"}, "Did you mean './plain'?"},
           {{"watch", "--", "./kernel.cu"}, "compile it with nvcc"},
           {{"watch", "--output", file + "/trace.json", "--", "echo", "ran"}, "cannot be written"},
           {{"watch", "--replay", file, "--", "echo", "ran"}, "takes no program"}}) {
    const Output output = runLaunchlab(arguments, folder.path());
    EXPECT_EQ(output.exitCode, 2);
    EXPECT_EQ(output.out, "");
    EXPECT_THAT(output.err, HasSubstr(complaint));
  }
}

TEST_F(Watch, ALimitOnFileSizesEndsNeitherItNorTheProgram) {
  const auto under = [&](const std::string& limit, const std::string& rest) {
    const std::string script = fmt::format("exec 2>&1; ulimit {}; \"$0\" watch -- {}; echo status $?", limit, rest);
    return ChildProcess({"sh", "-c", script, programDirectory() / "launchlab"}).channel().readToEnd();
  };
  const std::string failing = asShellWord(program()) + " launch=2048 exit=7";
  EXPECT_THAT(under("-S -f 1", failing), AllOf(HasSubstr("block-threads"), testing::EndsWith("status 7\n")));
  EXPECT_THAT(under("-f 1", failing),
              AllOf(HasSubstr("'ulimit -f' allows 512 bytes"), testing::EndsWith("status 7\n")));
  const std::string log = asShellWord(folder.write("log", ""));
  EXPECT_EQ(under("-S -f 0", failing + " 2>" + log), "status 7\n");
  // The program keeps the limit, and what passing it does.
  EXPECT_THAT(under("-S -f 0", "sh -c 'echo a >\"$0\"' " + log),
              testing::EndsWith(fmt::format("status {}\n", 128 + SIGXFSZ)));
}

TEST_F(Watch, TheCommandThatItSuggestsCanBePasted) {
  EXPECT_THAT(runLaunchlab({"watch", "--output", "Ann's trace", "--", program(), "launch=64"}, folder.path()).err,
              HasSubstr(R"(launchlab open 'Ann'\''s trace')"));
}

}  // namespace launchlab::test
