#include <fmt/format.h>
#include <fmt/printf.h>

#include "core/base/text.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

constexpr size_t mostAssertionBytes = 64 << 10;
constexpr size_t longestString = 1 << 16;

/// One lane's view of a call's arguments and the memory behind them.
class Caller {
 public:
  Caller(Warp& warp, const Instruction& instruction, unsigned lane)
      : m_warp(warp), m_instruction(instruction), m_lane(lane) {}

  template <class T>
  [[nodiscard]] T read(uint64_t address) const {
    T value{};
    readBytes(m_warp, m_instruction, m_lane, address, {reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }

  template <class T = uint64_t>
  [[nodiscard]] T argument(size_t position) const {
    const std::vector<ParameterSpan>& arguments = m_warp.machine->code.calls[m_instruction.flags].arguments;
    return position < arguments.size()
               ? read<T>(address::ofFrame(m_warp.stacks[m_lane].frames.size() - 1, true) + arguments[position].offset)
               : 0;
  }

  [[nodiscard]] std::string string(uint64_t address) const {
    if (address == 0) return "(null)";
    std::string text;
    for (char letter = read<char>(address); letter != 0 && text.size() < longestString; letter = read<char>(++address))
      text += letter;
    return text;
  }

  /// vprintf's arguments lie one after another, each at its own alignment.
  template <class T>
  T next(uint64_t& address) const {
    address = roundUp(address, sizeof(T)) + sizeof(T);
    return read<T>(address - sizeof(T));
  }

 private:
  Warp& m_warp;
  const Instruction& m_instruction;
  unsigned m_lane;
};

std::string formatOne(const Caller& caller, std::string specification, uint64_t& arguments) {
  for (size_t star = specification.find('*'); star != std::string::npos; star = specification.find('*'))
    specification.replace(star, 1, std::to_string(caller.next<int32_t>(arguments)));
  const char conversion = specification.back();
  try {
    if (conversion == '%') return "%";
    if (specification.find_first_of("0123456789") + 8 < specification.size()) return specification;  // an absurd width
    if (conversion == 's') return fmt::sprintf(specification, caller.string(caller.next<uint64_t>(arguments)));
    if (conversion == 'p') return fmt::format("{:#x}", caller.next<uint64_t>(arguments));
    if (contains("aAeEfFgG", {&conversion, 1})) return fmt::sprintf(specification, caller.next<double>(arguments));
    if (specification.find_first_of("lzjt") != std::string::npos)
      return fmt::sprintf(specification, caller.next<int64_t>(arguments));
    return fmt::sprintf(specification, caller.next<int32_t>(arguments));
  } catch (const fmt::format_error&) {
    return specification;
  }
}

}  // namespace

void printFormatted(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  requireOrder(*warp.machine);
  std::string& printed = warp.machine->printed;
  const size_t mostPrinted = warp.machine->mostPrinted;
  forEachLane(active, [&](unsigned lane) {
    if (printed.size() > mostPrinted) return;
    const Caller caller(warp, instruction, lane);
    const std::string format = caller.string(caller.argument(0));
    uint64_t arguments = caller.argument(1);
    for (size_t at = 0; at < format.size() && printed.size() <= mostPrinted; ++at) {
      const size_t end =
          format[at] == '%' ? format.find_first_not_of("-+ #.*0123456789hlzjt", at + 1) : std::string::npos;
      printed += end == std::string::npos ? std::string(1, format[at])
                                          : formatOne(caller, format.substr(at, end - at + 1), arguments);
      if (end != std::string::npos) at = end;
    }
    if (printed.size() > mostPrinted) printed.erase(mostPrinted) += "\n[output cut off here]\n";
  });
}

void failAssertion(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  warp.machine->fault = "CUDA_ERROR_ASSERT";
  forEachLane(active, [&](unsigned lane) {
    const Caller caller(warp, instruction, lane);
    if (std::string& text = warp.machine->assertions; text.size() < mostAssertionBytes) {
      const LaunchConfig& config = warp.machine->config;
      text += fmt::format(
          "{}:{}: {}: block: [{}], thread: [{}] Assertion `{}` failed.\n", caller.string(caller.argument(1)),
          caller.argument<uint32_t>(2), caller.string(caller.argument(3)),
          fmt::join(coordinatesOf(warp.block->number, config.grid), ","),
          fmt::join(coordinatesOf(warp.threadOf(lane), config.block), ","), caller.string(caller.argument(0)));
    }
    warp.machine->reporter.report(
        Problem::Assert, warp, lane, instruction.site, instruction.site, [&](Finding& finding) {
          finding.message = fmt::format("Assertion `{}` failed in {}.", caller.string(caller.argument(0)),
                                        threadName(warp, warp.block->number, warp.threadOf(lane)));
        });
  });
}

}  // namespace launchlab::sim
