#pragma once

#include "core/engine/run/result.h"

namespace launchlab::report {

/// One thing that a host program does.
struct HostStep {
  enum class Kind : uint8_t { Allocate, Upload, Launch, Check, Synchronise, Download };
  enum class Outcome : uint8_t { Succeeds, Fails, MayFail, NotReached, Unknown };
  Kind kind = Kind::Allocate;
  /// "Upload", or a kernel's name.
  std::string title;
  /// The call, and what it is given.
  std::string detail;
  std::optional<int> launch;
  Outcome outcome = Outcome::Succeeds;
  /// What the program sees there: "success", "invalid argument", "never runs".
  std::string answer;
};

/// How a program learns of a mistake.
enum class Telling : uint8_t { Reported, MaybeReported, Never, Crash, Hang };

struct HostMistake {
  /// Places among the steps. It surfaces nowhere when CUDA never reports it.
  size_t madeAt = 0;
  std::optional<size_t> surfacesAt;
  Telling telling = Telling::Never;
  /// The runtime's name for the error; empty when there is none.
  std::string error;
  /// A sentence on what went wrong, and one or two on what CUDA says about it.
  std::string what;
  std::string report;
};

struct HostSteps {
  std::vector<HostStep> steps;
  std::optional<HostMistake> mistake;
};

/// Whether it is a mistake in the program, rather than advice or a remark on launchlab's own checks.
bool isProgramsMistake(const Finding& finding);

/// The steps of a program that carries out the plan, with `finding` marked unless it is null. Their answers follow
/// all of the result's findings.
HostSteps hostStepsOf(const experiment::Plan& plan, const engine::Result& result, const Finding* finding);

}  // namespace launchlab::report
