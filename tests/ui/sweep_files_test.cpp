#include <QApplication>
#include <QMessageBox>
#include <QTimer>

#include "core/base/files.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/experiment/sample_index.h"
#include "tests/support/command.h"
#include "tests/ui/sweep_fixture.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

class SweepFiles : public Sweeping {
 protected:
  void saveAs(const std::string& name, const QString& filter = {}) {
    WindowDriver::answerFileDialog(folder.path() / name, [&] { ui.click("Save…"); }, filter);
  }

  /// A finished sweep of the toy, changed by `change`, saved under `name`.
  std::string savedSweep(const std::string& name, const std::function<void(SweepResult&)>& change) {
    openScale(fourBlocks);
    ui.sweep();
    SweepResult sweep = shown();
    change(sweep);
    writeFileAtomically(folder.path() / name, sweepFileContents(sweep, folder.path() / name));
    return folder.path() / name;
  }
};

TEST_F(SweepFiles, ItSavesAndExportsByTheEndingOrTheChosenKind) {
  openScale(fourBlocks);
  ui.sweep();
  saveAs("a");
  saveAs("a.csv");
  saveAs("b.json", "T4");
  EXPECT_EQ(loadSweep(folder.path() / "a.json").points.size(), 4);
  EXPECT_TRUE(readFile(folder.path() / "a.csv").starts_with("block.x,"));
  EXPECT_THAT(readFile(folder.path() / "b.t4.json"), HasSubstr("schema_version"));
}

TEST_F(SweepFiles, AnUnfinishedOneReopensWithItsExperimentAndResumes) {
  const std::string file = savedSweep("half.json", [](SweepResult& sweep) {
    sweep.points.resize(1);
    sweep.points[0].registers = 77;
    sweep.best = 0;
    sweep.state = SweepState::Stopped;
  });
  ui.clickSample("Volume", "Fixed");
  WindowDriver::answerFileDialog(file, [&] { ui.press(Qt::Key_O, Qt::ControlModifier); });
  ui.settle();
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("scale\n<<<4, 256>>>"));
  EXPECT_FALSE(ui.shows("Stale"));
  click("Resume");
  EXPECT_THAT(ui.text("Sweep summary"), HasSubstr("block.x = 512"));
  EXPECT_EQ(shown().points.at(0).registers, 77) << "It was tried again";
}

TEST_F(SweepFiles, OneOfAnotherCardSaysWhyItCannotResume) {
  ui.open(savedSweep("other.json", [](SweepResult& sweep) {
    sweep.origin.device = "<b>Other</b>";
    sweep.state = SweepState::Stopped;
  }));
  click("Resume");
  EXPECT_THAT(ui.text("Sweep warnings"), HasSubstr("it was measured on the <b>Other</b>"));
  EXPECT_EQ(shown().points.size(), 4);
}

TEST_F(SweepFiles, OneWhoseExperimentIsMissingIsShownButLoadsNothing) {
  const std::string file = savedSweep("lost.json", [](SweepResult& sweep) { sweep.experiment = "gone/away.toml"; });
  ui.open(file);
  EXPECT_THAT(ui.text("Sweep warnings"), HasSubstr("gone/away.toml was not found"));
  click("Sweep plot", placeOf("Best"));
  click("Use the best");
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
  EXPECT_THAT(ui.text("Best launch as code"), HasSubstr("scale<<<2, 512>>>"));
  EXPECT_EQ(runLaunchlab({"open", file, "--screenshot", folder.path() / "a.png"}).exitCode, 0);
}

TEST_F(SweepFiles, OneBesideTheExperimentIsLaidOverInOneClick) {
  savedSweep("experiment.h100.json", [](SweepResult& sweep) {
    sweep.origin.device = "H100";
    sweep.origin.sourceHash = "another";
    sweep.parameters["n"] = int64_t{5};
    for (SweepPoint& point : sweep.points)
      if (point.microseconds) *point.microseconds *= 3;
  });
  ui.sweep();
  click("Compare with h100");
  EXPECT_THAT(ui.text("Sweep origin"),
              AllOf(HasSubstr("Measured on the H100"), HasSubstr("Its source and size differ: n = 5 against 1000")));
  const auto times = [&](const QString& prefix) { return seriesNamed(plot().chart(), prefix + "Measured").y; };
  EXPECT_NEAR(times("h100: ")[0], 3 * times("")[0], 0.01);
  click("Relative");
  EXPECT_NEAR(times("h100: ")[0], times("")[0], 0.01);
  click("Compare with h100");
  click("Compare with Sweep 1");
  EXPECT_THAT(ui.text("Sweep origin"), AllOf(HasSubstr("Same source and size"), Not(HasSubstr("H100"))));
}

TEST_F(SweepFiles, EachSampleOffersItsH100SweepWhichStillApplies) {
  for (const Sample& sample : builtInSamples()) {
    ui.clickSample(QString::fromStdString(sample.title), "Fixed");
    ui.clickTab("Timing");
    click("Show the sweep");
    click("Compare with h100");
    click("Use the best");
    EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("H100")) << sample.name;
    EXPECT_TRUE(ui.bench().sweeper.loadedPoint()) << sample.name;
    EXPECT_FALSE(ui.shows("Stale")) << sample.name;
    EXPECT_EQ(ui.window().size(), QSize(1280, 720)) << sample.name;
  }
}

TEST_F(SweepFiles, ABrokenOneIsRefusedByName) {
  const std::string file = folder.write("broken.json", "{\"format\": ");
  std::string complaint;
  QTimer reader;
  QObject::connect(&reader, &QTimer::timeout, [&] {
    auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (box == nullptr) return;
    complaint = box->text().toStdString();
    ui.press(Qt::Key_Escape);
  });
  reader.start(1);
  ui.open(file);
  EXPECT_THAT(complaint, HasSubstr("broken.json"));
  EXPECT_EQ(runLaunchlab({"open", file, "--screenshot", folder.path() / "a.png"}).exitCode, 2);
}

TEST_F(SweepFiles, OpenWithSweepFinishesItBeforeTheScreenshot) {
  const auto picture = [&](const std::string& name, std::vector<std::string> words) {
    words.insert(words.end(), {"--screenshot", folder.path() / name});
    EXPECT_EQ(runLaunchlab(words).exitCode, 0);
    return QImage(QString::fromStdString(folder.path() / name));
  };
  const auto hasBestCell = [](const QImage& image) {
    int yellow = 0;
    for (int y = 0; y < image.height(); y += 4)
      for (int x = 0; x < image.width(); x += 4) yellow += image.pixelColor(x, y) == QColor(0xF6E95A) ? 1 : 0;
    return yellow > 100;
  };
  const std::string path = openScale(fourBlocks + "shared = [0, 16]\n");
  EXPECT_FALSE(hasBestCell(picture("a.png", {"open", path})));
  EXPECT_TRUE(hasBestCell(picture("b.png", {"open", path, "--run", "--sweep"})));
  EXPECT_EQ(
      runLaunchlab({"open", openScale("[sweep]\nblok = [1]\n"), "--sweep", "--screenshot", folder.path() / "c.png"})
          .exitCode,
      2);
}

}  // namespace launchlab::test
