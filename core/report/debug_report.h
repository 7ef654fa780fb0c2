#pragma once

#include "core/cuda/compile/request.h"
#include "core/engine/debug/playback.h"

namespace launchlab::report {

/// A warp's variables just before a step of a block.
struct DebugStop {
  const engine::Playback& playback;
  uint32_t step = 0;
  Dim3 block{};
  uint64_t visit = 1;
  /// What must be known to read it rightly.
  std::vector<std::string> notes;
};

std::string debugStopAsJson(const DebugStop& stop);
std::string debugStopAsText(const DebugStop& stop, const cuda::Sources& sources);

/// "0–7, 12"
std::string lanesText(uint32_t lanes);

}  // namespace launchlab::report
