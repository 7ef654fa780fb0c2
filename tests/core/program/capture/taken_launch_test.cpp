// Launches that were taken from programs on an H100, made into experiments and replayed on the simulator.
#include <gmock/gmock.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/binary/cubin.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/worker/worker.h"
#include "core/program/binary/card_code.h"
#include "core/program/capture/taken_experiment.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"

namespace launchlab::test {

class TakenLaunches : public testing::Test {
 protected:
  static program::TakenLaunch recorded(const std::string& name) {
    program::TakenLaunch taken = program::readTakenLaunch(dataPath("captures/" + name)).value();
    taken.tritonCache = dataPath("captures/triton/cache");
    return taken;
  }

  program::TakenExperiment take(program::TakenLaunch taken, const std::string& kernel, uint64_t blocks,
                                uint64_t threads, uint64_t shared = 0) {
    const cuda::Launch launch{kernel, {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .shared = shared}, needs};
    program::TakenExperiment made =
        program::experimentOfTaken(std::move(taken), {launch, cuda::findDevice("h100sxm", {}), {}, folders}, worker);
    program::saveCaptured(made.captured.file, saved);
    return made;
  }

  [[nodiscard]] nlohmann::json ask(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, {saved, "--on", "sim", "--device", "h100sxm"});
    return askLaunchlab(words);
  }

  void expectVerifiedRunAndSweep() const {
    const nlohmann::json run = ask({"run"});
    EXPECT_EQ(run["status"], "ok") << run;
    EXPECT_EQ(run["verified"], "full");
    EXPECT_EQ(run["reference"], "independent");
    EXPECT_EQ(run["checks"], "all");
    const nlohmann::json sweep = ask({"sweep", "--over", "block.x=32,96,256", "--verify-all"});
    for (const nlohmann::json& point : sweep["points"]) EXPECT_EQ(point["verified"], "full") << point;
    EXPECT_EQ(sweep["points"].size(), 3);
  }

  cuda::KernelFacts needs;
  engine::Worker worker;
  TemporaryFolder folder;
  std::string saved = folder.path() / "taken.toml";
  std::vector<std::filesystem::path> folders{dataPath("captures/programs")};
};

TEST_F(TakenLaunches, AStaticProgramsKernelComesFromItsSourceWithItsConstantsAndStruct) {
  const program::TakenExperiment made = take(recorded("static"), "blend", 32, 32);
  EXPECT_EQ(made.code, "source");
  EXPECT_TRUE(made.reproduces);
  EXPECT_THAT(readFile(saved), testing::HasSubstr("weights = "));
  expectVerifiedRunAndSweep();
}

TEST_F(TakenLaunches, WithNoSourceItIsThePtxWhichCanBeStepped) {
  folders.clear();
  const program::TakenExperiment made = take(recorded("static"), "blend", 32, 32);
  EXPECT_EQ(made.code, "ptx");
  EXPECT_THAT(made.captured.notes.at(0), testing::HasSubstr("but not its code"));
  expectVerifiedRunAndSweep();
}

TEST_F(TakenLaunches, ASourceThatGivesOtherOutputsIsNotTakenForTheKernels) {
  const TemporaryFolder other;
  other.write("blend.cu", replacedAll(readFile(folders[0] / "blend.cu"), "(i + 1)", "(i + 2)"));
  folders = {other.path()};
  const program::TakenExperiment made = take(recorded("static"), "blend", 32, 32);
  EXPECT_EQ(made.code, "ptx");
  EXPECT_TRUE(made.reproduces);
  EXPECT_THAT(made.captured.notes.back(), testing::HasSubstr("blend.cu was not used"));
}

TEST_F(TakenLaunches, AReplayThatDiffersFromTheProgramSaysSo) {
  program::TakenLaunch taken = recorded("cupy");
  taken.results.value().begin()->second[3] ^= 0x20;
  const program::TakenExperiment made = take(std::move(taken), "smooth", 32, 32);
  EXPECT_FALSE(made.reproduces);
  EXPECT_THAT(made.captured.notes, testing::Contains(testing::HasSubstr("did not give what the program got")));
  EXPECT_EQ(ask({"run"})["status"], "wrong-result");
}

TEST_F(TakenLaunches, ALaunchThatChangesLittleIsStillToldFromOneThatDoesNothing) {
  program::TakenLaunch taken = recorded("cupy");
  const auto& [address, result] = *taken.results.value().begin();
  std::string& before = std::ranges::find(taken.memory, address, &cuda::Launch::Allocation::address)->contents;
  before = result;
  for (size_t lowestByte = 0; lowestByte < 4000; lowestByte += 4) before[lowestByte] ^= 0x40;
  EXPECT_TRUE(take(std::move(taken), "smooth", 32, 32).reproduces);
  EXPECT_EQ(ask({"run", "--grid", "8"})["status"], "wrong-result");
}

TEST_F(TakenLaunches, ALaunchThatChangedNothingVerifiesNothingAndVouchesForNoSource) {
  program::TakenLaunch taken = recorded("static");
  taken.results.emplace();
  const program::TakenExperiment made = take(std::move(taken), "blend", 32, 32);
  EXPECT_EQ(made.code, "ptx");
  EXPECT_FALSE(made.reproduces);
  EXPECT_EQ(ask({"run"})["verified"], "none");
}

TEST_F(TakenLaunches, ASourceWithOtherNeedsIsAnotherVersion) {
  needs = {.registers = 16, .staticShared = 4096};
  EXPECT_EQ(take(recorded("static"), "blend", 32, 32).code, "ptx");
}

TEST_F(TakenLaunches, ARawKernelsSourceComesWithItAndCanBeEdited) {
  const program::TakenExperiment made = take(recorded("cupy"), "smooth", 32, 32);
  EXPECT_EQ(made.code, "source");
  EXPECT_TRUE(made.reproduces);
  expectVerifiedRunAndSweep();
  const std::filesystem::path source = experiment::parseExperiment({saved, readFile(saved)}).source;
  EXPECT_EQ(source.parent_path().filename(), "taken-data");
  writeFileAtomically(source, replacedAll(readFile(source), "0.25f", "0.3f"));
  EXPECT_EQ(ask({"run"})["status"], "wrong-result");
}

TEST_F(TakenLaunches, AnExtensionWithNoPtxNeedsItsSource) {
  const program::TakenExperiment made = take(recorded("extension"), "swish_kernel<float>", 16, 64);
  EXPECT_EQ(made.code, "source");
  EXPECT_TRUE(made.reproduces);
  expectVerifiedRunAndSweep();
  folders.clear();
  EXPECT_THAT([&] { take(recorded("extension"), "swish_kernel<float>", 16, 64); },
              testing::ThrowsMessage<UnsupportedError>(testing::HasSubstr("only a GPU can run it")));
}

TEST_F(TakenLaunches, TritonsKernelKeepsItsBlockAndItsArgumentsNames) {
  const program::TakenExperiment made = take(recorded("triton"), "softmax", 5, 128, 16);
  EXPECT_EQ(made.code, "ptx");
  EXPECT_TRUE(made.reproduces);
  EXPECT_THAT(made.captured.notes.at(0), testing::HasSubstr("num_warps"));
  EXPECT_THAT(readFile(saved), testing::HasSubstr("[buffers.scores]\ntype = \"float32\""));
  EXPECT_EQ(ask({"run"})["verified"], "full");
  EXPECT_EQ(ask({"run", "--block", "256"})["status"], "rejected");
}

TEST_F(TakenLaunches, MachineCodeWithNoTypesGetsAsFarAsNeedingAGpu) {
  program::TakenLaunch taken = recorded("cupy");
  taken.cupyCache.clear();
  EXPECT_THAT([&] { take(taken, "smooth", 32, 32); },
              testing::ThrowsMessage<UnsupportedError>(testing::HasSubstr("only a GPU can run it")));
}

TEST_F(TakenLaunches, ACubinTellsItsKernelsParametersAndVariables) {
  const std::string cubin = program::codeForCard(90, program::imagesIn(recorded("static").code)).cubin;
  const cuda::CubinContents contents = cuda::readCubin(cubin);
  EXPECT_EQ(contents.architecture, 90);
  EXPECT_THAT(contents.parameterBytes.at("_Z5blendPf3Rowi"), testing::ElementsAre(8, 16, 4));
  EXPECT_EQ(contents.variableBytes.at("weights"), 8);
  EXPECT_EQ(cuda::readCubin(recorded("triton").code).facts.at("softmax").requiredBlock, (Dim3{128, 1, 1}));
  folder.write("k.cubin", cubin);
  saved = folder.write(
      "k.toml",
      "format = 1\nsource = 'k.cubin'\n[[launch]]\nkernel = 'fill'\ngrid = 1\nblock = 32\nargs = ['null', 0]");
  EXPECT_EQ(ask({"check"})["status"], "ok");
  EXPECT_EQ(ask({"check", "--block", "2048"})["status"], "rejected");
  EXPECT_EQ(ask({"run"})["status"], "unsupported");
  folder.write("k.cubin", cubin.substr(0, 100));
  EXPECT_THAT(ask({"check"})["message"], testing::HasSubstr("no cubin"));
}

}  // namespace launchlab::test
