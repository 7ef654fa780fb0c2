#pragma once

#include <map>

#include "core/sim/kernel_run.h"

namespace launchlab::runtime {

/// What a launch keeps in the simulator's regions, set aside so that other launches can run meanwhile.
class SuspendedLaunch {
 public:
  explicit SuspendedLaunch(const sim::Machine& machine);

  /// A hash of what it had read.
  [[nodiscard]] const std::string& input() const { return m_input; }
  /// Whether the bytes that it has read have changed since.
  [[nodiscard]] bool inputHasChanged() const { return hashOfInput() != m_input; }
  /// False, and nothing happens, if memory that it has used has been freed.
  bool restore();

 private:
  struct Kept {
    uint64_t number = 0;
    sim::RegionUse use;
    bool gotSuspects = false;
    sim::Shadow shadow;
  };

  [[nodiscard]] sim::Region* regionOf(uint64_t address, const Kept& kept) const;
  [[nodiscard]] std::string hashOfInput() const;

  const sim::Machine& m_machine;
  /// By address.
  std::map<uint64_t, Kept> m_kept;
  std::string m_parameters;
  std::string m_input;
};

/// For a run that has ended at a hang: whether a write from outside it might have let it go on.
bool mayBeFreed(const sim::KernelRun& run);

}  // namespace launchlab::runtime
