
#include "app/commands/commands.h"
#include "app/output.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace launchlab {

int samplesCommand(const Arguments& arguments) {
  printOutput(arguments.json ? samplesAsJson(builtInSamples()) : samplesAsText(builtInSamples()));
  return 0;
}

}  // namespace launchlab
