#include "core/experiment/registry.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace launchlab::experiment {

int64_t DataContext::param(const std::string& name, int64_t least, int64_t most) {
  const std::optional<int64_t> value = findParam(name);
  if (!value) throw InputError(fmt::format("it needs an integer named '{}' in [params].", name));
  if (*value < least || *value > most)
    throw InputError(fmt::format("it needs '{}' from {} to {}, not {}.", name, least, most, *value));
  return *value;
}

}  // namespace launchlab::experiment
