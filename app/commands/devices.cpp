#include <fmt/core.h>

#include "app/commands/commands.h"
#include "app/commands/standard_input.h"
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
  const std::string removed = removeOwnCard(name);
  printOutput(asJson ? cardChangesAsJson({}, {}, removed) : fmt::format("Removed {}.\n", removed));
  return 0;
}

int addCards(const std::string& file, bool asJson) {
  const DeviceQuery query = readDeviceQuery(tidied(file == "-" ? readStandardInput() : readFile(file, textLimit)));
  if (query.cards.empty())
    throw InputError(fmt::format(
        "{}: {}", file == "-" ? "standard input" : file,
        query.problems.empty() ? "no output of deviceQuery was found in it." : joined(query.problems, " ")));
  std::string text;
  for (const OwnCard& card : query.cards) {
    const std::string path = saveOwnCard(card);
    text += fmt::format("Saved {} in {}. Choose it with --device.\n{}.\n{}\n", card.name, path,
                        describeCard(card.device()), joined(card.notes(), "\n"));
  }
  for (const std::string& problem : query.problems) text += problem + "\n";
  printOutput(asJson ? cardChangesAsJson(query.cards, query.problems, {}) : text);
  return 0;
}

}  // namespace

int devicesCommand(const Arguments& arguments) {
  if (arguments.paste.cardToRemove) return removeCard(*arguments.paste.cardToRemove, arguments.json);
  if (arguments.paste.cardsToAdd) return addCards(*arguments.paste.cardsToAdd, arguments.json);
  Worker worker;
  Environment environment = detectEnvironment(worker, false);
  addHosts(environment, arguments.remotes, {});
  printOutput(arguments.json ? devicesAsJson(environment) : devicesAsText(environment));
  return 0;
}

}  // namespace launchlab
