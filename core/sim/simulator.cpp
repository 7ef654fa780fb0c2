#include "core/sim/simulator.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/stopwatch.h"
#include "core/base/units.h"
#include "core/launch/rules.h"
#include "core/sim/address.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/grid_runner.h"

namespace launchlab {
namespace {

using namespace sim;

constexpr uint64_t blocksInAPartialRun = 16;

class Simulator final : public Backend {
 public:
  Simulator(Device device, const RunOptions& options, ProgressSink report)
      : m_device(std::move(device)), m_options(options), m_report(std::move(report)) {}

  void load(const Program& program) override {
    m_code.clear();
    m_kernels.clear();

    m_costs.clear();
    m_reporter = {};
    m_fault.clear();
    m_module.emplace(program.ptx, program.sourceFiles, m_memory);
    for (const auto& [name, kernel] : program.kernels) m_kernels[kernel.symbol] = kernel;
  }

  std::optional<Address> findVariable(const std::string& symbol) override { return m_module->addressOf(symbol); }

  Address allocate(const std::string& name, uint64_t bytes) override { return m_memory.allocate(name, bytes); }
  void release(Address address) noexcept override { m_memory.release(address); }

  double upload(Address to, std::span<const char> bytes, bool /*pinned*/) override {
    if (!bytes.empty()) std::memcpy(define(to, bytes.size(), defined), bytes.data(), bytes.size());
    return 0;
  }

  void download(std::span<char> bytes, Address from) override {
    if (bytes.empty()) return;
    const auto [region, offset] = locate(from, bytes.size());
    std::memcpy(bytes.data(), &region->data[offset], bytes.size());
  }

  void copy(Address to, Address from, uint64_t bytes) override { download({define(to, bytes, defined), bytes}, from); }
  void fill(Address to, uint64_t bytes, uint32_t word) override { repeat(to, bytes, word, defined); }
  void poison(Address to, uint64_t bytes, uint32_t word) override {
    repeat(to, bytes, word, m_options.checks ? neverWritten : defined);
  }

  void launch(const KernelLaunch& launch) override {
    const Launch judged{launch.config, m_kernels[launch.symbol].facts, &m_device};
    if (hasError(brokenRules(judged))) throw DeviceError("CUDA_ERROR_INVALID_VALUE");
    if (!m_leftOut.empty()) return;  // it would read what the missing blocks never wrote
    const auto [entry, isNew] = m_code.try_emplace(launch.symbol);
    const Code& code = entry->second;
    if (isNew) decodeKernel(*m_module, launch.symbol, entry->second);
    for (size_t i = 0; i < code.kernelParameters.size(); ++i)
      upload(m_module->parameterAddress() + code.kernelParameters[i].offset,
             std::string_view(launch.parameters.at(i)).substr(0, code.kernelParameters[i].bytes), false);

    Machine machine{.memory = m_memory,
                    .reporter = m_reporter,
                    .code = code,
                    .config = launch.config,
                    .blocksToRun = blocksToRun(launch.config),
                    .sms = m_device.sms,
                    .blocksResident = std::max<uint64_t>(occupancyOf(judged).blocksPerWave, 1),
                    .gridWorkspace = launch.config.cooperative ? m_memory.allocate("the grid's barrier", 64) : 0,
                    .checks = m_options.checks,
                    .printed = m_printed,
                    .clock = m_clock,
                    .costs = std::vector<LineCost>(code.sites.size())};
    markOnlyRead(launch);
    m_reporter.beginLaunch(launch.index);
    if (std::exchange(m_launchTimed, launch.index) != launch.index) m_sinceLaunch = {};
    runGrid(machine, [&](uint64_t blocksDone) {
      if (m_sinceReport.seconds() > 0.1) {
        m_report({fmt::format("Simulating: {}% of the blocks", blocksDone * 100 / machine.blocksToRun)});
        m_sinceReport = {};
      }
      return m_options.timeoutSeconds <= 0 || m_sinceLaunch.seconds() < m_options.timeoutSeconds;
    });
    m_memory.release(machine.gridWorkspace);
    m_fault = machine.fault;
    addCosts(code, machine.costs);
  }

  void synchronize() override {
    if (!m_fault.empty()) throw DeviceError(m_fault);
  }

  TimeSample time(const KernelLaunch& /*launch*/, CacheState /*cache*/) override {
    throw UnsupportedError("The simulator cannot measure time.");
  }

  std::string takePrinted() override { return std::exchange(m_printed, {}); }

  Observations takeObservations(const std::set<std::string>& comparedBuffers) override {
    Observations seen{m_reporter.take(m_memory, comparedBuffers)};
    for (auto& [place, cost] : std::exchange(m_costs, {})) seen.lineCosts.push_back(std::move(cost));
    m_launchTimed = -1;
    seen.leftOut = std::exchange(m_leftOut, {});
    return seen;
  }

 private:
  void markOnlyRead(const KernelLaunch& launch) {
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

  uint64_t blocksToRun(const LaunchConfig& config) {
    const uint64_t blocks = volume(config.grid);
    if (!m_options.partial || config.cooperative || blocks <= blocksInAPartialRun) return blocks;
    m_leftOut = fmt::format(
        "This run is partial: {} of {} were simulated, the first and last among them, and no launch after that.",
        blocksInAPartialRun, counted(blocks, "block"));
    return blocksInAPartialRun;
  }

  std::pair<Region*, uint64_t> locate(Address address, uint64_t bytes) {
    Region* region = m_memory.near(address);
    const uint64_t offset = address - address::ofGlobal(address::globalRegion(address));
    if (region == nullptr || offset > region->bytes || bytes > region->bytes - offset)
      throw DeviceError("CUDA_ERROR_INVALID_VALUE");
    return {region, offset};
  }

  char* define(Address address, uint64_t bytes, Definedness state) {
    const auto [region, offset] = locate(address, bytes);
    region->mark(offset, bytes, state);
    return &region->data[offset];
  }

  void repeat(Address to, uint64_t bytes, uint32_t word, Definedness state) {
    char* data = bytes != 0 ? define(to, bytes, state) : nullptr;
    for (uint64_t i = 0; i < bytes; ++i) data[i] = static_cast<char>(word >> (i % 4 * 8));
  }

  void addCosts(const Code& code, const std::vector<LineCost>& costs) {
    for (size_t site = 1; site < costs.size(); ++site) {
      if (costs[site].instructions == 0) continue;
      const auto& [file, line] = code.sites[site];
      LineCost& total = m_costs.try_emplace({file, line}, LineCost{file, line}).first->second;
      for (const auto count : {&LineCost::instructions, &LineCost::lanes, &LineCost::sectors, &LineCost::idealSectors,
                               &LineCost::bankConflicts})
        total.*count += costs[site].*count;
    }
  }

  Device m_device;
  RunOptions m_options;
  ProgressSink m_report;
  GlobalMemory m_memory;
  std::optional<LoadedModule> m_module;
  std::map<std::string, Code> m_code;
  std::map<std::string, Kernel> m_kernels;
  Reporter m_reporter;
  std::map<std::pair<std::string, int>, LineCost> m_costs;
  std::string m_printed;
  std::string m_fault;
  std::string m_leftOut;
  uint32_t m_clock = 0;
  /// The timeout covers a launch with all its repeats.
  int m_launchTimed = -1;
  Stopwatch m_sinceLaunch;
  Stopwatch m_sinceReport;
};

}  // namespace

std::unique_ptr<Backend> makeSimulator(const Device& device, const RunOptions& options, ProgressSink report) {
  return std::make_unique<Simulator>(device, options, std::move(report));
}

}  // namespace launchlab
