#include "core/experiment/check/parameter_names.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::experiment {

std::string declaredName(std::string_view declaration) {
  declaration = trimmed(declaration.substr(0, declaration.find_first_of("[=")));
  size_t start = declaration.size();
  while (start > 0 && isNameLetter(declaration[start - 1])) --start;
  const std::string_view type = trimmed(declaration.substr(0, start));
  const std::string_view name = declaration.substr(start);
  const bool isOfType =
      type.empty() || type.ends_with(':') || isListed(type, "const volatile struct enum typename") ||
      isListed(name, "bool char short int long float double signed unsigned const volatile __restrict __restrict__");
  return isOfType ? "" : std::string(name);
}

std::vector<std::string> parameterNames(const std::vector<ListedKernel>& kernels, std::string_view kernel,
                                        size_t count) {
  const std::string_view name = trimmed(kernel.substr(0, kernel.find_first_of("<(")));
  const auto isMeant = [&](const ListedKernel& listed) {
    return listed.name == name && listed.parameters.size() == count;
  };
  if (std::ranges::count_if(kernels, isMeant) != 1) return {};
  std::vector<std::string> names = std::ranges::find_if(kernels, isMeant)->parameters;
  for (std::string& parameter : names) parameter = declaredName(parameter);
  return names;
}

}  // namespace launchlab::experiment
