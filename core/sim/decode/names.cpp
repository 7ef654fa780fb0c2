#include "core/sim/decode/names.h"

#include "core/base/error.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t largestFrame = 512 << 10;

}  // namespace

void Names::beginFunction(const ptx::Function& function, FunctionCode& decoded) {
  m_function = &decoded;
  m_scopes.assign(1, {});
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

void Names::declare(ptx::Cursor& cursor) {
  ptx::Variable variable = ptx::parseVariable(cursor);
  for (;; variable.name = cursor.next()) {
    if (variable.space == "reg" && cursor.accept("<")) {
      cursor.until(">");
      m_scopes.back().familyWidths[variable.name] = widthOf(variable.type);
    } else if (variable.space == "reg") {
      m_scopes.back().widths[variable.name] = widthOf(variable.type);
    } else if (variable.space == "shared") {
      m_scopes.back().meanings[variable.name] = {Meaning::Kind::Address, m_shared[variable.name]};
    } else {
      placeInFrame(variable, variable.space == "param");
    }
    if (!cursor.accept(",")) break;
  }
  cursor.expect(";");
}

std::string_view Names::upperHalfOf(std::string_view name) {
  const std::optional<Meaning> lower = find(name);
  if (!lower || lower->kind != Meaning::Kind::Register) return name;
  const std::string& upper = m_upperHalves.try_emplace(lower->value, "#" + std::to_string(lower->value)).first->second;
  m_scopes.front().widths.emplace(upper, 8);
  return upper;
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
  if (const auto slot = m_registers.special(name))
    return Meaning{Meaning::Kind::Register, *slot, name == "%is_explicit_cluster" ? 0U : 4U};
  if (const auto address = m_module.addressOf(name)) return Meaning{Meaning::Kind::Address, *address};
  const auto shared = m_shared.find(name);
  return shared != m_shared.end() ? std::optional(Meaning{Meaning::Kind::Address, shared->second}) : std::nullopt;
}

}  // namespace launchlab::sim
