#pragma once

#include <functional>

#include "core/cuda/launch/occupancy.h"
#include "core/sim/device/device_runtime.h"

namespace launchlab::engine {

inline constexpr uint64_t defaultPendingLimit = 2048;

/// Puts a card's launch rules on the grids that kernels launch.
class CardRuntime : public sim::DeviceRuntime {
 public:
  /// A kernel's needs and opt-ins, by its symbol.
  using Needs = std::function<cuda::LaunchOnCard(const std::string&)>;

  explicit CardRuntime(Needs needs, uint64_t mostPending = defaultPendingLimit)
      : m_needs(std::move(needs)), m_pendingLimit(mostPending) {}

  Fit fit(const sim::Code& kernel, const LaunchConfig& config) override;
  KernelAttributes attributesOf(const sim::Code& kernel) override;
  uint64_t pendingLimit() override { return m_pendingLimit; }
  /// Only a whole program has these two.
  std::optional<int> attribute(int number) override;
  std::optional<uint64_t> limit(int number) override;
  std::string errorText(int error, bool isName) override;

 protected:
  [[nodiscard]] cuda::LaunchOnCard launchOf(const sim::Code& kernel, const LaunchConfig& config) const;

 private:
  Needs m_needs;
  uint64_t m_pendingLimit;
};

}  // namespace launchlab::engine
