#include "core/base/files.h"
#include "core/experiment/data/npy.h"
#include "core/experiment/data_paths.h"
#include "tests/support/command.h"
#include "tests/support/encoded.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace experiment;
namespace {
using nlohmann::json;

constexpr const char* kernels = R"(#include <cuda_bf16.h>
struct P { char tag; float pos[2]; double mass; int id; };
struct View { float3 shift; uint3 size; const float* from; };
__constant__ float2 table[4];
__global__ void step(P* out, const P* in) { P p = in[threadIdx.x]; p.mass += p.pos[1]; out[threadIdx.x] = p; }
__global__ void mix(float4* out, const __nv_bfloat16* in, View v, dim3 d) {
  const int t = threadIdx.x;
  out[t] = make_float4(float(in[t]), table[t].y, v.shift.z + v.from[t], v.size.y * d.y);
}
#define N 4
#define T 2
#define P 1
)";

const std::string particles = R"(format = 1
source = "k.cu"
[buffers.in]
type = { tag = "int8", pos = "float32[2]", mass = "float64", id = "int32" }
shape = 2
init = { fields = { pos = { each = "i << 1", scale = 0.25 }, mass = 10, id = "iota" } }
[buffers.out]
type = { tag = "int8", pos = "float32[2]", mass = "float64", id = "int32" }
shape = 2
init = "none"
expect = [0, 0, 0.5, 10.5, 0,  0, 1, 1.5, 11.5, 1]
[[launch]]
kernel = "step"
block = 2
grid = 1
args = ["out", "in"]
)";

const std::string vectors = R"(format = 1
source = "k.cu"
[symbols]
table = [1, 2]
[buffers]
in = { type = "bfloat16", shape = 2, init = [1.5, -2] }
from = { type = "float32", shape = 2, init = "iota" }
out = { type = "float4", shape = 2, init = "none", expect = [1.5, 2, 3, 5,  -2, 0, 4, 5] }
[[launch]]
kernel = "mix"
block = 2
grid = 1
args = ["out", "in", [[1, 2, 3], [4, 5, 6], "from"], [7, 1, 9]]
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class BufferTypes : public testing::Test {
 protected:
  json run(const std::string& experiment, std::vector<std::string> flags = {"--on", "sim", "--device", "sm_90"}) const {
    folder.write("k.cu", kernels);
    flags.insert(flags.begin(), {"run", folder.write("e.toml", experiment)});
    return askLaunchlab(flags);
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_F(BufferTypes, StructsAreFilledComparedAndSavedFieldByField) {
  const json answer = run(particles, {"--on", "sim", "--save-outputs", folder.path() / "saved"});
  EXPECT_EQ(answer["verified"], "full") << answer;
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_EQ(parseNpy(readFile(folder.path() / "saved/out.npy")).at(8), 11.5);
  EXPECT_THAT(run(replaced(particles, "11.5", "12")).dump(), HasSubstr("out[1].mass: 11.5 instead of 12"));
}

TEST_F(BufferTypes, AnOverrunCountsWholeStructsAndAWrongLayoutGivesBothSizes) {
  const json overrun = run(replaced(particles, "block = 2", "block = 3"))["findings"][0];
  EXPECT_EQ(json({overrun["kind"], overrun["index"], overrun["limit"]}), json({"out-of-bounds", 2, 2}));
  EXPECT_THAT(run(replaced(particles, "float64", "float32")).dump(), HasSubstr("20 bytes here and 32 there"));
}

TEST_F(BufferTypes, VectorsBfloat16AndSymbolsRunOnTheSimulator) {
  const json answer = run(vectors);
  EXPECT_EQ(json({answer["status"], answer["verified"]}), json({"ok", "full"})) << answer;
}

TEST_F(BufferTypes, AMisspeltSymbolOrCardGetsTheNearestName) {
  EXPECT_THAT(run(replaced(vectors, "table", "tabel")).dump(), HasSubstr("Did you mean 'table'?"));
  EXPECT_THAT(run(vectors, {"--device", "rxt 4090"}).dump(), HasSubstr("4090'?"));
}

TEST_F(BufferTypes, TheyRunAndSweepOnAGpu) {
  SKIP_WITHOUT_GPU();
  for (const std::string& experiment : {particles, vectors}) {
    const json answer = run(experiment, {"--on", "gpu"});
    EXPECT_EQ(json({answer["status"], answer["verified"]}), json({"ok", "full"})) << answer;
    const std::string sweep = folder.write("s.toml", experiment + "[sweep]\n\"block.x\" = [2]\n");
    EXPECT_EQ(runLaunchlab({"sweep", sweep, "--on", "gpu"}).exitCode, 0);
  }
}

TEST(ExperimentText, KeepsItsEncodingThroughAnEdit) {
  const std::string text = "# Größe\r\ntitle = \"é\" # µ\r\n[params]\r\nn = 1\r\n";
  for (const auto& [mark, encoding] : {std::pair("\uFEFF", "UTF-16LE"), {"\uFEFF", "UTF-8"}, {"", "CP1252"}})
    EXPECT_EQ(withEdits(encodedAs(mark + text, encoding), {{{"params"}, "n", "20"}}),
              encodedAs(mark + replaced(text, "= 1", "= 20"), encoding));
}

TEST(ExperimentText, AUsualSlipGetsItsFix) {
  const auto complaint = [](const std::string& from, const std::string& to) {
    return complaintOf([&] { parseExperiment({"e.toml", replaced(particles, from, to)}); });
  };
  EXPECT_THAT(complaint("\"step\"", "“step”"), AllOf(HasSubstr("e.toml:13:"), HasSubstr("typographic quotes")));
  EXPECT_THAT(complaint("grid = 1", "grid = 1<<20"), HasSubstr("in quotes: \"1<<20\""));
  EXPECT_THAT(complaint("grid = 1", "grid = \"1,024\""), HasSubstr("without commas"));
  EXPECT_THAT(complaint("grid = 1", "grid = \"2^20\""), HasSubstr("exclusive or"));
  EXPECT_THAT(complaint("grid =", "blocks ="), HasSubstr("Did you mean 'grid'?"));
  EXPECT_THAT(complaint("k.cu", "src\\new.cu"), HasSubstr("backslash"));
  EXPECT_THAT(complaint("mass = 10", "mas = 10"), HasSubstr("Did you mean 'mass'?"));
  EXPECT_THAT(complaint("\"int8\"", "\"flaot4\""), HasSubstr("Did you mean 'float4'?"));
}

TEST(ExperimentText, MovedDataFilesKeepTheirOptions) {
  const std::string text = replaced(particles, "mass = 10", "mass = { file = \"m.csv\", skip = 1 }");
  const Edits edits =
      dataFileEdits({"e.toml", text}, [](const auto& path) { return tomlString("../" + path.string()); });
  EXPECT_EQ(withEdits(text, edits), replaced(text, "m.csv", "../m.csv"));
}

TEST(Expression, BitOperatorsFollowCAndEitherWayOfEvaluatingAgrees) {
  const Expression expression("1 << i + 2 | i ^ 0x3 & 1e3 >> 3 == 125");
  const Expression::Function function = expression.asFunctionOf("i", {});
  for (int64_t i = 0; i < 60; ++i) {
    EXPECT_EQ(function(i), (int64_t{1} << (i + 2)) | (i ^ 1));
    EXPECT_EQ(expression.evaluate([&](const std::string&) { return i; }), function(i));
  }
  EXPECT_THAT(complaintOf([&] { function(61); }), HasSubstr("overflows"));
  EXPECT_THAT(complaintOf([&] { function(62); }), HasSubstr("shifts by 64"));
}

}  // namespace launchlab::test
