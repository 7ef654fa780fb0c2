#include "core/sim/device/caller.h"

namespace launchlab::sim {
namespace {

constexpr size_t longestString = 1 << 16;

}  // namespace

void Caller::readArgument(size_t position, uint32_t within, std::span<char> bytes) const {
  const std::vector<ParameterSpan>& arguments = machine().code.calls[m_instruction.flags].arguments;
  if (position >= arguments.size()) return;
  const Definedness state = readBytes(m_warp, m_instruction, m_lane, addressOf(arguments[position]) + within, bytes);
  if (state != defined)
    machine().reporter.convict(state, 1, [&] { return "is given to a call on " + lineOf(m_warp, site()); });
}

void Caller::answer(uint64_t value) const {
  for (const ParameterSpan& result : machine().code.calls[m_instruction.flags].results) {
    if (result.bytes == sizeof value)
      write(addressOf(result), value);
    else
      write(addressOf(result), static_cast<uint32_t>(value));
  }
}

std::string Caller::string(uint64_t address) const {
  if (address == 0) return "(null)";
  std::string text;
  for (char letter = read<char>(address); letter != 0 && text.size() < longestString; letter = read<char>(++address))
    text += letter;
  return text;
}

}  // namespace launchlab::sim
