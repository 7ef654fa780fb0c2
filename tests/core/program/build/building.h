#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/build/builder.h"
#include "core/program/build/toolchain.h"
#include "core/program/confine/confined_run.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

/// Builds with the real nvcc, into a cache of its own.
class Building : public testing::Test {
 protected:
  void SetUp() override {
    try {
      program::toolchainFor(cuda::defaultCard());
    } catch (const UnsupportedError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static program::BuiltProgram build(const program::ProgramSources& sources) {
    return program::buildProgram(sources, cuda::defaultCard(), program::confinementProblem().has_value(), {});
  }

  /// For a program that needs no device.
  static std::string printedBy(const program::BuiltProgram& built) {
    if (!built.failure.empty()) return built.log;
    const program::Ending ending = program::runConfined(
        {.words = {built.executable, "word"}, .workingFolder = built.executable.parent_path(), .trusted = true}, {});
    return ending.output + ending.errorOutput;
  }

  /// Its canonical name.
  std::string write(const std::string& name, std::string_view text) const {
    return canonicalName(folder.write(name, text));
  }

  TemporaryFolder folder;
  TemporaryFolder cacheFolder;
  ScopedVariable cache{"XDG_CACHE_HOME", cacheFolder.path()};
};

}  // namespace launchlab::test
