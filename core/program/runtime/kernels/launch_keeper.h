#pragma once

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// Puts launches' arguments and memory in the record, as they found them: those of a launch's first time, and then of
/// its first failing time. `launchToKeep` is kept whatever it takes, and others while their total is small.
class LaunchKeeper final : public Part {
 public:
  static constexpr uint64_t mostKeptBytes = 32 << 20;

  explicit LaunchKeeper(Context& context) : m_context(context) {}

  /// Around a launch that is simulated.
  void before(const Invocation& launch);
  void after(const Invocation& launch, bool failed);
  /// It is kept when the stream gets to where it would have run.
  void keepRefused(Call& call, Stream& stream, const std::shared_ptr<Invocation>& launch);

 private:
  /// Nothing when that is more than so many bytes.
  std::optional<cuda::Launch::Memory> memoryInReach(const Invocation& launch, uint64_t mostBytes);
  [[nodiscard]] uint64_t roomFor(const ListedLaunch& listed) const;
  void keep(const Invocation& launch, const std::optional<cuda::Launch::Memory>& memory);

  Context& m_context;
  /// What the repeat that is running found, in case it fails.
  std::optional<cuda::Launch::Memory> m_found;
};

}  // namespace launchlab::runtime
