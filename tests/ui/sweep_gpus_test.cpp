#include <unistd.h>

#include <QCheckBox>
#include <QScrollBar>
#include <csignal>

#include "core/engine/sweep/summary.h"
#include "tests/support/gpu_workers.h"
#include "tests/ui/sweep_fixture.h"

namespace launchlab::test {
using namespace engine;

class SweepingOverGpus : public Sweeping {
 protected:
  SweepingOverGpus() : Sweeping("several") {}

  void openDawdling(const std::string& waits) {
    ui.open(folder.toyExperiment(
        "[params]\nindex = 0\nwait = 0\n[buffers.out]\ntype = 'int32'\nshape = 64\n[[launch]]\nkernel = 'misbehave'\n"
        "block = 1\ngrid = 1\nargs = ['out', 'index', 'wait']\n[sweep]\nwait = " +
        waits + "\nindex = { from = 0, to = 29, step = 1 }"));
  }

  void openSettings() {
    ui.press(Qt::Key_F6, Qt::ShiftModifier);
    WindowDriver::waitUntil([&] { return ui.widget("Conditions")->isActiveWindow(); });
  }

  void startOnAllGpus() {
    openSettings();
    EXPECT_EQ(ui.find<QCheckBox>("Use all GPUs")->text(), "Use all 3 GPUs of this model");
    ui.click("Use all GPUs", {8, ui.widget("Use all GPUs")->height() / 2});
    ui.click("Apply and sweep");
    ui.window().activateWindow();
    WindowDriver::waitUntil([&] {
      const SweepRecord* record = ui.bench().sweeper.shown();
      return ui.window().isActiveWindow() && record != nullptr && !record->result->points.empty();
    });
  }
};

TEST_F(SweepingOverGpus, TheTableNamesEachPointsGpuAndALostWorkerIsANotice) {
  openDawdling("[10]");
  startOnAllGpus();
  for (const int worker : gpuWorkersOf(getpid())) kill(worker, SIGKILL);
  ui.settle();
  EXPECT_EQ(shown().state, SweepState::Finished);
  EXPECT_THAT(failuresOf(shown()), testing::IsEmpty());
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("30 points from "));
  EXPECT_THAT(ui.text("Sweep warnings"), HasSubstr("was lost, and was started again."));
  ui.choose("Show the sweep as", "Table");
  ui.settle();
  const int last = table().model()->columnCount() - 1;
  EXPECT_EQ(table().model()->headerData(last, Qt::Horizontal).toString(), "GPU");
  EXPECT_EQ(cell(0, last), shown().points.at(shown().best.value()).gpu);
  EXPECT_FALSE(table().horizontalScrollBar()->isVisible());
  EXPECT_GE(table().columnWidth(last), static_cast<QAbstractItemView&>(table()).sizeHintForColumn(last));
}

TEST_F(SweepingOverGpus, ProgressCountsTheGpusAndStopEndsThemAll) {
  openDawdling("[0, 600000]");
  startOnAllGpus();
  WindowDriver::waitUntil([&] { return ui.text("Status") == "Timing point 31 of 60 on 3 GPUs…"; });
  click("Stop");
  EXPECT_EQ(shown().state, SweepState::Stopped);
  EXPECT_EQ(shown().points.size(), 30);
  EXPECT_THAT(gpuWorkersOf(getpid()), testing::SizeIs(testing::Le(1)));  // the one that looked for GPUs may remain
}

TEST_F(SweepingOverGpus, OneGpuIsTheDefaultAndALoneModelHasNoChoice) {
  openScale(fourBlocks);
  ui.sweep();
  EXPECT_THAT(gpusOf(shown()), testing::IsEmpty());
  ui.choose("Device", "Other GPU");
  ui.settle();
  openSettings();
  EXPECT_FALSE(ui.shows("Use all GPUs"));
}

}  // namespace launchlab::test
