#include <fmt/core.h>

#include "app/commands/commands.h"
#include "app/output.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/hosts.h"
#include "core/engine/worker/worker.h"
#include "core/experiment/fragment/pasted_text.h"
#include "core/report/explanation_report.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {
namespace {

int removeCard(const std::string& name, bool asJson) {
  const std::string removed = cuda::removeOwnCard(name);
  printOutput(asJson ? report::cardChangesAsJson({}, {}, removed) : fmt::format("Removed {}.\n", removed));
  return 0;
}

int addCards(const std::string& file, bool asJson) {
  const experiment::DeviceQuery query =
      experiment::readDeviceQuery(experiment::tidied(file == "-" ? readStandardInput() : readFile(file, textLimit)));
  if (query.cards.empty())
    throw InputError(fmt::format(
        "{}: {}", file == "-" ? "standard input" : file,
        query.problems.empty() ? "no output of deviceQuery was found in it." : joined(query.problems, " ")));
  std::string text;
  for (const cuda::OwnCard& card : query.cards) {
    const std::string path = cuda::saveOwnCard(card);
    text += fmt::format("Saved {} in {}. Choose it with --device.\n{}.\n{}\n", card.name, path,
                        report::describeCard(card.device()), joined(card.notes(), "\n"));
  }
  for (const std::string& problem : query.problems) text += problem + "\n";
  printOutput(asJson ? report::cardChangesAsJson(query.cards, query.problems, {}) : text);
  return 0;
}

}  // namespace

int devicesCommand(const Arguments& arguments) {
  if (arguments.paste.cardToRemove) return removeCard(*arguments.paste.cardToRemove, arguments.json);
  if (arguments.paste.cardsToAdd) return addCards(*arguments.paste.cardsToAdd, arguments.json);
  engine::Worker worker;
  cuda::Environment environment = engine::detectEnvironment(worker, false);
  engine::addHosts(environment, arguments.remotes, {});
  printOutput(arguments.json ? report::devicesAsJson(environment) : report::devicesAsText(environment));
  return 0;
}

}  // namespace launchlab
