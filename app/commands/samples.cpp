
#include "app/commands/commands.h"
#include "app/output.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int samplesCommand(const Arguments& arguments) {
  printOutput(arguments.json ? report::samplesAsJson(experiment::builtInSamples())
                             : report::samplesAsText(experiment::builtInSamples()));
  return 0;
}

}  // namespace launchlab
