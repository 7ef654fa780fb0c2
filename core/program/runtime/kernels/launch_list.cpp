#include "core/program/runtime/kernels/launch_list.h"

#include <algorithm>
#include <iterator>

#include "core/cuda/launch/advice.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/cuda/launch/launch_fixes.h"
#include "core/cuda/launch/rules.h"
#include "core/engine/simulation/card_runtime.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/kernels/kernel_runner.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab::runtime {
namespace {

Dim3 sizeOf(const dim3& size) { return {size.x, size.y, size.z}; }

template <class... Values>
void appendBytes(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

/// The rules know only whether a kernel opted in, while a program chooses by how much.
void checkOwnSharedLimit(Findings& broken, const Function& function, const cuda::LaunchOnCard& launch) {
  const uint64_t shared = launch.config.shared;
  const uint64_t limit = function.settings.mostDynamicShared.value_or(shared);
  if (shared <= limit || hasKind(broken, FindingKind::SharedLimit)) return;
  std::erase_if(broken, [](const Finding& finding) { return finding.kind == FindingKind::SharedOptIn; });
  broken.emplace_back(program::beyondOwnOptIn(function.shortName, shared, limit)).cudaError =
      cuda::cuda_error::invalidValue;
}

void copyArguments(Invocation& launch, const cudaKernelNodeParams& node) {
  const std::vector<cuda::KernelParameter>& parameters = launch.listed->function->kernel.parameters;
  require(parameters.empty() || node.kernelParams != nullptr);
  launch.arguments.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    require(node.kernelParams[i] != nullptr);
    launch.pointers.push_back(
        launch.arguments.emplace_back(static_cast<const char*>(node.kernelParams[i]), parameters[i].bytes).data());
  }
  launch.node = node;
  launch.node.kernelParams = launch.pointers.data();
}

}  // namespace

std::string identityOf(const Function& function, const LaunchConfig& config) {
  std::string bytes;
  appendBytes(bytes, function.number, config.grid, config.block, config.shared, config.optIn,
              config.carveout.value_or(-1), config.cluster.value_or(Dim3{0, 0, 0}), config.cooperative,
              config.nonPortableCluster, function.settings.cluster);
  return bytes;
}

void applyAttributes(LaunchConfig& config, std::span<const cudaLaunchAttribute> attributes) {
  for (const cudaLaunchAttribute& attribute : attributes) {
    const cudaLaunchAttributeValue& value = attribute.val;
    if (attribute.id == cudaLaunchAttributeCooperative) config.cooperative = value.cooperative != 0;
    if (attribute.id == cudaLaunchAttributeClusterDimension)
      config.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    if (attribute.id == cudaLaunchAttributePreferredSharedMemoryCarveout && value.sharedMemCarveout <= 100)
      config.carveout = static_cast<int>(value.sharedMemCarveout);
  }
}

std::shared_ptr<Invocation> LaunchList::prepare(Call& call, const cudaKernelNodeParams& node, uint64_t shared,
                                                std::span<const cudaLaunchAttribute> attributes) {
  Function& function = m_context.part<Modules>().function(call, node.func);
  cuda::LaunchOnCard asked = function.on(m_context.device);
  asked.config.grid = sizeOf(node.gridDim);
  asked.config.block = sizeOf(node.blockDim);
  asked.config.shared = shared;
  applyAttributes(asked.config, attributes);
  asked.config = cuda::inBlocks(asked.config, asked.facts);

  auto launch = std::make_shared<Invocation>(Invocation{find(call, function, std::move(asked))});
  ListedLaunch& listed = *launch->listed;
  call.step.launch = listed.number;
  copyArguments(*launch, node);
  launch->node.sharedMemBytes = static_cast<unsigned>(shared);
  if (function.module->loaded != nullptr) {
    const Function::Decoded& decoded = function.decode(m_context.gpu.memory());
    launch->uses = decoded.variables;
    for (size_t i = 0; i < launch->arguments.size(); ++i)
      m_context.memory.addUses(launch->uses, launch->arguments[i], decoded.writes[i]);
  }
  return launch;
}

void requireAccepted(Call& call, const ListedLaunch& listed) {
  if (listed.record.error.empty()) return;
  if (listed.number) call.context.record.countLaunch(*listed.number);
  call.refuse(errorNamed(listed.record.error), listed.broken);
}

std::shared_ptr<ListedLaunch> LaunchList::find(Call& call, Function& function, cuda::LaunchOnCard launch) {
  const Site& site = call.site();
  std::string key = identityOf(function, launch.config);
  // The compiler may have made several calls of one line.
  appendBytes(key, launch.config.shared <= function.mostDynamicShared(m_context.device), function.settings.needsCluster,
              site.place.line != 0 ? static_cast<uintptr_t>(site.place.line) : site.address);
  key += site.place.file;
  if (const auto known = m_listed.find(key); known != m_listed.end()) return known->second;
  const std::shared_ptr<ListedLaunch> listed = add(call, function, std::move(launch));
  if (m_listed.size() < 2 * program::Totals::mostLaunches) m_listed[key] = listed;
  return listed;
}

std::shared_ptr<ListedLaunch> LaunchList::add(Call& call, Function& function, cuda::LaunchOnCard launch) {
  launch.allocatedBytes = m_context.memory.bytesInUse();
  auto listed = std::make_shared<ListedLaunch>(ListedLaunch{&function, &call.site()});
  Findings& broken = listed->broken = cuda::brokenRules(launch);
  for (Finding& finding : broken) finding.fixes = cuda::launchFixes(launch, function.shortName, finding.kind);
  checkOwnSharedLimit(broken, function, launch);

  std::shared_ptr<const cuda::Program>& code = function.module->described;
  const bool hasLargerHeap = m_context.limits[cudaLimitMallocHeapSize] > sim::defaultHeapLimit;
  const bool hasMorePending = m_context.limits[cudaLimitDevRuntimePendingLaunchCount] > engine::defaultPendingLimit;
  if (code && ((m_context.setStackLimit && !code->setsStackLimit) || (hasLargerHeap && !code->setsHeapLimit) ||
               (hasMorePending && !code->setsPendingLimit))) {
    cuda::Program changed = *code;
    changed.setsStackLimit |= m_context.setStackLimit;
    changed.setsHeapLimit |= hasLargerHeap;
    changed.setsPendingLimit |= hasMorePending;
    code = std::make_shared<const cuda::Program>(std::move(changed));
  }
  listed->record = {{function.name, launch.config, launch.facts, code}, listed->site->place};
  if (hasError(broken)) listed->record.error = cuda::launchError(broken);
  listed->number = m_context.record.addLaunch(listed->record);
  for (Finding& finding : broken) finding.launch = listed->number;
  if (hasError(broken)) return listed;
  listed->blocksResident = std::max<uint64_t>(cuda::occupancyOf(launch).blocksPerWave, 1);
  advise(call, *listed);
  return listed;
}

/// Once for each line, and not for a library's launches, which the user does not choose.
void LaunchList::advise(Call& call, const ListedLaunch& listed) {
  if (listed.function->isLibrary) return;
  const cuda::LaunchOnCard launch = listed.record.on(m_context.device);
  Findings findings = listed.broken;
  std::ranges::move(cuda::adviceFor(launch), std::back_inserter(findings));
  for (Finding& finding : findings) {
    if (!m_advised.emplace(listed.function, listed.site, finding.kind).second) continue;
    finding.launch = listed.number;
    finding.fixes = cuda::launchFixes(launch, listed.function->shortName, finding.kind);
    call.report(std::move(finding));
  }
}

void LaunchList::finish() {
  for (const auto& [key, listed] : m_listed) {
    if (!listed->number || !listed->record.estimate || listed->runs < 2) continue;
    program::ProgramLaunch mean = listed->record;
    mean.estimate->microseconds = listed->microsecondsInAll / static_cast<double>(listed->runs);
    m_context.record.updateLaunch(*listed->number, mean);
  }
}

Work workOf(Context& context, const std::shared_ptr<Invocation>& launch) {
  const ListedLaunch& listed = *launch->listed;
  return {.kind = Work::Kind::Kernel,
          .label = "the kernel " + listed.function->shortName,
          .site = listed.site,
          .launch = listed.number,
          .uses = launch->uses,
          .run = [&context, launch](Running& running) { context.part<KernelRunner>().run(*launch, running); },
          .description = launch};
}

Work kernelWork(Call& call, const cudaKernelNodeParams& launch, std::span<const cudaLaunchAttribute> attributes) {
  if (launch.kernelParams == nullptr && launch.extra != nullptr) call.unsupported("arguments packed in `extra`");
  const std::shared_ptr<Invocation> prepared =
      call.context.part<LaunchList>().prepare(call, launch, launch.sharedMemBytes, attributes);
  requireAccepted(call, *prepared->listed);
  return workOf(call.context, prepared);
}

const cudaKernelNodeParams& nodeParametersOf(const Work& work) {
  return static_cast<const Invocation*>(work.description.get())->node;
}

}  // namespace launchlab::runtime
