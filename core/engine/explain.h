#pragma once

#include "core/engine/run/result.h"
#include "core/experiment/fragment/device_query.h"
#include "core/experiment/fragment/error_causes.h"
#include "core/experiment/fragment/python_launch.h"

namespace launchlab::engine {

struct PastedLaunch {
  std::string kernel;
  /// Nothing until every number is known; `problem` then says why.
  std::optional<LaunchConfig> config;
  std::string problem;
  std::vector<std::string> unknownNames;
  /// Of the numbers alone, with a kernel that needs nothing.
  Result prediction;

  [[nodiscard]] bool passes() const { return config && prediction.status == Status::Ok; }
  /// Puts its numbers into an experiment's launch.
  [[nodiscard]] Edits editsFor(int launch) const;
};

/// Everything that was recognised in some pasted text.
struct Explanation {
  std::vector<PastedLaunch> launches;
  /// How many allocations and copies were judged, and what is wrong with them or with a kernel's pointers.
  size_t memoryCalls = 0;
  Findings findings;
  std::vector<experiment::KnownError> errors;
  experiment::DeviceQuery query;
  /// The text as a .cu file, when it defines a kernel.
  std::string source;
  /// The card and the runtime that the launches were judged for.
  cuda::Device device;
  int runtime = 13;

  /// The text quotes an error or shows a mistake, so a launch that passes is no good news.
  [[nodiscard]] bool showsTrouble() const { return !errors.empty() || !findings.empty(); }
  /// Whether it is shown before the quoted errors.
  [[nodiscard]] bool leadsWith(const PastedLaunch& launch) const { return !launch.passes() || errors.empty(); }
  [[nodiscard]] bool isEmpty() const {
    return launches.empty() && memoryCalls == 0 && errors.empty() && query.cards.empty() && query.problems.empty() &&
           source.empty();
  }
};

struct ExplainOptions {
  cuda::Device device;
  /// Otherwise a card in the text wins.
  bool deviceIsChosen = false;
  int runtime = 13;
  /// Otherwise the text's wins, and where it does not tell, the causes of every runtime are listed.
  bool runtimeIsChosen = false;
  experiment::GivenValues given;
};

/// The experiment with an empty kernel, which holds a launch whose own kernel is not at hand.
inline constexpr const char* emptyExperiment = "mistakes/pasted";

inline constexpr const char* whatCanBePasted =
    "a launch such as k<<<256, 1024>>>(...), allocations and copies, a CUDA error message, a kernel, or the output of "
    "deviceQuery";

/// Throws an InputError only when the text is too long.
Explanation explain(std::string_view pasted, const ExplainOptions& options);

/// "1000", "1 << 20" or "32, 8". Throws an InputError.
std::vector<int64_t> parseGivenValue(const std::string& name, std::string_view text);

}  // namespace launchlab::engine
