#pragma once

#include "core/cuda/device/environment.h"
#include "core/engine/run/job.h"
#include "core/engine/worker/protocol.h"

// What a message holds. The other side may be another machine, so nothing in it is trusted: each of these throws an
// UnsupportedError unless the message has the right form and fits what was asked.

namespace launchlab::engine {

cuda::Environment environmentIn(const Message& answer);
cuda::Program programIn(const Message& answer, const cuda::CompileRequest& request);
Execution executionIn(Message answer, const Job& job);
Progress progressIn(const Message& message);
/// Of a refusal.
std::string textIn(const Message& message);
Job jobIn(const Message& request);

}  // namespace launchlab::engine
