#pragma once

#include "core/cuda/compile/program.h"
#include "core/experiment/plan.h"
#include "core/sim/ptx/memory_use.h"

namespace launchlab::engine {

/// What each launch of a plan may read and write, going by its kernel's code.
class BufferUse {
 public:
  BufferUse(const experiment::Plan& plan, const cuda::Program& program);

  [[nodiscard]] sim::ptx::MemoryUse of(const experiment::LaunchPlan& launch, const std::string& buffer) const;
  /// Buffers and device variables that are read, but that neither the experiment nor any kernel gives a value.
  [[nodiscard]] const std::vector<std::string>& unsetInputs() const { return m_unset; }
  /// Buffers that are updated in place from no value but zero.
  [[nodiscard]] const std::vector<std::string>& blankAccumulators() const { return m_blank; }

 private:
  void findUnsetBuffers(const experiment::Plan& plan);
  void findUnsetVariables(const experiment::Plan& plan, const cuda::Program& program, const sim::ptx::Module& module);

  std::map<int, std::map<std::string, sim::ptx::MemoryUse>> m_uses;
  std::vector<std::string> m_unset;
  std::vector<std::string> m_blank;
};

/// Those that a launch clears, may reach through pointers, or passes as anything but a pointer to const.
std::set<std::string> writtenBuffers(const experiment::Plan& plan, const cuda::Program& program);

}  // namespace launchlab::engine
