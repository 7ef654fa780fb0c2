#pragma once

#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab {

/// An axis as a user types it.
struct TypedAxis {
  std::string name;
  std::string values;

  bool operator==(const TypedAxis&) const = default;
};

/// The [sweep] table as a user types it.
struct SweepTable {
  std::vector<TypedAxis> axes;
  std::vector<std::string> where;

  bool operator==(const SweepTable&) const = default;
};

/// "32, 64, 96", or "32..1024:32" for a long run in even steps.
std::string typedValues(const std::vector<experiment::Scalar>& values);

/// The edits that make the table `wanted`. Whatever is the same in `shown` keeps its text. Throws an InputError.
Edits sweepTableEdits(const std::string& text, const SweepTable& shown, const SweepTable& wanted);

/// The setup's text with one of the sweep's points in it. Throws an InputError.
std::string textAtPoint(experiment::Setup setup, const engine::SweepResult& sweep,
                        const std::vector<experiment::Scalar>& values);

/// Whether the setup differs from what was swept only in the swept settings, the [sweep] table and comments.
bool stillDescribes(const engine::SweepResult& sweep, const experiment::Setup& setup);

}  // namespace launchlab
