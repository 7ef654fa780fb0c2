#include "core/engine/simulation/simulator.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/cuda/launch/rules.h"
#include "core/engine/simulation/simulated_device.h"
#include "core/sim/address.h"
#include "core/sim/checks/tracer.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/decode/load_uses.h"
#include "core/sim/grid_runner.h"

namespace launchlab::sim {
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

}  // namespace

void Simulator::load(const Program& program) {
  m_code.clear();
  m_kernels.clear();
  m_costs.clear();
  m_reporter = {};
  m_fault.clear();
  for (const auto& region : m_memory.regions())
    if (region) region->holdsSuspects = false;
  m_sinceLaunch = {};
  m_module.emplace(program.ptx, program.sourceFiles, m_memory);
  m_stackLimit = program.setsStackLimit ? 0 : defaultStackLimit;
  m_mutableVariables.clear();
  for (const DeviceVariable& variable : program.mutableVariables) m_mutableVariables.push_back(variable.symbol);
  for (const auto& [name, kernel] : program.kernels) m_kernels[kernel.symbol] = kernel;
}

std::optional<Address> Simulator::findVariable(const std::string& symbol) { return m_module->addressOf(symbol); }

Address Simulator::allocate(const std::string& name, uint64_t bytes) { return m_memory.allocate(name, bytes); }
void Simulator::setElementSize(Address allocation, uint64_t bytes) { m_memory.near(allocation)->elementBytes = bytes; }
void Simulator::release(Address address) noexcept { m_memory.release(address); }

double Simulator::upload(Address to, std::span<const char> bytes, bool /*pinned*/) {
  if (!bytes.empty()) std::memcpy(define(to, bytes.size(), defined), bytes.data(), bytes.size());
  return 0;
}

void Simulator::download(std::span<char> bytes, Address from) {
  if (bytes.empty()) return;
  const auto [region, offset] = locate(from, bytes.size());
  std::memcpy(bytes.data(), &region->data[offset], bytes.size());
  for (uint64_t i = 0; i < bytes.size() && region->poison && region->undefinedBytes != 0; ++i)
    if (region->stateAt(offset + i) == neverWritten)
      bytes[i] = static_cast<char>(*region->poison >> ((offset + i) % 4 * 8));
}

void Simulator::copy(Address to, Address from, uint64_t bytes) {
  download({define(to, bytes, defined), bytes}, from);
  if (bytes != 0 && m_memory.near(from)->isIncomplete) m_memory.near(to)->isIncomplete = true;
}

void Simulator::fill(Address to, uint64_t bytes, uint32_t word) { repeat(to, bytes, word, defined); }
void Simulator::poison(Address to, uint64_t bytes, uint32_t word) {
  repeat(to, bytes, word, m_options.checks ? neverWritten : defined);
}

void Simulator::launch(const KernelLaunch& launch) {
  requireValid(launch);
  const uint64_t blocks = volume(launch.config.grid);
  m_seen.blocksInAll = saturatingAdd(m_seen.blocksInAll, blocks);
  m_latestLaunch = launch.index;
  if (skips(launch)) return;
  const auto [entry, isNew] = m_code.try_emplace(launch.symbol);
  const Code& code = entry->second;
  if (isNew) decodeKernel(*m_module, launch.symbol, entry->second);
  if (isNew && m_options.checks) followLoadedValues(entry->second);
  Machine machine = prepare(launch, code);
  if (m_tracer != nullptr && m_tracer->begin(launch, machine, m_memory.near(module().parameterAddress())))
    machine.tracer = m_tracer;
  const uint64_t blocksDone = runBlocks(machine);
  if (machine.tracer != nullptr) m_tracer->end(blocksDone != blocks);
  m_memory.release(machine.gridWorkspace);
  for (const auto& region : m_memory.regions())
    if (region) region->tidy(machine.gridClock.start);
  m_fault = machine.fault;
  addCosts(code, machine.costs);
  m_seen.blocksRun += blocksDone;
  if (blocksDone != blocks && m_fault != "CUDA_ERROR_LAUNCH_TIMEOUT") leaveOut(launch, blocksDone);
}

bool Simulator::skips(const KernelLaunch& launch) {
  if (!m_spot) {
    if (m_launchCut) m_launchCut = launch.index;  // it would read what the missing blocks never wrote
    return m_launchCut.has_value();
  }
  if (m_launchCut == launch.index) return true;
  if (launch.index != m_launchTimed) m_spentBeforeLaunch = spent(0);
  // Repeats show little that the first did not, so they too leave room for later launches.
  if (spent(0) < m_spentBeforeLaunch + ((1 - m_spentBeforeLaunch) * spreadShareOfASpotCheck)) return false;
  markOnlyRead(launch);
  leaveOut(launch, 0);
  return true;
}

uint64_t Simulator::runBlocks(Machine& machine) {
  const Stopwatch watch;
  const double secondsBefore = m_seconds;
  GridBudget budget{.spreadShare = m_spot ? spreadShareOfASpotCheck : spreadShareOfATimeout};
  if (m_options.partial && !machine.config.cooperative && machine.order.size() > blocksInAPartialRun) {
    machine.order.spread();
    budget.mostBlocks = blocksInAPartialRun;
  }
  budget.spent = [&](uint64_t blocksDone) {
    m_seconds = secondsBefore + watch.seconds();
    if (m_sinceReport.seconds() > 0.1) {
      m_report({fmt::format("Simulating: {}% of the blocks",
                            blocksDone * 100 / std::min(machine.order.size(), budget.mostBlocks))});
      m_sinceReport = {};
    }
    return spent(machine.instructionsRun);
  };
  const uint64_t blocksDone = runGrid(machine, budget);
  m_seconds = secondsBefore + watch.seconds();
  m_instructions += machine.instructionsRun;
  return blocksDone;
}

double Simulator::spent(uint64_t instructions) const {
  const auto share = [](double used, double limit) { return limit > 0 ? used / limit : 0; };
  if (!m_spot) return share(m_sinceLaunch.seconds(), m_options.timeoutSeconds);
  return std::max(share(m_seconds, m_spot->seconds), share(static_cast<double>(m_instructions + instructions),
                                                           static_cast<double>(m_spot->warpInstructions)));
}

void Simulator::leaveOut(const KernelLaunch& launch, uint64_t blocksDone) {
  m_launchCut = launch.index;
  if (m_spot) return markIncomplete(launch);
  const bool wasAsked = m_options.partial && blocksDone == blocksInAPartialRun;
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

void Simulator::markIncomplete(const KernelLaunch& launch) {
  std::set<const Region*> given;
  for (const std::string& parameter : launch.parameters) given.insert(m_memory.near(pointerIn(parameter)));
  // Memory that the kernel is not handed is still in its reach through a struct, or as a variable.
  const bool hasStruct = std::ranges::any_of(m_kernels[launch.symbol].parameters, [](const KernelParameter& parameter) {
    return parameter.kind == KernelParameter::Kind::Record;
  });
  for (const std::string& symbol : m_mutableVariables) given.insert(m_memory.near(findVariable(symbol).value_or(0)));
  for (const auto& region : m_memory.regions()) {
    if (!region || region->readOnly || region->onlyRead || !(hasStruct || given.contains(region.get()))) continue;
    region->isIncomplete = true;
    region->holdsSuspects = region->gotSuspects;  // the missing blocks may have replaced an earlier launch's
  }
}

Launch Simulator::judged(const KernelLaunch& launch) {
  return {launch.config, m_kernels[launch.symbol].facts, &m_device};
}

void Simulator::requireValid(const KernelLaunch& launch) {
  if (hasError(brokenRules(judged(launch)))) throw DeviceError("CUDA_ERROR_INVALID_VALUE");
}

Machine Simulator::prepare(const KernelLaunch& launch, const Code& code) {
  for (size_t i = 0; i < code.kernelParameters.size(); ++i)
    upload(m_module->parameterAddress() + code.kernelParameters[i].offset,
           std::string_view(launch.parameters.at(i)).substr(0, code.kernelParameters[i].bytes), false);
  markOnlyRead(launch);
  m_reporter.beginLaunch(launch.index);
  if (std::exchange(m_launchTimed, launch.index) != launch.index) m_sinceLaunch = {};
  return {.memory = m_memory,
          .reporter = m_reporter,
          .code = code,
          .config = launch.config,
          .order = BlockOrder(launch.config.grid),
          .sms = m_device.sms,
          .blocksResident = std::max<uint64_t>(occupancyOf(judged(launch)).blocksPerWave, 1),
          .gridWorkspace = launch.config.cooperative ? m_memory.allocate("the grid's barrier", 64) : 0,
          .checks = m_options.checks,
          .stackLimit = m_stackLimit,
          .printed = m_printed,
          .clock = m_clock,
          .costs = std::vector<LineCost>(code.sites.size())};
}

bool Simulator::hasTimeLeft() const { return spent(0) < 1; }

void Simulator::synchronize() {
  if (!m_fault.empty()) throw DeviceError(m_fault);
}

TimeSample Simulator::time(const KernelLaunch& /*launch*/, CacheState /*cache*/) {
  throw UnsupportedError("The simulator cannot measure time.");
}

std::string Simulator::takePrinted() { return std::exchange(m_printed, {}); }

Observations Simulator::takeObservations(const std::set<std::string>& comparedBuffers) {
  Observations seen = std::exchange(m_seen, {});
  seen.findings = m_reporter.take(m_memory, comparedBuffers);
  for (auto& [place, cost] : std::exchange(m_costs, {})) seen.lineCosts.push_back(std::move(cost));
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

void Simulator::markOnlyRead(const KernelLaunch& launch) {
  const std::vector<KernelParameter>& parameters = m_kernels[launch.symbol].parameters;
  std::map<Region*, bool> onlyRead;
  bool hasStruct = false;
  for (size_t i = 0; i < parameters.size(); ++i) {
    hasStruct = hasStruct || parameters[i].kind == KernelParameter::Kind::Record;
    if (parameters[i].kind != KernelParameter::Kind::Pointer) continue;
    onlyRead.try_emplace(m_memory.near(pointerIn(launch.parameters[i])), true).first->second &= !parameters[i].mayWrite;
  }
  for (const auto& region : m_memory.regions())
    if (region) region->onlyRead = region->gotSuspects = false;
  for (const auto& [region, isOnlyRead] : onlyRead)
    if (region != nullptr) region->onlyRead = isOnlyRead && !hasStruct;
}

std::pair<Region*, uint64_t> Simulator::locate(Address address, uint64_t bytes) {
  Region* region = m_memory.near(address);
  const uint64_t offset = address - address::ofGlobal(address::globalRegion(address));
  if (region == nullptr || offset > region->bytes || bytes > region->bytes - offset)
    throw DeviceError("CUDA_ERROR_INVALID_VALUE");
  return {region, offset};
}

char* Simulator::define(Address address, uint64_t bytes, Definedness state) {
  const auto [region, offset] = locate(address, bytes);
  if (bytes == region->bytes)
    region->markAll(state);
  else
    region->mark(offset, bytes, state);
  return &region->data[offset];
}

void Simulator::repeat(Address to, uint64_t bytes, uint32_t word, Definedness state) {
  if (bytes == 0) return;
  char* data = define(to, bytes, state);
  // A spot check touches little of a large buffer, so the rest gets no pages.
  if (Region& region = *m_memory.near(to); m_spot && bytes == region.bytes && (word == 0 || state == neverWritten)) {
    region.data = Zeroed<char>(bytes);
    if (state == neverWritten) region.poison = word;
    return;
  }
  for (uint64_t i = 0; i + sizeof word <= bytes; i += sizeof word) std::memcpy(data + i, &word, sizeof word);
  std::memcpy(data + roundDown(bytes, sizeof word), &word, bytes % sizeof word);
}

void Simulator::addCosts(const Code& code, const std::vector<LineCost>& costs) {
  for (size_t site = 1; site < costs.size(); ++site) {
    if (costs[site].instructions == 0) continue;
    const auto& [file, line] = code.sites[site];
    LineCost& total = m_costs.try_emplace({file, line}, LineCost{file, line}).first->second;
    for (const auto count : {&LineCost::instructions, &LineCost::lanes, &LineCost::sectors, &LineCost::idealSectors,
                             &LineCost::bankConflicts})
      total.*count += costs[site].*count;
  }
}

}  // namespace launchlab::sim

namespace launchlab {

std::unique_ptr<Backend> makeSimulator(const Device& device, const RunOptions& options, ProgressSink report) {
  return std::make_unique<sim::Simulator>(device, options, std::move(report));
}

std::unique_ptr<Backend> makeSpotChecker(const Device& device, SpotBudget budget, ProgressSink report) {
  return std::make_unique<sim::Simulator>(device, RunOptions{}, std::move(report), budget);
}

}  // namespace launchlab
