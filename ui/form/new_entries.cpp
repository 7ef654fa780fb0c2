#include "ui/form/new_entries.h"

#include "core/base/text.h"
#include "core/experiment/check/parameter_names.h"
#include "core/experiment/restructure.h"
#include "ui/form/typed_values.h"

namespace launchlab {

bool isPointer(const std::string& parameter) { return parameter.find_first_of("*[") != std::string::npos; }

std::string freeName(const Written& root, const std::string& table, const std::string& stem) {
  for (int number = 1;; ++number) {
    const std::string name = number == 1 ? stem : stem + std::to_string(number);
    if (!root[table][name].exists() && !root["params"][name].exists() && !root["buffers"][name].exists()) return name;
  }
}

std::string withArgumentsFor(std::string text, const KeyPath& launch, const std::vector<std::string>& parameters) {
  const Written root = readWritten(text);
  const size_t given = root.at(launch)["args"].items().size();
  for (size_t i = given; i < parameters.size(); ++i) {
    const std::string name = declaredName(parameters[i]);
    const bool takesBuffer = isPointer(parameters[i]);
    std::string toml = takesBuffer ? "\"null\"" : "0";
    if (root[takesBuffer ? "buffers" : "params"][name].exists()) toml = tomlString(name);
    text = withValue(text, launch / "args" / std::to_string(i), toml);
  }
  if (parameters.empty()) return withValue(text, launch / "args", "");
  for (size_t i = given; i-- > parameters.size();) text = withValue(text, launch / "args" / std::to_string(i), "");
  return text;
}

KeyPath addNewBuffer(const FormModel& model) {
  const KeyPath buffer{"buffers", freeName(model.root(), "buffers", "buffer")};
  const std::vector<Written>& others = model.root()["buffers"].children;
  const std::string shape = others.empty() || !others.back()["shape"].exists()
                                ? "[1024]"
                                : tomlOfTyped(buffer / "shape", typedForm(buffer / "shape", others.back()["shape"]));
  model.change("add a buffer", [&](const std::string& text) {
    return withValue(withValue(text, buffer / "type", "\"float32\""), buffer / "shape", shape);
  });
  return buffer;
}

KeyPath addNewLaunch(const FormModel& model) {
  const size_t count = model.root()["launch"].children.size();
  std::vector<ListedKernel> kernels = model.kernels();
  std::stable_partition(kernels.begin(), kernels.end(), [&](const ListedKernel& kernel) {
    for (size_t i = 0; i < count; ++i)
      if (const ListedKernel* used = model.kernelOf({"launch", std::to_string(i)}); used && used->name == kernel.name)
        return false;
    return true;
  });
  const ListedKernel kernel = kernels.empty() ? ListedKernel{"kernel"} : kernels.front();
  const KeyPath launch{"launch", std::to_string(count)};
  model.change("add a launch", [&](std::string text) {
    text = withValue(text, launch / "kernel", tomlString(kernel.name));
    text = withValue(withValue(text, launch / "block", "256"), launch / "grid", "1");
    return withArgumentsFor(text, launch, kernel.parameters);
  });
  return launch;
}

}  // namespace launchlab
