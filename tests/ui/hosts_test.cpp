#include <QApplication>
#include <QComboBox>
#include <QSettings>
#include <QTest>

#include "tests/support/command.h"
#include "tests/support/matchers.h"
#include "tests/support/ssh_server.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

/// A laptop with neither a GPU nor a compiler, and a host named box that has both.
class HostsInTheWindow : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_SSHD();
    m_server.emplace();
    server().addHost("box");
    server().addHost("slow", "while read -r line; do :; done; exit");
    m_noCompiler.emplace("LAUNCHLAB_CUDA", m_folder.path());
  }

  [[nodiscard]] const SshServer& server() const { return *m_server; }
  /// With the compiler that the laptop lacks.
  void restartBox() {
    m_noCompiler.reset();
    server().addHost("box");
    m_noCompiler.emplace("LAUNCHLAB_CUDA", m_folder.path());
  }

  static void openDialog(const WindowDriver& ui) {
    if (ui.shows("GPU hosts")) return;
    QTest::keyClick(ui.widget("Device"), Qt::Key_End);
    WindowDriver::waitUntil([&] { return ui.widget("GPU hosts")->isActiveWindow(); });
  }

  static void typeHost(const WindowDriver& ui, const QString& name) {
    openDialog(ui);
    ui.click("Host name");
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), name);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
  }

  static std::string addHost(WindowDriver& ui, const QString& name) {
    typeHost(ui, name);
    WindowDriver::waitUntil([&] { return ui.shows("Remove " + name); });
    ui.settle();
    return ui.text("State of " + name);
  }

 private:
  FakeDriver m_laptop{"no-gpu"};
  TemporaryFolder m_folder;
  std::optional<SshServer> m_server;
  std::optional<ScopedVariable> m_noCompiler;
};

TEST_F(HostsInTheWindow, AnAddedHostCompilesAndRunsUntilItIsRemoved) {
  WindowDriver ui;
  ui.open(dataPath("toy/scale.toml"));
  EXPECT_THAT(ui.text("Status"), HasSubstr("NVRTC"));
  EXPECT_THAT(addHost(ui, "box"), HasSubstr("box:gpu0  Fake GPU"));
  EXPECT_EQ(ui.text("Device"), "Fake GPU, box:gpu0");
  EXPECT_THAT(ui.text("Status"), HasSubstr("Compute capability 9.0"));
  EXPECT_NE(ui.bench().check.program(), nullptr);
  ui.click("Close the hosts");
  ui.run();
  EXPECT_EQ(ui.bench().verdict.shown().origin, Origin::Gpu);
  EXPECT_EQ(ui.bench().verdict.shown().status, Status::Ok);

  openDialog(ui);
  ui.click("Remove box");
  EXPECT_FALSE(ui.bench().machine.device().detected());
  EXPECT_EQ(ui.find<QComboBox>("Device")->findText("box", Qt::MatchContains), -1);
}

TEST_F(HostsInTheWindow, ProblemsAreShownAndConnectingCanBeCancelled) {
  WindowDriver ui;
  ui.open(dataPath("toy/scale.toml"));
  const std::string card = ui.text("Device");
  typeHost(ui, "<b>box");
  EXPECT_THAT(ui.text("Host name's problem"), HasSubstr("'<b>box' is not a host"));
  EXPECT_THAT(addHost(ui, "stranger"), HasSubstr("ssh-copy-id stranger"));
  EXPECT_EQ(ui.text("Device"), card);

  typeHost(ui, "slow");
  WindowDriver::waitUntil([&] { return !server().workersOn("slow").empty(); });
  EXPECT_TRUE(ui.shows("Connecting to slow"));
  EXPECT_FALSE(ui.bench().isBusy());
  ui.click("Cancel slow");
  WindowDriver::waitUntil([&] { return ui.shows("Retry slow") && server().workersOn("slow").empty(); });
  EXPECT_THAT(ui.text("State of slow"), HasSubstr("cancelled"));
}

TEST_F(HostsInTheWindow, ALostConnectionKeepsEarlierRunsAndTheNextReconnects) {
  WindowDriver ui;
  ui.open(dataPath("toy/misbehave.toml"));
  addHost(ui, "box");
  ui.click("Close the hosts");
  ui.run();
  ui.bench().documents.edit(parameterEdits(*ui.bench().check.experiment(), "milliseconds", "60000"), "a long wait");
  ui.click("Run");
  WindowDriver::waitUntil([&] { return ui.text("Status").find("misbehave") != std::string::npos; });
  server().crash("box");
  ui.settle();
  EXPECT_THAT(ui.bench().verdict.shown().message, HasSubstr("The connection to box was lost"));
  EXPECT_EQ(ui.bench().runs.log().records().front().result.status, Status::Ok);

  restartBox();
  ui.bench().documents.history().undo();
  ui.run();
  EXPECT_EQ(ui.bench().verdict.shown().origin, Origin::Gpu);
  EXPECT_EQ(ui.bench().verdict.shown().status, Status::Ok);
}

TEST_F(HostsInTheWindow, ASweepThatReachesTheHostEndsTheComplaintThatItIsDown) {
  WindowDriver ui;
  ui.open(dataPath("toy/scale.toml"));
  addHost(ui, "box");
  ui.click("Close the hosts");
  server().crash("box");
  ui.run();
  ASSERT_EQ(ui.bench().verdict.shown().status, Status::Unsupported);
  restartBox();
  ui.click("Sweep");
  ui.settle();
  EXPECT_EQ(ui.bench().verdict.shown().status, Status::Ok) << ui.bench().verdict.shown().message;
}

TEST_F(HostsInTheWindow, HostsThatWorkedComeBackWithoutDelayingTheStart) {
  {
    WindowDriver ui(true);
    addHost(ui, "box");
    addHost(ui, "stranger");
  }
  QSettings stored("launchlab", "hosts");
  EXPECT_EQ(stored.value("names").toStringList(), QStringList{"box"});
  stored.setValue("names", QStringList{"slow", "box"});

  WindowDriver ui(true);
  WindowDriver::waitUntil([&] { return ui.text("Device") == "Fake GPU, box:gpu0"; });
  openDialog(ui);
  EXPECT_TRUE(ui.shows("Connecting to slow"));
  ui.click("Remove box");
  EXPECT_EQ(stored.value("names").toStringList(), QStringList{"slow"});
}

TEST_F(HostsInTheWindow, TheCommandLineNamesOne) {
  const TemporaryFolder folder;
  const auto openOn = [&](const char* host) {
    return askLaunchlab(
        {"open", dataPath("toy/scale.toml"), "--remote", host, "--run", "--screenshot", folder.path() / "w.png"});
  };
  EXPECT_EQ(openOn("box")["origin"], "gpu");
  EXPECT_THAT(openOn("stranger")["message"], HasSubstr("accepted none of your keys"));
}

}  // namespace launchlab::test
