#include "core/cuda/launch/runtime_errors.h"

#include "core/base/text.h"

namespace launchlab::cuda {

const std::vector<RuntimeError>& runtimeErrors() {
  static const std::vector<RuntimeError> errors = [] {
    constexpr std::string_view csv =
#include "errors.csv.inc"
        ;
    std::vector<RuntimeError> rows;
    for (const std::string_view line : split(trimmed(csv), '\n')) {
      // Only the wording, which comes last, can have commas.
      const std::vector<std::string_view> cells = split(line, ',');
      if (const auto number = parseNumber<int>(cells[0]))
        rows.push_back({*number, std::string(cells[1]), std::string(line.substr(cells[2].data() - line.data()))});
    }
    return rows;
  }();
  return errors;
}

}  // namespace launchlab::cuda
