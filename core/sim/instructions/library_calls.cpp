#include <fmt/format.h>
#include <fmt/printf.h>

#include "core/base/text.h"
#include "core/sim/device/caller.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

constexpr size_t mostAssertionBytes = 64 << 10;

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
