#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

constexpr size_t mostMemoryCalls = 500;

std::optional<FragmentSize> sampled(const Term& bytes) {
  FragmentSize size{.formula = bytes.text()};
  std::set<std::string> hidden;
  bytes.collectNames(size.unknownNames, hidden);
  if (!hidden.empty() || bytes.varies()) return std::nullopt;
  constexpr std::array<int64_t, 3> values{3, 64, 1000};
  for (size_t i = 0; i < values.size(); ++i) {
    Term sample = bytes;
    for (int64_t value = values[i]; const std::string& name : size.unknownNames) sample = sample.with(name, value++);
    size.samples[i] = sample.value();
  }
  return size;
}

const Node& withoutCasts(const Node& node) {
  return node.kind == Node::Kind::Cast && !node.parts.empty() ? withoutCasts(node.parts[0]) : node;
}

FragmentPointer::Space spaceOf(const Block& block) {
  switch (block.space) {
    case Block::Space::Stack: return FragmentPointer::Space::Stack;
    case Block::Space::Heap: return FragmentPointer::Space::Heap;
    case Block::Space::Device: return FragmentPointer::Space::Device;
    default: return FragmentPointer::Space::Mapped;
  }
}

MemoryCall::Kind kindOfCopy(std::string_view direction) {
  if (direction == "cudaMemcpyHostToDevice") return MemoryCall::Kind::Upload;
  if (direction == "cudaMemcpyDeviceToHost") return MemoryCall::Kind::Download;
  return direction == "cudaMemcpyDeviceToDevice" ? MemoryCall::Kind::OnDevice : MemoryCall::Kind::Copy;
}

}  // namespace

FragmentPointer Reader::describePointer(const Node& written, const Value& value) const {
  const Node& bare = withoutCasts(written);
  FragmentPointer found{.written = m_unit.text.spelling(bare.first, bare.last)};
  if (value.kind != Value::Kind::Pointer || value.block == nullptr || m_askedFor.contains(value.block)) return found;
  const Block& block = *value.block;
  const bool isTyped = block.element && block.element->kind != Type::Kind::Unknown;
  const bool isAtStart = value.term.isPlain() && value.term.value() == 0;
  found.space = spaceOf(block);
  found.array = block.name.empty() ? found.written : block.name;
  // An array of no size is filled in a part that was left out.
  if ((isTyped || (!block.element && isAtStart)) && block.bytes.value() != 0)
    found.room = sampled(block.bytes - value.term);
  if (isTyped) found.elementBytes = block.element->bytes.value();
  found.isWhole = isAtStart && !anyPart(bare, [](const Node& part) {
                    return part.kind == Node::Kind::Binary || part.kind == Node::Kind::Index;
                  });
  found.pointsToPointer = isTyped && block.element->kind == Type::Kind::Pointer && bare.text == "&";
  return found;
}

void Reader::noteAllocation(MemoryCall call, Operand& target) {
  const Value address = valueOf(target);
  const Block* holder = address.kind == Value::Kind::Pointer ? address.block : nullptr;
  if (holder != nullptr && m_askedFor.contains(holder)) {
    // It was taken for a number, and only now shows to be a pointer.
    const Place variable = m_globals.variables[holder->name] = temporary(pointerTo(unknownType()), holder->name);
    target = {.value = pointer(variable.block, 0, variable.type), .node = target.node};
  } else if (holder != nullptr && holder->isOnHost() && holder->element && holder->element->isNumber() &&
             holder->bytes.value() > 8) {
    call.to = describePointer(*target.node, address);
  }
  const bool knowsAll = std::ranges::none_of(m_recording.memoryCalls, [](const MemoryCall& earlier) {
    return earlier.kind == MemoryCall::Kind::Allocation && !earlier.bytes;
  });
  spend(std::ssize(*m_recording.memory));
  const auto deviceOf = [&](size_t block) { return std::prev(m_deviceFrom.upper_bound(block))->second; };
  const size_t count = m_recording.memory->size();
  for (size_t i = 0; knowsAll && i < count; ++i) {
    const Block& block = (*m_recording.memory)[i];
    if (block.space == Block::Space::Device && block.freedBy.empty() && !block.bytes.isGuessed() &&
        deviceOf(i) == deviceOf(count))
      call.held = saturatingAdd(call.held, block.bytes.value());
  }
  m_recording.memoryCalls.push_back(std::move(call));
}

void Reader::noteDevice(const Value& device) {
  const size_t next = m_recording.memory->size();
  if (!device.isFixed())
    m_deviceFrom[next] = "?" + std::to_string(next);
  else
    m_deviceFrom[next] = device.term.isGuessed() ? device.term.text() : std::to_string(device.term.value());
}

void Reader::noteMemoryCall(const std::string& name, Operands& arguments) {
  if (name == "cudaSetDevice" && arguments.size() == 1)
    return noteDevice(m_pace == Pace::Outside ? valueOf(arguments[0]) : Value{});
  if (!name.starts_with("cuda") || m_pace != Pace::Outside || m_recording.memoryCalls.size() >= mostMemoryCalls) return;
  const auto pointerAt = [&](size_t i) { return describePointer(*arguments[i].node, valueOf(arguments[i])); };
  const auto sizeAt = [&](size_t i) {
    const Value size = converted(valueOf(arguments[i]), builtInType("long"));
    return size.isNumber() ? sampled(size.term) : std::nullopt;
  };
  const std::string plain = name.ends_with("Async") ? name.substr(0, name.size() - 5) : name;
  std::vector<MemoryCall>& calls = m_recording.memoryCalls;
  if (isListed(plain, "cudaMalloc cudaMallocManaged cudaMallocHost cudaHostAlloc") && arguments.size() >= 2) {
    noteAllocation({MemoryCall::Kind::Allocation, name, {}, {}, sizeAt(1)}, arguments[0]);
  } else if (plain == "cudaMemcpy" && arguments.size() >= 4) {
    calls.push_back({kindOfCopy(arguments[3].node->text), name, pointerAt(0), pointerAt(1), sizeAt(2)});
  } else if (plain == "cudaMemset" && arguments.size() >= 3) {
    calls.push_back({MemoryCall::Kind::Set, name, pointerAt(0), {}, sizeAt(2)});
  } else if (plain == "cudaMemcpyToSymbol" && arguments.size() == 3 && arguments[0].place &&
             arguments[0].place->block->space == Block::Space::Symbol) {
    const Value variable = pointer(arguments[0].place->block, 0, arguments[0].place->type);
    calls.push_back(
        {MemoryCall::Kind::Copy, name, describePointer(*arguments[0].node, variable), pointerAt(1), sizeAt(2)});
  } else if (name == "cudaHostRegister" && !arguments.empty()) {
    if (Block* block = valueOf(arguments[0]).block) block->space = Block::Space::Pinned;
  }
}

void Reader::noteKernelArguments(const Node& launch) {
  // Anything else would be asked for, though the launch does not depend on it.
  const auto isLeftOut = [&](const Node& part) {
    return part.kind == Node::Kind::Name && findVariable(lastName(part.text)) == nullptr;
  };
  for (const Node& written : launch.parts[2].parts) {
    if (anyPart(written, isLeftOut) || m_recording.memoryCalls.size() >= mostMemoryCalls) continue;
    if (FragmentPointer given = describePointer(written, valueOf(written)); given.isPageable())
      m_recording.memoryCalls.push_back({MemoryCall::Kind::Argument, launch.parts[0].text, std::move(given)});
  }
}

}  // namespace launchlab::experiment::draft
