#include <malloc.h>
#include <unistd.h>
#include <QCoreApplication>
#include <QEvent>

#include <QElapsedTimer>
#include <csignal>
#include <fstream>
#include <random>

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
using namespace engine;
namespace {

/// Ended ones that were never waited for count too.
std::vector<int> childProcesses() {
  std::vector<int> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    int parent = 0;
    const size_t nameEnd = stat.rfind(')');
    if (nameEnd != std::string::npos && std::sscanf(stat.c_str() + nameEnd, ") %*c %d", &parent) == 1 &&
        parent == getpid())
      children.push_back(std::stoi(stat));
  }
  return children;
}

struct Holdings {
  int64_t heapBytes = static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  ptrdiff_t files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
};

class Soak : public testing::Test {
 protected:
  enum class Mishap : uint8_t { None, Fault, Stop, Kill };

  /// Returns the status that the run ended with.
  Status runWith(WindowDriver& ui, Mishap mishap) {
    const bool isCutShort = mishap == Mishap::Stop || mishap == Mishap::Kill;
    ui.type("index", mishap == Mishap::Fault ? "9000000000" : "0");
    ui.type("milliseconds", isCutShort ? "20" : "0");
    ui.settle();
    ui.click("Run");
    if (isCutShort) {
      QElapsedTimer watch;
      watch.start();
      const int64_t delay = m_random() % 30;
      WindowDriver::waitUntil([&] { return watch.elapsed() >= delay; });
      if (mishap == Mishap::Stop) ui.press(Qt::Key_Escape);
      for (const int child : mishap == Mishap::Kill ? childProcesses() : std::vector<int>()) kill(child, SIGKILL);
    }
    WindowDriver::waitUntil([&] { return !ui.bench().isBusy(); });
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    return ui.bench().verdict.whole().status;
  }

  std::mt19937 m_random{1};
};

TEST_F(Soak, AThousandRunsWithStopsFaultsAndKilledWorkersLeaveNothingBehind) {
  const FakeDriver driver;
  {
    WindowDriver ui;
    ui.open(dataPath("toy/misbehave.toml"));
    const QUndoStack& history = ui.bench().documents.current()->history();
    for (int edit = 1; history.count() < history.undoLimit(); ++edit)
      ui.type(edit % 2 == 0 ? "index" : "milliseconds", QString::number(edit));
    std::map<Status, int> endings;
    std::optional<Holdings> settled;
    for (int run = 0; run < 1000; ++run) {
      if (run % 50 == 0) ui.choose("Device", run % 100 == 0 ? "detected" : "T4");
      if (run % 100 == 0) RecordProperty("heap_at_" + std::to_string(run), static_cast<int>(Holdings().heapBytes));
      // By now the list of runs is full too.
      if (run == 600) settled.emplace();
      const auto mishap = static_cast<Mishap>(m_random() % 4);
      const Status status = runWith(ui, mishap);
      ++endings[status];
      if (mishap == Mishap::None || mishap == Mishap::Fault) {
        ASSERT_EQ(status, mishap == Mishap::None ? Status::Ok : Status::Fault)
            << run << ui.bench().verdict.whole().message;
      }
      ASSERT_LE(childProcesses().size(), 4U) << "one each to compile, run, check and replay";
    }
    ui.choose("Device", "detected");
    const Holdings last;
    RecordProperty("heap_growth_bytes", static_cast<int>(last.heapBytes - settled->heapBytes));
    EXPECT_LT(last.heapBytes - settled->heapBytes, 256 << 10);
    EXPECT_LE(last.files, settled->files + 4);
    EXPECT_GT(endings[Status::Stopped], 0);
    EXPECT_GT(endings[Status::Unsupported], 0) << "no worker was killed in the middle of a run";
  }
  EXPECT_THAT(childProcesses(), IsEmpty());
}

}  // namespace
}  // namespace launchlab::test
