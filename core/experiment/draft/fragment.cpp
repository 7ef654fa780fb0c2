#include "core/experiment/draft/fragment.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/experiment/draft/calls.h"

namespace launchlab::experiment {
namespace {

using namespace draft;

std::optional<FragmentSize> sampled(const Term& bytes) {
  if (!bytes.hiddenGuesses().empty()) return std::nullopt;
  FragmentSize size{.unknownNames = bytes.guesses(), .formula = bytes.text()};
  for (size_t i = 0; int64_t value : {3, 64, 1000}) {
    Term sample = bytes;
    for (const std::string& name : size.unknownNames) sample = sample.with(name, value++);
    size.samples[i++] = sample.value();
  }
  return size;
}

MemoryCall::Kind kindOfCopy(std::string_view direction) {
  if (direction == "cudaMemcpyHostToDevice") return MemoryCall::Kind::Upload;
  if (direction == "cudaMemcpyDeviceToHost") return MemoryCall::Kind::Download;
  return direction == "cudaMemcpyDeviceToDevice" ? MemoryCall::Kind::OnDevice : MemoryCall::Kind::Copy;
}

FragmentLaunch describeLaunch(const FoundLaunch& launch) {
  FragmentLaunch result{.kernel = launch.name[0].first, .optIn = launch.optIn};
  const auto valueOf = [&](const Term& term) {
    for (const std::string& name : term.guesses())
      if (std::ranges::count(result.unknownNames, name) == 0) result.unknownNames.push_back(name);
    return FragmentValue{term.isGuessed() ? std::nullopt : std::optional<uint64_t>(term.value()), term.text()};
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    result.grid[axis] = valueOf(launch.grid[axis]);
    result.block[axis] = valueOf(launch.block[axis]);
  }
  result.shared = valueOf(launch.shared);
  return result;
}

}  // namespace

FragmentPointer draft::MemoryNotes::describe(const Value& argument) {
  const Unit& unit = m_reading.unit;
  Span bare = argument.written;
  while (unit[bare.first] == "(" && unit.after(bare.first) < bare.last && unit[unit.after(bare.first) - 2] == "*")
    bare.first = unit.after(bare.first);  // past a cast
  const Value value = m_memory.load(argument);
  FragmentPointer found{.written = unit.spelling(bare)};
  if (!value.isAddress()) return found;
  const Block& block = *value.block;
  const bool isTyped = block.element && !block.element->isUnknown();
  const bool isAtStart = value.term.isPlain() && value.term == 0;
  found.space = block.space;
  found.array = block.name.empty() ? found.written : block.name;
  // An array of no size is filled in a part that was left out.
  if ((isTyped || (!block.element && isAtStart)) && block.bytes != 0 && value.term >= 0)
    found.room = sampled(block.bytes - value.term);
  if (isTyped) found.elementBytes = block.element->bytes.value();
  found.isWhole = isAtStart && !unit.has(bare, "+ - [");
  found.pointsToPointer = isTyped && block.element->kind == Type::Kind::Pointer && unit[bare.first] == "&";
  return found;
}

void draft::MemoryNotes::noteAllocation(MemoryCall call) {
  std::vector<const Block*>& earlier = m_allocations[m_device];
  for (const Block* block : earlier)
    if (block->space == MemorySpace::Device && !block->isFreed && !block->bytes.isGuessed())
      call.held = saturatingAdd(call.held, block->bytes.value());
  earlier.push_back(&m_reading.recording.blocks->back());
  m_reading.recording.memoryCalls.push_back(std::move(call));
}

void draft::MemoryNotes::noteCall(const Call& call) {
  const std::string& name = call.name;
  const Values& arguments = call.arguments;
  constexpr size_t mostCalls = 500;
  std::vector<MemoryCall>& calls = m_reading.recording.memoryCalls;
  if (!name.starts_with("cuda") || arguments.empty() || calls.size() >= mostCalls) return;
  const bool isSure = m_reading.isFollowing();
  const Value first = m_memory.load(arguments[0]);
  const std::string called(m_reading.unit[call.written.first]);

  const auto sizeAt = [&](size_t i) {
    const Value size = converted(m_memory.load(arguments[i]), builtInType("long"));
    return size.isNumber() && isSure ? sampled(size.term) : std::nullopt;
  };
  if (name == "cudaSetDevice") {
    m_device = first.isNumber() && isSure ? first.term.text() : "?" + std::to_string(m_reading.steps);
  } else if (isListed(name, "cudaMalloc cudaMallocManaged cudaMallocHost cudaHostAlloc") && arguments.size() > 1) {
    const FragmentPointer array = describe(first.isAddress() && first.block->standsForPointer ? first : Value{});
    if (isSure) noteAllocation({MemoryCall::Kind::Allocation, called, array, {}, sizeAt(1)});
  } else if (name == "cudaMemcpy" && arguments.size() >= 4) {
    calls.push_back({kindOfCopy(arguments[3].text), called, describe(arguments[0]), describe(arguments[1]), sizeAt(2)});
  } else if (name == "cudaMemset" && arguments.size() >= 3) {
    calls.push_back({MemoryCall::Kind::Set, called, describe(arguments[0]), {}, sizeAt(2)});
  } else if (name == "cudaMemcpyToSymbol" && arguments.size() == 3 && arguments[0].isPlace()) {
    Value to = arguments[0].block->space == MemorySpace::Symbol ? addressOf(arguments[0]) : Value{};
    to.written = first.written;
    calls.push_back({MemoryCall::Kind::Copy, called, describe(to), describe(arguments[1]), sizeAt(2)});
  }
}

void draft::MemoryNotes::noteLaunch(const Call& call) {
  for (const Value& argument : call.arguments)
    if (FragmentPointer given = describe(argument); given.isPageable() && m_reading.isFollowing())
      m_reading.recording.memoryCalls.push_back({MemoryCall::Kind::Argument, call.name, std::move(given)});
}

Fragment readFragment(std::string_view code, const GivenValues& given) {
  const bool launches = contains(code, "<<<");
  if (!launches && !contains(code, "cudaM")) return {};
  const Unit unit({"the fragment", std::string(code)}, {});
  std::vector<const Function*> entries = unit.entries();
  entries.insert(entries.begin(), nullptr);
  Fragment found;
  bool hasReadMain = false;
  for (const Function* entry : entries) {
    const bool wantsLaunches = launches && found.launches.empty();
    // What main calls has been read with its true arguments.
    if (!wantsLaunches && hasReadMain) break;
    const Recording recording =
        readProgram(unit, {.entry = entry, .forcesBranches = true, .isFragment = true, .given = given});
    std::set<std::string> seen;
    for (const FoundLaunch& launch : recording.launches)
      if (wantsLaunches && seen.insert(launch.written).second) found.launches.push_back(describeLaunch(launch));
    for (const MemoryCall& call : recording.memoryCalls)
      if (std::ranges::count(found.memoryCalls, call) == 0) found.memoryCalls.push_back(call);
    hasReadMain = hasReadMain || (entry != nullptr && entry->name == "main" && !recording.memoryCalls.empty());
  }
  return found;
}

}  // namespace launchlab::experiment
