#include <csignal>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/nvcc.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

const std::string& endingsSource() {
  static const std::string path = dataPath("programs/endings.cu");
  return path;
}

json endingOf(const std::vector<std::string>& arguments, std::vector<std::string> flags = {},
              const std::string& input = "") {
  flags.insert(flags.begin(), {"run", endingsSource(), "--on", "sim", "--json"});
  flags.emplace_back("--");
  flags.insert(flags.end(), arguments.begin(), arguments.end());
  const Output output = runLaunchlab(flags, ".", {}, input);
  json answer = json::parse(output.out);
  answer["exit"] = output.exitCode;
  return answer;
}

TEST(WholeProgram, GivesItsOutputExitStatusAndSteps) {
  const json answer = endingOf({"say", "--json", "two words"});
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_EQ(answer["program"]["output"], "2\n--json\ntwo words\n");
  EXPECT_EQ(answer["program"]["exit_status"], 0);
  EXPECT_EQ(answer["program"]["confined"], true);
  EXPECT_EQ(answer["launches"][0]["line"], 21);
  std::vector<std::string> steps;
  for (const json& step : answer["program"]["steps"]) steps.push_back(step["kind"]);
  EXPECT_THAT(steps, ElementsAre("allocate", "upload", "launch", "download", "free"));
  EXPECT_EQ(endingOf({})["program"]["build_cached"], true);
}

TEST(WholeProgram, DoubtfulCallsGetTheAnswersThatARealGpuGave) {
  const json answer =
      askLaunchlab({"run", dataPath("programs/doubtful_calls.cu"), "--on", "sim", "--device", "H100 SXM 80GB"});
  EXPECT_EQ(answer["program"]["output"].get<std::string>(), readFile(dataPath("programs/doubtful_calls.txt")));
}

TEST(WholeProgram, AProcessThatItForksStartsCudaOnAGpu) {
  SKIP_WITHOUT_GPU();
  const Output output =
      runLaunchlab({"run", dataPath("programs/doubtful_calls.cu"), "--on", "gpu", "--", "directions"});
  EXPECT_THAT(output.out, HasSubstr("cudaMemcpy(host, host2, 64, cudaMemcpyDefault): 0, then 0\n"));
}

TEST(WholeProgram, AnErrorThatItGotOverIsNotInTheHeadline) {
  const Output output =
      runLaunchlab({"run", dataPath("programs/host_mistakes.cu"), "--on", "sim", "--", "refusedLaunch", "right"});
  EXPECT_THAT(output.out, HasSubstr("ok: The program ran on the simulator, and exited with status 0.\n"));
}

TEST(WholeProgram, ReadsStandardInput) { EXPECT_EQ(endingOf({"read"}, {}, "21\n")["program"]["output"], "42\n"); }

TEST(WholeProgram, ItsOwnVerdictCounts) {
  const json failed = endingOf({"fail"});
  EXPECT_EQ(failed["status"], "wrong-result");
  EXPECT_EQ(failed["exit"], 1);
  EXPECT_EQ(failed["program"]["exit_status"], 3);
  EXPECT_EQ(endingOf({"say", "Result = FAIL"})["status"], "wrong-result");
  EXPECT_THAT(endingOf({"say", "Test PASSED"})["message"], HasSubstr("says that it passed"));
  const json contrasted = endingOf({"say", "naive: FAILED", "atomic: PASSED"});
  EXPECT_EQ(contrasted["status"], "ok");
  EXPECT_THAT(kindsOf(contrasted, "warning"), ElementsAre("program-failed"));
  const json asserted = endingOf({"assert"});
  EXPECT_EQ(asserted["status"], "wrong-result");
  EXPECT_EQ(asserted["findings"][0]["line"], 33);
}

TEST(WholeProgram, ACrashIsAFaultAndACauseComesFirst) {
  const json crashed = endingOf({"abort"});
  EXPECT_EQ(crashed["status"], "fault");
  EXPECT_EQ(crashed["program"]["signal"], SIGABRT);
  EXPECT_THAT(kindsOf(crashed), ElementsAre("crash"));
  const json overran = endingOf({"overrun"});
  EXPECT_EQ(overran["status"], "fault");
  EXPECT_EQ(kindsOf(overran).front(), "out-of-bounds");
  EXPECT_EQ(kindsOf(overran).back(), "program-failed");
}

TEST(WholeProgram, AFixThatWouldOverrunIsNotOffered) {
  const TemporaryFolder folder;
  const auto fixesFor = [&](const std::string& guard) {
    const std::string source =
        "__global__ void clear(int* x, int n) {\n"
        "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  " +
        guard +
        " x[i] = 0;\n}\n"
        "int main() { int* x; cudaMalloc(&x, 4 * 1031); clear<<<1, 1031>>>(x, 1031); }\n";
    return askLaunchlab({"run", "--on", "sim", folder.write("p.cu", source)})["findings"][0]["fixes"].dump();
  };
  EXPECT_THAT(fixesFor("if (i < n)"), HasSubstr("<<<2, 1024>>>"));
  EXPECT_THAT(fixesFor(""), Not(HasSubstr("<<<2, 1024>>>")));
}

TEST(WholeProgram, ThrustsTransformRunsOnACardWithBulkCopies) {
  const json answer = askLaunchlab({"run", dataPath("programs/transform.cu"), "--on", "sim", "--device", "sm_90"});
  EXPECT_EQ(answer["status"], "ok") << answer["message"];
  EXPECT_EQ(answer["program"]["output"], "3\n");
}

TEST(WholeProgram, AFailureThatIsOnlyPrintedGetsItsLikelyCause) {
  const TemporaryFolder folder;
  const std::string source = folder.write("p.cu", R"(#include <cstdio>
__global__ void fill(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
int main(int argc, char**) {
  int host[1000], *x;
  cudaMalloc(&x, sizeof host);
  fill<<<1000 / 256, 256>>>(x);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
  puts(host[argc > 1 ? 0 : 999] == 1 ? "Test PASSED" : "Test FAILED");
})");
  const json failed = askLaunchlab({"run", "--on", "sim", source});
  EXPECT_EQ(failed["status"], "wrong-result");
  EXPECT_EQ(failed["findings"][0]["kind"], "uninitialized-read");
  EXPECT_EQ(failed["findings"][0]["line"], 7);
  const std::string passed = runLaunchlab({"run", "--on", "sim", source, "--", "first"}).out;
  EXPECT_THAT(passed, AllOf(HasSubstr("ok: "), Not(HasSubstr("uninitialized-read"))));
}

TEST(WholeProgram, AnEndlessOneIsEnded) {
  const json answer = endingOf({"spin"}, {"--timeout", "1"});
  EXPECT_EQ(answer["status"], "partial");
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("program-limit"));
  EXPECT_THAT(answer["findings"][0]["message"], HasSubstr("endless loop"));
  EXPECT_EQ(answer["program"]["exit_status"], nullptr);
}

TEST(WholeProgram, OneThatLacksItsInputIsDraftedAndNotBlamed) {
  const json answer = endingOf({"no-input"});
  EXPECT_EQ(answer["status"], "partial") << answer;
  EXPECT_EQ(answer["program"]["error_output"], "cannot open samples.bin\n");
  EXPECT_THAT(answer["message"], HasSubstr("launched no kernel"));
  EXPECT_EQ(answer["launches"][0]["kernel"], "twice");
  EXPECT_EQ(endingOf({"copy"})["status"], "ok");
}

TEST(WholeProgram, OneThatDoesNotBuildIsInvalidUnlessItOnlyLacksAFile) {
  const TemporaryFolder folder;
  const auto run = [&](const std::string& start, const char* threads) {
    return askLaunchlab(
        {"run", "--on", "sim",
         folder.write("p.cu", "__global__ void k() {}\n" + start + " k<<<1, " + threads + ">>>(); }\n")});
  };
  const json mistyped = run("int main() { pritnf(\"x\");", "32");
  EXPECT_EQ(mistyped["status"], "invalid");
  EXPECT_THAT(mistyped["message"], HasSubstr("pritnf"));
  EXPECT_EQ(run("#include <not_installed.h>\nint main() {", "32")["status"], "partial");
  EXPECT_THAT(kindsOf(run("#include <not_installed.h>\nint main() {", "2048")), Contains("block-dim"));
}

TEST(WholeProgram, AHeaderThatItsBuildIsRefusedIsNotReadByADraftEither) {
  const TemporaryFolder elsewhere;
  const TemporaryFolder folder;
  const std::string source = folder.write("p.cu", "#include \"" + elsewhere.write("size.h", "#define SIZE 4321\n") +
                                                      "\"\n__global__ void k() {}\nint main() { k<<<1, SIZE>>>(); }\n");
  const json answer = askLaunchlab({"run", "--on", "sim", source});
  EXPECT_EQ(answer["status"], "invalid");
  EXPECT_THAT(answer["message"], HasSubstr("--include"));
  EXPECT_THAT(answer["launches"], IsEmpty());
}

TEST(WholeProgram, ItsFilesAreListedAndKeptOnlyOnRequest) {
  const TemporaryFolder folder;
  EXPECT_EQ(endingOf({"write"})["program"]["files"], json::parse(R"([{"name": ".bashrc", "bytes": 3, "hidden": true},
                            {"name": "result.txt", "bytes": 3, "hidden": false}])"));
  EXPECT_FALSE(std::filesystem::exists(dataPath("programs/result.txt")));
  folder.write("result.txt", "earlier");
  const Output output =
      runLaunchlab({"run", endingsSource(), "--on", "sim", "--save-outputs", folder.path(), "--", "write"});
  EXPECT_THAT(output.out, HasSubstr(".bashrc (3 bytes; hidden, so never kept)"));
  EXPECT_THAT(output.err, HasSubstr(".bashrc: it is not kept"));
  EXPECT_EQ(output.exitCode, 2);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / ".bashrc"));
  EXPECT_EQ(readFile(folder.path() / "result.txt"), "16\n");
  EXPECT_EQ(readFile(folder.path() / "result.txt.old"), "earlier");
}

TEST(WholeProgram, ItsFilesNeverReplaceTheExpectedOutput) {
  const TemporaryFolder folder;
  const std::string expected = folder.write("result.txt", "2\n");
  std::filesystem::create_directory(folder.path() / "output");
  const Output output = runLaunchlab(
      {"run", endingsSource(), "--on", "sim", "--save-outputs", folder.path(), "--expect", expected, "--", "write"});
  EXPECT_THAT(output.err, HasSubstr("a file that it reads"));
  EXPECT_THAT(output.out, HasSubstr("printed what was expected"));
  EXPECT_EQ(output.exitCode, 2);
  EXPECT_EQ(readFile(expected), "2\n");
}

TEST(WholeProgram, SourcesAndArgumentsThatNoProgramWouldGetAreRefused) {
  const TemporaryFolder folder;
  const std::string kernel = folder.write("k.cu", "__global__ void k() {}\n");
  const std::vector<std::pair<std::vector<std::string>, std::string>> refusals{
      {{"run", "shapelets/as-reported", kernel}, "is not a source file"},
      {{"sweep", "saved.json", kernel}, "is not a source file"},
      {{"open", "mine.toml", "--", "5"}, "is not a source file"},
      {{"run", kernel, "--", "5"}, "no 'main' was found"},
      {{"new", kernel, "--launch", "0"}, "no 'main' was found"},
      {{"run", endingsSource(), "--draft", "--", "say"}, "--draft runs none"},
      {{"run", endingsSource(), "1024"}, "1024: there is no such file"}};
  for (const auto& [words, cause] : refusals) {
    const Output output = runLaunchlab(words, folder.path());
    EXPECT_EQ(output.exitCode, 2) << cause;
    EXPECT_THAT(output.err, HasSubstr(cause));
  }
}

TEST(WholeProgram, AsTextItsOutputComesBeforeTheVerdictAndAReportKeepsItText) {
  const TemporaryFolder folder;
  const std::string page = folder.path() / "r.html";
  const Output output = runLaunchlab({"run", endingsSource(), "--on", "sim", "--report", page, "--", "say", "<b>"});
  EXPECT_THAT(output.out, testing::StartsWith("2\n<b>\n\nok: The program ran on the simulator"));
  EXPECT_THAT(readFile(page), AllOf(HasSubstr("2\n&lt;b&gt;"), HasSubstr("__global__ void twice")));
}

TEST(EachProgram, GivesARowEachWithTheSameInput) {
  const TemporaryFolder folder;
  const std::string source = readFile(endingsSource());
  folder.write("ada.cu", source);
  folder.write("=bo, \"b\".cu", replacedAll(source, "*= 2", "*= 3"));
  folder.write("cy.cu", replacedAll(source, "? 9 : 8", "? 9 : 2000"));
  folder.write("di.cu", "int main() {\n  return x;\n}\n");
  folder.write("expected.txt",
               "\xEF\xBB\xBF"
               "42 \r\n\r\n");
  const Output output = runLaunchlab({"run", "--each", "ada.cu", "=bo, \"b\".cu", "cy.cu", "di.cu", "gone.cu", "--on",
                                      "sim", "--table", "marks.csv", "--expect", "expected.txt", "--", "read"},
                                     folder.path(), {}, "21");
  EXPECT_EQ(output.exitCode, 2);
  using testing::StartsWith;
  const std::string table = readFile(folder.path() / "marks.csv");
  const std::vector<std::string_view> rows = split(trimmed(table), '\n');
  EXPECT_THAT(
      std::vector<std::string>(rows.begin(), rows.end()),
      ElementsAre("file,status,cause,line,exit_status,output_matches,message", StartsWith(R"("ada.cu",ok,,,0,true,)"),
                  StartsWith(R"("'=bo, ""b"".cu",wrong-result,mismatch,,0,false,)"),
                  StartsWith(R"("cy.cu",rejected,block-dim,21,0,false,)"), StartsWith(R"("di.cu",invalid,,2,,,)"),
                  StartsWith(R"("gone.cu",invalid,,,,,)")));
}

TEST(EachProgram, InputThatOneLeftUnreadIsNotGivenTwice) {
  const TemporaryFolder folder;
  folder.write("deaf.cu", replacedAll(readFile(endingsSource()), "how == \"read\"", "false"));
  folder.write("expected.txt", "42\n");
  const Output output = runLaunchlab(
      {"run", "--each", "deaf.cu", endingsSource(), "--on", "sim", "--json", "--expect", "expected.txt", "--", "read"},
      folder.path(), {}, "21");
  EXPECT_EQ(json::parse(output.out)["programs"][1]["output_matches"], true) << output.out;
}

TEST(EachProgram, GivesNoLineForALinkersErrorThatHasNone) {
  const TemporaryFolder folder;
  const json row = askLaunchlab({"run", "--each", folder.write("empty.cu", ""), "--on", "sim"})["programs"][0];
  EXPECT_EQ(row["message"], "undefined reference to 'main'");
  EXPECT_EQ(row["line"], nullptr);
}

TEST(EachProgram, RefusesATableThatWouldReplaceASource) {
  const TemporaryFolder folder;
  const std::string source = folder.write("a.cu", "int main() {}\n");
  EXPECT_EQ(askLaunchlab({"run", "--each", source, "--table", source})["status"], "invalid");
  EXPECT_EQ(readFile(source), "int main() {}\n");
}

TEST(WatchOnTheSimulator, ServesAProjectsOwnBuildAndKeepsItsExitStatus) {
  const TemporaryFolder folder;
  folder.write("p.cu", readFile(endingsSource()));
  const std::string nvcc = cuda::findNvcc(cuda::findCudaInstall().value()).value();
  const Output output = runLaunchlab(
      {"watch", "--on", "sim", "--json", "--", "sh", "-c", "\"$0\" p.cu -o p && ./p overrun", nvcc}, folder.path());
  EXPECT_EQ(output.exitCode, 3) << output.err;
  const json answer = json::parse(output.out);
  EXPECT_EQ(answer["findings"][0]["kind"], "out-of-bounds");
  EXPECT_EQ(answer["findings"][0]["line"], 8);
  EXPECT_THAT(runLaunchlab({"watch", "--on", "sim", "--", "true"}).err, HasSubstr("Nothing called"));
}

}  // namespace
}  // namespace launchlab::test
