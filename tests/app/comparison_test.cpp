#include <fmt/core.h>

#include "tests/app/small_experiment.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

class OutputComparison : public SmallExperiment {
 protected:
  static std::string buffer(const std::string& name, const std::string& rest, const std::string& type = "float32",
                            int elements = 1024) {
    return fmt::format("[buffers.{}]\ntype = '{}'\nshape = {}\n{}\n", name, type, elements, rest);
  }
  static std::string launch(const std::string& kernel, int grid, const std::string& arguments) {
    return fmt::format("[[launch]]\nkernel = '{}'\nblock = 256\ngrid = {}\nargs = [{}]\n", kernel, grid, arguments);
  }
};
INSTANTIATE_TEST_SUITE_P(On, OutputComparison, testing::Values("sim", "gpu"), nameOfPlace);

constexpr const char* countingKernels = R"(
__global__ void count(float* out) { out[I] = I; }
__global__ void again(float* out) { out[I] = I; }
__global__ void upper(float* out) { out[I + 512] = I + 512; })";

TEST_P(OutputComparison, SaysRightOnlyOfAnIndependentReference) {
  write(countingKernels, buffer("out", "init = 'none'\nexpect = 'iota'") + launch("count", 4, "'out'"));
  json answer = ask({"run"});
  EXPECT_EQ(answer["reference"], "independent");
  EXPECT_THAT(answer["message"].get<std::string>(), HasSubstr("the output is right"));

  write(countingKernels, buffer("out", "init = 'none'\nexpect = 'baseline'") + launch("count", 4, "'out'"));
  EXPECT_EQ(ask({"run"})["reference"], "none");
  answer = ask({"run", "--block", "128", "--grid", "8"});
  EXPECT_EQ(answer["reference"], "baseline");
  EXPECT_THAT(answer["message"].get<std::string>(),
              AllOf(HasSubstr("the same as the baseline (count<<<4, 256>>> as written)"), Not(HasSubstr("right"))));
  EXPECT_THAT(ask({"run", "--block", "128"})["message"].get<std::string>(),
              HasSubstr("differs from the baseline (count<<<4, 256>>> as written)"));
  EXPECT_THAT(textOf({"sweep", "--over", "shared=0,1024", "--verify-all"}),
              AllOf(HasSubstr("2 the same as the baseline"), Not(HasSubstr("verified in full"))));
}

TEST_P(OutputComparison, NoOtherLaunchSuppliesTheOutputsOfTheOneUnderTest) {
  for (const std::string expect : {"'iota'", "'baseline'"}) {
    for (const std::string init : {"'none'", "'zeros'"}) {
      for (const std::string earlier : {"count", "again"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", expect, init, earlier));
        write(countingKernels, buffer("out", fmt::format("init = {}\nexpect = {}", init, expect)) +
                                   launch(earlier, 4, "'out'") + launch("count", 4, "'out'"));
        EXPECT_EQ(ask({"run", "--block", "128", "--grid", "8"})["verified"], "full");
        const json answer = ask({"run", "--grid", "1"});
        EXPECT_EQ(answer["status"], "wrong-result");
        EXPECT_THAT(messageOf(answer, kindsOf(answer).at(0)),
                    AllOf(HasSubstr("768 of"), HasSubstr("launch 1 (count) on its own")));
      }
    }
  }
}

TEST_P(OutputComparison, ALaterLaunchDoesNotHideTheOneUnderTestEither) {
  write(countingKernels, buffer("out", "init = 'none'\nexpect = 'baseline'") + launch("count", 4, "'out'") +
                             launch("count", 4, "'out'"));
  EXPECT_EQ(ask({"run", "--launch", "0", "--grid", "1"})["status"], "wrong-result");
}

TEST_P(OutputComparison, AWarmUpInPlaceDoesNotHideItEither) {
  write("__global__ void clamp(float* x) { x[I] = fminf(x[I], 0.5f); }",
        buffer("x", "init = 'random'\nexpect = 'baseline'") + launch("clamp", 4, "'x'") + launch("clamp", 4, "'x'"));
  EXPECT_EQ(ask({"run", "--grid", "1"})["status"], "wrong-result");
  EXPECT_EQ(ask({"run", "--block", "128", "--grid", "8"})["verified"], "full");
}

TEST_P(OutputComparison, AWarmUpDoesNotHideAKernelThatReadsItsOutputOrAnEarlierStage) {
  const std::string source = R"(
__global__ void blend(float* out, const float* in, float beta) { out[I] = in[I] + beta * out[I]; }
__global__ void blendToo(float* out, const float* in, float beta) { out[I] = beta * out[I] + in[I]; }
__global__ void count(float* out) { out[I] = I; })";
  const std::string buffers = buffer("in", "init = 'none'") + buffer("out", "expect = 'iota'");
  for (const char* warmUp : {"blend", "blendToo"}) {
    write(source, buffers + launch("count", 4, "'in'") + launch(warmUp, 4, "'out', 'in', 0.0") +
                      launch("blend", 4, "'out', 'in', 0.0"));
    EXPECT_EQ(ask({"run", "--grid", "1"})["status"], "wrong-result") << warmUp;
    EXPECT_EQ(ask({"sweep", "--over", "grid.x=1,2,4", "--verify-all"})["best"]["values"]["grid.x"], 4) << warmUp;
  }
  const std::string round = launch("count", 4, "'in'") + launch("blend", 4, "'out', 'in', 0.0");
  write(source, buffers + round + round);
  EXPECT_EQ(ask({"run", "--launch", "2", "--grid", "1"})["status"], "wrong-result");
  EXPECT_EQ(ask({"run", "--launch", "2", "--grid", "8", "--block", "128"})["status"], "ok");
}

TEST_P(OutputComparison, ALaunchThatHasNothingToChangeIsNotBlamed) {
  const std::string source = R"(
__global__ void fill(float* out) { out[I] = 1; }
__global__ void interior(float* out) { if (I > 0 && I < 1023) out[I] = 1; }
__global__ void clamp(float* out) { out[I] = fminf(out[I], 2); }
__global__ void flag(float* out) { if (I > 5000) out[0] = 2; })";
  for (const char* kernel : {"interior", "clamp", "flag"}) {
    write(source, buffer("out", "expect = 1") + launch("fill", 4, "'out'") + launch(kernel, 4, "'out'"));
    EXPECT_EQ(ask({"run"})["status"], "ok") << kernel;
  }
}

TEST_P(OutputComparison, AShortGridDoesNotWinASweepByAgreeingWithItself) {
  write("__global__ void k(float* out, int n) { if (I < n) out[I] = I; }",
        buffer("out", "init = 'none'\nexpect = 'baseline'", "float32", 1 << 20) + launch("k", 64, "'out', 1048576"));
  EXPECT_EQ(ask({"sweep", "--over", "grid.x=64,128,4096"})["best"]["values"]["grid.x"], 4096);
}

TEST_P(OutputComparison, WorkInPlaceWithAShortGridDoesNotWinEither) {
  write("__global__ void k(float* x, int n) { if (I < n) x[I] *= 2; }",
        buffer("x", "init = 'random'\nexpect = 'baseline'", "float32", 1 << 20) + launch("k", 2048, "'x', 1048576"));
  EXPECT_THAT(kindsOf(ask({"run"}), "warning"), ElementsAre("short-grid"));
  EXPECT_EQ(ask({"sweep", "--over", "grid.x=64,2048,4096"})["best"]["values"]["grid.x"], 4096);
}

TEST_P(OutputComparison, AShortGridIsFoundWithNoReferenceAtAll) {
  write("__global__ void k(float* out, int n) { if (I < n) out[I] = I; }",
        buffer("out", "init = 'none'\nexpect = 'baseline'") + launch("k", 4, "'out', 1024") +
            launch("k", 3, "'out', 1024"));
  const json afterAWarmUp = ask({"run"});
  EXPECT_EQ(afterAWarmUp["status"], "wrong-result");
  EXPECT_EQ(findingOf(afterAWarmUp, "short-grid")["fixes"][0]["label"], "Use a grid of 4");
  const auto imageWith = [&](const std::string& grid) {
    write(
        "__global__ void k(float* out, int w, int h) { int y = blockIdx.y * blockDim.y + threadIdx.y; "
        "if (I < w && y < h) out[y * w + I] = 1; }",
        buffer("out", "init = 'none'\nexpect = 'baseline'", "float32", 4000) +
            "[[launch]]\nkernel = 'k'\nblock = [16, 16]\nargs = ['out', 96, 32]\ngrid = " + grid);
    return ask({"run"})["status"];
  };
  EXPECT_EQ(imageWith("[2, 6]"), "wrong-result");
  EXPECT_EQ(imageWith("[6, 2]"), "ok");
}

TEST_P(OutputComparison, AnExactDivisionBesideAHaloIsNotRoundedDown) {
  write("__global__ void k(float* out) { out[I + 3] = 1; }",
        "[params]\nn = 1024\n" + buffer("out", "", "float32", 1030) +
            "[[launch]]\nkernel = 'k'\nblock = 16\ngrid = 'n / 16'\nargs = ['out']");
  EXPECT_THAT(kindsOf(ask({"run"}), "warning"), IsEmpty());
}

TEST_P(OutputComparison, OffersNoMoreBlocksToAKernelThatCannotTellThemApart) {
  write("__global__ void k(float* out) { out[threadIdx.x] = 1; }",
        buffer("out", "", "float32", 2048) + launch("k", 1, "'out'"));
  const json finding = ask({"check", "--block", "2048"})["findings"][0];
  EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr("lacks blockIdx"));
  for (const json& fix : finding["fixes"]) EXPECT_EQ(fix["launch"]["grid"][0], 1);
}

TEST_P(OutputComparison, NoiseAsLargeAsTheOutputVerifiesNothing) {
  write("__global__ void k(float* out, const float* in, int sign) { out[I] = sign * (in[I + 64001] - in[I + 64000]); }",
        "[params]\nsign = 1\n" + buffer("in", "init = 'iota'", "float32", 66000) +
            buffer("out", "init = 'none'\nexpect = 'baseline'\nrtol = 1e-4\natol = 'auto'") +
            launch("k", 4, "'out', 'in', 'sign'"));
  EXPECT_THAT(ask({"run", "--set", "sign=-1"})["message"].get<std::string>(), Not(HasSubstr("the same as")));
}

TEST_P(OutputComparison, LaunchesMayShareAnOutputOutAmongThemselves) {
  for (const std::string expect : {"'iota'", "'baseline'"}) {
    write(countingKernels, buffer("out", "init = 'none'\nexpect = " + expect) + launch("count", 2, "'out'") +
                               launch("upper", 2, "'out'"));
    const json answer = ask({"run", "--block", "128", "--grid", "4"});
    EXPECT_EQ(answer["status"], "ok") << answer["findings"];
    EXPECT_EQ(answer["verified"], "full");
  }
}

TEST_P(OutputComparison, ASweepNamesTheLaunchesThatItSumsAndAnAxisThatChangesNothing) {
  write(countingKernels, "[params]\nunused = 1\nblocks = 4\n" + buffer("out", "init = 'none'\nexpect = 'baseline'") +
                             launch("count", 4, "'out'") +
                             "[[launch]]\nkernel = 'count'\nblock = 256\ngrid = 'blocks'\nargs = ['out']\n");
  const std::vector<std::string> words{"sweep", "--over", "blocks=1,4", "--over", "unused=1,2", "--verify-all"};
  const json answer = ask(words);
  EXPECT_EQ(answer["best"]["values"]["blocks"], 4);
  EXPECT_EQ(answer["timed_launches"].size(), 2);
  EXPECT_THAT(answer["warnings"].dump(),
              AllOf(HasSubstr("'unused' changes nothing"), Not(HasSubstr("'blocks' changes"))));
  EXPECT_THAT(textOf(words), HasSubstr("count (launch 0),"));
}

TEST_P(OutputComparison, AConstantReferenceVerifiesNothingOnlyIfItsInputsAreUnset) {
  const auto runWith = [&](const std::string& init) {
    write("__global__ void k(float* out, float* in) { out[I] = in[I] + 1; }",
          buffer("in", init) + buffer("out", "init = 'none'\nexpect = 'baseline'") + launch("k", 4, "'out', 'in'"));
    return ask({"run", "--block", "128", "--grid", "8"});
  };
  const json unset = runWith("");
  EXPECT_EQ(unset["verified"], "none");
  EXPECT_THAT(messageOf(unset, "constant-reference"), HasSubstr("(in)"));
  EXPECT_EQ(runWith("init = 3")["verified"], "full");
}

TEST_P(OutputComparison, ADraftsToleranceFollowsTinyOutputs) {
  writeProgram(R"(__global__ void k(float* out, const float* in) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1e-9f * in[blockIdx.x * 128 + threadIdx.x];
}
int main() {
  float h[1024], *in, *out;
  for (int i = 0; i < 1024; ++i) h[i] = i;
  cudaMalloc(&in, sizeof h);
  cudaMalloc(&out, sizeof h);
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  k<<<8, 128>>>(out, in);
})");
  EXPECT_THAT(kindsOf(ask({"run", "--draft", "--block", "256", "--grid", "4"})), ElementsAre("mismatch"));
}

TEST_P(OutputComparison, ASumThatCancelsPassesInAnotherOrderButNotWithATermMissing) {
  write(R"(__global__ void sum(float* total, const float* x, int n) {
  float s = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) s += x[i];
  for (int i = threadIdx.x; i < 4096; i += blockDim.x) s -= x[4095 - i];
  atomicAdd(total, s);
})",
        "[params]\nn = 4096\n" + buffer("x", "init = 'random'", "float32", 4096) +
            buffer("total", "expect = 'baseline'\nrtol = 1e-4\natol = 'auto'", "float32", 1) +
            launch("sum", 1, "'total', 'x', 'n'"));
  for (const char* block : {"32", "96", "1024"}) EXPECT_EQ(ask({"run", "--block", block})["status"], "ok") << block;
  EXPECT_EQ(ask({"run", "--set", "n=4094"})["status"], "wrong-result");
}

TEST_P(OutputComparison, OnlyWhatTheBaselineWroteCountsAgainstAnother) {
  const auto runWith = [&](const std::string& type, const std::string& init, const std::string& otherwise) {
    write(
        fmt::format("__global__ void k({}* out, int fills) {{ if (I > 0) out[I] = I; else if (fills) out[I] = 7; {} }}",
                    type == "uint8" ? "unsigned char" : "float", otherwise),
        "[params]\nfills = 0\n" + buffer("out", fmt::format("init = '{}'\nexpect = 'baseline'", init), type) +
            launch("k", 4, "'out', 'fills'"));
    return ask({"run", "--set", "fills=1"});
  };
  for (const char* type : {"float32", "uint8"}) {
    for (const char* init : {"none", "zeros"}) {
      const json answer = runWith(type, init, "");
      EXPECT_EQ(answer["status"], "ok") << type << init << answer["findings"];
      EXPECT_EQ(answer["verified"], "subset");
      // Writing the value that was there is still writing.
      EXPECT_EQ(runWith(type, init, "else out[I] = 0;")["status"], "wrong-result") << type << init;
    }
  }
}

TEST_P(OutputComparison, TellsSpareRoomAndHalosFromAShortGrid) {
  const auto runWith = [&](const std::string& body, int size) {
    write("__global__ void k(float* out, int n) { " + body + " }",
          buffer("out", "init = 'none'\nexpect = 'baseline'") + launch("k", 2, fmt::format("'out', {}", size)));
    return ask({"run"});
  };
  EXPECT_EQ(runWith("if (I < n) out[I] = 1;", 512)["status"], "ok");
  EXPECT_EQ(runWith("out[I + 1] = 1;", 514)["status"], "ok");
  EXPECT_EQ(runWith("if (I < n / 2) out[I] = 1;", 1024)["status"], "ok");
  EXPECT_EQ(runWith("out[I] = n;", 30)["status"], "ok");
  EXPECT_EQ(runWith("out[I] = n;", 600)["status"], "ok");
  const json tooFew = runWith("if (I < n) out[I] = 1;", 1000);
  EXPECT_EQ(tooFew["status"], "wrong-result");
  EXPECT_EQ(findingOf(tooFew, "unwritten-output")["fixes"][0]["label"], "Use a grid of 4");
}

TEST_P(OutputComparison, OffersNoFixThatOverrunsOrChangesNothing) {
  const auto fixesWith = [&](const std::string& body, const std::string& grid, const std::string& command,
                             const std::string& kind) {
    write("__global__ void k(float* out, int n) { " + body + " }",
          "[params]\nn = 1000\n" + buffer("out", "init = 'none'\nexpect = 1", "float32", 1000) +
              "[[launch]]\nkernel = 'k'\nblock = 256\nargs = ['out', 'n']\ngrid = " + grid);
    return findingOf(ask({command}), kind).at("fixes").size();
  };
  EXPECT_EQ(fixesWith("if (I < n) out[I] = 1;", "2", "run", "unwritten-output"), 1);
  EXPECT_EQ(fixesWith("out[I] = 1;", "2", "run", "unwritten-output"), 0);
  EXPECT_EQ(fixesWith("if (I < 512) out[I] = 1;", "2", "run", "unwritten-output"), 0);
  EXPECT_EQ(fixesWith("if (I < n) out[I] = 1;", "'n / 256'", "run", "grid-rounded-down"), 1);
  EXPECT_EQ(fixesWith("if (I <= n) out[I] = 1;", "'n / 256'", "run", "grid-rounded-down"), 0);
  EXPECT_EQ(fixesWith("out[I] = 1;", "'n / 256'", "check", "grid-rounded-down"), 0);
}

}  // namespace
}  // namespace launchlab::test
