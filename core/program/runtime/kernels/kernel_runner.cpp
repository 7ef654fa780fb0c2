#include "core/program/runtime/kernels/kernel_runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/cuda/launch/rules.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/kernels/bad_pointers.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/kernels/launch_keeper.h"
#include "core/program/runtime/kernels/launch_review.h"
#include "core/program/runtime/kernels/launch_times.h"
#include "core/program/runtime/kernels/pitch_review.h"
#include "core/program/runtime/kernels/stored_garbage.h"
#include "core/program/runtime/kernels/suspended_launch.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/textures/texture_objects.h"
#include "core/program/runtime/thread_state.h"
#include "core/sim/device/family.h"

namespace launchlab::runtime {
namespace {

/// A fault ends a kernel, but the blocks that a card runs beside the guilty one may have more to show.
constexpr uint64_t instructionsAfterAFault = 200'000;

std::set<uint64_t> regionsOnlyRead(Context& context, const std::vector<Use>& uses) {
  std::set<uint64_t> read = context.part<TextureObjects>().arraysOnlyRead();
  for (const Use& use : uses) read.insert(use.address);
  for (const Use& use : uses)
    if (use.writes) read.erase(use.address);
  return read;
}

std::string lackIn(const ListedLaunch& listed, std::string_view message) {
  const Function& function = *listed.function;
  // A line of PTX that the user never sees is of no help.
  const size_t colon = message.find(": ");
  if (!function.isLibrary && !message.starts_with("PTX line")) return std::string(message);
  const engine::SourceLine& place = listed.site->place;
  return fmt::format("{}{} This is in the kernel {}.",
                     place.line != 0 ? fmt::format("{}:{}: ", place.file, place.line) : "",
                     message.substr(colon != std::string_view::npos ? colon + 2 : 0), function.shortName);
}

bool isCauseOf(cudaError_t fault, FindingKind kind) {
  if (fault == cudaErrorLaunchFailure && kind == FindingKind::UseAfterFree) return true;
  if (fault == cudaErrorIllegalAddress || fault == cudaErrorInvalidAddressSpace)
    return isOneOf(kind, {FindingKind::OutOfBounds, FindingKind::HostPointer, FindingKind::SharedSize});
  return fault != cudaSuccess &&
         isOneOf(kind, {FindingKind::Misaligned, FindingKind::Assert, FindingKind::DeviceFault});
}

bool childMayBeFreed(Context& context, const sim::KernelRun& run) {
  const sim::Machine& machine = run.machine();
  if (machine.fault != "CUDA_ERROR_LAUNCH_TIMEOUT" || !machine.family || !run.blocks().empty()) return false;
  return context.streams.scheduler().hasWorkBeside() ||
         std::ranges::any_of(machine.memory.regions(), [](const sim::Region& region) {
           return region.data.isBorrowed() && !region.use.input().isEmpty();
         });
}

double microsecondsWaited(const sim::Machine& machine, const cuda::Device& device) {
  const double each = std::max(static_cast<double>(machine.clockWaits.nanoseconds) / 1000,
                               static_cast<double>(machine.clockWaits.cycles) / std::max<double>(device.clockMhz, 1));
  return each * static_cast<double>(ceilDiv(volume(machine.config.grid), machine.blocksResident));
}

int numberOf(const ListedLaunch& listed) { return listed.number.value_or(-1 - listed.function->number); }

}  // namespace

/// A launch that is being simulated. It outlasts its turn only by stalling.
class KernelRunner::Progress final : public Stall, public std::enable_shared_from_this<Progress> {
 public:
  Progress(KernelRunner& runner, const Invocation& invocation, std::string itsIdentity)
      : launch(invocation), identity(std::move(itsIdentity)), m_runner(runner) {}

  [[nodiscard]] bool canGoOn() const override { return !isSettled || suspended->inputHasChanged(); }
  [[nodiscard]] bool fillsTheCard() const override {
    const cuda::Device& device = m_runner.m_context.device;
    return run->blocks().size() * volume(run->machine().config.block) >= device.sms * device.limits.threadsPerSm;
  }
  bool runOutOfPatience() override {
    if (run->machine().clockWaits.hasYielded) run->yieldBeforeTimeLimits(false);
    return run->machine().clockWaits.hasYielded;
  }
  void goOn(Running& running) override {
    if (!suspended->restore()) throw DeviceError("CUDA_ERROR_ILLEGAL_ADDRESS");
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::Timeout; });
    run->takeBackHang();
    run->machine().reporter.beginLaunch(numberOf(*launch.listed));
    m_runner.simulate(shared_from_this(), KernelBudget(m_runner.m_context), running);
  }
  void giveUp(bool isCertain) override {
    suspended->restore();
    m_runner.judge(*this, isCertain);
    m_runner.m_context.end();
  }

  const Invocation& launch;
  std::string identity;
  /// Of its present turn.
  const KernelBudget* budget = nullptr;
  uint64_t lastSound = 0;
  std::unique_ptr<sim::KernelRun> run;
  std::unique_ptr<engine::estimate::RunTimer> timer;
  Findings findings;
  /// From the last time that it stalled.
  std::optional<SuspendedLaunch> suspended;
  /// A stall is tried once more at once, since memory may have changed after its last look, and since a kernel that
  /// others may write to can prove less. It is settled when that changed nothing.
  bool isLookingAgain = false;
  bool isSettled = false;

 private:
  KernelRunner& m_runner;
};

void KernelRunner::run(Invocation& launch, Running& running) {
  const ListedLaunch& listed = *launch.listed;
  const KernelBudget budget(m_context);
  if (listed.number && !launch.isCounted) m_context.record.countLaunch(*listed.number);
  m_context.record.totals().blocksInAll += volume(listed.record.config.grid);
  std::string identity = identityOf(*listed.function, listed.record.config);
  for (const std::string& argument : launch.arguments) identity += argument;
  identity += fmt::format("{} {}", m_context.limits[cudaLimitStackSize], m_context.limits[cudaLimitPrintfFifoSize]);
  identity += fmt::format(" {}", m_context.part<TextureObjects>().removeDestroyed());

  if (budget.isSpent()) budget.endAt(listed, 0);
  auto& keeper = m_context.part<LaunchKeeper>();
  const bool isFirst = listed.kept == ListedLaunch::Kept::NothingYet;
  if (isFirst) keeper.before(launch);
  if (running.listener == nullptr && reuse(launch, identity, running)) return keeper.after(launch, false);
  if (listed.wasCut) return leaveIncomplete(launch, false);
  if (!isFirst) keeper.before(launch);
  simulate(std::make_shared<Progress>(*this, launch, std::move(identity)), budget, running);
}

bool KernelRunner::reuse(const Invocation& launch, const std::string& identity, Running& running) {
  ListedLaunch& listed = *launch.listed;
  const sim::Repeats::Outcome* outcome = m_repeats.replay(identity, m_context.gpu.memory());
  if (outcome == nullptr) return false;
  program::Totals& totals = m_context.record.totals();
  ++totals.launchesReused;
  totals.blocksRun += volume(listed.record.config.grid);
  running.printed = outcome->printed;
  running.microseconds = m_context.part<LaunchTimes>().add(listed, outcome->instructions, outcome->costs);
  return true;
}

sim::LaunchRequest KernelRunner::requestFor(const Invocation& launch) {
  const ListedLaunch& listed = *launch.listed;
  std::shared_ptr<ProgramRuntime>& runtime = m_runtimes[listed.function->module];
  if (!runtime) runtime = std::make_shared<ProgramRuntime>(m_context, *listed.function->module);
  LaunchConfig config = listed.record.config;
  config.cluster = cuda::clusterOf(listed.record.on(m_context.device));
  return {.config = config,
          .parameters = launch.arguments,
          .number = numberOf(listed),
          .blocksResident = listed.blocksResident,
          .stackLimit = static_cast<uint32_t>(std::clamp<size_t>(m_context.limits[cudaLimitStackSize], 1, UINT32_MAX)),
          .onlyRead = regionsOnlyRead(m_context, launch.uses),
          .explain =
              [this, &launch](const sim::BadAccess& access, Finding& finding) {
                if (access.inDynamicShared) finding.kind = FindingKind::SharedSize;
                if (!m_context.part<TextureObjects>().explain(access, finding))
                  explainPointer(m_context, launch, access, finding);
              },
          .mostPrinted = std::max(m_context.limits[cudaLimitPrintfFifoSize], sim::defaultMostPrinted),
          .runtime = runtime};
}

void KernelRunner::start(Progress& progress, sim::Listener* listener) {
  const ListedLaunch& listed = *progress.launch.listed;
  sim::LaunchRequest request = requestFor(progress.launch);
  request.budget.spreadShare = progress.budget->spreadShare();
  request.budget.cores = m_context.settings.isSpotCheck ? 0 : sim::coresToUse();
  // A fault there must not wait for the lock, which the thread that it helps has.
  request.budget.helperBegins = [] { thisThread.holdsLock = thisThread.isRunningWork = true; };
  request.budget.spent = [&progress](uint64_t /*blocks*/, uint64_t instructions) {
    const sim::KernelRun* run = progress.run.get();
    if (run == nullptr || (run->machine().fault.empty() && !run->machine().trespass.isIllegal))
      progress.lastSound = instructions;
    return instructions - progress.lastSound > instructionsAfterAFault ? 1 : progress.budget->share(instructions);
  };
  progress.run = m_context.gpu.start(*listed.function->decoded->code, std::move(request));
  progress.run->yieldBeforeTimeLimits(m_context.streams.scheduler().hasWorkBeside());
  progress.timer = m_context.part<LaunchTimes>().listenTo(*progress.run, listed);
  if (listener != nullptr) progress.run->listen(*listener, {sim::Topic::Accesses});
}

void KernelRunner::simulate(const std::shared_ptr<Progress>& progress, const KernelBudget& budget, Running& running) {
  const Invocation& launch = progress->launch;
  const std::unique_ptr<sim::KernelRun>& run = progress->run;
  ListedLaunch& listed = *launch.listed;
  LaunchTimes& times = m_context.part<LaunchTimes>();
  markPitches(m_context, launch);
  m_context.heapIsInUse |= listed.function->decoded->code->usesHeap;
  progress->budget = &budget;
  try {
    if (!run) start(*progress, running.listener);
    run->run();
    if (run->machine().clockWaits.hasYielded && !mayBeFreed(*run) && progress->runOutOfPatience()) {
      run->takeBackHang();
      run->run();
    }
  } catch (const UnsupportedError& error) {
    if (run) judge(*progress);
    if (dynamic_cast<const sim::OutOfHostMemory*>(&error) == nullptr)
      throw UnsupportedError(lackIn(listed, error.what()));
    m_context.record.totals().blocksRun += run ? run->blocksDone() : 0;
    budget.endAt(listed, run ? run->blocksDone() : 0, "This machine has too little memory for the checks");
  }

  const sim::Machine& machine = run->machine();
  running.printed += m_context.gpu.takePrinted();
  if (mayBeFreed(*run)) {
    std::ranges::move(m_context.gpu.takeFindingsOfUses(), std::back_inserter(progress->findings));
    const std::string before = progress->suspended ? progress->suspended->input() : "";
    progress->isSettled = before == progress->suspended.emplace(machine).input();
    progress->isLookingAgain = !progress->isLookingAgain;
    if (progress->isLookingAgain) return progress->goOn(running);
    running.stall = progress;
    return;
  }
  if (childMayBeFreed(m_context, *run))
    throw UnsupportedError(
        fmt::format("A child grid of {} waits for memory that the host or another stream may yet write. The simulator "
                    "cannot set a child aside meanwhile.",
                    listed.function->shortName));
  const uint64_t blocks = volume(machine.config.grid);
  m_context.record.totals().blocksRun += run->blocksDone();
  if (progress->timer) times.learn(*progress->timer, *run, listed);
  listed.instructions = machine.instructionsRun / std::max<uint64_t>(run->blocksDone(), 1) * blocks;
  if (run->blocksDone() == blocks) listed.instructions = machine.instructionsRun;
  const uint64_t ofChildren = machine.family ? machine.family->childInstructions() : 0;
  running.microseconds = times.add(
      listed, listed.instructions - std::min(ofChildren, listed.instructions), machine.costs,
      m_runtimes[listed.function->module]->takeMicroseconds() + microsecondsWaited(machine, m_context.device));
  running.printedErrors = machine.assertions;
  running.fault = judge(*progress);
  // What a stalled launch did depends on more than the memory that it found.
  if (running.fault != cudaSuccess || (progress->suspended && run->blocksDone() == blocks)) return;
  if (run->blocksDone() == blocks) return m_repeats.learn(progress->identity, machine, running.printed);
  if (!m_context.settings.isSpotCheck) budget.endAt(listed, run->blocksDone());
  listed.wasCut = true;
  leaveIncomplete(launch, true);
}

cudaError_t KernelRunner::judge(Progress& progress, bool hangIsCertain) {
  const Invocation& launch = progress.launch;
  const sim::Machine& machine = progress.run->machine();
  const ListedLaunch& listed = *launch.listed;
  std::ranges::move(m_context.gpu.takeFindingsOfUses(), std::back_inserter(progress.findings));
  Findings findings = reviewLaunch(m_context, launch, machine, std::move(progress.findings));
  const cudaError_t fault = faultOf(m_context, launch, machine, findings);
  for (Finding& finding : findings) {
    if (hangIsCertain || finding.kind != FindingKind::Timeout) continue;
    finding.severity = Severity::Warning;
    finding.message += " Only the host could still change it, and for a long time it has not.";
  }
  const bool failed = hasError(findings);
  for (Finding& finding : findings) {
    if (isCauseOf(fault, finding.kind)) finding.cudaError = errorName(fault);
    report(listed, std::move(finding));
  }
  m_context.part<StoredGarbage>().afterLaunch(listed, failed);
  m_context.part<LaunchKeeper>().after(launch, failed);
  if (fault != cudaErrorLaunchTimeout) return fault;
  m_context.record.setLeftOut(fmt::format("The program was ended in the kernel {}, which {} never finish.",
                                          listed.function->shortName, hangIsCertain ? "would" : "might"));
  m_context.end();
}

void KernelRunner::report(const ListedLaunch& listed, Finding finding) {
  if (m_hostIsMisled && finding.isError()) {
    finding.severity = Severity::Warning;
    finding.message += " The host had read results that were simulated only in part, which may be why.";
  }
  const uint64_t count = finding.count;
  Finding& first =
      m_told.try_emplace({listed.function, finding.kind, finding.severity, finding.line, finding.otherLine}, finding)
          .first->second;
  // A short overrun may be followed by one that faults.
  if (first.cudaError.empty() && !finding.cudaError.empty()) first = std::move(finding);
  first.count = count;
  if (first.kind == FindingKind::Pitch && first.severity == Severity::Warning && !m_hostIsMisled)
    m_context.part<Suspicions>().warn(first);
  else
    m_context.record.report(first);
}

void KernelRunner::leaveIncomplete(const Invocation& launch, bool hasRun) {
  sim::GlobalMemory& memory = m_context.gpu.memory();
  for (const Use& use : launch.uses)
    if (sim::Region* region = memory.near(use.address); region != nullptr && use.writes) region->isIncomplete = true;
  // The missing blocks may have freed some.
  if (launch.listed->function->decoded->code->usesHeap) m_context.gpu.heap().limit = saturated;
  for (sim::Region& region : memory.regions()) {
    if ((hasRun && !region.use.output().isEmpty()) || region.blockBytes != 0) region.isIncomplete = true;
    if (region.isIncomplete && region.data.isBorrowed()) noteMisledHost();
  }
  m_context.record.setLeftOut("Of the larger launches, only a spread of the blocks was simulated.");
}

void noteDownload(Context& context, uint64_t address, uint64_t bytes) {
  const sim::Region* region = context.gpu.memory().near(address);
  if (region == nullptr) return;
  if (region->isIncomplete) context.part<KernelRunner>().noteMisledHost();
  if (!region->suspectPieces.empty() && region->undefinedBytes != 0)
    context.part<StoredGarbage>().noteDownload(*region, {address - region->address, address - region->address + bytes});
}

}  // namespace launchlab::runtime
