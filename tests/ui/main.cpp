#include <gtest/gtest.h>

#include <QApplication>
#include <QSettings>

#include "tests/support/window_driver.h"

namespace {

/// Where many tests share a process, none finds the window where another left it.
class SettingsEraser : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    for (const char* name : {"hosts", "window"}) QSettings("launchlab", name).clear();
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new SettingsEraser);
  launchlab::test::startApplication();
  const std::unique_ptr<QCoreApplication> application(QCoreApplication::instance());
  return RUN_ALL_TESTS();
}
