#pragma once

#include <mutex>

#include "core/engine/run/candidate.h"
#include "core/engine/run/spot_check.h"

namespace launchlab::engine {

/// What `expect = "baseline"` means for one candidate.
struct Baseline {
  /// On the candidate's data, at the size that runs.
  Variant variant;
  /// "the saved source", "the baseline (version = 1)"
  std::string name;
  /// Tells it from the baselines of candidates with other data.
  std::string key;
  bool isTheCandidate = false;
  /// Why it cannot be trusted, following "because". Empty as long as nothing is known against it.
  std::string flaw;
  /// It has a short grid or upload and the candidate has not, so losing it is no cause for a warning.
  bool isMended = false;
};

/// The one policy for what counts as a reference, for runs, sweeps and the window. Any thread may ask it.
///
/// The baseline is the experiment as written, with the source as saved. Comparing with a broken one would blame its
/// fix, so it is not used when it is refused, faults, does not finish, has a short grid or upload, or when the
/// simulator finds an error in it.
class Baselines {
 public:
  /// All must outlive it. `current` has the unsaved edits.
  Baselines(const experiment::Setup& setup, const experiment::ExperimentFile& asWritten, const cuda::Sources& current,
            DataFileCache& dataFiles)
      : m_setup(setup), m_file(asWritten), m_current(current), m_dataFiles(dataFiles) {}

  /// Nothing when no buffer expects one. The candidate must be compiled.
  std::optional<Baseline> of(const Candidate& candidate, Executor& executor, const Control& control);
  /// The candidate's main launch, and the last few that differ from the experiment as written.
  std::vector<int> launchesUnderTest(const Candidate& candidate);
  /// Whether a grid that followed the problem's size was fixed, so that it suits no other size.
  bool pinsAGrid(const Candidate& candidate);

  /// From a spot check, made once, which sees what a GPU lets pass. Empty when it finds nothing.
  std::string simulatedFlaw(const Baseline& baseline, Executor& executor, const Control& control);
  /// Trying it again could cost every point of a sweep a fault or a timeout.
  void condemn(const Baseline& baseline, const std::string& flaw);
  void noteFlaw(const std::string& flaw);
  /// Of any baseline so far; empty when there is none.
  [[nodiscard]] std::string firstFlaw() const;

  /// Says which source an edited kernel was compared with, where that matters.
  void explain(const Baseline& baseline, const experiment::Plan& plan, Findings& findings) const;
  const experiment::Experiment& asWritten();

 private:
  enum class Origin : uint8_t { Unedited, Saved, EditedAsSavedIsFaulty };
  struct Choice {
    experiment::Experiment experiment;
    cuda::Sources sources;
    Origin origin = Origin::Unedited;
  };

  Choice choose(Executor& executor, const Control& control);
  [[nodiscard]] Variant variantOf(const Choice& choice, const experiment::Plan& subject,
                                  experiment::ProblemSize size) const;
  /// At the simulator's size. Nothing when it does not compile or cannot be launched.
  std::optional<Variant> compiled(const Choice& choice, Executor& executor, const Control& control) const;
  Findings errorsIn(Variant variant, SpotEffort effort, Executor& executor, const Control& control);
  [[nodiscard]] std::string nameOf(const experiment::Plan& plan) const;
  std::optional<experiment::Plan> planAsWritten(const experiment::Plan& subject, experiment::ProblemSize size);

  const experiment::Setup& m_setup;
  const experiment::ExperimentFile& m_file;
  const cuda::Sources& m_current;
  DataFileCache& m_dataFiles;

  std::mutex m_parsing;
  std::optional<experiment::Experiment> m_asWritten;
  std::mutex m_choosing;
  std::optional<Choice> m_choice;
  std::mutex m_simulating;
  std::map<std::string, std::string> m_simulated;
  mutable std::mutex m_mutex;
  std::map<std::string, std::string> m_flaws;
  std::string m_firstFlaw;
};

/// Why a baseline whose run gave these findings cannot be trusted; empty when it can.
std::string flawOfBaseline(const Findings& findings);

}  // namespace launchlab::engine
