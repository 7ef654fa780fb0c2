#include "core/sim/decode/names.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t largestFrame = 512 << 10;
constexpr uint64_t widestAlignment = 32;

}  // namespace

void Names::beginFunction(const ptx::Function& function, FunctionCode& decoded) {
  m_function = &decoded;
  m_scopes.assign(1, {});
  m_sharedBytes = function.isKernel && !m_module.isForDebugging() ? std::optional<uint64_t>(0) : std::nullopt;
  for (const ptx::Variable& result : function.results) decoded.signature.results.push_back(placeInFrame(result, true));
  uint64_t offset = 0;
  for (const ptx::Variable& parameter : function.parameters) {
    if (parameter.space != "param")
      throw UnsupportedError("The simulator cannot pass a function's parameters in registers.");
    if (!function.isKernel) {
      decoded.signature.arguments.push_back(placeInFrame(parameter, true));
      continue;
    }
    offset = roundUp(offset, parameter.alignment);
    if (saturatingAdd(offset, parameter.bytes) > LoadedModule::parameterRoom)
      throw InputError("The kernel's parameters are too large.");
    m_code.kernelParameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(parameter.bytes)});
    m_scopes[0].meanings[parameter.name] = {Meaning::Kind::Address, m_module.parameterAddress() + offset};
    offset += parameter.bytes;
  }
}

ParameterSpan Names::placeInFrame(const ptx::Variable& variable, bool isParameter) {
  uint32_t& used = isParameter ? m_function->parameterBytes : m_function->localBytes;
  const uint64_t offset = roundUp(used, variable.alignment);
  if (saturatingAdd(offset, variable.bytes) > largestFrame)
    throw UnsupportedError("A function's stack frame is over 512 KiB, which no GPU allows.");
  used = offset + variable.bytes;
  m_code.usesFrames = true;
  m_scopes.back().meanings[variable.name] = {isParameter ? Meaning::Kind::Parameter : Meaning::Kind::Local, offset,
                                             static_cast<uint32_t>(variable.bytes)};
  return {static_cast<uint32_t>(offset), static_cast<uint32_t>(variable.bytes)};
}

/// An optimising ptxas lays a kernel's own shared variables out first, in order, each at its declared alignment.
uint32_t Names::skewOf(const ptx::Variable& variable) {
  if (!m_sharedBytes || variable.bytes == 0) return 0;
  const uint64_t start = roundUp(*m_sharedBytes, variable.alignment);
  m_sharedBytes = start + variable.bytes;
  return start % widestAlignment;
}

Meaning Names::placeShared(const ptx::Variable& variable, bool isReserved, uint32_t skew) {
  // Every extern __shared__ name is the same memory.
  const auto [entry, isNew] =
      m_sharedArrays.try_emplace(variable.bytes == 0 ? "" : variable.name, m_code.sharedArrays.size());
  if (isNew) m_code.sharedArrays.push_back({sourceNameOf(variable.name), variable.bytes, isReserved, skew});
  if (m_code.sharedArrays.size() > address::mostSharedArrays || variable.bytes > address::largestSharedArray)
    throw UnsupportedError(
        fmt::format("The simulator takes at most {} shared arrays, of 1 MiB each.", address::mostSharedArrays));
  return {Meaning::Kind::Address, address::ofShared(entry->second) + m_code.sharedArrays[entry->second].skew};
}

void Names::declare(ptx::Cursor& cursor) {
  ptx::Variable variable = ptx::parseVariable(cursor);
  for (;; variable.name = cursor.next()) {
    if (variable.space == "reg" && cursor.accept("<")) {
      cursor.until(">");
      m_scopes.back().familyWidths[variable.name] = widthOf(variable.type);
    } else if (variable.space == "reg") {
      m_scopes.back().widths[variable.name] = widthOf(variable.type);
    } else if (variable.space == "shared") {
      m_scopes.back().meanings[variable.name] = placeShared(variable, false, skewOf(variable));
    } else {
      placeInFrame(variable, variable.space == "param");
    }
    if (!cursor.accept(",")) break;
  }
  cursor.expect(";");
}

std::optional<Meaning> Names::find(std::string_view name) {
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (size_t depth = m_scopes.size(); depth != 0; --depth) {
    Scope* scope = &m_scopes[depth - 1];
    if (const auto known = scope->meanings.find(name); known != scope->meanings.end()) return known->second;
    const bool inFamily = family != name && scope->familyWidths.contains(family);
    if (!inFamily && !scope->widths.contains(name)) continue;
    const RegisterSlot slot = m_registers.allocate(inFamily ? scope->familyWidths[family] : scope->widths[name]);
    m_function->registers.push_back(slot);
    return scope->meanings[name] = {Meaning::Kind::Register, slot.slot, slot.bytes};
  }
  // Cooperative groups keep the state of multi-warp tiles in the shared memory that the system reserves.
  if (name == "%reserved_smem_offset_1") return placeShared({.name = "reserved shared memory", .bytes = 1024}, true);
  if (const auto slot = m_registers.special(name)) return Meaning{Meaning::Kind::Register, *slot, 4};
  if (const auto address = m_module.addressOf(name)) return Meaning{Meaning::Kind::Address, *address};
  const auto shared = m_module.ptx().variables().find(name);
  return shared != m_module.ptx().variables().end() ? std::optional(placeShared(shared->second)) : std::nullopt;
}

}  // namespace launchlab::sim
