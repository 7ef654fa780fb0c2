#pragma once

#include "core/sim/decode/builder.h"

namespace launchlab::sim {

/// A call of malloc, free or the CUDA runtime, by the function's name. `call` indexes Code::calls. False for any other.
bool decodeRuntimeCall(Builder& builder, Code& code, std::string_view callee, size_t call);

}  // namespace launchlab::sim
