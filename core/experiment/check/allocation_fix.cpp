#include "core/experiment/check/allocation_fix.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment {
namespace {

bool isAllocatedShort(const BufferPlan& buffer) {
  return buffer.init.hasContents() && buffer.shape.size() == 1 && buffer.copyBytes > buffer.bytes() &&
         buffer.copyBytes <= buffer.hostCapacity() && buffer.copyBytes % sizeOf(buffer.type) == 0;
}

/// As a formula, so that it goes on following the parameters.
std::string elementsIn(const Formula& bytes, const BufferPlan& buffer) {
  if (bytes.literal) return std::to_string(buffer.copyBytes / sizeOf(buffer.type));
  return fmt::format("({}) / {}", bytes.text(), sizeOf(buffer.type));
}

}  // namespace

std::optional<Fix> allocationFix(const std::string& buffer, const Setup& setup, const Experiment& experiment,
                                 const Plan& plan) {
  const BufferPlan& named = *plan.findBuffer(buffer);
  if (!isAllocatedShort(named)) return std::nullopt;
  Fix fix{fmt::format("Allocate {}", counted(named.copyBytes, "byte")),
          fmt::format("cudaMalloc(&d_{0}, {1} * sizeof(*d_{0}));", buffer, named.copyBytes / sizeOf(named.type))};
  for (const BufferSpec& spec : experiment.buffers)
    if (const BufferPlan& other = *plan.findBuffer(spec.fixed.name); spec.copyBytes && isAllocatedShort(other))
      fix.edits.push_back(
          {{"buffers", other.name}, "shape", "[" + tomlFormula(elementsIn(*spec.copyBytes, other)) + "]"});
  if (fix.edits.size() > 1) fix.label = "Allocate as much as each upload copies";

  Edits edits = setup.edits;
  edits.insert(edits.end(), fix.edits.begin(), fix.edits.end());
  try {
    const Plan grown = setup.plan(parseExperiment(setup.file, edits));
    if (grown.findBuffer(buffer)->bytes() == grown.findBuffer(buffer)->copyBytes) return fix;
  } catch (const InputError&) {
    return std::nullopt;  // as when its contents are a list of the old length
  }
  return std::nullopt;
}

}  // namespace launchlab::experiment
