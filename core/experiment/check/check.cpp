#include "core/experiment/check/check.h"

#include <filesystem>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/cuda/launch/launch_fixes.h"
#include "core/cuda/launch/rules.h"
#include "core/experiment/check/arguments.h"
#include "core/experiment/check/host_rules.h"

namespace launchlab::experiment {
namespace {

void addLaunch(Check& check, int index, const std::string& kernel, cuda::LaunchOnCard launch, int runtime,
               const std::string& prefix = {}) {
  launch.config = cuda::inBlocks(launch.config, launch.facts);
  Findings findings = cuda::judgeLaunch(launch, runtime);
  check.launches.push_back(
      {index, kernel, launch.config, launch.facts, cuda::occupancyOf(launch), cuda::launchError(findings)});
  if (check.cudaError == cuda::cuda_error::success) check.cudaError = check.launches.back().cudaError;
  for (Finding& finding : findings) {
    finding.launch = index;
    finding.message.insert(0, prefix);
    // Those would count blocks where the program counts clusters.
    if (!launch.facts.gridCountsClusters) finding.fixes = cuda::launchFixes(launch, kernel, finding.kind);
    std::erase_if(finding.fixes, [&](const Fix& fix) {
      return fix.launch && cuda::inBlocks(*fix.launch, launch.facts) != fix.launch;
    });
    const auto saysTheSame = [&](const Finding& other) {
      return other.message == finding.message && check.findLaunch(other.launch.value_or(index))->kernel == kernel;
    };
    // A kernel that is launched round after round needs its advice once.
    if (finding.severity != Severity::Advice || std::ranges::none_of(check.findings, saysTheSame))
      check.findings.push_back(std::move(finding));
  }
}

const Step& firstFailingStep(const LaunchPlan& launch, const cuda::KernelFacts& facts, const cuda::Device& device) {
  const LaunchConfig* judged = nullptr;
  for (const Step& step : launch.steps) {
    if (judged != nullptr && *judged == step.config) continue;
    judged = &step.config;
    if (hasError(cuda::brokenRules({cuda::inBlocks(step.config, facts), facts, &device}))) return step;
  }
  return launch.steps.front();
}

}  // namespace

const CheckedLaunch* Check::findLaunch(int index) const {
  for (const CheckedLaunch& launch : launches)
    if (launch.index == index) return &launch;
  return nullptr;
}

Check checkPlan(const Plan& plan, const cuda::Program* program, const cuda::Device& device, int runtime) {
  Check check{.findings = hostFindings(plan, device), .cudaError = cuda::cuda_error::success};
  const auto first = std::ranges::find_if(check.findings, &Finding::isError);
  if (first != check.findings.end())
    check.cudaError = first->cudaError.empty() ? std::nullopt : std::optional(first->cudaError);

  for (const LaunchPlan& launch : plan.launches) {
    cuda::KernelFacts facts;
    if (program != nullptr) {
      const cuda::Kernel& kernel = program->kernels.at(launch.kernel);
      facts = kernel.facts;
      for (Finding& warning : checkArguments(plan, launch, kernel)) check.findings.push_back(std::move(warning));
    }
    const Step& step = firstFailingStep(launch, facts, device);
    addLaunch(check, launch.index, launch.kernel, {step.config, facts, &device, plan.deviceBytes()}, runtime,
              step.iteration != 0 ? "In iteration " + std::to_string(step.iteration) + ": " : "");
  }
  sortBySeverity(check.findings);
  return check;
}

Check checkLaunch(const cuda::LaunchOnCard& launch, int runtime) {
  Check check{.cudaError = cuda::cuda_error::success};
  addLaunch(check, 0, "kernel", launch, runtime);
  sortBySeverity(check.findings);
  return check;
}

Findings findingsOfFailedCompile(const cuda::Program& program) {
  Findings findings;
  for (const cuda::Diagnostic& diagnostic : program.diagnostics) {
    Finding finding{.message = diagnostic.message, .file = diagnostic.file};
    if (diagnostic.line != 0) finding.line = diagnostic.line;
    if (contains(diagnostic.message, "too much shared data")) {
      finding.kind = FindingKind::SharedLimit;
      finding.message += ". Only dynamic shared memory (extern __shared__) can pass 49,152 bytes.";
    } else if (contains(diagnostic.message, "parameter space")) {
      finding.kind = FindingKind::ParamSize;
      finding.message += ". Put large arguments in a buffer and pass a pointer.";
    }
    if (finding.kind != FindingKind::None) findings.push_back(std::move(finding));
  }
  return findings;
}

void sortBySeverity(Findings& findings) { std::ranges::stable_sort(findings, {}, &Finding::severity); }

Findings takeWaived(Findings& findings, const std::vector<Waiver>& waivers) {
  Findings waived;
  for (Finding& finding : std::exchange(findings, {})) {
    const auto waiver = std::ranges::find_if(waivers, [&](const Waiver& named) {
      return named.kind == finding.kind && (finding.line == named.line || finding.otherLine == named.line) &&
             (named.file.empty() || std::filesystem::path(finding.file).filename() == named.file);
    });
    if (waiver != waivers.end() && !waiver->reason.empty()) finding.message += " Waived: " + waiver->reason;
    (waiver != waivers.end() ? waived : findings).push_back(std::move(finding));
  }
  return waived;
}

}  // namespace launchlab::experiment
