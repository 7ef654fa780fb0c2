#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>

#include "core/cuda/device/catalogue.h"
#include "core/cuda/launch/rules.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/views/grid/grid_scene.h"
#include "ui/views/host/host_pictures.h"
#include "ui/widgets/drawing_pane.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace report;
namespace {

constexpr const char* gridPicture = "Picture of the grid";
constexpr const char* hostPicture = "Picture of the host's steps";

/// What is wrong with its layout; empty when nothing is.
std::string flawOf(const Drawing& drawing) {
  const auto isInside = [&](const QRectF& area) {
    return area.left() >= -1 && area.top() >= -1 && area.right() <= drawing.room().width() + 1 && area.bottom() < 5000;
  };
  if (drawing.boxes().size() > 2000) return "too many boxes to draw quickly";
  for (const Drawing::Box& box : drawing.boxes())
    if (!isInside(box.area)) return "a box is clipped";
  for (const Drawing::Words& words : drawing.words()) {
    if (!isInside(words.area)) return "clipped: " + words.text.toStdString();
    for (const Drawing::Words& other : drawing.words())
      if (&other != &words && words.area.adjusted(1, 1, -1, -1).intersects(other.area))
        return (words.text + " lies on " + other.text).toStdString();
  }
  return {};
}

/// Whether something in the error colour ends at a limit's line.
bool showsALimitPassed(const Drawing& drawing) {
  for (const Drawing::Stroke& stroke : drawing.strokes())
    for (const Drawing::Box& box : drawing.boxes())
      if (stroke.pen.color() == colors().text && box.brush.color() == colors().bad &&
          box.area.adjusted(-2, -2, 2, 2).contains(stroke.line.center()))
        return true;
  return false;
}

uint64_t anySize() {
  return *rc::gen::element<uint64_t>(0, 1, 1, 1, 1, 2, 7, 16, 33, 256, 1000, 1025, 65536, 1'000'000, 1ULL << 31,
                                     INT64_MAX);
}

Drawing anyBlank() {
  QFont font = QApplication::font();
  font.setPointSizeF(*rc::gen::element(8.0, 9.5, 14.0, 20.0));
  return Drawing(font, {*rc::gen::element(420.0, 680.0, 1500.0), 410});
}

}  // namespace

class Pictures : public testing::Test {
 protected:
  [[nodiscard]] const Drawing& drawingOf(const char* name) const {
    return static_cast<DrawingPane*>(ui.widget(name))->drawing();
  }
  std::string wordsOf(const char* name) {
    ui.settle();
    return ui.widget(name)->accessibleDescription().toStdString();
  }

  FakeDriver driver{"no-gpu"};
  WindowDriver ui;
  TemporaryFolder folder;
};

TEST_F(Pictures, EachBrokenLimitIsALineWithItsNumbers) {
  for (const auto& [name, words] : std::map<std::string, std::string>{
           {"block-over-launch-bounds", "512 threads; the kernel's __launch_bounds__ allow 256"},
           {"block-z-over-64", "block.z is 96; its limit is 64"},
           {"cooperative-grid-not-resident", "All 1,172 cooperative blocks must be resident"},
           {"grid-divides-to-zero", "grid.y = height / block.y is 0"},
           {"large-shared-without-opt-in", "65,536 bytes of shared memory; the limit is 49,152"},
           {"per-thread-counters-overflow-shared", "262,144 bytes of shared memory; the card's limit is 232,448"},
           {"rows-on-grid-y", "grid.y is 65,536; its limit is 65,535"},
           {"too-many-registers-for-1024-threads", "registers run out at"},
           {"whole-matrix-in-one-block", "40 × 36 = 1,440 threads; a block's limit is 1,024"}}) {
    ui.open(dataPath("cases/faults/" + name + "/broken.toml"));
    EXPECT_THAT(wordsOf(gridPicture), HasSubstr(words));
    EXPECT_TRUE(showsALimitPassed(drawingOf(gridPicture))) << name;
    EXPECT_EQ(flawOf(drawingOf(gridPicture)), "") << name;
  }
}

TEST_F(Pictures, TheGridFollowsTheControlsAndTheChoosers) {
  ui.clickSample("Viterbi", "As reported");
  EXPECT_EQ(ui.text("Assumed mapping"), "a block for each element");
  ui.type("sequences", "6");
  ui.type("length", "160");
  ui.type("Block y", "1");
  ui.type("Block x", "40");
  ui.type("Grid x", "4");
  EXPECT_THAT(wordsOf(gridPicture), AllOf(HasSubstr("24 idle lanes"), HasSubstr("2 elements not covered")));
  EXPECT_FALSE(showsALimitPassed(drawingOf(gridPicture)));
  ui.choose("Buffer under the grid", "residues");
  ui.settle();
  ui.choose("Assumed mapping", "a thread for each element");
  EXPECT_THAT(wordsOf(gridPicture), HasSubstr("800 elements not covered"));
}

TEST_F(Pictures, SharedMemoryIsSplitIntoNamedPartsThatHoverExplains) {
  folder.write("k.cu",
               "__global__ void k(float* out) {\n  __shared__ float tile[1024];\n  tile[threadIdx.x] = 1;\n"
               "  __syncthreads();\n  *out = tile[blockIdx.x];\n}\n");
  ui.open(folder.write("e.toml",
                       "format = 1\nsource = 'k.cu'\n[buffers.out]\ntype = 'float32'\nshape = [1]\n[[launch]]\n"
                       "kernel = 'k'\nblock = 32\ngrid = 1\nshared = '4 * block.x + 10'\nargs = ['out']\n"));
  ui.clickTab("Grid");
  EXPECT_THAT(wordsOf(gridPicture),
              HasSubstr("tile: 4,096\n4 * block.x: 128\nconstant: 10\nsystem reserve: 1,024\nrounding: 118"));
  for (const Drawing::Words& words : drawingOf(gridPicture).words()) {
    if (words.text != "tile") continue;
    QHelpEvent hover(QEvent::ToolTip, words.area.center().toPoint(), {});
    QApplication::sendEvent(static_cast<DrawingPane*>(ui.widget(gridPicture))->viewport(), &hover);
  }
  EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("tile: 4,096 bytes. Static"));
  QToolTip::hideText();
}

TEST_F(Pictures, TheHostViewStartsOnTheBufferAtFault) {
  ui.clickSample("Volume", "As reported");
  EXPECT_THAT(wordsOf(hostPicture), AllOf(HasSubstr("The program dies here"), HasSubstr("the stack ends at 8 MiB")));
  EXPECT_TRUE(showsALimitPassed(drawingOf(hostPicture)));
  ui.choose("Buffer to scale", "smoothed");
  EXPECT_THAT(wordsOf(hostPicture), HasSubstr("'smoothed' is only downloaded"));
  ui.clickSample("Similarity", "As reported");
  EXPECT_THAT(wordsOf(hostPicture), AllOf(HasSubstr("CUDA reports it here"), HasSubstr("d_query[ ]")));
}

TEST_F(Pictures, BothAreCoveredWhileTheDiagnosisIsHidden) {
  ui.clickSample("Viterbi", "As reported");
  ui.bench().verdict.hideDiagnosis(true);
  ui.clickTab("Grid");
  EXPECT_FALSE(ui.shows(gridPicture));
  ui.clickTab("Host");
  EXPECT_FALSE(ui.shows(hostPicture));
}

RC_GTEST_PROP(Drawings, AnyLaunchIsDrawnWithinItsRoom, ()) {
  GridScene scene{*rc::gen::elementOf(catalogueCards()),
                  {{anySize(), anySize(), anySize()}, {anySize(), anySize(), anySize()}, anySize()},
                  {.registers = *rc::gen::element<uint64_t>(0, 32, 255)}};
  if (*rc::gen::arbitrary<bool>()) scene.config.block = {anySize(), 1, 1};
  if (*rc::gen::arbitrary<bool>()) scene.config.grid = {anySize(), 1, 1};
  scene.config.cooperative = *rc::gen::arbitrary<bool>();
  scene.broken = brokenRules(scene.launch());
  scene.coverage = likeliestCoverage({.name = "a", .shape = {anySize(), anySize()}}, scene.config);
  scene.shared =
      sharedPartsOf(scene.launch(), {}, {{SharedPart::Kind::Dynamic, std::string(200, 'n'), scene.config.shared}});
  Drawing drawing = anyBlank();
  drawGridScene(drawing, scene);
  RC_ASSERT(flawOf(drawing) == std::string());
}

RC_GTEST_PROP(Drawings, AnyCopyIsDrawnWithinItsRoom, (bool wrongPointer)) {
  Drawing drawing = anyBlank();
  drawCopy(drawing, {.name = std::string(80, 'b'),
                     .shape = {anySize()},
                     .host = *rc::gen::element(HostMemory::Heap, HostMemory::Stack),
                     .hostBytes = anySize(),
                     .copyBytes = anySize(),
                     .hostArrayAsPointer = wrongPointer});
  RC_ASSERT(flawOf(drawing) == std::string());
}

RC_GTEST_PROP(Drawings, AnyNumberOfLaunchesFitsTheStrip, (uint8_t others, uint8_t failing)) {
  Plan plan;
  for (int index = 0; index <= others; ++index)
    plan.launches.push_back({.index = index, .kernel = std::string(1 + (index * 7 % 50), 'k'), .steps = {{}}});
  const Finding finding{.kind = findingKindNamed(*rc::gen::element<std::string>("grid-dim", "assert", "mismatch")),
                        .cudaError = "cudaErrorIllegalAddress",
                        .launch = failing % (others + 1)};
  Drawing drawing = anyBlank();
  drawStrip(drawing, hostStepsOf(plan, {.origin = Origin::Gpu, .findings = {finding}}, &finding));
  RC_ASSERT(flawOf(drawing) == std::string());
  RC_ASSERT(drawing.description().contains("The mistake is here"));
}

}  // namespace launchlab::test
