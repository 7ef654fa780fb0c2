#pragma once

#include "core/sim/decode/builder.h"

namespace launchlab::sim {

/// For %clock, %clock64, %globaltimer and their halves: a handler that gives 64 bits. Null for any other name.
Handler clockNamed(std::string_view name);
bool decodeSleep(Builder& builder);

/// Once a kernel is decoded: finds the loops that wait for a clock, and a line on which the user reads one.
void studyClockReads(Code& code);

}  // namespace launchlab::sim
