#pragma once

#include "core/base/files.h"
#include "core/program/confine/confined_run.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

class ConfinedTest : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto problem = program::confinementProblem()) GTEST_SKIP() << *problem;
  }

  static std::vector<std::string> doing(const std::string& action, const std::string& target = "") {
    return {resourceDirectory() / "confined_program", action, target};
  }

  static std::vector<std::string> shell(const std::string& script) { return {"sh", "-c", script}; }
};

}  // namespace launchlab::test
