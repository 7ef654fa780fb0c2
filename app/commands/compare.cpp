#include "app/commands/commands.h"
#include "core/base/resource_limits.h"
#include "core/report/comparison.h"

namespace launchlab {

int compareCommand(const Arguments& arguments) {
  const auto& [first, second, mostSlowdown] = arguments.compare;
  const auto sideIn = [](const std::string& path) {
    return report::readSide(path, readFile(path, {"a result", savedSweepLimit.bytes}));
  };
  report::ComparedSide a = sideIn(first);
  const report::Comparison comparison = report::compare(std::move(a), sideIn(second));
  printOutput(arguments.json ? report::comparisonAsJson(comparison, mostSlowdown)
                             : report::comparisonAsText(comparison, mostSlowdown));
  return mostSlowdown && comparison.isSlowerBy(*mostSlowdown) ? 1 : 0;
}

}  // namespace launchlab
