#include "app/inject/launches.h"

#include <cstring>
#include <span>

#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {

std::optional<LaunchRequest> extendedLaunch(const cupti::DriverLaunchEx& given) {
  const CUlaunchConfig* config = given.config;
  if (config == nullptr) return std::nullopt;
  program::recording::Shape shape{.grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                                  .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                                  .shared = config->sharedMemBytes};
  for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->attrs != nullptr ? config->numAttrs : 0)) {
    const CUlaunchAttributeValue& value = attribute.value;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) shape.cooperative = value.cooperative;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  return LaunchRequest{shape, given.function, config->hStream, given.arguments, given.extra};
}

}  // namespace

std::optional<LaunchRequest> launchRequestOf(Role role, const void* parameters) {
  if (role == Role::LaunchEx) return extendedLaunch(*static_cast<const cupti::DriverLaunchEx*>(parameters));
  if (role == Role::RuntimeLaunchEx) {
    const auto* config = *static_cast<const cupti::RuntimeLaunchConfig* const*>(parameters);
    if (config == nullptr) return std::nullopt;
    return LaunchRequest{{.grid = config->grid, .block = config->block, .shared = config->shared}};
  }
  const uint32_t cooperative = role == Role::CooperativeLaunch || role == Role::RuntimeCooperativeLaunch ? 1 : 0;
  if (role >= Role::RuntimeOther) {
    const auto& given = *static_cast<const cupti::RuntimeLaunch*>(parameters);
    return LaunchRequest{{given.grid, given.block, {}, cooperative, given.shared}};
  }
  const auto& given = *static_cast<const cupti::DriverLaunch*>(parameters);
  return LaunchRequest{{given.grid, given.block, {}, cooperative, given.shared},
                       given.function,
                       given.stream,
                       given.arguments,
                       cooperative != 0 ? nullptr : given.extra};
}

ArgumentWords::ArgumentWords(int32_t launch, void** arguments) {
  if (launch == program::recording::none || arguments == nullptr) return;
  const auto& sizes = shared().kernels.rows[shared().launches.rows[launch].kernel].parameterBytes;
  for (size_t index = 0; index < sizes.size() && sizes[index] != 0; ++index) {
    if (sizes[index] % sizeof(uint64_t) != 0) continue;
    for (size_t at = 0; at < sizes[index] && count < words.size(); at += sizeof(uint64_t)) {
      Word& word = words[count++] = {0, static_cast<uint16_t>(index + 1), sizes[index] > sizeof(uint64_t)};
      std::memcpy(&word.value, static_cast<const char*>(arguments[index]) + at, sizeof word.value);
    }
  }
}

}  // namespace launchlab::inject
