#include "core/cuda/launch/runtime_errors.h"

#include "core/base/text.h"

namespace launchlab::cuda {

const std::vector<RuntimeError>& runtimeErrors() {
  static const auto* const errors = [] {
    constexpr std::string_view csv =
#include "errors.csv.inc"
        ;
    auto* rows = new std::vector<RuntimeError>;
    for (const std::string_view line : split(trimmed(csv), '\n')) {
      // Only the wording, which comes last, can have commas.
      const std::vector<std::string_view> cells = split(line, ',');
      if (const auto number = parseNumber<int>(cells[0]))
        rows->push_back({*number, std::string(cells[1]), std::string(line.substr(cells[2].data() - line.data()))});
    }
    return rows;
  }();
  return *errors;
}

}  // namespace launchlab::cuda
