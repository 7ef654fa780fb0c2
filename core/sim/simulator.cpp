#include "core/sim/simulator.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/launch/rules.h"
#include "core/sim/address.h"
#include "core/sim/checks/tracer.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/grid_runner.h"
#include "core/sim/simulated_device.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t blocksInAPartialRun = 16;

}  // namespace

void Simulator::load(const Program& program) {
  m_code.clear();
  m_kernels.clear();
  m_costs.clear();
  m_reporter = {};
  m_fault.clear();
  m_sinceLaunch = {};
  m_module.emplace(program.ptx, program.sourceFiles, m_memory);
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
}

void Simulator::copy(Address to, Address from, uint64_t bytes) { download({define(to, bytes, defined), bytes}, from); }
void Simulator::fill(Address to, uint64_t bytes, uint32_t word) { repeat(to, bytes, word, defined); }
void Simulator::poison(Address to, uint64_t bytes, uint32_t word) {
  repeat(to, bytes, word, m_options.checks ? neverWritten : defined);
}

void Simulator::launch(const KernelLaunch& launch) {
  requireValid(launch);
  if (!m_leftOut.empty()) return;  // it would read what the missing blocks never wrote
  const auto [entry, isNew] = m_code.try_emplace(launch.symbol);
  const Code& code = entry->second;
  if (isNew) decodeKernel(*m_module, launch.symbol, entry->second);
  Machine machine = prepare(launch, code);
  machine.blocksToRun = blocksToRun(launch.config);
  markOnlyRead(launch);
  if (m_tracer != nullptr && m_tracer->begin(launch, machine, m_memory.near(module().parameterAddress())))
    machine.tracer = m_tracer;
  runGrid(machine, [&](uint64_t blocksDone) {
    if (m_sinceReport.seconds() > 0.1) {
      m_report({fmt::format("Simulating: {}% of the blocks", blocksDone * 100 / machine.blocksToRun)});
      m_sinceReport = {};
    }
    return hasTimeLeft();
  });
  if (machine.tracer != nullptr) m_tracer->end(machine);
  m_memory.release(machine.gridWorkspace);
  m_fault = machine.fault;
  addCosts(code, machine.costs);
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
  m_reporter.beginLaunch(launch.index);
  if (std::exchange(m_launchTimed, launch.index) != launch.index) m_sinceLaunch = {};
  return {.memory = m_memory,
          .reporter = m_reporter,
          .code = code,
          .config = launch.config,
          .sms = m_device.sms,
          .blocksResident = std::max<uint64_t>(occupancyOf(judged(launch)).blocksPerWave, 1),
          .gridWorkspace = launch.config.cooperative ? m_memory.allocate("the grid's barrier", 64) : 0,
          .checks = m_options.checks,
          .printed = m_printed,
          .clock = m_clock,
          .costs = std::vector<LineCost>(code.sites.size())};
}

bool Simulator::hasTimeLeft() const {
  return m_options.timeoutSeconds <= 0 || m_sinceLaunch.seconds() < m_options.timeoutSeconds;
}

void Simulator::synchronize() {
  if (!m_fault.empty()) throw DeviceError(m_fault);
}

TimeSample Simulator::time(const KernelLaunch& /*launch*/, CacheState /*cache*/) {
  throw UnsupportedError("The simulator cannot measure time.");
}

std::string Simulator::takePrinted() { return std::exchange(m_printed, {}); }

Observations Simulator::takeObservations(const std::set<std::string>& comparedBuffers) {
  Observations seen{m_reporter.take(m_memory, comparedBuffers)};
  for (auto& [place, cost] : std::exchange(m_costs, {})) seen.lineCosts.push_back(std::move(cost));
  m_launchTimed = -1;
  seen.leftOut = std::exchange(m_leftOut, {});
  return seen;
}

void Simulator::markOnlyRead(const KernelLaunch& launch) {
  const std::vector<KernelParameter>& parameters = m_kernels[launch.symbol].parameters;
  std::map<const Region*, bool> onlyRead;
  bool hasStruct = false;
  for (size_t i = 0; i < parameters.size(); ++i) {
    hasStruct = hasStruct || parameters[i].kind == KernelParameter::Kind::Record;
    if (parameters[i].kind != KernelParameter::Kind::Pointer) continue;
    Address address = 0;
    std::memcpy(&address, launch.parameters[i].data(), sizeof address);
    onlyRead.try_emplace(m_memory.near(address), true).first->second &= !parameters[i].mayWrite;
  }
  for (const auto& region : m_memory.regions())
    if (region) region->onlyRead = !hasStruct && onlyRead[region.get()];
}

uint64_t Simulator::blocksToRun(const LaunchConfig& config) {
  const uint64_t blocks = volume(config.grid);
  if (!m_options.partial || config.cooperative || blocks <= blocksInAPartialRun) return blocks;
  m_leftOut = fmt::format(
      "This run is partial: {} of {} were simulated, the first and last among them, and no launch after that.",
      blocksInAPartialRun, counted(blocks, "block"));
  return blocksInAPartialRun;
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
  region->mark(offset, bytes, state);
  return &region->data[offset];
}

void Simulator::repeat(Address to, uint64_t bytes, uint32_t word, Definedness state) {
  char* data = bytes != 0 ? define(to, bytes, state) : nullptr;
  for (uint64_t i = 0; i < bytes; ++i) data[i] = static_cast<char>(word >> (i % 4 * 8));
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

}  // namespace launchlab
