#include "app/print_result.h"

#include <fmt/core.h>

#include "app/output.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int printResult(const Result& result, bool asJson) {
  if (asJson)
    printOutput(resultAsJson(result));
  else if (result.status <= Status::Unsupported && result.launches.empty() && result.findings.empty())
    printRemark(fmt::format("launchlab: {}\n", result.message));
  else
    printOutput(resultAsText(result));
  return exitCodeOf(result.status);
}

}  // namespace launchlab
