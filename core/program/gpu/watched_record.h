#pragma once

#include "core/program/device_record.h"
#include "core/program/watch/recording_reader.h"

namespace launchlab::program {

/// What watching saw, in the form that the stand-in runtime gives it. Buffers are named from `userFiles`.
DeviceRecord recordOf(const Trace& trace, const std::vector<RecordedStep>& steps,
                      const std::vector<std::string>& userFiles);

}  // namespace launchlab::program
