#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "app/commands/commands.h"
#include "app/output.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/report/explanation_report.h"

namespace launchlab {
namespace {

/// The words themselves, the file that they name, or standard input.
std::string textFrom(const std::vector<std::string>& words) {
  if (words.empty() || words == std::vector<std::string>{"-"}) return readStandardInput();
  std::error_code ignored;
  return words.size() == 1 && std::filesystem::exists(words[0], ignored) &&
                 !std::filesystem::is_directory(words[0], ignored)
             ? readFile(words[0], textLimit)
             : joined(words, " ");
}

experiment::GivenValues givenValues(const std::vector<std::string>& assignments) {
  experiment::GivenValues given;
  for (const std::string& assignment : assignments) {
    const auto [name, value] = nameAndValue("--set", assignment);
    given[name] = engine::parseGivenValue("--set " + name, value);
  }
  return given;
}

}  // namespace

std::string readStandardInput() {
  if (isatty(STDIN_FILENO) != 0) printRemark("Paste the text, and then press Ctrl+D on a line of its own.\n");
  // A little more than can be explained, so that an endless pipe gets that complaint.
  std::string text(2 << 20, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stdin));
  return text;
}

int explainCommand(const Arguments& arguments) {
  const experiment::GivenValues given = givenValues(arguments.parameters);
  const std::string text = textFrom(arguments.paste.words);
  engine::Worker worker;
  const cuda::Environment environment = engine::detectEnvironment(worker, true);
  const engine::Explanation found = engine::explain(
      text, {.device = engine::chooseDevice(environment.driver, engine::RunOn::Auto, arguments.device, {}),
             .deviceIsChosen = !arguments.device.empty(),
             .runtime = runtimeFrom(arguments, environment),
             .runtimeIsChosen = arguments.runtime != 0,
             .given = given});
  if (found.isEmpty())
    throw InputError(fmt::format("Nothing in the text was recognised. Give {}.", engine::whatCanBePasted));
  printOutput(arguments.json ? report::explanationAsJson(found) : report::explanationAsText(found));
  return engine::exitCodeOf(report::statusOf(found));
}

}  // namespace launchlab
