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

}  // namespace launchlab
