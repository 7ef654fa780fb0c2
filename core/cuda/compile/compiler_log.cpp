#include "core/cuda/compile/compiler_log.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

std::optional<uint64_t> numberBefore(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  if (end == notFound) return std::nullopt;
  const size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  return parseNumber<uint64_t>(text.substr(begin, end - begin));
}

/// "file(12): error: text", "file(12): warning #177-D: text" or "ptxas error   : text".
std::optional<Diagnostic> parseDiagnostic(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;  // the quoted source
  const size_t placeEnd = line.find("): ");
  const size_t open = line.rfind('(', placeEnd);
  const auto number = placeEnd != notFound && open != notFound
                          ? parseNumber<int>(line.substr(open + 1, placeEnd - open - 1))
                          : std::nullopt;
  const std::string_view rest = number ? line.substr(placeEnd + 3) : line;
  const std::string lower = lowerCase(rest);
  for (const std::string_view severity : {"error", "fatal", "warning"}) {
    const size_t colon = lower.find(": ", lower.find(severity));
    if (colon == notFound || (number && colon != lower.find(": ")) || lower.starts_with("ptxas info")) continue;
    return Diagnostic{number ? std::string(line.substr(0, open)) : "", number.value_or(0), severity != "warning",
                      std::string(trimmed(rest.substr(colon + 2)))};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : split(log, '\n'))
    if (auto diagnostic = parseDiagnostic(line)) diagnostics.push_back(std::move(*diagnostic));
  return diagnostics;
}

KernelFacts parseResourceUse(std::string_view log, std::string_view symbol) {
  const size_t begin = log.find(fmt::format("Compiling entry function '{}'", symbol));
  if (begin == notFound) return {};
  const std::string_view report = log.substr(begin, log.find('\n', log.find(": Used ", begin)) - begin);
  const uint64_t frame = numberBefore(report, " bytes stack frame").value_or(0);
  return {.registers = numberBefore(report, " registers").value_or(0),
          .staticShared = numberBefore(report, " bytes smem").value_or(0),
          .barriers = numberBefore(report, " barriers").value_or(1),
          .spillBytes = numberBefore(report, " bytes spill stores").value_or(0),
          .localBytes = numberBefore(report, " bytes cumulative stack size").value_or(frame)};
}

}  // namespace launchlab::cuda
