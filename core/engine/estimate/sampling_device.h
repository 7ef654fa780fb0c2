#pragma once

#include "core/base/descriptor.h"
#include "core/engine/simulation/simulated_backend.h"
#include "core/experiment/data/array.h"

namespace launchlab::engine::estimate {

/// Large inputs, each in a file in memory. A private mapping of one is a copy that costs only the pages it touches.
class InputImages {
 public:
  /// Makes those that are missing, and drops all others.
  void keepOnly(const std::vector<std::shared_ptr<const experiment::Array>>& arrays);
  /// The file that holds exactly these bytes; null when there is none.
  [[nodiscard]] const Descriptor* find(std::span<const char> bytes) const;

 private:
  std::map<std::shared_ptr<const experiment::Array>, Descriptor> m_files;
};

/// A simulator whose buffers cost nothing until they are used. What was never written reads as zero.
class SamplingDevice final : public SimulatedBackend {
 public:
  SamplingDevice(const Job& job, const InputImages& images, ProgressSink report);

  void load(const cuda::Program& program) override;
  double upload(Address to, std::span<const char> bytes, bool pinned) override;
  void poison(Address /*to*/, uint64_t /*bytes*/, uint32_t /*word*/) override {}

 private:
  const InputImages& m_images;
};

}  // namespace launchlab::engine::estimate
