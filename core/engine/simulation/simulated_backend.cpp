#include "core/engine/simulation/simulated_backend.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/compile/describe.h"
#include "core/cuda/launch/rules.h"
#include "core/sim/textures/texture.h"

namespace launchlab::engine {
namespace {

constexpr uint64_t blocksInAPartialRun = 16;
constexpr uint32_t defaultStackLimit = 1024;
/// Of the budget, for a grid that cannot fit it. A spot check keeps the rest for later launches.
constexpr double spreadShareOfATimeout = 0.05;
constexpr double spreadShareOfASpotCheck = 0.5;

Address pointerIn(const std::string& parameter) {
  Address address = 0;
  std::memcpy(&address, parameter.data(), std::min(sizeof address, parameter.size()));
  return address;
}

class SimulatedTexture final : public Texture {
 public:
  SimulatedTexture(sim::GlobalMemory& memory, uint64_t number, const sim::texture::Object& object)
      : m_memory(memory), m_handle(sim::texture::firstHandle + (number % sim::texture::mostHandles)) {
    addObject(memory, m_handle, object);
  }
  SimulatedTexture(const SimulatedTexture&) = delete;
  SimulatedTexture& operator=(const SimulatedTexture&) = delete;
  ~SimulatedTexture() override { m_memory.release(sim::texture::addressOfObject(m_handle)); }

  [[nodiscard]] uint64_t handle() const override { return m_handle; }

 private:
  sim::GlobalMemory& m_memory;
  uint64_t m_handle;
};

/// Whole clusters, and at least the first and the last.
uint64_t blocksWhenPartial(const cuda::LaunchOnCard& launch) {
  const uint64_t cluster = volume(cuda::clusterOf(launch).value_or(Dim3{1, 1, 1}));
  return std::max(roundUp(blocksInAPartialRun, cluster), 2 * cluster);
}

}  // namespace

SimulatedBackend::SimulatedBackend(cuda::Device device, RunOptions options, ProgressSink report,
                                   std::optional<SpotBudget> spot)
    : m_options(std::move(options)),
      m_spot(spot),
      m_device(std::move(device)),
      m_report(std::move(report)),
      m_gpu(m_device.sms, m_options.checks) {
  memory().copyOnAllCores();
}

void SimulatedBackend::load(const cuda::Program& program) {
  if (program.ptx.empty() && !program.cubin.empty())
    throw UnsupportedError("The kernel is machine code with no PTX, so only a GPU can run it.");
  m_kernels.clear();
  m_costs = {};
  m_fault.clear();
  m_sinceLaunch = {};
  m_gpu.dropFindings();
  if (m_module != nullptr) m_gpu.unload(*std::exchange(m_module, nullptr));
  m_module = &m_gpu.load(program.ptx, program.sourceFiles);
  m_stackLimit = program.setsStackLimit ? 0 : defaultStackLimit;
  m_gpu.heap().reset();
  if (program.setsHeapLimit) m_gpu.heap().limit = saturated;
  m_pendingLimit = program.setsPendingLimit ? saturated : defaultPendingLimit;
  m_mutableVariables = program.mutableVariables;
  for (const auto& [name, kernel] : program.kernels) m_kernels[kernel.symbol] = kernel;
}

double SimulatedBackend::upload(Address to, std::span<const char> bytes, bool /*pinned*/) {
  memory().write(to, bytes);
  return 0;
}

void SimulatedBackend::poison(Address to, uint64_t bytes, uint32_t word) {
  // A spot check touches little of a large buffer, so the rest gets no pages.
  sim::Region* sparse = m_spot ? memory().whole(to, bytes) : nullptr;
  memory().fill(to, bytes, sparse != nullptr ? 0 : word, m_options.checks ? sim::neverWritten : sim::defined);
  if (sparse != nullptr) sparse->poison = word;
}

std::shared_ptr<const Texture> SimulatedBackend::makeTexture(const sim::texture::Object& object) {
  return std::make_shared<SimulatedTexture>(memory(), m_texturesMade++, object);
}

void SimulatedBackend::launch(const KernelCall& launch) {
  requireValid(launch);
  const uint64_t blocks = volume(launch.config.grid);
  m_seen.blocksInAll = saturatingAdd(m_seen.blocksInAll, blocks);
  m_latestLaunch = launch.index;
  if (skips(launch)) return;
  const uint64_t blocksDone = runBlocks(launch);
  m_seen.blocksRun += blocksDone;
  if (blocksDone != blocks && m_fault != "CUDA_ERROR_LAUNCH_TIMEOUT" && m_fault != sim::Aborted::fault)
    leaveOut(launch, blocksDone);
}

bool SimulatedBackend::skips(const KernelCall& launch) {
  if (!m_spot) {
    if (m_launchCut) m_launchCut = launch.index;  // it would read what the missing blocks never wrote
    return m_launchCut.has_value();
  }
  if (m_launchCut == launch.index) return true;
  if (launch.index != m_launchTimed) m_spentBeforeLaunch = spent(0);
  // Repeats show little that the first did not, so they too leave room for later launches.
  if (spent(0) < m_spentBeforeLaunch + ((1 - m_spentBeforeLaunch) * spreadShareOfASpotCheck)) return false;
  memory().beginLaunch(onlyRead(launch));
  leaveOut(launch, 0);
  return true;
}

uint64_t SimulatedBackend::runBlocks(const KernelCall& launch) {
  const sim::Code& code = m_module->kernel(launch.symbol);
  sim::LaunchRequest request = requestFor(launch);
  uint64_t blocks = volume(launch.config.grid);
  if (m_options.partial && !launch.config.cooperative && blocks > blocksWhenPartial(judged(launch))) {
    request.order.emplace(launch.config.grid).spread();
    blocks = blocksWhenPartial(judged(launch));
  }
  const Stopwatch watch;
  const double secondsBefore = m_seconds;
  const auto spentSoFar = [&](uint64_t blocksDone, uint64_t instructions) {
    if (m_spot) m_seconds = secondsBefore + watch.seconds();
    if (m_sinceReport.seconds() > 0.1) {
      m_report({fmt::format("Simulating: {}% of the blocks", blocksDone * 100 / blocks)});
      m_sinceReport = {};
    }
    return spent(instructions);
  };
  request.budget = {spentSoFar, m_spot ? spreadShareOfASpotCheck : spreadShareOfATimeout, blocks,
                    m_spot ? 0 : sim::coresToUse()};
  prepare(request, launch);
  const std::unique_ptr<sim::KernelRun> run = m_gpu.start(code, std::move(request));
  runToTheEnd(*run, launch);
  m_seconds = secondsBefore + watch.seconds();
  m_instructions += run->machine().instructionsRun;
  m_fault = run->machine().fault;
  m_costs.add(code, run->machine().costs);
  return run->blocksDone();
}

double SimulatedBackend::spent(uint64_t instructions) const {
  const auto share = [](double used, double limit) { return limit > 0 ? used / limit : 0; };
  if (!m_spot) return share(m_sinceLaunch.seconds(), m_options.timeoutSeconds);
  return std::max(share(m_seconds, m_spot->seconds), share(static_cast<double>(m_instructions + instructions),
                                                           static_cast<double>(m_spot->warpInstructions)));
}

void SimulatedBackend::leaveOut(const KernelCall& launch, uint64_t blocksDone) {
  m_launchCut = launch.index;
  if (m_spot) return markIncomplete(launch);
  const bool wasAsked = m_options.partial && blocksDone == blocksWhenPartial(judged(launch));
  m_seen.leftOut =
      fmt::format("This run is partial: {} of a launch's {} were simulated{}, and no launch or repeat after that.",
                  withCommas(blocksDone), counted(volume(launch.config.grid), "block"),
                  wasAsked ? ", the first and last among them" : "");
  if (!wasAsked && m_options.timeoutSeconds > 0)
    m_seen.leftOut += fmt::format(
        " The rest would not end within {:g} s, and no hang was proven. To verify it, give a "
        "smaller size in [simulator], or allow longer with --timeout.",
        m_options.timeoutSeconds);
}

void SimulatedBackend::markIncomplete(const KernelCall& launch) {
  std::set<const sim::Region*> given;
  for (const std::string& parameter : launch.parameters) given.insert(memory().near(pointerIn(parameter)));
  for (const auto& texture : launch.textures)
    if (const sim::texture::Object& object = *sim::texture::findObject(memory(), texture->handle()); object.isSurface)
      given.insert(memory().near(object.addresses[0]));
  // The missing blocks may have freed some.
  if (m_module->kernel(launch.symbol).usesHeap) m_gpu.heap().limit = saturated;
  // Memory that the kernel is not handed is still in its reach through a struct, or as a variable.
  const bool reachesAll = takesAStruct(launch);
  for (const cuda::DeviceVariable& variable : m_mutableVariables)
    given.insert(memory().near(findVariable(variable.symbol).value_or(0)));
  for (sim::Region& region : memory().regions()) {
    if (region.readOnly || region.onlyRead || !(reachesAll || region.blockBytes != 0 || given.contains(&region)))
      continue;
    region.isIncomplete = true;
    if (!region.gotSuspects) region.suspectPieces.clear();  // the missing blocks may have replaced an earlier launch's
  }
}

void SimulatedBackend::requireValid(const KernelCall& launch) {
  if (hasError(cuda::brokenRules(judged(launch)))) throw DeviceError("CUDA_ERROR_INVALID_VALUE");
}

sim::LaunchRequest SimulatedBackend::requestFor(const KernelCall& launch) {
  if (std::exchange(m_launchTimed, launch.index) != launch.index) m_sinceLaunch = {};
  return {.config = launch.config,
          .parameters = launch.parameters,
          .number = launch.index,
          .blocksResident = std::max<uint64_t>(cuda::occupancyOf(judged(launch)).blocksPerWave, 1),
          .stackLimit = m_stackLimit,
          .onlyRead = onlyRead(launch),
          .runtime = std::make_shared<CardRuntime>(childNeeds(), m_pendingLimit)};
}

CardRuntime::Needs SimulatedBackend::childNeeds() {
  return [this](const std::string& symbol) {
    const sim::ptx::Module& ptx = m_module->ptx();
    const sim::ptx::Function& function = ptx.functions().at(symbol);
    const cuda::Kernel kernel = cuda::describeKernel(function, demangle(symbol), cuda::factsInPtx(ptx, function));
    return cuda::LaunchOnCard{{.optIn = true}, kernel.facts, &m_device};
  };
}

void SimulatedBackend::synchronize() {
  if (!m_fault.empty()) throw DeviceError(m_fault);
}

TimeSample SimulatedBackend::time(const KernelCall& /*launch*/, CacheState /*cache*/) {
  throw UnsupportedError("The simulator cannot measure time.");
}

Observations SimulatedBackend::takeObservations(const std::set<std::string>& comparedBuffers) {
  Observations seen = std::exchange(m_seen, {});
  seen.findings = m_gpu.takeFindings(comparedBuffers);
  seen.lineCosts = m_costs.take();
  m_launchTimed = -1;
  if (m_spot && m_launchCut)
    seen.leftOut =
        fmt::format("{} of {} were simulated.", withCommas(seen.blocksRun), counted(seen.blocksInAll, "block"));
  m_launchCut.reset();
  m_instructions = 0;
  m_seconds = m_spentBeforeLaunch = 0;
  m_fault.clear();
  return seen;
}

bool SimulatedBackend::takesAStruct(const KernelCall& launch) {
  return std::ranges::count(m_kernels[launch.symbol].parameters, cuda::KernelParameter::Kind::Record,
                            &cuda::KernelParameter::kind) != 0;
}

std::set<Address> SimulatedBackend::onlyRead(const KernelCall& launch) {
  if (takesAStruct(launch) || !launch.textures.empty()) return {};
  std::set<Address> read;
  std::set<Address> written;
  for (size_t i = 0; const cuda::KernelParameter& parameter : m_kernels[launch.symbol].parameters) {
    const sim::Region* region = memory().near(pointerIn(launch.parameters.at(i++)));
    if (parameter.kind == cuda::KernelParameter::Kind::Pointer && region != nullptr)
      (parameter.mayWrite ? written : read).insert(region->address);
  }
  for (const Address address : written) read.erase(address);
  return read;
}

std::unique_ptr<Backend> makeSimulator(const cuda::Device& device, const RunOptions& options, ProgressSink report) {
  return std::make_unique<SimulatedBackend>(device, options, std::move(report));
}

std::unique_ptr<Backend> makeSpotChecker(const cuda::Device& device, SpotBudget budget, ProgressSink report) {
  return std::make_unique<SimulatedBackend>(device, RunOptions{}, std::move(report), budget);
}

}  // namespace launchlab::engine
