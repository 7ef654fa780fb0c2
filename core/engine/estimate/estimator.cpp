#include "core/engine/estimate/estimator.h"

#include <fmt/core.h>

#include "core/engine/estimate/plan_estimate.h"

namespace launchlab {
namespace {

constexpr uint64_t mostBytesMadeQuickly = uint64_t{768} << 20;

}  // namespace

Estimator::Estimator(HostData& data) : m_data(data), m_images(std::make_shared<estimate::InputImages>()) {}

Execution Estimator::estimate(const Job& job, const Program& program, const ProgressSink& report) {
  const Plan& plan = job.subject.plan;
  uint64_t bytesToMake = 0;
  for (const BufferPlan& buffer : plan.buffers)
    if (needsMaking(buffer)) bytesToMake = saturatingAdd(bytesToMake, buffer.bytes());
  // A little is left for the module's variables.
  const bool fits = plan.deviceBytes() < sim::GlobalMemory::limitBytes - (1 << 20);
  if (std::get<EstimateOnly>(job.options.mode).quickly && (!fits || bytesToMake > mostBytesMadeQuickly)) return {};

  std::vector<std::shared_ptr<const Array>> inputs;
  for (const BufferPlan& buffer : plan.buffers) {
    if (!fits || !needsMaking(buffer)) continue;
    report({fmt::format("Preparing '{}'", buffer.name)});
    inputs.push_back(m_data.contents(buffer));
  }
  m_images->keepOnly(inputs);
  m_data.forgetUnused();
  return estimate::estimatePlan({job, program, m_data, *m_images, report});
}

}  // namespace launchlab
