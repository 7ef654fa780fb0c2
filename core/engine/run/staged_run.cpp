#include "core/engine/run/staged_run.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/stopwatch.h"
#include "core/base/units.h"
#include "core/base/zeroed.h"
#include "core/engine/run/argument_binder.h"
#include "core/experiment/data/fill.h"
#include "core/experiment/data/judge.h"

namespace launchlab::engine {
namespace {

/// Each costs a launch.
constexpr uint64_t mostFieldsComparedOnDevice = 64;

/// Contents that depend on the index alone need be made no further than they are copied.
experiment::BufferPlan partThatIsCopied(experiment::BufferPlan buffer) {
  const experiment::Init::Kind kind = buffer.init.kind;
  const bool followsIndex = kind == experiment::Init::Kind::Random || kind == experiment::Init::Kind::Iota ||
                            kind == experiment::Init::Kind::Constant || kind == experiment::Init::Kind::Each;
  if (followsIndex && buffer.copyBytes < buffer.bytes())
    buffer.shape = {ceilDiv(buffer.copyBytes, experiment::sizeOf(buffer.type))};
  return buffer;
}

}  // namespace

StagedRun::StagedRun(Backend& backend, const experiment::Plan& plan, const cuda::Program& program, ProgressSink report,
                     ResidentMemory* resident)
    : m_backend(backend), m_plan(plan), m_program(program), m_report(std::move(report)), m_resident(resident) {
  if (resident != nullptr) resident->beginRun();
  m_written = writtenBuffers(plan, program);
}

StagedRun::~StagedRun() {
  for (const Address address : m_allocations) m_backend.release(address);
}

void StagedRun::enter(Stage stage, std::string buffer, std::optional<int> launch) {
  m_doing = {stage, {}, launch, std::move(buffer)};
}

DeviceFailure StagedRun::failure(const DeviceError& error) const {
  return {m_doing.stage, error.what(), m_doing.launch, m_doing.buffer};
}

Address StagedRun::allocate(const std::string& name, uint64_t bytes) {
  if (bytes == 0) return 0;  // as cudaMalloc does
  if (m_resident != nullptr) return m_resident->allocate(name, bytes);
  return m_allocations.emplace_back(m_backend.allocate(name, bytes));
}

Transfer StagedRun::stage(HostData& data, const Leftovers& leftovers) {
  enter(Stage::Load);
  m_backend.load(m_program);
  for (const experiment::BufferPlan& buffer : m_plan.buffers) {
    enter(Stage::Allocate, buffer.name);
    m_addresses[buffer.name] = allocate(buffer.name, buffer.bytes());
    if (!buffer.type.isNumber() && buffer.bytes() != 0)
      m_backend.setElementSize(m_addresses[buffer.name], buffer.type.bytes);
  }
  placeLinkedMemory();
  Transfer total;
  for (const experiment::BufferPlan& buffer : m_plan.buffers) {
    m_report({fmt::format("Preparing '{}'", buffer.name)});
    enter(Stage::Copy, buffer.name);
    const Address address = m_addresses[buffer.name];
    const auto left = leftovers.find(buffer.name);
    const bool isPlainZeros = buffer.init.kind == experiment::Init::Kind::Zeros && buffer.copyBytes == buffer.bytes();
    if (buffer.hostArrayAsPointer) {
      const Zeroed<char> mistaken(buffer.bytes());
      m_backend.upload(reinterpret_cast<Address>(&mistaken[0]), {&Zeroed<char>(buffer.bytes())[0], buffer.bytes()},
                       false);
    }
    if (isPlainZeros) {
      m_backend.fill(address, buffer.bytes(), 0);
    } else if (buffer.init.hasContents()) {
      const Transfer transfer = upload(buffer, data.contents(partThatIsCopied(buffer)));
      total = {total.bytes + transfer.bytes, total.microseconds + transfer.microseconds};
    } else if (buffer.init.kind == experiment::Init::Kind::Previous && left != leftovers.end() &&
               left->second.bytes().size() == buffer.bytes()) {
      overwrite(buffer, left->second);
    } else {
      m_poisoned.insert(buffer.name);
    }
  }
  poisonOutputs(false);
  uploadSymbols(data);
  const ArgumentBinder binder(m_backend, m_plan, m_program, m_addresses, m_relocation,
                              [this](const char* name, uint64_t bytes) { return allocate(name, bytes); });
  for (const experiment::LaunchPlan& launch : m_plan.launches) {
    m_bound.emplace_back();
    for (const experiment::Step& step : launch.steps) m_bound.back().push_back(binder.bind(launch, step));
  }
  return total;
}

void StagedRun::placeLinkedMemory() {
  for (const experiment::BufferPlan& buffer : m_plan.buffers)
    if (buffer.links.address != 0) m_relocation.add(buffer.links.address, m_addresses[buffer.name], buffer.bytes());
  for (const auto& [name, symbol] : m_plan.symbols) {
    const cuda::DeviceVariable& variable = m_program.variables.at(name);
    if (const auto address = symbol.links.address != 0 ? m_backend.findVariable(variable.symbol) : std::nullopt)
      m_relocation.add(symbol.links.address, *address, variable.bytes);
  }
}

Transfer StagedRun::upload(const experiment::BufferPlan& buffer,
                           const std::shared_ptr<const experiment::Array>& array) {
  std::span<const char> contents = array->bytes();
  const Address address = m_addresses[buffer.name];
  if (buffer.copyBytes > contents.size()) {
    // The device is asked for the oversized copy, but never reads past a real array for it.
    const uint64_t bytes = std::min(buffer.copyBytes, contents.size() + (uint64_t{1} << 30));
    m_backend.upload(address, {&Zeroed<char>(bytes)[0], bytes}, false);
  }
  if (buffer.copyBytes < buffer.bytes()) {
    if (buffer.zeroFirst)
      m_backend.fill(address, buffer.bytes(), 0);
    else
      m_backend.poison(address, buffer.bytes(), experiment::poisonWord(buffer.type));
    contents = contents.first(buffer.copyBytes);
  }
  if (buffer.links.holdsPointers) {
    std::string moved(contents.begin(), contents.end());
    m_relocation.toDevice(moved, buffer.type);
    return {moved.size(), m_backend.upload(address, moved, false)};
  }
  if (const Address copy = m_resident != nullptr ? m_resident->copyOf(array, contents) : 0; copy != 0) {
    m_backend.copy(address, copy, contents.size());
    return {};
  }
  return {contents.size(), m_backend.upload(address, contents, buffer.host == experiment::HostMemory::Pinned)};
}

void StagedRun::uploadSymbols(HostData& data) {
  for (const auto& [name, symbol] : m_plan.symbols) {
    enter(Stage::Copy, name);
    const cuda::DeviceVariable& variable = m_program.variables.at(name);
    experiment::Array contents = data.symbolContents(name, symbol, variable);
    if (symbol.links.holdsPointers) m_relocation.toDevice(contents.bytes(), contents.type());
    if (contents.bytes().size() > variable.bytes)
      throw InputError(fmt::format("{}: it holds {}, but '{}' has room for {}.", symbol.init.source,
                                   counted(contents.bytes().size(), "byte"), name, withCommas(variable.bytes)));
    if (const auto address = m_backend.findVariable(variable.symbol); address && contents.size() != 0)
      m_backend.upload(*address, contents.bytes(), false);
  }
}

void StagedRun::poison(const std::string& buffer) {
  const experiment::BufferPlan& plan = *m_plan.findBuffer(buffer);
  m_backend.poison(m_addresses[buffer], plan.bytes(), experiment::poisonWord(plan.type, m_hasSecondPoison));
}

void StagedRun::poisonOutputs(bool secondWord) {
  m_hasSecondPoison = secondWord;
  for (const std::string& name : m_poisoned) poison(name);
}

void StagedRun::remember(Address address, uint64_t bytes) {
  if (bytes == 0) return;
  Snapshot snapshot{address, bytes};
  try {
    snapshot.onDevice = allocate("a copy of an input", bytes);
    m_backend.copy(snapshot.onDevice, address, bytes);
  } catch (const std::runtime_error&) {  // a GPU's refusal, or the simulator's limit
    requireHostMemory(bytes, "A copy of an input");
    snapshot.onHost.resize(bytes);
    m_backend.download(snapshot.onHost, address);
  }
  m_snapshots.push_back(std::move(snapshot));
}

void StagedRun::rememberInputs() {
  enter(Stage::Copy);
  for (const experiment::BufferPlan& buffer : m_plan.buffers)
    if (mayBeWritten(buffer.name) && !isPoisoned(buffer.name)) remember(m_addresses[buffer.name], buffer.bytes());
  for (const cuda::DeviceVariable& variable : m_program.mutableVariables)
    if (const auto address = m_backend.findVariable(variable.symbol)) remember(*address, variable.bytes);
}

void StagedRun::restoreInputs() {
  enter(Stage::Copy);
  for (const Snapshot& snapshot : m_snapshots) {
    if (snapshot.onHost.empty())
      m_backend.copy(snapshot.original, snapshot.onDevice, snapshot.bytes);
    else
      m_backend.upload(snapshot.original, snapshot.onHost, false);
  }
}

void StagedRun::forEachLaunch(size_t position, const std::function<void(const KernelCall&)>& run) {
  const experiment::LaunchPlan& launch = m_plan.launches[position];
  for (size_t step = 0; step < launch.steps.size(); ++step) {
    for (uint64_t repeat = 0; repeat < launch.steps[step].repeat; ++repeat) {
      for (const std::string& name : launch.clear)
        m_backend.fill(m_addresses[name], m_plan.findBuffer(name)->bytes(), 0);
      run(m_bound[position][step]);
      if (m_backend.isCutShort()) return;
    }
  }
}

void StagedRun::launchAll() {
  for (const experiment::LaunchPlan& launch : m_plan.launches) {
    const bool isIsolated = m_isolation && launch.index == m_isolation->launch;
    if (isIsolated)
      for (const std::string& name : m_isolation->cleared) poison(name);
    if (m_isolation && m_isolation->skipped.contains(launch.index)) continue;
    const experiment::LaunchPlan* configured =
        isIsolated ? m_plan.findLaunch(m_isolation->configuredAs.value_or(launch.index)) : &launch;
    m_report({"Running " + launch.kernel, true, launch.index});
    forEachLaunch(configured - m_plan.launches.data(), [&](const KernelCall& bound) {
      enter(Stage::Launch, {}, launch.index);
      m_backend.launch(bound);
      enter(Stage::Kernel, {}, launch.index);
      m_backend.synchronize();
    });
  }
}

void StagedRun::launchAgain(bool withSecondPoison) {
  restoreInputs();
  poisonOutputs(withSecondPoison);
  launchAll();
}

std::vector<TimeSample> StagedRun::timeAll(CacheState cache) {
  std::vector<TimeSample> means;
  for (const experiment::LaunchPlan& launch : m_plan.launches) {
    enter(Stage::Kernel, {}, launch.index);
    TimeSample sum;
    double launches = 0;
    forEachLaunch(means.size(), [&](const KernelCall& bound) {
      const TimeSample sample = m_backend.time(bound, cache);
      sum = {sum.microseconds + sample.microseconds, sum.throttled || sample.throttled, sum.gated && sample.gated};
      ++launches;
    });
    means.push_back({sum.microseconds / launches, sum.throttled, sum.gated});
  }
  return means;
}

std::optional<uint64_t> StagedRun::countIfAllPass(const experiment::BufferPlan& buffer,
                                                  const std::shared_ptr<const experiment::Expected>& expected,
                                                  const experiment::Tolerance& tolerance) {
  if (m_resident == nullptr || buffer.links.holdsPointers) return std::nullopt;
  enter(Stage::Copy, buffer.name);
  const std::vector<uint8_t>& checked = expected->checked;
  const experiment::BufferType& type = buffer.type;
  const uint64_t count = experiment::elementCount(buffer.shape);
  const Address want = m_resident->copyOf(expected, expected->values.bytes());
  const Address flags = m_resident->copyOf(expected, {reinterpret_cast<const char*>(checked.data()), checked.size()});
  if (want == 0 || (flags == 0 && !checked.empty())) return std::nullopt;
  const auto countIn = [&](const experiment::Field& field, const experiment::Tolerance& allowed, uint64_t numbers,
                           uint32_t stride) {
    const uint64_t poison = experiment::poisonBits(type, field, m_hasSecondPoison) << (64 - (8 * sizeOf(field.type)));
    return m_backend.countIfAllPass({.got = addressOf(buffer.name) + field.offset,
                                     .want = want + field.offset,
                                     .checked = flags,
                                     .count = numbers,
                                     .poison = isPoisoned(buffer.name) ? poison : 0,
                                     .relative = allowed.relative,
                                     .absolute = allowed.absolute,
                                     .stride = stride,
                                     .type = field.type});
  };
  const uint64_t fields = type.fields.size();
  if (type.isUniform()) {
    const std::optional<uint64_t> passed = countIn(type.fields[0], tolerance, count * fields, 1);
    // Where only some of the fields were checked, the host counts the elements.
    if (!passed || (fields != 1 && *passed != 0 && *passed != count * fields)) return std::nullopt;
    return *passed / fields;
  }
  if (!checked.empty() || fields > mostFieldsComparedOnDevice) return std::nullopt;
  for (size_t position = 0; const experiment::Field& field : type.fields)
    if (!countIn(field, experiment::toleranceFor(type, position++, tolerance), count, type.bytes / sizeOf(field.type)))
      return std::nullopt;
  return count;
}

void StagedRun::overwrite(const experiment::BufferPlan& buffer, const experiment::Array& contents) {
  enter(Stage::Copy, buffer.name);
  experiment::Array moved = buffer.links.holdsPointers ? contents : experiment::Array();
  m_relocation.toDevice(moved.bytes(), buffer.type);
  m_backend.upload(m_addresses[buffer.name], buffer.links.holdsPointers ? moved.bytes() : contents.bytes(), false);
}

experiment::Array StagedRun::download(const experiment::BufferPlan& buffer, Transfer* tally) {
  enter(Stage::Copy, buffer.name);
  experiment::Array contents(buffer.type, buffer.shape);
  const Stopwatch watch;
  m_backend.download(contents.bytes(), m_addresses[buffer.name]);
  if (tally != nullptr) *tally = {tally->bytes + buffer.bytes(), tally->microseconds + watch.microseconds()};
  if (buffer.links.holdsPointers) m_relocation.toProgram(contents.bytes(), buffer.type);
  return contents;
}

}  // namespace launchlab::engine
