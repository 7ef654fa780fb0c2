#include "core/sim/decode/register_file.h"

#include "core/sim/machine.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim {
namespace {

SpecialValue positionRegister(std::string_view name, size_t axis) {
  if (name == "%tid")
    return [axis](const Warp& warp, unsigned lane) {
      return coordinatesOf(warp.threadOf(lane), warp.machine->config.block)[axis];
    };
  if (name == "%ctaid")
    return [axis](const Warp& warp, unsigned) {
      return coordinatesOf(warp.block->number, warp.machine->config.grid)[axis];
    };
  if (name == "%ntid") return [axis](const Warp& warp, unsigned) { return warp.machine->config.block[axis]; };
  if (name == "%nctaid") return [axis](const Warp& warp, unsigned) { return warp.machine->config.grid[axis]; };
  if (name == "%clusterid")
    return [axis](const Warp& warp, unsigned) {
      return coordinatesOf(warp.block->number, warp.machine->config.grid)[axis] / warp.machine->cluster[axis];
    };
  if (name == "%nclusterid")
    return [axis](const Warp& warp, unsigned) { return warp.machine->config.grid[axis] / warp.machine->cluster[axis]; };
  if (name == "%cluster_ctaid")
    return [axis](const Warp& warp, unsigned) { return coordinatesOf(warp.block->rank, warp.machine->cluster)[axis]; };
  if (name == "%cluster_nctaid") return [axis](const Warp& warp, unsigned) { return warp.machine->cluster[axis]; };
  return nullptr;
}

uint64_t sharedBytesOf(const Block& block) {
  uint64_t bytes = 0;
  for (const Region& array : block.shared) bytes += array.isReserved ? 0 : array.bytes;
  return bytes;
}

SpecialValue specialValue(std::string_view name) {
  if (name.size() > 2 && name[name.size() - 2] == '.' && name.back() >= 'x' && name.back() <= 'z')
    return positionRegister(name.substr(0, name.size() - 2), name.back() - 'x');
  static const std::map<std::string_view, SpecialValue> others{
      {"%laneid", [](const Warp&, unsigned lane) { return lane; }},
      {"%warpid", [](const Warp& warp, unsigned) { return warp.index; }},
      {"%nwarpid", [](const Warp&, unsigned) { return mostWarps; }},
      {"%smid", [](const Warp& warp, unsigned) { return warp.block->number % warp.machine->sms; }},
      {"%nsmid", [](const Warp& warp, unsigned) { return warp.machine->sms; }},
      {"%lanemask_eq", [](const Warp&, unsigned lane) { return 1U << lane; }},
      {"%lanemask_lt", [](const Warp&, unsigned lane) { return (1U << lane) - 1; }},
      {"%lanemask_le", [](const Warp&, unsigned lane) { return (2U << lane) - 1; }},
      {"%lanemask_gt", [](const Warp&, unsigned lane) { return ~((2U << lane) - 1); }},
      {"%lanemask_ge", [](const Warp&, unsigned lane) { return ~((1U << lane) - 1); }},
      {"%dynamic_smem_size", [](const Warp& warp, unsigned) { return warp.machine->config.shared; }},
      {"%total_smem_size", [](const Warp& warp, unsigned) { return sharedBytesOf(*warp.block); }},
      {"%cluster_ctarank", [](const Warp& warp, unsigned) { return warp.block->rank; }},
      {"%cluster_nctarank", [](const Warp& warp, unsigned) { return volume(warp.machine->cluster); }},
      {"%is_explicit_cluster", [](const Warp& warp, unsigned) { return warp.machine->config.cluster ? allLanes : 0; }},
      // Cooperative groups find the grid's barrier through these two.
      {"%envreg1", [](const Warp& warp, unsigned) { return warp.machine->gridWorkspace >> 32; }},
      {"%envreg2", [](const Warp& warp, unsigned) { return warp.machine->gridWorkspace; }},
      {"WARP_SZ", [](const Warp&, unsigned) { return laneCount; }}};
  const auto found = others.find(name);
  return found != others.end() ? found->second : nullptr;
}

}  // namespace

RegisterFile::RegisterFile(Code& code) : m_code(code) { constant(1, 0); }

RegisterSlot RegisterFile::allocate(uint32_t width) {
  const auto slot = static_cast<Slot>(m_code.initialRegisters.size() * slotBytes);
  m_code.initialRegisters.resize((slot / slotBytes) + (width == 8 ? 2 : 1));
  m_code.slotWidths.resize(m_code.initialRegisters.size(), width);
  return {slot, width};
}

Slot RegisterFile::constant(uint64_t bits, uint32_t width) {
  const auto [entry, isNew] = m_constants.try_emplace({bits, width});
  if (!isNew) return entry->second;
  const Slot slot = entry->second = allocate(width).slot;
  const Registers registers{reinterpret_cast<char*>(m_code.initialRegisters.data())};
  if (width == 0) registers.predicate(slot) = bits != 0 ? allLanes : 0;
  if (width == 4) std::fill_n(registers.lanes<uint32_t>(slot), laneCount, bits);
  if (width == 8) std::fill_n(registers.lanes<uint64_t>(slot), laneCount, bits);
  return slot;
}

std::optional<Slot> RegisterFile::special(std::string_view name) {
  if (!m_specials.contains(name)) {
    const SpecialValue value = specialValue(name);
    if (!value) return std::nullopt;
    m_specials[name] = allocate(4).slot;
    const bool byLane = name.starts_with("%tid") || name.starts_with("%lane");
    m_code.specialRegisters.push_back(
        {m_specials[name], value, byLane, byLane || name.starts_with("%ntid") || name.starts_with("%nctaid")});
  }
  return m_specials[name];
}

uint32_t widthOf(std::string_view type) {
  if (type == "pred") return 0;
  return ptx::typeBytes(type) >= 8 ? 8 : 4;
}

uint64_t literalBits(const ptx::Operand& literal, std::string_view type) {
  using Kind = ptx::Operand::Kind;
  if (type == "f32" && literal.kind == Kind::Float64)
    return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(literal.bits)));
  if (type == "f64" && literal.kind == Kind::Float32)
    return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(literal.bits))});
  return literal.bits;
}

}  // namespace launchlab::sim
