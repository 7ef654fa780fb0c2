#include "ui/model/workbench.h"

namespace launchlab {

Workbench::Workbench() {
  QObject::connect(&documents, &Documents::opening, &keeper, [this](Document& document) {
    keeper.recover(document);  // first, since recovered edits may name another card
    machine.prepareFor(document);
  });
  QObject::connect(&runner, &Runner::runningChanged, &check, [this](bool running) {
    if (!running) check.retryRemoteCompiles();
  });
}

void Workbench::run() {
  drafter.catchUp();
  if (programs.scope() == Programs::Scope::Whole) return programRuns.run();
  runs.run();
}

void Workbench::sweep() {
  drafter.catchUp();
  if (programs.scope() != Programs::Scope::Whole || !documents.current()->isUntouchedDraft()) return sweeper.start();
  const std::string kernel = selection.launch() != nullptr ? selection.launch()->kernel : "";
  launches.chooseLike(kernel, [this] { sweeper.start(); });
}

}  // namespace launchlab
