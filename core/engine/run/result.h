#pragma once

#include "core/engine/run/job.h"
#include "core/experiment/check/check.h"
#include "core/experiment/resolve.h"

namespace launchlab::engine {

/// In order of precedence.
enum class Status : uint8_t {
  Invalid,
  Unsupported,
  Stopped,
  Rejected,
  Fault,
  Timeout,
  WrongResult,
  Hazard,
  Partial,
  Ok
};
const char* nameOf(Status status);
int exitCodeOf(Status status);

enum class Verified : uint8_t { None, Subset, Full };
const char* nameOf(Verified verified);

/// What the outputs were compared with. Only an independent reference can show them to be right.
enum class Reference : uint8_t { None, Baseline, Independent };
const char* nameOf(Reference reference);

/// How much of a run the simulator's checks saw.
enum class Checks : uint8_t { Off, Pending, None, Spread, All };
const char* nameOf(Checks checks);

/// Where a verdict came from.
enum class Origin : uint8_t { Prediction, Gpu, Simulator };

/// What is said of a whole program that was built and run.
struct ProgramVerdict {
  /// A sentence without its full stop.
  std::string headline;
  /// How it ended and what was checked, in sentences.
  std::string summary;
  /// Its standard output, and then its standard error.
  std::string output;
  /// It said that its results are right, or printed what was expected.
  bool passedItsCheck = false;
};

/// The one record behind the window, the terminal and JSON.
struct Result {
  Status status = Status::Ok;
  /// Why it is invalid, unsupported or stopped.
  std::string message;
  Origin origin = Origin::Prediction;
  std::optional<cuda::Device> device;
  Findings findings;
  std::vector<experiment::CheckedLaunch> launches;
  /// Nothing where it cannot be told.
  std::optional<std::string> cudaError;
  std::optional<std::string> predictedError;
  /// False for a check.
  bool runRequested = false;
  Verified verified = Verified::None;
  Execution execution;
  /// The size that the execution's estimates are for, which may be larger than the one that ran.
  experiment::ProblemSize estimatedSize = experiment::ProblemSize::Full;
  /// Of a run on a GPU: what the simulator makes of its launches.
  std::vector<Profile> profilesBesideGpu;
  Reference reference = Reference::None;
  /// The baseline that was chosen, whether or not it could be used: "the saved source".
  std::string baseline;
  /// The parameters that made the run smaller than the launch that was judged, as "n = 4096"; empty at the full size.
  std::string smallerSize;
  Checks checks = Checks::None;
  /// How many blocks the checks saw, or why none.
  std::string checksNote;
  Findings waived;
  /// It is partial because its errors may come from launchlab's guesses.
  bool restsOnGuess = false;
  /// The output is wrong because a larger grid writes more of it, whatever it was compared with.
  bool gridFallsShort = false;
  std::optional<ProgramVerdict> program;

  /// Null when the launch has none.
  [[nodiscard]] const Profile* profileOf(int launch) const;
  [[nodiscard]] std::optional<double> measuredMicroseconds(int launch) const;
  [[nodiscard]] bool isKnownRight() const { return verified == Verified::Full && reference == Reference::Independent; }
};

/// The status that a finding gives by itself.
Status statusOf(const Finding& finding);

/// The verdict of a check alone.
Result predictedResult(experiment::Check check, const cuda::Device& device);

Result resultOfFailedCompile(const cuda::Program& program, const cuda::Device& device);

/// The result for the exception being handled. Call it only inside a catch block.
Result resultOfException();

}  // namespace launchlab::engine
