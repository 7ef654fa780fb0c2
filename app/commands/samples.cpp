#include <fmt/core.h>

#include "app/commands/commands.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int samplesCommand(const Arguments& arguments) {
  fmt::print("{}", arguments.json ? samplesAsJson(builtInSamples()) : samplesAsText(builtInSamples()));
  return 0;
}

}  // namespace launchlab
