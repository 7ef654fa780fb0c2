#include "core/report/report_facts.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/device/environment.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/experiment/check/launch_code.h"
#include "core/report/profile_report.h"
#include "core/report/verdict.h"

namespace launchlab::report {
namespace {

std::string describeCudaError(const engine::Result& result) {
  if (!result.cudaError) return "cannot be told";
  std::string error = *result.cudaError == cuda::cuda_error::success
                          ? "none"
                          : fmt::format("{}, \"{}\"", *result.cudaError, cuda::errorWording(*result.cudaError));
  if (result.origin == engine::Origin::Gpu) return error + " (from the GPU)";
  return error + (result.origin == engine::Origin::Simulator ? " (simulated)" : " (predicted)");
}

std::string describeDevice(const cuda::Device& device) {
  const char* described = device.name.starts_with("My ") ? "from its deviceQuery" : "from the catalogue";
  std::string text = fmt::format("{} ({}), compute capability {}", device.name,
                                 device.detected() ? "detected" : described, device.capability());
  if (device.sms != 0) text += ", " + counted(device.sms, "SM");
  return device.memoryBytes != 0 ? text + ", " + formatBytes(device.memoryBytes) : text;
}

}  // namespace

std::string describeOrigin(const Report& report) {
  const engine::Result& result = report.result;
  const bool wasJudged = result.device && result.status > engine::Status::Stopped;
  if (result.origin == engine::Origin::Prediction && !wasJudged) return "No kernel ran to its end.";
  const char* size = result.smallerSize.empty() ? "" : ", at the simulator's smaller size";
  const std::string card = result.device ? result.device->name : "card";
  if (result.origin == engine::Origin::Gpu) return fmt::format("From a run on a real GPU, the {}.", card);
  if (result.origin == engine::Origin::Simulator)
    return fmt::format("From launchlab's simulator of the {}{}. No GPU ran it.", card, size);
  return fmt::format("A prediction from the limits of the {}. Nothing was run.", card);
}

Facts factsOfSetting(const Report& report) {
  const engine::Result& result = report.result;
  Facts facts;
  if (result.status > engine::Status::Stopped) facts.emplace_back("CUDA's error", describeCudaError(result));
  if (result.device) facts.emplace_back("Card", describeDevice(*result.device));
  const int driver = report.driver.driverVersion;
  facts.emplace_back("Driver", driver == 0 ? "none found" : "for " + cuda::formatCudaVersion(driver));
  facts.emplace_back("Runtime", fmt::format("errors are named as CUDA {} names them", report.runtime));
  if (!report.compiler.empty()) facts.emplace_back("Compiler", report.compiler);
  if (report.experiment && !report.experiment->compilerOptions.empty())
    facts.emplace_back("Compiler options", joined(report.experiment->compilerOptions, " "));
  facts.emplace_back("Made with", "launchlab " LAUNCHLAB_VERSION);
  return facts;
}

Facts factsOfLaunch(const experiment::CheckedLaunch& launch, const engine::Result& result) {
  const cuda::KernelFacts& kernel = launch.facts;
  Facts facts;
  if (kernel.registers != 0)
    facts.emplace_back(
        "Registers", fmt::format("{} a thread{}{}", kernel.registers, kernel.registersEstimated ? " (estimated)" : "",
                                 kernel.spillBytes != 0 ? ", " + counted(kernel.spillBytes, "byte") + " spilled" : ""));
  facts.emplace_back("Shared memory", fmt::format("{} static and {} dynamic bytes a block",
                                                  withCommas(kernel.staticShared), withCommas(launch.config.shared)));
  facts.emplace_back("Occupancy", describeOccupancy(launch));
  const engine::Execution& execution = result.execution;
  if (const auto timing = execution.timings.find(launch.index); timing != execution.timings.end())
    facts.emplace_back("Measured time", describeTiming(timing->second));
  if (const auto estimate = execution.estimates.find(launch.index); estimate != execution.estimates.end())
    facts.emplace_back("Estimated time", describeEstimate(estimate->second, result.estimatedSize));
  if (const engine::Profile* profile = result.profileOf(launch.index))
    facts.emplace_back("Why, as estimated", describeLimit(*profile) + " " + describeSuggestion(*profile));
  return facts;
}

std::string codeOfLaunch(const experiment::CheckedLaunch& launch, const Report& report) {
  const experiment::LaunchPlan* planned = report.plan ? report.plan->findLaunch(launch.index) : nullptr;
  if (planned == nullptr) {
    const experiment::Plan alone{.launches = {{.kernel = launch.kernel, .steps = {{.config = launch.config}}}}};
    return experiment::launchAsProgram(alone, 0);
  }
  std::string code = experiment::launchAsProgram(*report.plan, launch.index);
  if (planned->count() > 1) code += fmt::format("\n// The first of {} launches.", withCommas(planned->count()));
  if (planned->config() != launch.config)
    code += "\n// The one that fails: " + launchAsCode(launch.kernel, launch.config);
  return code;
}

}  // namespace launchlab::report
