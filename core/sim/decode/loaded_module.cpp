#include "core/sim/decode/loaded_module.h"

#include "core/base/text.h"
#include "core/sim/address.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/decode/register_file.h"

namespace launchlab::sim {
namespace {

bool targetsDebugging(std::string_view ptx) {
  const std::string_view rest = ptx.substr(std::min(ptx.find(".target"), ptx.size()));
  return rest.substr(0, rest.find('\n')).find("debug") != std::string_view::npos;
}

}  // namespace

LoadedModule::LoadedModule(std::string ptx, std::vector<std::string> userFiles, GlobalMemory& memory, bool checks)
    : m_checks(checks),
      m_isForDebugging(targetsDebugging(ptx)),
      m_ptx(std::move(ptx)),
      m_userFiles(std::move(userFiles)),
      m_memory(memory),
      m_parameters(memory.allocate("the kernel's parameters", parameterRoom)) {
  m_parameters.readOnly = m_parameters.holdsParameters = true;
  for (uint64_t next = address::functionTag + (m_parameters.number << 32);
       const auto& [name, function] : m_ptx.functions())
    m_addresses.emplace(name, next += 16);
}

LoadedModule::~LoadedModule() {
  m_memory.release(m_parameters.address);
  for (const auto& [name, address] : m_addresses) m_memory.release(address);
}

const Code& LoadedModule::kernel(const std::string& symbol) {
  if (const auto known = m_kernels.find(symbol); known != m_kernels.end()) return known->second;
  Code code;
  decodeKernel(*this, symbol, code);
  if (m_checks) followLoadedValues(code);
  for (const auto& [address, child] : code.children)
    if (m_checks) followLoadedValues(*child);
  return m_kernels[symbol] = std::move(code);
}

std::optional<uint64_t> LoadedModule::addressOf(std::string_view name) {
  if (const auto placed = m_addresses.find(name); placed != m_addresses.end()) return placed->second;
  const auto found = m_ptx.variables().find(name);
  if (found == m_ptx.variables().end() || found->second.space == "shared") return std::nullopt;
  const ptx::Variable& variable = found->second;
  Region& region = m_memory.allocate(sourceNameOf(name), variable.bytes);
  place(variable, region);
  return region.address;
}

void LoadedModule::place(const ptx::Variable& variable, Region& region) {
  m_addresses.emplace(variable.name, region.address);
  region.readOnly = variable.space == "const";
  initialise(variable, region);
}

void LoadedModule::initialise(const ptx::Variable& variable, Region& region) {
  const uint64_t width = std::min<uint64_t>(ptx::typeBytes(variable.type), 8);
  uint64_t offset = 0;
  for (ptx::Cursor cursor(variable.initializer); !cursor.done();) {
    if (cursor.accept("{") || cursor.accept("}") || cursor.accept(",")) continue;
    if (offset + width > region.bytes) cursor.fail("the end of the initializer");
    const uint64_t value = initialValue(cursor, variable.type);
    std::memcpy(&region.data[offset], &value, width);
    offset += width;
  }
}

/// A number, "name+4", "generic(name)+4", or one byte of those, as in "0xFF00(generic(name))".
uint64_t LoadedModule::initialValue(ptx::Cursor& cursor, std::string_view type) {
  const uint64_t byteMask = cursor.peek(1) == "(" ? ptx::parseInteger(cursor.peek()).value_or(0) : 0;
  if (byteMask != 0) cursor.until("(");
  const bool generic = cursor.accept("generic") && cursor.accept("(");
  const ptx::Operand operand = ptx::parseOperand(cursor);
  uint64_t value = literalBits(operand, type) + addressOf(operand.name).value_or(0);
  if (generic) cursor.expect(")");
  if (cursor.accept("+")) value += cursor.integer();
  if (byteMask == 0) return value;
  cursor.expect(")");
  return (value & byteMask) >> std::countr_zero(byteMask);
}

std::string_view withoutFilePrefix(std::string_view symbol) {
  // It goes on with the length of the file's identity, that identity and the symbol, with underscores between.
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  const std::string_view rest = symbol.substr(prefix.size());
  const std::string_view digits = rest.substr(0, rest.find('_'));
  const std::optional<uint32_t> length = parseNumber<uint32_t>(digits);
  return length && digits.size() + *length + 2 < rest.size() ? rest.substr(digits.size() + *length + 2) : symbol;
}

std::string sourceNameOf(std::string_view symbol) {
  const std::string name = demangle(withoutFilePrefix(symbol));
  const size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

}  // namespace launchlab::sim
