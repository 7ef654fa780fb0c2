#include "core/experiment/check/launch_code.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

std::string argumentsAsCode(const std::vector<Argument>& arguments) {
  std::vector<std::string> words;
  for (const Argument& argument : arguments) {
    const std::string value = formatScalar(argument.value);
    switch (argument.kind) {
      case Argument::Kind::Value: words.push_back(value); break;
      case Argument::Kind::Null: words.emplace_back("nullptr"); break;
      case Argument::Kind::Bytes: words.push_back("/* " + counted(argument.bytes.size(), "byte") + " */"); break;
      case Argument::Kind::TensorMap: words.push_back("/* the map of " + argument.fields[0].buffer + " */"); break;
      case Argument::Kind::Texture: words.push_back("/* the object over " + argument.fields[0].buffer + " */"); break;
      case Argument::Kind::Fields: words.push_back("{" + argumentsAsCode(argument.fields) + "}"); break;
      case Argument::Kind::Buffer: words.push_back(argument.buffer + (value == "0" ? "" : " + " + value)); break;
    }
  }
  return joined(words, ", ");
}

/// The chevrons cannot ask for clusters or a cooperative launch.
std::string extendedLaunch(const std::string& kernel, const LaunchConfig& config, const std::string& arguments) {
  const int count = (config.cluster ? 1 : 0) + (config.cooperative ? 1 : 0);
  std::string code = fmt::format("cudaLaunchAttribute attributes[{}] = {{}};\n", count);
  if (const auto& size = config.cluster)
    code += fmt::format(
        "attributes[0].id = cudaLaunchAttributeClusterDimension;\nattributes[0].val.clusterDim = {{{}, {}, {}}};\n",
        (*size)[0], (*size)[1], (*size)[2]);
  if (config.cooperative)
    code += fmt::format("attributes[{0}].id = cudaLaunchAttributeCooperative;\nattributes[{0}].val.cooperative = 1;\n",
                        count - 1);
  return code + fmt::format(
                    "cudaLaunchConfig_t config = {{{}, {}, {}, nullptr, attributes, {}}};\n"
                    "cudaLaunchKernelEx(&config, {}{}{});",
                    dimAsCode(config.grid), dimAsCode(config.block), config.shared, count, kernel,
                    arguments.empty() ? "" : ", ", arguments);
}

}  // namespace

std::string launchAsProgram(const Plan& plan, int launch) {
  const LaunchPlan& chosen = *plan.findLaunch(launch);
  const LaunchConfig& config = chosen.config();
  std::string code;
  for (const auto& [name, value] : plan.defines) code += fmt::format("#define {} {}\n", name, value);
  if (plan.maxRegisters != 0) code += fmt::format("// Compile with --maxrregcount={}\n", plan.maxRegisters);
  const auto setAttribute = [&](const char* name, auto value) {
    code += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttribute{}, {});\n", chosen.kernel, name, value);
  };
  if (config.optIn) setAttribute("MaxDynamicSharedMemorySize", config.shared);
  if (config.nonPortableCluster) setAttribute("NonPortableClusterSizeAllowed", 1);
  if (config.carveout) setAttribute("PreferredSharedMemoryCarveout", *config.carveout);
  const std::string arguments = argumentsAsCode(chosen.steps.front().arguments);
  if (config.cluster || config.cooperative) return code + extendedLaunch(chosen.kernel, config, arguments);
  return code + fmt::format("{}({});", launchAsCode(chosen.kernel, config), arguments);
}

}  // namespace launchlab::experiment
