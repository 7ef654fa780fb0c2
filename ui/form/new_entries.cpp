#include "ui/form/new_entries.h"

#include "core/experiment/check/parameter_names.h"
#include "core/experiment/restructure.h"
#include "ui/form/typed_values.h"

namespace launchlab {

bool isPointer(const std::string& parameter) { return parameter.find_first_of("*[") != std::string::npos; }

std::string freeName(const experiment::Written& root, const std::string& table, const std::string& stem) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? stem : stem + std::to_string(number);
    if (!root[table][name].exists() && !root["params"][name].exists() && !root["buffers"][name].exists()) return name;
  }
}

std::string withArgumentsFor(std::string text, const experiment::KeyPath& launch,
                             const std::vector<std::string>& parameters) {
  const experiment::Written root = experiment::readWritten(text);
  const size_t given = root.at(launch)["args"].items().size();
  for (size_t i = given; i < parameters.size(); ++i) {
    const std::string name = experiment::declaredName(parameters[i]);
    const bool takesBuffer = isPointer(parameters[i]);
    std::string toml = takesBuffer ? "\"null\"" : "0";
    if (root[takesBuffer ? "buffers" : "params"][name].exists()) toml = experiment::tomlString(name);
    text = experiment::withValue(text, launch / "args" / std::to_string(i), toml);
  }
  if (parameters.empty()) return experiment::withValue(text, launch / "args", "");
  for (size_t i = given; i-- > parameters.size();)
    text = experiment::withValue(text, launch / "args" / std::to_string(i), "");
  return text;
}

experiment::KeyPath addNewBuffer(const FormModel& model) {
  const experiment::KeyPath buffer{"buffers", freeName(model.root(), "buffers", "buffer")};
  const std::vector<experiment::Written>& others = model.root()["buffers"].children;
  const std::string shape = others.empty() || !others.back()["shape"].exists()
                                ? "[1024]"
                                : tomlOfTyped(buffer / "shape", typedForm(buffer / "shape", others.back()["shape"]));
  model.change("add a buffer", [&](const std::string& text) {
    return experiment::withValue(experiment::withValue(text, buffer / "type", "\"float32\""), buffer / "shape", shape);
  });
  return buffer;
}

experiment::KeyPath addNewLaunch(const FormModel& model) {
  const size_t count = model.root()["launch"].children.size();
  std::vector<experiment::ListedKernel> kernels = model.kernels();
  std::stable_partition(kernels.begin(), kernels.end(), [&](const experiment::ListedKernel& kernel) {
    for (size_t i = 0; i < count; ++i)
      if (const experiment::ListedKernel* used = model.kernelOf({"launch", std::to_string(i)});
          used && used->name == kernel.name)
        return false;
    return true;
  });
  const experiment::ListedKernel kernel = kernels.empty() ? experiment::ListedKernel{"kernel"} : kernels.front();
  const experiment::KeyPath launch{"launch", std::to_string(count)};
  model.change("add a launch", [&](std::string text) {
    text = experiment::withValue(text, launch / "kernel", experiment::tomlString(kernel.name));
    text = experiment::withValue(experiment::withValue(text, launch / "block", "256"), launch / "grid", "1");
    return withArgumentsFor(text, launch, kernel.parameters);
  });
  return launch;
}

}  // namespace launchlab
