#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace launchlab::experiment {

struct Cause {
  std::string title;
  std::string howToTell;
  std::string fix;
  /// The experiment that shows it, and the kind of finding that it gives. Empty for a fault of the installation.
  std::string sample;
  std::string finding;
  /// Whether the sample must be run, rather than checked.
  bool needsRun = false;
  /// The only runtime that gives this error for it: 13, or 12 for that and older ones. Zero for any.
  int runtime = 0;
  /// Words that make it likelier when they are in the text.
  std::vector<std::string> clues;
  /// What in the pasted text points to it; empty when nothing does.
  std::string evidence;

  /// "launchlab check mistakes/zero-dim --cuda 12"; empty without a sample.
  [[nodiscard]] std::string command() const;
  /// "CUDA 13 only", or nothing.
  [[nodiscard]] std::string runtimeNote() const;
};

struct KnownError {
  /// The runtime's name, where it has one.
  std::string name;
  /// As programs print it, the usual one first.
  std::vector<std::string> wordings;
  /// Words that make it another error, in spite of a wording.
  std::vector<std::string> unless;
  /// Its number, and any that it had before CUDA 10.1.
  std::vector<int> codes;
  std::string note;
  /// Most likely first.
  std::vector<Cause> causes;

  /// "cudaErrorInvalidValue: invalid argument"
  [[nodiscard]] std::string heading() const;
};

/// The table in kernels/errors.toml.
const std::vector<KnownError>& knownErrors();

/// Those that tidied text mentions, in its order, with the causes that this runtime has. Zero means any runtime.
std::vector<KnownError> errorsIn(std::string_view text, int runtime);

}  // namespace launchlab::experiment
