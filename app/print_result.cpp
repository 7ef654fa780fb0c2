#include "app/print_result.h"

#include <fmt/core.h>

#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int printResult(const Result& result, bool asJson) {
  if (asJson)
    fmt::print("{}", resultAsJson(result));
  else if (result.status <= Status::Unsupported && result.launches.empty() && result.findings.empty())
    fmt::print(stderr, "launchlab: {}\n", result.message);
  else
    fmt::print("{}", resultAsText(result));
  return exitCodeOf(result.status);
}

}  // namespace launchlab
