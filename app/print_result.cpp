#include "app/print_result.h"

#include <fmt/core.h>

#include "app/output.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int printResult(const engine::Result& result, bool asJson) {
  if (asJson)
    printOutput(report::resultAsJson(result));
  else if (result.status <= engine::Status::Unsupported && result.launches.empty() && result.findings.empty())
    printRemark(fmt::format("launchlab: {}\n", result.message));
  else
    printOutput(report::resultAsText(result));
  return engine::exitCodeOf(result.status);
}

}  // namespace launchlab
