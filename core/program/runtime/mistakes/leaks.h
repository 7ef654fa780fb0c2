#pragma once

#include "core/program/runtime/context.h"

namespace launchlab::runtime {

/// One piece of advice for all that the program still holds.
void reportLeaks(Context& context);

}  // namespace launchlab::runtime
