#include "core/cuda/device/catalogue.h"
#include "core/experiment/resolve.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

const std::string example = R"toml(format = 1
source = "k.cu"
[params]
n = "rows * 10"
rows = 100
tile = 16
alpha = 0.5
[simulator]
rows = 2
[defines]
TILE = "tile * 2"
[buffers.a]
type = "float32"
shape = ["n"]
init = "random"
[[launch]]
kernel = "sum<{tile}>"
block = "tile"
grid = ["ceil_div(n, block.x)", "device.sms"]
args = ["a + n / 2", "null", "alpha", ["a", [1, 2.5]]]
)toml";

Plan planOf(const std::string& text, const Edits& edits = {}, ProblemSize size = ProblemSize::Full) {
  return resolve(parseExperiment({"dir/e.toml", text}, edits), defaultCard(), size);
}

std::string complaintWith(const std::string& from, const std::string& to) {
  std::string text = example;
  text.replace(text.find(from), from.size(), to);
  return complaintOf([&] { planOf(text); });
}

}  // namespace

TEST(Experiment, WorksOutEveryExpression) {
  const Plan plan = planOf(example);
  EXPECT_EQ(plan.defines.at("TILE"), "32");
  EXPECT_EQ(plan.buffers[0].bytes(), 4000U);
  EXPECT_EQ(plan.launches[0].kernel, "sum<16>");
  EXPECT_EQ(plan.launches[0].config().grid, (Dim3{63, 132, 1}));
  const std::vector<Argument>& arguments = plan.launches[0].steps[0].arguments;
  EXPECT_EQ(arguments[0].value, Scalar(int64_t{500}));
  EXPECT_EQ(arguments[1].kind, Argument::Kind::Null);
  EXPECT_EQ(arguments[2].value, Scalar(0.5));
  EXPECT_EQ(arguments[3].fields.size(), 3U);
}

TEST(Experiment, SetWinsOverSimulatorAndSimulatorOverParams) {
  EXPECT_EQ(planOf(example, {}, ProblemSize::Simulator).buffers[0].shape, Shape{20});
  const Edits set = parameterEdits(parseExperiment({"e.toml", example}), "rows", "7");
  EXPECT_EQ(planOf(example, set, ProblemSize::Simulator).buffers[0].shape, Shape{70});
}

TEST(Experiment, WhenAndRepeatChooseWhatRuns) {
  const Plan plan = planOf(
      example +
      "main = true\nwhen = \"tile == 8\"\n[[launch]]\nkernel = \"b\"\nblock = 1\ngrid = \"iteration + 1\"\nrepeat = 3\n"
      "[[launch]]\nkernel = \"c\"\nblock = 1\ngrid = 1\nrepeat = 1000000000\n");
  ASSERT_EQ(plan.launches.size(), 2U);
  EXPECT_EQ(plan.launches[0].index, 1);
  EXPECT_EQ(plan.launches[0].steps.at(2).config.grid[0], 3U);
  EXPECT_EQ(plan.launches[1].steps.at(0).repeat, 1000000000U);
  EXPECT_EQ(plan.mainLaunch, 2);
}

TEST(Experiment, AnEmptyBlockIsForTheCheckToFind) {
  EXPECT_EQ(planOf(example, {launchEdit(0, "block", "0")}).launches[0].config().block[0], 0U);
}

TEST(Experiment, TheBaselineKeepsTheProblemButNotTheTuning) {
  const Plan current =
      planOf(example, {{{"params"}, "rows", "3"}, {{"params"}, "tile", "4"}, {{"params"}, "alpha", "2.0"}});
  const Plan baseline =
      resolveBaseline(parseExperiment({"e.toml", example}), current, defaultCard(), ProblemSize::Full);
  EXPECT_EQ(baseline.buffers[0].shape, Shape{30});
  EXPECT_EQ(baseline.launches[0].kernel, "sum<16>");
  EXPECT_EQ(baseline.parameters.at("alpha"), Scalar(2.0));
}

TEST(Experiment, ErrorsNameTheFileTheLineAndTheCause) {
  EXPECT_EQ(complaintWith("block =", "blok ="), "dir/e.toml:18: launch[0].blok: unknown key. Did you mean 'block'?");
  EXPECT_EQ(complaintWith("rows = 100", "rows = \"n\""),
            "dir/e.toml:5: params.rows = n: it is part of a cycle: n → rows → n.");
  EXPECT_THAT(complaintWith("tile = 16", "tile = "), HasSubstr("dir/e.toml:6:"));
  EXPECT_THAT(complaintWith("[\"n\"]", "[\"rowz\"]"),
              AllOf(HasSubstr(":14: buffers.a.shape[0]"), HasSubstr("Did you mean 'rows'?")));
  EXPECT_THAT(complaintWith("[\"n\"]", "[\"-n\"]"), HasSubstr("cannot be negative"));
  EXPECT_THAT(complaintWith("tile * 2", "alpha * 2"), HasSubstr("'alpha' is a float"));
  EXPECT_THAT(complaintWith("float32", "float"), HasSubstr("write 'float32'"));
  EXPECT_THAT(complaintWith("\"random\"", "\"randon\""), HasSubstr("Did you mean 'random'?"));
  EXPECT_THAT(complaintWith("format = 1", "format = 2"), HasSubstr("reads format 1"));
  EXPECT_THAT(complaintWith("[[launch]]", "[launch]"), HasSubstr("double brackets"));
  EXPECT_THAT(complaintWith("\"a + n / 2\"", "\"2 * a\""), HasSubstr("'a' is a buffer"));
}

}  // namespace launchlab::test
