#include <gtest/gtest.h>

#include <QApplication>

#include "tests/support/window_driver.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  launchlab::test::startApplication();
  const std::unique_ptr<QCoreApplication> application(QCoreApplication::instance());
  return RUN_ALL_TESTS();
}
