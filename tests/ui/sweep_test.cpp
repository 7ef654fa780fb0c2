#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>

#include "tests/support/real_gpus.h"
#include "tests/ui/sweep_fixture.h"
#include "ui/views/sweep/sweep_table_model.h"

namespace launchlab::test {
using namespace engine;

TEST_F(Sweeping, OneClickSweepsBlockShapesAndPlotsThem) {
  ui.open(dataPath("toy/scale.toml"));
  ui.sweep();
  EXPECT_EQ(seriesNamed(plot().chart(), "Measured").x.size(), 32);
  EXPECT_EQ(plot().chart().x.title, "block.x (threads)");
  EXPECT_THAT(ui.text("Sweep summary"), AllOf(HasSubstr("Best: 4.98 µs"), HasSubstr("block.x = 1024")));
  EXPECT_THAT(ui.text("Sweep origin"),
              AllOf(HasSubstr("Measured on the Fake GPU (driver 13.0, NVRTC"), HasSubstr("n = 1000")));
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
}

TEST_F(Sweeping, APointThatFailsSaysWhyAndIsNeverTheBest) {
  openScale("[sweep]\n\"block.x\" = [64, 512, 2048]\nfactor = [1.0]\n", "4");
  ui.press(Qt::Key_F6);
  ui.settle();
  EXPECT_THAT(ui.text("Sweep summary"), HasSubstr("block.x = 512"));
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("3 points, of which 2 failed"));
  EXPECT_THAT(plot().describe(plot().positionOf(0, 0)).toStdString(), HasSubstr("Differing output"));
  ui.choose("Show the sweep as", "Curve");
  EXPECT_THAT(plot().describe(placeOf("Failed", 1)).toStdString(),
              AllOf(HasSubstr("Cannot launch"), HasSubstr("1,024")));
  EXPECT_THAT(chartAsCsv(plot().chart()).toStdString(), HasSubstr("\"Failed\",2048,,"));
  ui.choose("Show the sweep as", "Table");
  EXPECT_EQ(cell(0, 3), "best");
  EXPECT_EQ(cell(2, 2), "–");
  EXPECT_THAT(cell(2, 3), HasSubstr("Cannot launch"));
}

TEST_F(Sweeping, AClickLoadsAPointWithoutChangingTheSweepOrTheNext) {
  openScale("", "4");
  const std::string written = ui.bench().documents.current()->file().text;
  ui.sweep();
  const SweepResult first = shown();
  EXPECT_THAT(ui.text("Sweep warnings"), HasSubstr("The grid was made to follow the block"));
  click("Sweep plot", placeOf("Measured", 1));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<16, 64>>>"));
  click("Sweep plot", placeOf("Measured", 3));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<8, 128>>>"));
  EXPECT_THAT(seriesNamed(plot().chart(), "Loaded").x, ElementsAre(3));
  EXPECT_FALSE(ui.shows("Stale"));
  ui.sweep();
  EXPECT_EQ(shown().experimentText, first.experimentText);
  EXPECT_EQ(shown().axes, first.axes);
  for (int step = 0; step < 2; ++step) ui.press(Qt::Key_Z, Qt::ControlModifier);
  ui.settle();
  EXPECT_EQ(ui.bench().documents.current()->file().text, written);
  EXPECT_FALSE(ui.shows("Stale"));
}

TEST_F(Sweeping, ItIsStaleOnlyWhenSomethingThatWasNotSweptChanges) {
  openScale(fourBlocks);
  ui.sweep();
  ui.type("Block x", "96");
  ui.settle();
  EXPECT_FALSE(ui.shows("Stale"));
  ui.type("n", "500");
  ui.settle();
  EXPECT_THAT(ui.text("Stale"), HasSubstr("settings that were not swept"));
  click("Use the best");
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<1, 512>>>"));
  ui.sweep();
  EXPECT_FALSE(ui.shows("Stale"));
  folder.write("toy.cu", "// changed\n" + ui.bench().check.sources()->text);
  ui.bench().documents.reloadFromDisk();
  ui.settle();
  EXPECT_THAT(ui.text("Stale"), HasSubstr("the source has changed"));
}

TEST_F(Sweeping, UseTheBestAppliesItAndGivesItsCode) {
  openScale(fourBlocks);
  ui.sweep();
  click("Use the best");
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<2, 512>>>"));
  click("Copy the launch");
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("scale<<<2, 512>>>"));
}

TEST_F(Sweeping, TheHeatMapShowsTheBestOverTheOtherAxes) {
  openScale("[sweep]\n\"block.x\" = [64, 512]\nshared = [0, 16, 99999]\n\"grid.x\" = [1, 16]\n");
  ui.sweep();
  ui.choose("Sweep up", "shared");
  ASSERT_TRUE(plot().chart().map && plot().chart().map->scale);
  EXPECT_FALSE(plot().chart().map->hatched);
  EXPECT_THAT(plot().describe(plot().positionOf(0, 2)).toStdString(), HasSubstr("Cannot launch"));
  click("Sweep plot", plot().positionOf(0, 1));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<16, 64, 16>>>"));
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("1 ties with the best within noise"));
  ui.choose("Show the sweep as", "Occupancy");
  EXPECT_EQ(plot().chart().x.title, "Occupancy (%)");
  click("Sweep plot", placeOf("Best"));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<16, 512"));
}

TEST_F(Sweeping, TheTableSortsAndLoadsRows) {
  openScale(fourBlocks);
  ui.sweep();
  ui.choose("Show the sweep as", "Table");
  EXPECT_THAT((std::array{cell(0, 0), cell(1, 0), cell(2, 0), cell(3, 0)}), ElementsAre("512", "128", "64", "2048"));
  click("Sweep table", {20, table().horizontalHeader()->height() / 2});
  EXPECT_THAT((std::array{cell(0, 0), cell(1, 0), cell(2, 0), cell(3, 0)}), ElementsAre("64", "128", "512", "2048"));
  click("Sweep table", table().viewport()->mapToParent(table().visualRect(table().model()->index(1, 0)).center()));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<8, 128>>>"));
  ui.press(Qt::Key_Up);
  ui.press(Qt::Key_Return);
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<16, 64>>>"));
}

TEST(SweepTable, KeepsItsOrderAndSelectionWhileTheSweepGrows) {
  SweepTableModel model;
  const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
  QItemSelectionModel selection(&model);
  SweepResult sweep{.axes = {{"tile"}}};
  const auto grow = [&](int64_t tile, std::optional<double> time) {
    sweep.points.insert(sweep.points.begin(), {.values = {tile}, .microseconds = time});
    model.setLayers({{.number = 1, .result = std::make_shared<SweepResult>(sweep)}});
  };
  grow(1, 20);
  model.sort(1, Qt::DescendingOrder);
  selection.select(model.index(0, 0), QItemSelectionModel::Select | QItemSelectionModel::Rows);
  grow(2, std::nullopt);
  grow(3, 30);
  grow(4, 10);
  QStringList tiles;
  for (int row = 0; row < model.rowCount(); ++row) tiles << model.index(row, 0).data().toString();
  EXPECT_EQ(tiles.join(' ').toStdString(), "3 1 4 2");
  ASSERT_EQ(selection.selectedRows().size(), 1);
  EXPECT_EQ(selection.selectedRows()[0].row(), 1);

  const SweepRecord own{.number = 1, .result = std::make_shared<SweepResult>(sweep)};
  sweep.points = {{.values = {int64_t{4}}, .microseconds = 7}};
  sweep.origin.estimated = true;
  model.setLayers({own, {.number = 2, .result = std::make_shared<SweepResult>(sweep)}});
  EXPECT_EQ(model.index(2, 2).data().toString().toStdString(), "≈ 7.00 µs");
}

TEST_F(Sweeping, ItFillsInLiveKeepsTheZoomAndResumesAfterStop) {
  folder.write("one.txt", "1\n");
  ui.open(folder.toyExperiment(R"(
[params]
wait = 0
[buffers.out]
type = "int32"
shape = [1]
expect = "one.txt"
[[launch]]
kernel = "misbehave"
block = 1
grid = 1
args = ["out", 0, "wait"]
[sweep]
wait = [0, 60, 61, 62, 63, 64, 65, 66]
)"));
  const auto plotted = [&] { return ui.shows("Sweep plot") ? seriesNamed(plot().chart(), "Measured").x.size() : 0; };
  ui.click("Sweep");
  WindowDriver::waitUntil([&] { return plotted() > 0; });
  EXPECT_TRUE(ui.shows("Progress"));
  const int before = plot().positionOf(3, 0).x();
  ui.drag("Sweep plot", {200, 100}, {300, 100});
  WindowDriver::waitUntil([&, seen = plotted()] { return plotted() > seen; });
  EXPECT_NEAR(plot().positionOf(3, 0).x(), before + 100, 20);
  click("Stop");
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("Stopped after"));
  const SweepResult stopped = shown();
  ASSERT_GE(stopped.points.size(), 2);
  click("Resume");
  EXPECT_EQ(plotted(), 8);
  EXPECT_EQ(shown().date, stopped.date);
  EXPECT_FALSE(ui.shows("Resume"));
}

TEST_F(Sweeping, TheTimingViewFollowsWhicheverCameLast) {
  openScale(fourBlocks);
  ui.sweep();
  ui.run();
  EXPECT_TRUE(ui.shows("Time of every run"));
  click("Show the sweep");
  EXPECT_TRUE(ui.shows("Sweep plot"));
  const std::string path = ui.bench().documents.current()->file().path;
  ui.clickSample("Volume", "Fixed");
  ui.clickTab("Timing");
  click("Show the sweep");
  EXPECT_THAT(ui.text("Hint"), HasSubstr("Press Sweep"));
  ui.open(path);
  EXPECT_EQ(shown().points.size(), 4);
}

TEST_F(Sweeping, AMistakeInTheTableIsShownWithItsPlace) {
  openScale("[sweep]\nblok = [1]\n");
  ui.sweep();
  EXPECT_THAT(ui.text("Hint"), AllOf(HasSubstr("experiment.toml:"), HasSubstr("'blok'")));
  ui.run();
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("It ran on the GPU"));
}

class Estimating : public Sweeping {
 protected:
  Estimating() : Sweeping("no-gpu") {}
};

TEST_F(Estimating, ASweepIsLabelledAndDrawnAsAnEstimate) {
  openScale("[sweep]\n\"block.x\" = [64, 512]\nshared = [0, 16]\n");
  ui.sweep();
  EXPECT_THAT(ui.text("Sweep summary"), AllOf(HasSubstr("Estimated best"), HasSubstr("limited by")));
  EXPECT_THAT(ui.text("Sweep origin"), AllOf(HasSubstr("Estimated for the"), HasSubstr("at full size")));
  EXPECT_TRUE(plot().chart().map->hatched);
  ui.choose("Show the sweep as", "Curve");
  EXPECT_TRUE(plot().chart().y.title.startsWith("Estimated time"));
  EXPECT_EQ(seriesNamed(plot().chart(), "Estimated").style, Series::Style::Rings);
  EXPECT_EQ(seriesNamed(plot().chart(), "Trend").style, Series::Style::Dashed);
  ui.choose("Show the sweep as", "Table");
  EXPECT_TRUE(cell(0, 2).starts_with("≈"));
}

TEST_F(Sweeping, SimulatedRunsArePlottedApartFromMeasuredOnes) {
  openScale("");
  ui.run();
  ui.choose("Device", "H100");
  ui.clickTab("Limits");
  ui.type("Block x", "64");
  ui.run();
  EXPECT_TRUE(ui.shows("Correctness summary"));
  ui.clickTab("Timing");
  const Chart& chart = ui.find<Plot>("Time of every run")->chart();
  EXPECT_THAT(seriesNamed(chart, "Measured").x, ElementsAre(256));
  EXPECT_THAT(seriesNamed(chart, "Estimated").x, ElementsAre(64));
  EXPECT_THAT(ui.text("Timing summary"), AllOf(HasSubstr("Estimated"), Not(HasSubstr("best"))));
  EXPECT_THAT(ui.text("Basis of the estimate"), AllOf(HasSubstr("at full size"), HasSubstr("limited by")));
}

TEST(SamplesInTheWindow, ASweepFindsABestThatVerifiesOnAGpu) {
  SKIP_WITHOUT_GPU();
  WindowDriver ui;
  ui.clickSample("Volume", "Fixed");
  ui.sweep();
  EXPECT_THAT(ui.text("Sweep summary"), HasSubstr("Best: "));
  EXPECT_THAT(ui.text("Sweep origin"),
              AllOf(HasSubstr("24 points"), HasSubstr("Measured on"), Not(HasSubstr("failed"))));
  ui.click("Use the best");
  ui.run();
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("is right"));
}

}  // namespace launchlab::test
