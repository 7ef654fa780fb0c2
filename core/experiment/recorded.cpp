#include "core/experiment/recorded.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/toml_field.h"

namespace launchlab::experiment {
namespace {

std::string axesLine(const char* key, const Dim3& size) { return fmt::format("{} = {}\n", key, tomlDim(size)); }

}  // namespace

std::string recordedExperimentText(const cuda::Launch& launch, const std::string& card) {
  const cuda::KernelFacts& facts = launch.facts;
  const LaunchConfig& config = launch.config;
  std::string text = fmt::format(
      "format = 1\ntitle = {}\ndevice = {}\n\n[recorded]\nregisters = {}\nstatic_shared = {}\nlaunch_bounds = {}\n",
      tomlString(launch.kernel + ", as watched"), tomlString(card), facts.registers, facts.staticShared,
      facts.maxThreads);
  if (facts.localBytes != 0) text += fmt::format("local_bytes = {}\n", tomlCount(facts.localBytes));
  for (size_t axis = 0; facts.requiredCluster && axis < 3; ++axis)
    text += fmt::format("cluster_{} = {}\n", axisNames[axis], (*facts.requiredCluster)[axis]);
  text += fmt::format("\n[[launch]]\nkernel = {}\n{}{}shared = {}\n", tomlString(launch.kernel),
                      axesLine("block", config.block), axesLine("grid", config.grid), tomlCount(config.shared));
  if (config.optIn) text += "opt_in = true\n";
  if (config.carveout) text += fmt::format("carveout = {}\n", *config.carveout);
  if (config.cluster) text += axesLine("cluster", *config.cluster);
  if (config.nonPortableCluster) text += "non_portable_cluster = true\n";
  if (config.cooperative) text += "cooperative = true\n";
  return text + "args = []\n";
}

cuda::KernelFacts readRecorded(const TomlField& table) {
  table.allowOnly(
      {"registers", "static_shared", "launch_bounds", "local_bytes", "cluster_x", "cluster_y", "cluster_z"});
  const auto number = [&](const char* key) -> uint64_t {
    const std::optional<TomlField> field = table.find(key);
    const int64_t value = field ? field->node().value_exact<int64_t>().value_or(-1) : 0;
    if (!std::in_range<uint32_t>(value)) field->fail("expected a whole number from 0 to 4,294,967,295.");
    return value;
  };
  cuda::KernelFacts facts{.registers = number("registers"),
                          .staticShared = number("static_shared"),
                          .maxThreads = number("launch_bounds"),
                          .localBytes = number("local_bytes")};
  if (const Dim3 cluster{number("cluster_x"), number("cluster_y"), number("cluster_z")}; volume(cluster) != 0)
    facts.requiredCluster = cluster;
  return facts;
}

std::optional<cuda::KernelFacts> recordedInComments(const std::filesystem::path& source) {
  constexpr uintmax_t mostBytes = 512;
  std::error_code error;
  if (source.extension() != ".ptx" || std::filesystem::file_size(source, error) > mostBytes) return std::nullopt;
  const std::string text = readFile(source);
  if (!text.starts_with("// Recorded by launchlab watch: what a kernel needs, without its code.")) return std::nullopt;
  std::string table;
  for (const std::string_view line : split(text, '\n'))
    table.append(line.starts_with("// ") && contains(line, " = ") ? line.substr(3) : "") += '\n';
  return readRecorded(TomlField(parseToml(table, source), source));
}

std::optional<cuda::Program> recordedProgram(const Experiment& experiment, const cuda::CompileRequest& request) {
  if (!experiment.recorded) return std::nullopt;
  cuda::KernelFacts facts = *experiment.recorded;
  // There is nothing to compile again, so a cap is taken at its word.
  constexpr std::string_view capOption = "--maxrregcount=";
  for (const std::string& option : request.options) {
    const auto cap =
        option.starts_with(capOption) ? parseNumber<uint64_t>(option.substr(capOption.size())) : std::nullopt;
    if (!cap || *cap >= facts.registers) continue;
    facts.registers = *cap;
    facts.registersEstimated = true;
  }
  cuda::Program program{.architecture = request.architecture};
  for (const std::string& name : request.kernels) program.kernels[name] = {name, facts};
  return program;
}

}  // namespace launchlab::experiment
