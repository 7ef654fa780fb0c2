#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/program/build/builder.h"
#include "core/program/build/toolchain.h"
#include "core/program/confine/confined_run.h"
#include "core/program/simulated/simulation.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

/// Runs scenarios of a program in tests/data/programs on the stand-in runtime, confined where that can be done.
class Simulating : public testing::Test {
 protected:
  void SetUp() override {
    try {
      program::toolchainFor(card);
    } catch (const UnsupportedError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  void run(const std::string& file, const std::vector<std::string>& arguments) {
    source = canonicalName(dataPath("programs/" + file));
    const program::BuiltProgram built = program::buildProgram({{source}}, card, true, {});
    ASSERT_EQ(built.failure, "");
    std::filesystem::remove_all(recordFolder());
    simulation.emplace(
        program::SimulationSettings{.device = card, .budgetSeconds = budgetSeconds, .userFiles = built.userFiles},
        recordFolder());
    program::ConfinedCommand command{.words = {built.executable},
                                     .variables = simulation->environment(),
                                     .workingFolder = folder.path(),
                                     .readable = program::Simulation::runtimeFiles(),
                                     .writable = {folder.path()},
                                     .trusted = program::confinementProblem().has_value(),
                                     .limits = {.seconds = 200}};
    command.words.insert(command.words.end(), arguments.begin(), arguments.end());
    command.readable.insert(command.readable.end(), {built.executable, source});
    ending = program::runConfined(command, {});
    record = simulation->read();
  }

  [[nodiscard]] std::filesystem::path recordFolder() const { return folder.path() / "the record"; }

  /// The messages of the errors and warnings.
  [[nodiscard]] std::string complaints() const {
    std::string all;
    for (const Finding& finding : record.observed.findings)
      if (finding.severity != Severity::Advice) all += finding.message + "\n";
    return all;
  }

  [[nodiscard]] const Finding& findingOf(FindingKind kind) const {
    const Findings& findings = record.observed.findings;
    return findings.at(std::ranges::find(findings, kind, &Finding::kind) - findings.begin());
  }

  /// The first that has this text.
  [[nodiscard]] int lineWith(const std::string& part) const {
    const std::string text = readFile(source);
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(part)), '\n'));
  }

  const cuda::Device card = cuda::findDevice("H100 SXM 80GB", {});
  double budgetSeconds = 0;
  TemporaryFolder folder;
  std::string source;
  std::optional<program::Simulation> simulation;
  program::Ending ending;
  program::DeviceRecord record;
};

}  // namespace launchlab::test
