#include "core/cuda/compile/recorded_kernel.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr std::string_view heading = "// Recorded by launchlab watch: what a kernel needs, without its code.";

/// Zero when there is no such line.
uint64_t numberAfter(std::string_view text, std::string_view name) {
  const std::string start = fmt::format("// {} = ", name);
  for (const std::string_view line : split(text, '\n'))
    if (line.starts_with(start)) return parseNumber<uint32_t>(trimmed(line.substr(start.size()))).value_or(0);
  return 0;
}

}  // namespace

std::string recordedKernelSource(const KernelFacts& facts) {
  std::string text = fmt::format("{}\n// registers = {}\n// static_shared = {}\n// launch_bounds = {}\n", heading,
                                 facts.registers, facts.staticShared, facts.maxThreads);
  if (facts.localBytes != 0) text += fmt::format("// local_bytes = {}\n", facts.localBytes);
  for (size_t axis = 0; facts.requiredCluster && axis < 3; ++axis)
    text += fmt::format("// cluster_{} = {}\n", axisNames[axis], (*facts.requiredCluster)[axis]);
  return text;
}

bool isRecordedKernel(const Sources& sources) { return sources.text.starts_with(heading); }

Program describeRecordedKernel(const CompileRequest& request) {
  const std::string& text = request.sources.text;
  KernelFacts facts{.registers = numberAfter(text, "registers"),
                    .staticShared = numberAfter(text, "static_shared"),
                    .maxThreads = numberAfter(text, "launch_bounds"),
                    .localBytes = numberAfter(text, "local_bytes")};
  if (const Dim3 cluster{numberAfter(text, "cluster_x"), numberAfter(text, "cluster_y"),
                         numberAfter(text, "cluster_z")};
      volume(cluster) != 0)
    facts.requiredCluster = cluster;
  // There is nothing to compile again, so a cap is taken at its word.
  constexpr std::string_view capOption = "--maxrregcount=";
  for (const std::string_view option : request.options) {
    const auto cap =
        option.starts_with(capOption) ? parseNumber<uint64_t>(option.substr(capOption.size())) : std::nullopt;
    if (!cap || *cap >= facts.registers) continue;
    facts.registers = *cap;
    facts.registersEstimated = true;
  }
  Program program{.architecture = request.architecture, .sourceFiles = {request.sources.path}};
  for (const std::string& name : request.kernels) program.kernels[name] = {name, facts};
  return program;
}

void requireCode(const Sources& sources) {
  if (isRecordedKernel(sources))
    throw UnsupportedError(
        "A trace holds what a kernel needs, but not its code or data, so there is nothing to run. Change your program "
        "and watch it again, or open its .cu file.");
}

}  // namespace launchlab
