#include "ui/form/first_values.h"

#include <QStringList>

#include "core/engine/run/host_data.h"
#include "core/engine/run/input_files.h"

namespace launchlab {

QString firstValues(const experiment::Plan& whole, experiment::BufferPlan buffer, bool isExpected,
                    bool needsWholeShape) {
  constexpr uint64_t mostShown = 8;
  constexpr uint64_t mostRead = 8 << 20;
  const bool hasMore = experiment::elementCount(buffer.shape) * buffer.type.fields.size() > mostShown;
  if (!needsWholeShape) buffer.shape = {std::min(experiment::elementCount(buffer.shape), mostShown)};
  const std::string& file = isExpected ? buffer.expect.source : buffer.init.source;
  std::error_code missing;
  if (buffer.bytes() > mostRead || (std::filesystem::file_size(file, missing) > mostRead && !missing))
    return "It is large, so it is read when you run.";
  if (isExpected)
    buffer.init = {};
  else
    buffer.expect = {};
  experiment::Plan plan;
  plan.parameters = whole.parameters;
  plan.buffers = {buffer};
  const engine::DataFiles files = engine::readDataFiles(plan);
  const experiment::Registry nothingBuiltIn;
  engine::HostData data(nothingBuiltIn);
  data.use(plan, files);
  const experiment::Array values = isExpected ? data.expected(buffer)->values : *data.contents(buffer);
  QStringList first;
  for (size_t i = 0; i < std::min<size_t>(values.numbers(), mostShown); ++i)
    first << QString::number(static_cast<double>(values.at(i)), 'g', 7);
  return first.join(",  ") + (hasMore ? ", …" : "");
}

}  // namespace launchlab
