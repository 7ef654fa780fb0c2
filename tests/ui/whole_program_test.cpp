#include <linux/filter.h>
#include <linux/seccomp.h>
#include <rapidcheck.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/support/command.h"
#include "tests/ui/program_fixture.h"
#include "ui/typed_words.h"

namespace launchlab::test {
using namespace engine;

/// Whether a program can be confined is found out once for each process, so nothing may ask before the test does.
class WithoutLandlock : public WholeProgram {
 protected:
  void SetUp() override {
    if (cuda::nvccCandidates().empty()) GTEST_SKIP() << "There is no nvcc.";
  }

  /// From here on, this process and its children find a kernel with no Landlock.
  static void hideLandlock() {
    std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_landlock_create_ruleset, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{rules.size(), rules.data()};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
  }
};

TEST_F(WholeProgram, OpeningRunsNothingAndRunShowsItsStepsOutputAndExitStatus) {
  openShared("ok \"two words\"");
  EXPECT_EQ(ui->bench().programRuns.latest(), nullptr);
  EXPECT_THAT(ui->text("Run"), HasSubstr("Run program"));
  ui->type("Program input", "1001");
  ui->run();
  EXPECT_EQ(status(), Status::Ok);
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("The program ran on the simulator"));
  EXPECT_EQ(ui->text("Program output"), "<b>3600</b> after two words");
  EXPECT_EQ(ui->text("Ending"), "Exit status 0.");
  ASSERT_NE(step("fill<<<4, 64>>>"), nullptr);
  EXPECT_EQ(step("fill")->text(0), "29");
  EXPECT_EQ(step("fill")->text(2), "3");
  EXPECT_NE(step("cudaMemcpy: 800 bytes"), nullptr);
  EXPECT_FALSE(ui->shows("Files written"));
  clickStep("cudaMemcpy");
  EXPECT_EQ(pane().cursorLine(), 32);

  ui->clickTab("Program");
  ui->type("Program arguments", "fail");
  ui->settle();
  EXPECT_THAT(ui->text("Stale"), HasSubstr("arguments"));
  EXPECT_THAT(ui->text("Verdict"), testing::Not(HasSubstr("The program ran")));
  ui->run();
  EXPECT_EQ(status(), Status::WrongResult);
  EXPECT_EQ(ui->text("Ending"), "Exit status 3.");
  ui->type("Program arguments", "time");
  ui->run();
  EXPECT_THAT(ui->text("Ending"), HasSubstr("event times are estimates"));
}

TEST_F(WholeProgram, AHostMistakeIsMarkedOnItsLineUnlessTheDiagnosisIsHidden) {
  openShared("peek");
  ui->run();
  EXPECT_EQ(status(), Status::Fault);
  EXPECT_THAT(ui->text("device-pointer"), HasSubstr("window.cu:33"));
  click("Show line 33");
  EXPECT_EQ(pane().cursorLine(), 33);
  EXPECT_EQ(std::ranges::count(pane().notes(), 33, &LineNote::line), 1);
  for (const QString& view : ui->window().viewNames()) ui->clickTab(view);
  click("Hide the diagnosis");
  EXPECT_FALSE(ui->shows("device-pointer"));
  ui->clickTab("Source");
  EXPECT_TRUE(pane().notes().isEmpty());
}

TEST_F(WholeProgram, AFindingMarksItsOwnStepAndNoOtherOnItsLine) {
  drop(
      "__global__ void clear(int* x) { x[threadIdx.x] = 0; }\n"
      "int main() { int* x; cudaMalloc(&x, 4 * 1031); clear<<<1, 1031>>>(x); }\n");
  ui->run();
  ui->clickTab("Program");
  ASSERT_NE(step("cudaMalloc"), nullptr);
  EXPECT_EQ(step("cudaMalloc")->text(3), "");
  EXPECT_THAT(step("clear")->toolTip(3).toStdString(), HasSubstr("1,031"));
}

TEST_F(WholeProgram, ItsOutputComesWhileItRunsAndStopEndsIt) {
  openShared("linger");
  ui->click("Run");
  WindowDriver::waitUntil([&] { return !ui->text("Program output").empty(); });
  EXPECT_EQ(ui->text("Ending"), "Running…");
  EXPECT_TRUE(ui->shows("Progress"));
  click("Stop");
  EXPECT_EQ(status(), Status::Stopped);
  EXPECT_EQ(ui->text("Program output"), "<b>600</b> after nothing");

  ui->type("Program arguments", "flood");
  ui->run();
  const std::string shown = ui->text("Program output");
  EXPECT_THAT(shown, AllOf(testing::StartsWith("[The first "), testing::EndsWith("\nline 99999")));
  EXPECT_LT(shown.size(), OutputTail::mostBytes + 100);
}

TEST_F(WholeProgram, ItsFilesAreKeptOnlyWhereAndWhenAsked) {
  openShared("write");
  ui->run();
  EXPECT_THAT(ui->text("Files written"), HasSubstr("last value.txt (4 bytes)"));
  EXPECT_FALSE(std::filesystem::exists(dataPath("programs/last value.txt")));
  EXPECT_THAT(ui->text("Files written"), HasSubstr(".settings (0 bytes)"));
  const auto keep = [&] { WindowDriver::answerFileDialog(folder.path(), [&] { ui->click("Keep the files…"); }); };
  EXPECT_THAT(answer(QMessageBox::Ok, keep), HasSubstr(".settings: it is not kept"));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / ".settings"));
  EXPECT_EQ(onDisk("last value.txt"), "600\n");
  EXPECT_THAT(ui->text("Files written"), HasSubstr("Kept 1 file"));
}

TEST_F(WholeProgram, SeveralSourcesAreOneProgramWithItsOptionsAndUnsavedEdits) {
  const std::string kernels = folder.write("kernels.cu",
                                           "__global__ void set(int* x) { *x = VALUE + 100; }\n"
                                           "int fromDevice() {\n"
                                           "  int *x, value; cudaMalloc(&x, 4); set<<<1, 1>>>(x);\n"
                                           "  cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost); cudaFree(x);\n"
                                           "  return value;\n"
                                           "}\n");
  launch(false);
  ui->openTogether(
      {kernels, folder.write("main.cpp",
                             "#include <cstdio>\nint fromDevice();\nint main() { printf(\"%d\", fromDevice()); }\n")});
  EXPECT_THAT(ui->text("No steps"), HasSubstr("main.cpp, kernels.cu"));
  EXPECT_THAT(ui->text("Scope"), HasSubstr("No launch could be read"));
  for (const QString& view : ui->window().viewNames()) ui->clickTab(view);
  ui->clickTab("Source");
  ui->choose("Show", "kernels.cu");
  pane().setFocus();
  retype("100", "200");
  ui->clickTab("Program");
  ui->type("Compiler options", "-DVALUE=7");
  ui->run();
  EXPECT_EQ(ui->text("Program output"), "207");
  EXPECT_EQ(step("set")->text(0), "kernels.cu:3");
  EXPECT_THAT(readFile(kernels), HasSubstr("100"));
}

TEST_F(WholeProgram, OneThatDoesNotBuildShowsWhereAndGetsItsDraftsVerdict) {
  drop(replaced(tooWide, "cudaFree(y);", "cudaFree(z);"));
  ui->run();
  EXPECT_THAT(ui->text("Verdict"), AllOf(HasSubstr("does not build"), HasSubstr("as read from its source")));
  EXPECT_TRUE(ui->shows("block-threads"));
  ui->clickTab("Program");
  EXPECT_THAT(ui->text("Program output"), HasSubstr("\"z\" is undefined"));
  click("Show line 12");
  EXPECT_EQ(std::ranges::count(pane().notes(), 12, &LineNote::line), 1);
}

TEST_F(WholeProgram, WithNoNvccItGetsItsDraftsVerdict) {
  const ScopedVariable noNvcc("LAUNCHLAB_NVCC", "off");
  drop(replaced(tooWide, "(n + 2047) / 2048, 2048", "12, 256"));
  ui->run();
  EXPECT_EQ(status(), Status::Partial);
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("as read from its source"));
  EXPECT_THAT(ui->text("Explanation"), AllOf(HasSubstr("nvcc"), HasSubstr("draft")));
}

TEST_F(WithoutLandlock, ItAsksBeforeAnyHostCodeRuns) {
  const auto asksFirst = [this] {
    openShared();
    ui->run();
    EXPECT_THAT(ui->text("Program notice"), HasSubstr("cannot confine"));
    click("Run no host code");
    EXPECT_THAT(ui->text("Run"), HasSubstr("Run draft"));
    EXPECT_NE(ui->bench().runs.latest(), nullptr);
    click("Back to the whole program");
    ui->run();
    EXPECT_EQ(ui->bench().programRuns.latest(), nullptr);
    click("Run it unconfined");
    EXPECT_EQ(ui->text("Ending"), "Exit status 0. It was not confined.");
    ui.reset();
    std::filesystem::remove_all(folder.path());
    std::_Exit(HasFailure() ? 1 : 0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((hideLandlock(), asksFirst()), testing::ExitedWithCode(0), "");
}

TEST_F(WholeProgram, TheCommandLineGivesItsArgumentsAndRunsItOnlyWhenAsked) {
  const auto open = [&](const std::vector<std::string>& flags) {
    std::vector<std::string> words{"open", dataPath("programs/window.cu"), "--json", "--report",
                                   folder.path() / "r.html"};
    words.insert(words.end(), flags.begin(), flags.end());
    return nlohmann::json::parse(runLaunchlab(words).out);
  };
  EXPECT_FALSE(open({}).contains("program"));
  EXPECT_FALSE(open({"--run", "--draft"}).contains("program"));
  const nlohmann::json ran = open({"--run", "--", "fail", "--this"});
  EXPECT_EQ(ran["program"]["output"], "<b>600</b> after --this\n");
  EXPECT_EQ(ran["program"]["exit_status"], 3);
  EXPECT_EQ(ran["program"]["confined"], true);
  EXPECT_THAT(onDisk("r.html"), HasSubstr("&lt;b&gt;600&lt;/b&gt; after --this"));
  EXPECT_EQ(open({"--run", "--trust"})["program"]["confined"], false);
}

TEST(ProgramWords, ComeBackFromTheirLine) {
  const auto letter = rc::gen::element('a', '-', ' ', '"', '\\', '\'');
  EXPECT_TRUE(rc::check([&] {
    const auto words =
        *rc::gen::container<std::vector<std::string>>(rc::gen::nonEmpty(rc::gen::container<std::string>(letter)));
    RC_ASSERT(wordsIn(lineOfWords(words)) == words);
  }));
}

}  // namespace launchlab::test
