#include "core/engine/sweep/space.h"

#include "core/cuda/device/catalogue.h"
#include "core/engine/sweep/edits.h"
#include "core/experiment/check/launch_code.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

constexpr const char* oneLaunch = "[[launch]]\nkernel = 'k'\nblock = 256\ngrid = 'ceil_div(n, block.x)'\n";

launchlab::experiment::Setup setupOf(const std::string& sweep, const std::string& launches = oneLaunch) {
  return {.file = {"e.toml", "format = 1\nsource = 'k.cu'\n" + sweep +
                                 "\n[params]\nn = 4096\ntile = 16\nversion = 1\n[defines]\nUNROLL = 4\n"
                                 "[buffers.v]\ntype = 'int32'\nshape = 'n'\ninit = 'iota'\n" +
                                 launches},
          .device = defaultCard()};
}

std::vector<Scalar> integers(std::initializer_list<int64_t> values) { return {values.begin(), values.end()}; }

Plan planAt(launchlab::experiment::Setup setup, uint64_t number) {
  const SweepSpace space(setup, {});
  setup.edits = space.commonEdits();
  for (const Edit& edit : pointEdits(setup, setup.experiment(), {}, space.axes(), space.valuesOf(number)))
    setup.edits.push_back(edit);
  return setup.plan(parseExperiment({"e.toml", withEdits(setup.file.text, setup.edits)}));
}

std::string complaintAboutSpace(const std::string& table) {
  return complaintOf([&] { std::ignore = SweepSpace(setupOf("[sweep]\n" + table), {}).allows(0); });
}

}  // namespace

TEST(SweepSpace, TakesListsRangesExpressionsAndDottedKeys) {
  const SweepSpace space(
      setupOf("[sweep]\nblock.x = { from = 32, to = 200, times = 2 }\n"
              "'grid.x' = ['device.sms', 'device.sms * 2', 132]\ntile = { from = 1, to = 8, step = 3 }\n"
              "shared = 64"),
      {});
  EXPECT_THAT(space.axes(),
              ElementsAre(SweepAxis{"block.x", integers({32, 64, 128})}, SweepAxis{"grid.x", integers({132, 264})},
                          SweepAxis{"tile", integers({1, 4, 7})}, SweepAxis{"shared", integers({64})}));
  EXPECT_EQ(space.combinations(), 18);
}

TEST(SweepSpace, APointSetsEveryKindOfAxisAndKeepsTheOtherFormulas) {
  const Plan plan = planAt(setupOf("[sweep]\nblock = 64\n'grid.y' = 3\nshared = 60000\nopt_in = true\ncarveout = 50\n"
                                   "UNROLL = 8\nn = 640\nmax_registers = 40"),
                           0);
  EXPECT_EQ(launchAsProgram(plan, 0),
            "#define UNROLL 8\n// Compile with --maxrregcount=40\n"
            "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);\n"
            "cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, 50);\n"
            "k<<<dim3(10, 3), 64, 60000>>>();");
}

TEST(SweepSpace, TheBlockIsThatOfWhicheverVariantThePointChooses) {
  const std::string variants =
      std::string(oneLaunch) + "when = 'version == 1'\n" + oneLaunch + "when = 'version == 2'\n";
  for (const int variant : {0, 1}) {
    const Plan plan = planAt(setupOf("[sweep]\nversion = [1, 2]\n'block.x' = [96]", variants), variant);
    EXPECT_EQ(plan.findLaunch(variant)->config().block[0], 96);
  }
}

TEST(SweepSpace, WhereSeesSweptValuesAndWhatFollowsFromThem) {
  const SweepSpace space(setupOf("[sweep]\nblock = [64, 128, 256]\nwhere = ['grid.x >= tile * 2']"), {});
  EXPECT_THAT((std::array{space.allows(0), space.allows(1), space.allows(2)}), ElementsAre(true, true, false));
}

TEST(SweepSpace, MistakesNameTheirPlaceAndDoNotStopARun) {
  EXPECT_THAT(complaintAboutSpace("tiles = [1]"),
              AllOf(HasSubstr("e.toml:4: sweep.tiles"), HasSubstr("Did you mean 'tile'?")));
  EXPECT_THAT(complaintAboutSpace("tile = []"), HasSubstr("e.toml:4: sweep.tile: the list is empty"));
  EXPECT_THAT(complaintAboutSpace("shared = [1.5]"), HasSubstr("must be an integer"));
  EXPECT_THAT(complaintAboutSpace("tile = [nan]"), HasSubstr("finite"));
  EXPECT_THAT(complaintAboutSpace("block = [[8, 8]]"), HasSubstr("block.x and block.y"));
  EXPECT_THAT(complaintAboutSpace("block = 1\n'block.x' = 2"), HasSubstr("swept twice"));
  EXPECT_THAT(complaintAboutSpace("tile = { from = 0, to = 9, times = 2 }"), HasSubstr("never gets from 0 to 9"));
  EXPECT_THAT(complaintAboutSpace("tile = { from = 1, to = 9000000000000 }"), HasSubstr("at most 100,000"));
  EXPECT_THAT(complaintAboutSpace("tile = 0\nwhere = 'n / tile'"), HasSubstr("e.toml:5: sweep.where"));
  EXPECT_EQ(setupOf("[sweep]\ntile = []").experiment().launches.size(), 1);
}

TEST(SweepSpace, WithNoTableItSweepsWholeWarps) {
  const SweepSpace space(setupOf(""), {});
  EXPECT_EQ(space.combinations(), 32);
  EXPECT_EQ(space.valuesOf(31), integers({1024}));
  EXPECT_THAT(space.commonEdits(), IsEmpty());
}

TEST(SweepSpace, WithNoTableItSweepsTheParameterThatSetsTheBlock) {
  const SweepSpace space(setupOf("", "[[launch]]\nkernel = 'k'\nblock = ['tile', 'tile']\ngrid = 1\n"), {});
  ASSERT_EQ(space.axes().size(), 1);
  EXPECT_EQ(space.axes()[0].name, "tile");
}

TEST(SweepSpace, WithNoTableAGridSizedForOneBlockFollowsTheOthers) {
  EXPECT_EQ(planAt(setupOf("", "[[launch]]\nkernel = 'k'\nblock = 256\ngrid = 16\n"), 2).launches[0].config().grid[0],
            43);
  // A block for each element, or a grid-stride loop, needs its grid as it is.
  for (const std::string grid : {"4096", "2"})
    EXPECT_THAT(SweepSpace(setupOf("", "[[launch]]\nkernel = 'k'\nblock = 1\ngrid = " + grid), {}).commonEdits(),
                IsEmpty());
}

TEST(SweepSpace, TypedValuesBecomeAxes) {
  const auto valuesOf = [](const char* typed) {
    launchlab::experiment::Setup setup = setupOf("[sweep] # old\nn = [1,\n 2]\n[sweep.block]\nx = [1]");
    setup.file.text = withEdits(setup.file.text, {{{}, "sweep", ""}, axisEdit("tile", typed)});
    const SweepSpace space(setup, {});
    return space.axes().size() == 1 ? space.axes()[0].values : std::vector<Scalar>{};
  };
  EXPECT_EQ(valuesOf(" 1, min(n, 7),0.5"), (std::vector<Scalar>{int64_t{1}, int64_t{7}, 0.5}));
  EXPECT_EQ(valuesOf("32..128:32"), integers({32, 64, 96, 128}));
  EXPECT_EQ(valuesOf("2..20*3"), integers({2, 6, 18}));
  EXPECT_EQ(valuesOf("3..5"), integers({3, 4, 5}));
  for (const char* bad : {"", "1,,2", "1..", "(1", "1]\nx = [2"})
    EXPECT_THAT(complaintOf([&] { axisEdit("tile", bad); }), HasSubstr("such as 32,64,96")) << bad;
}

RC_GTEST_PROP(SweepSpace, NumbersAndValuesMatchOneToOne, ()) {
  std::string table = "[sweep]\n";
  for (const char* name : {"tile", "shared", "UNROLL"})
    table += std::string(name) + " = { from = 1, to = " + std::to_string(*rc::gen::inRange(1, 40)) + " }\n";
  const SweepSpace space(setupOf(table), {});
  const uint64_t number = *rc::gen::inRange<uint64_t>(0, space.combinations());
  RC_ASSERT(space.numberOf(space.valuesOf(number)).value() == number);
}

}  // namespace launchlab::test
