#include "core/sim/decode/shared_layout.h"

#include <bit>
#include <set>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/memory_units.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

/// Cooperative groups keep the state of multi-warp tiles in the shared memory that the system reserves.
constexpr std::string_view reservedStart = "%reserved_smem_offset_1";
constexpr uint64_t leastDynamicAlignment = 16;

/// Whether the statement keeps just the part of an address that a descriptor holds, before or after the division by 16.
bool masksAnOffset(const ptx::Cursor& statement) {
  if (statement.peek().starts_with("bfe.")) return statement.peek(7) == "14";
  if (!statement.peek().starts_with("and.")) return false;
  // The compiler clears the low bits that it knows to be zero.
  const uint64_t mask = ptx::parseInteger(statement.peek(5)).value_or(0);
  const uint64_t filled = mask | (mask - 1);
  return std::popcount(mask) >= 8 && (filled == 0x3FFFF || filled == 0x3FFF);
}

struct SharedVariables {
  /// Those whose place is known, which come first, and the rest.
  std::vector<ptx::Variable> ordered;
  std::vector<ptx::Variable> others;
  std::vector<ptx::Variable> dynamic;
  std::set<std::string_view> names;
  bool usesReserved = false;
  bool usesDescriptors = false;
  bool masksOffsets = false;

  void add(const ptx::Variable& variable, bool isOrdered) {
    std::vector<ptx::Variable>& sized = isOrdered ? ordered : others;
    if (names.insert(variable.name).second) (variable.bytes == 0 ? dynamic : sized).push_back(variable);
  }

  void addFrom(const LoadedModule& module, const ptx::Function& function) {
    const auto& outside = module.ptx().variables();
    std::string_view previous;
    for (ptx::Cursor cursor(function.body); !cursor.done(); previous = cursor.next()) {
      if (cursor.peek().starts_with(".shared") && previous != ".ptr") {
        ptx::Variable variable = ptx::parseVariable(cursor);
        for (;; variable.name = cursor.next()) {
          add(variable, function.isKernel && !module.isForDebugging());
          if (!cursor.accept(",")) break;
        }
      }
      usesReserved = usesReserved || cursor.peek() == reservedStart;
      usesDescriptors = usesDescriptors || cursor.peek().starts_with("wgmma.");
      masksOffsets = masksOffsets || masksAnOffset(cursor);
      if (const auto found = outside.find(cursor.peek()); found != outside.end() && found->second.space == "shared")
        add(found->second, false);
    }
  }
};

}  // namespace

SharedAddresses layOutShared(const LoadedModule& module, std::span<const ptx::Function* const> functions,
                             std::vector<SharedArray>& arrays) {
  SharedVariables variables;
  for (const ptx::Function* function : functions) variables.addFrom(module, *function);

  // A GPU forgives a descriptor that is made from a whole address, where a name would spill into its other fields.
  const bool namesArrays = !variables.usesDescriptors || variables.masksOffsets;
  uint64_t end = 0;
  const auto place = [&](std::string name, uint64_t bytes, uint64_t alignment, bool isReserved = false) {
    const uint64_t start = roundUp(end, std::min<uint64_t>(alignment, address::largestSharedArray));
    end = saturatingAdd(start, bytes);
    if (end > address::reservedSharedBytes + address::largestSharedArray)
      throw UnsupportedError("A kernel's shared arrays take over 1 MiB, which no GPU allows.");
    // An offset that no GPU has would run into the name.
    const uint64_t at =
        namesArrays && start <= address::sharedOffsetMask ? address::ofShared(arrays.size(), start) : start;
    return arrays.emplace_back(SharedArray{std::move(name), bytes, isReserved, static_cast<uint32_t>(at)}).address;
  };

  SharedAddresses addresses;
  if (variables.usesReserved)
    addresses[reservedStart] = place("reserved shared memory", address::reservedSharedBytes, 1, true);
  end = address::reservedSharedBytes;
  for (const ptx::Variable& variable : variables.ordered)
    addresses[variable.name] = place(sourceNameOf(variable.name), variable.bytes, variable.alignment);
  // Where a GPU's order is not known, no access is blamed for it.
  for (const ptx::Variable& variable : variables.others)
    addresses[variable.name] =
        place(sourceNameOf(variable.name), variable.bytes, std::max<uint64_t>(variable.alignment, widestAccess));
  if (variables.dynamic.empty()) return addresses;

  // Every extern __shared__ name is the same memory.
  uint64_t alignment = variables.others.empty() ? leastDynamicAlignment : widestAccess;
  for (const auto& [name, variable] : module.ptx().variables())
    if (variable.space == "shared" && variable.bytes == 0) alignment = std::max(alignment, variable.alignment);
  for (const ptx::Variable& variable : variables.dynamic) alignment = std::max(alignment, variable.alignment);
  const uint32_t start = place(sourceNameOf(variables.dynamic[0].name), 0, alignment);
  for (const ptx::Variable& variable : variables.dynamic) addresses[variable.name] = start;
  return addresses;
}

}  // namespace launchlab::sim
