#pragma once

#include "core/engine/estimate/child_timer.h"
#include "core/program/runtime/kernels/modules.h"

namespace launchlab::runtime {

/// Answers one module's kernels when they call the CUDA runtime, as the program has set the device up.
class ProgramRuntime final : public engine::estimate::ChildTimer {
 public:
  ProgramRuntime(Context& context, const Module& module);

  KernelAttributes attributesOf(const sim::Code& kernel) override;
  uint64_t pendingLimit() override { return m_context.limits[cudaLimitDevRuntimePendingLaunchCount]; }
  std::optional<int> attribute(int number) override;
  std::optional<uint64_t> limit(int number) override;

 private:
  Context& m_context;
  const Module& m_code;
};

}  // namespace launchlab::runtime
