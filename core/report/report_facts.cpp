#include "core/report/report_facts.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/cuda_version.h"
#include "core/launch/cuda_error.h"
#include "core/launch/launch_code.h"
#include "core/report/verdict.h"

namespace launchlab {
namespace {

constexpr size_t nowhere = std::string_view::npos;

std::string describeCudaError(const Result& result) {
  if (!result.cudaError) return "cannot be told";
  std::string error = *result.cudaError == cuda_error::success
                          ? "none"
                          : fmt::format("{}, \"{}\"", *result.cudaError, errorWording(*result.cudaError));
  if (result.origin == Origin::Gpu) return error + " (from the GPU)";
  return error + (result.origin == Origin::Simulator ? " (simulated)" : " (predicted)");
}

std::string describeDevice(const Device& device) {
  std::string text = fmt::format("{} ({}), compute capability {}", device.name,
                                 device.detected() ? "detected" : "from the catalogue", device.capability());
  if (device.sms != 0) text += ", " + counted(device.sms, "SM");
  return device.memoryBytes != 0 ? text + ", " + formatBytes(device.memoryBytes) : text;
}

const std::string* textOf(const std::string& file, const Sources& sources) {
  if (file == sources.path) return &sources.text;
  if (const auto header = sources.headers.find(file); header != sources.headers.end()) return &header->second;
  return std::filesystem::path(sources.path).filename() == file ? &sources.text : nullptr;
}

bool declares(std::string_view heading, std::string_view name) {
  for (size_t at = heading.find(name, 1); at != nowhere; at = heading.find(name, at + 1))
    if (!isNameLetter(heading[at - 1]) && trimmed(heading.substr(at + name.size())).starts_with('(')) return true;
  return false;
}

/// Just after the brace that closes the one at `open`.
size_t endOfBraces(std::string_view source, size_t open) {
  int depth = 0;
  for (size_t at = open; at < source.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at = source.find(rest[1] == '/' ? "\n" : "*/", at + 2);
      if (at == nowhere) break;
      if (rest[1] == '*') ++at;
    } else if (rest[0] == '"' || (rest[0] == '\'' && !isNameLetter(source[at - 1]))) {
      for (++at; at < source.size() && source[at] != rest[0];) at += source[at] == '\\' ? 2 : 1;
    } else if (rest[0] == '{') {
      ++depth;
    } else if (rest[0] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return nowhere;
}

size_t startOfLine(std::string_view source, size_t at) { return at == 0 ? 0 : source.rfind('\n', at - 1) + 1; }

}  // namespace

std::string describeOrigin(const Report& report) {
  const Result& result = report.result;
  const bool wasJudged = result.device && result.status > Status::Stopped;
  if (result.origin == Origin::Prediction && !wasJudged) return "No kernel ran to its end.";
  const bool isSmaller =
      report.size == ProblemSize::Simulator && report.experiment && !report.experiment->simulatorParams.empty();
  const char* size = isSmaller ? ", at the simulator's smaller size" : "";
  const std::string card = result.device ? result.device->name : "card";
  if (result.origin == Origin::Gpu) return fmt::format("From a run on a real GPU, the {}.", card);
  if (result.origin == Origin::Simulator)
    return fmt::format("From launchlab's simulator of the {}{}. No GPU ran it.", card, size);
  return fmt::format("A prediction from the limits of the {}{}. Nothing was run.", card, size);
}

Facts factsOfSetting(const Report& report) {
  const Result& result = report.result;
  Facts facts;
  if (result.status > Status::Stopped) facts.emplace_back("CUDA's error", describeCudaError(result));
  if (result.device) facts.emplace_back("Card", describeDevice(*result.device));
  const int driver = report.driver.driverVersion;
  facts.emplace_back("Driver", driver == 0 ? "none found" : "for " + formatCudaVersion(driver));
  facts.emplace_back("Runtime", fmt::format("errors are named as CUDA {} names them", report.runtime));
  if (!report.compiler.empty()) facts.emplace_back("Compiler", report.compiler);
  if (report.experiment && !report.experiment->compilerOptions.empty())
    facts.emplace_back("Compiler options", joined(report.experiment->compilerOptions, " "));
  facts.emplace_back("Made with", "launchlab " LAUNCHLAB_VERSION);
  return facts;
}

Facts factsOfLaunch(const CheckedLaunch& launch, const Result& result) {
  const KernelFacts& kernel = launch.facts;
  Facts facts;
  if (kernel.registers != 0)
    facts.emplace_back(
        "Registers", fmt::format("{} a thread{}{}", kernel.registers, kernel.registersEstimated ? " (estimated)" : "",
                                 kernel.spillBytes != 0 ? ", " + counted(kernel.spillBytes, "byte") + " spilled" : ""));
  facts.emplace_back("Shared memory", fmt::format("{} static and {} dynamic bytes a block",
                                                  withCommas(kernel.staticShared), withCommas(launch.config.shared)));
  facts.emplace_back("Occupancy", describeOccupancy(launch));
  const Execution& execution = result.execution;
  if (const auto timing = execution.timings.find(launch.index); timing != execution.timings.end())
    facts.emplace_back("Measured time", describeTiming(timing->second));
  if (const auto estimate = execution.estimates.find(launch.index); estimate != execution.estimates.end())
    facts.emplace_back("Estimated time", describeEstimate(estimate->second, result.estimatedSize));
  return facts;
}

std::string codeOfLaunch(const CheckedLaunch& launch, const Report& report) {
  const LaunchPlan* planned = report.plan ? report.plan->findLaunch(launch.index) : nullptr;
  if (planned == nullptr) {
    const Plan alone{.launches = {{.kernel = launch.kernel, .steps = {{.config = launch.config}}}}};
    return launchAsProgram(alone, 0);
  }
  std::string code = launchAsProgram(*report.plan, launch.index);
  if (planned->count() > 1) code += fmt::format("\n// The first of {} launches.", withCommas(planned->count()));
  if (planned->config() != launch.config)
    code += "\n// The one that fails: " + launchAsCode(launch.kernel, launch.config);
  return code;
}

std::string whereItHappened(const Finding& finding, const Result& result) {
  if (finding.line || result.launches.size() < 2) return placeOf(finding);
  for (const CheckedLaunch& launch : result.launches)
    if (finding.launch == launch.index) return launch.kernel;
  return {};
}

std::vector<QuotedLine> linesAround(const Finding& finding, const std::optional<Sources>& sources, int reach) {
  const std::string* text = sources && finding.line > 0 ? textOf(finding.file, *sources) : nullptr;
  if (text == nullptr) return {};
  std::vector<std::string_view> all = split(*text, '\n');
  if (text->ends_with('\n')) all.pop_back();
  std::vector<QuotedLine> lines;
  for (int number = 1; const std::string_view line : all) {
    const auto isNear = [&](std::optional<int> named) { return named > 0 && std::abs(number - *named) <= reach; };
    if (isNear(finding.line) || isNear(finding.otherLine))
      lines.push_back({number, std::string(line), finding.line == number || finding.otherLine == number});
    ++number;
  }
  return lines;
}

std::string_view definitionOfKernel(std::string_view kernel, std::string_view source) {
  std::string_view name = trimmed(kernel.substr(0, kernel.find('<')));
  name.remove_prefix(name.rfind(':') + 1);
  for (size_t at = source.find("__global__"); at != nowhere; at = source.find("__global__", at + 1)) {
    const size_t open = source.find_first_of("{;", at);
    if (open == nowhere || source[open] == ';' || !declares(source.substr(at, open - at), name)) continue;
    size_t start = startOfLine(source, at);
    if (contains(source.substr(start, at - start), "//")) continue;
    if (const size_t above = start == 0 ? 0 : startOfLine(source, start - 1);
        trimmed(source.substr(above, start - above)).starts_with("template"))
      start = above;
    const size_t end = endOfBraces(source, open);
    return end == nowhere ? std::string_view{} : source.substr(start, end - start);
  }
  return {};
}

}  // namespace launchlab
