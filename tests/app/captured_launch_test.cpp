// A launch of a whole program's run becomes an experiment with the data that it really found.
#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/data/npy.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

class CapturedLaunch : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  }

  static Output launchlab(const std::string& command, const Words& flags, const Words& scenario) {
    Words words{command, dataPath("programs/captured.cu"), "--option=--extended-lambda", "--json"};
    if (command != "new") words.insert(words.end(), {"--on", "sim"});
    words.insert(words.end(), flags.begin(), flags.end());
    words.emplace_back("--");
    words.insert(words.end(), scenario.begin(), scenario.end());
    return runLaunchlab(words);
  }

  static nlohmann::json answerOf(const std::string& command, const Words& flags, const Words& scenario) {
    return nlohmann::json::parse(launchlab(command, flags, scenario).out);
  }

  /// The text of the experiment that `new` writes.
  std::string save(const Words& scenario, Words flags = {}) {
    flags.insert(flags.end(), {"--output", saved});
    const Output output = launchlab("new", flags, scenario);
    EXPECT_EQ(output.exitCode, 0) << output.out << output.err;
    return readFile(saved);
  }

  /// The numbers of each output of the saved experiment, which must run cleanly.
  std::vector<std::vector<double>> outputsOfSaved(Words flags = {}) {
    flags.insert(flags.begin(), {"run", saved, "--on", "sim", "--save-outputs", folder.path() / "out"});
    const nlohmann::json answer = askLaunchlab(flags);
    EXPECT_EQ(answer["status"], "ok") << answer;
    EXPECT_THAT(kindsOf(answer, "warning"), testing::Each("unwritten-output")) << answer;
    std::vector<std::vector<double>> outputs;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path() / "out")) {
      const experiment::Array array = experiment::parseNpy(readFile(entry.path()));
      std::vector<double>& numbers = outputs.emplace_back();
      for (size_t i = 0; i < array.numbers(); ++i) numbers.push_back(static_cast<double>(array.at(i)));
    }
    return outputs;
  }

  TemporaryFolder folder;
  std::string saved = folder.path() / "my launch.toml";
};

TEST_F(CapturedLaunch, FindsWhatEarlierLaunchesLeftAndItsGridFollowsTheBlock) {
  EXPECT_THAT(save({"scale", "128"}, {"--launch", "2"}),
              AllOf(HasSubstr("grid = \"ceil_div(n, block.x)\""),
                    HasSubstr("[buffers.d_out]\ntype = \"float32\"\nshape = [\"n\"]\ninit = \"none\""),
                    HasSubstr("init = \"my launch-data/d_half-"), HasSubstr("factor = 0.1\n"),
                    HasSubstr(R"(args = ["d_out", "d_half", "n", "factor"])")));
  const auto outputs = outputsOfSaved({"--block", "96"});
  ASSERT_EQ(outputs.size(), 1);
  EXPECT_EQ(outputs[0].at(999), 999.0F * 999 * 0.5F * 0.1F);
}

TEST_F(CapturedLaunch, IsTheFailingOneAndAnotherBlockMendsIt) {
  const nlohmann::json refused = answerOf("run", {"--kernel", "scale"}, {"scale", "2048"});
  EXPECT_EQ(refused["status"], "rejected") << refused;
  const nlohmann::json mended = answerOf("run", {"--block", "512"}, {"scale", "2048"});
  EXPECT_EQ(mended["status"], "ok") << mended;
  EXPECT_EQ(mended["launches"][0]["grid"][0], 2);
}

TEST_F(CapturedLaunch, TheLaunchAsItWasMadeIsItsReference) {
  EXPECT_EQ(answerOf("run", {"--launch", "1", "--grid", "2"}, {"scale", "128"})["status"], "wrong-result");
  const Output missing = launchlab("run", {"--launch", "3"}, {"scale", "128"});
  EXPECT_EQ(missing.exitCode, 2);
  EXPECT_THAT(missing.out + missing.err, HasSubstr("are numbered 0 to 2"));
}

TEST_F(CapturedLaunch, PointersInBuffersAndVariablesAreMoved) {
  EXPECT_THAT(save({"pointers"}), AllOf(HasSubstr(R"(type = { weight = "int32", share = "float32", next = "uint64" })"),
                                        HasSubstr("lookup = {"), Not(HasSubstr("unchanged"))));
  EXPECT_THAT(outputsOfSaved(), Contains(ElementsAre(227, 127, 327, 227, 127, 327, 227, 127)));
  // The pointer that it stores is the same in a run whose memory lies elsewhere.
  const nlohmann::json compared = askLaunchlab({"run", saved, "--on", "sim", "--shared", "16"});
  EXPECT_EQ(compared["status"], "ok") << compared;
  EXPECT_EQ(compared["verified"], "full");
}

TEST_F(CapturedLaunch, StructsAndAliasesLeadIntoOneBuffer) {
  EXPECT_THAT(save({"structs"}), AllOf(HasSubstr(R"(args = [["d_all + 2", 4, 10.0], { bytes = ")"),
                                       HasSubstr(R"(pointers = [0, 8] }, "d_all + 1"])")));
  EXPECT_THAT(outputsOfSaved(),
              ElementsAre(ElementsAre(0, 1, 4, 9, 16, 25, 36, 49, 42, 93, 164, 255, 144, 169, 196, 225)));
}

TEST_F(CapturedLaunch, APitchGivesRowsAndEachAxisFollows) {
  EXPECT_THAT(save({"pitch"}),
              AllOf(HasSubstr(R"(shape = ["height", "pitch / 4"])"),
                    HasSubstr(R"-(grid = ["ceil_div(width, block.x)", "ceil_div(height, block.y)"])-")));
  EXPECT_THAT(outputsOfSaved({"--block", "8,4"}), ElementsAre(Contains(49 + 19)));
}

TEST_F(CapturedLaunch, ATileIsSweptThroughTheCompiler) {
  const nlohmann::json sweep = answerOf("sweep", {"--over", "TILE=32,128"}, {"tile"});
  ASSERT_EQ(sweep["points"].size(), 2) << sweep;
  EXPECT_EQ(sweep["status"], "ok") << sweep;
  const nlohmann::json run = answerOf("run", {"--set", "TILE=32"}, {"tile"});
  EXPECT_EQ(run["verified"], "full") << run;
  EXPECT_EQ(run["launches"][0]["grid"][0], 8);
}

TEST_F(CapturedLaunch, ASavedSweepDoesNotDependOnTheCache) {
  const std::string journal = folder.path() / "tiles.json";
  const Output output = launchlab("sweep", {"--over", "TILE=32,128", "--output", journal}, {"tile"});
  EXPECT_THAT(output.err, HasSubstr("tiles.launch.toml"));
  EXPECT_THAT(readFile(journal), AllOf(HasSubstr("tiles.launch.toml"), Not(HasSubstr("captured-launches"))));
  EXPECT_EQ(askLaunchlab({"sweep", journal})["status"], "ok");
  EXPECT_EQ(answerOf("sweep", {"--over", "TILE=32,128", "--output", journal, "--resume"}, {"tile"})["status"], "ok");
}

TEST_F(CapturedLaunch, PartialSumsHaveRoomForAnotherGrid) {
  const Output output = launchlab("run", {"--block", "32"}, {"parts"});
  const nlohmann::json answer = nlohmann::json::parse(output.out);
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_EQ(answer["launches"][0]["shared"], 32 * 4);
  EXPECT_THAT(output.err, HasSubstr("'d_partial' has a part for each block"));
}

TEST_F(CapturedLaunch, ASizeIsSetBeforeTheProgramIsBuiltAndSweptInADraft) {
  const Output set = launchlab("run", {"--set", "count=256"}, {"parts"});
  EXPECT_THAT(set.err, HasSubstr("sumBlocks<<<2, 128, 512>>>, alone and with its real data"));
  EXPECT_THAT(launchlab("sweep", {"--over", "count=256,512"}, {"parts"}).err, HasSubstr("this is a draft"));
}

TEST_F(CapturedLaunch, ALambdaComesAsPtxThatMovesWithIt) {
  EXPECT_THAT(save({"lambda"}), HasSubstr("source = \"my launch-data/captured-"));
  EXPECT_THAT(outputsOfSaved(), ElementsAre(Contains((31 * 31) + 3)));
}

TEST_F(CapturedLaunch, AnEarlierExperimentKeepsItsData) {
  const std::string first = save({"scale", "128"}, {"--launch", "1"});
  save({"scale", "128"}, {"--launch", "2"});
  EXPECT_EQ(readFile(saved + ".old"), first);
  writeFileAtomically(saved, first);
  EXPECT_EQ(outputsOfSaved().at(0).at(10), 50);
  const std::string notes = folder.write("notes.toml", "mine = 1\n");
  EXPECT_EQ(launchlab("new", {"--output", notes}, {"tile"}).exitCode, 2);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "notes-data"));
}

TEST_F(CapturedLaunch, AProgramThatLaunchesNothingIsDraftedAndCheckRunsNone) {
  const Output idle = launchlab("new", {"--output", saved}, {"nothing"});
  EXPECT_THAT(idle.err, HasSubstr("this is a draft from its host code, and not from a run. It ended with status 0"));
  EXPECT_EQ(nlohmann::json::parse(idle.out)["captured"], nullptr);
  EXPECT_THAT(runLaunchlab({"check", dataPath("programs/captured.cu"), "--block", "64"}).err,
              Not(HasSubstr("The program ran")));
  EXPECT_THAT(launchlab("new", {"--output", saved, "--draft"}, {}).err, Not(HasSubstr("The program ran")));
}

TEST(RawArgument, MustBeWholeBytesOfItsParametersSize) {
  const TemporaryFolder folder;
  folder.write("k.cu", "__global__ void k(int n) { printf(\"%d\\n\", n); }");
  const auto answerFor = [&](const std::string& argument) {
    const std::string text =
        "format = 1\nsource = \"k.cu\"\n[[launch]]\nkernel = \"k\"\nblock = 1\ngrid = 1\nargs = [" + argument + "]\n";
    return askLaunchlab({"run", folder.write("e.toml", text), "--on", "sim"}).dump();
  };
  EXPECT_THAT(answerFor(R"({ bytes = "0a01 0000" })"), HasSubstr("266\\n"));
  EXPECT_THAT(answerFor(R"({ bytes = "0a01" })"), HasSubstr("it takes 4 bytes, not 2"));
  for (const char* digits : {"0a0", "0g000000", "-1000000"})
    EXPECT_THAT(answerFor(fmt::format("{{ bytes = \"{}\" }}", digits)),
                HasSubstr("e.toml:7: launch[0].args[0].bytes: expected two"));
  EXPECT_THAT(answerFor(R"({ bytes = "00000000", pointers = [0] })"), HasSubstr("the offset of eight of those"));
  EXPECT_THAT(answerFor(R"([{ bytes = "00" }])"), HasSubstr("a whole argument, not a field"));
}

}  // namespace
}  // namespace launchlab::test
