#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/finding_kind.h"
#include "core/base/launch_config.h"

namespace launchlab::inline base {

enum class Severity : uint8_t { Error, Warning, Advice };

/// Sets or removes one key of an experiment. Controls, fixes and command-line flags all come down to these.
struct Edit {
  /// The table's path: {"params"}, {"buffers", "a"}, {"launch", "0"}. Empty for the top level.
  std::vector<std::string> table;
  std::string key;
  /// As TOML. Empty removes the key.
  std::string value;

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;

/// Replaces the first `before` that starts on this line of the user's source. It may span lines.
struct SourceEdit {
  std::string file;
  int line = 0;
  std::string before;
  std::string after;

  bool operator==(const SourceEdit&) const = default;
};
using SourceEdits = std::vector<SourceEdit>;

struct Fix {
  std::string label;
  /// The same change in the user's own program.
  std::string code;
  /// The change to the experiment. Empty for a kernel that was described by hand.
  Edits edits;
  /// The launch and the register cap after the fix, where it changes them.
  std::optional<LaunchConfig> launch;
  uint64_t maxRegisters = 0;
  /// Makes the change in a whole program's source, where that can be done with certainty.
  SourceEdits sourceEdits;
};

struct Finding {
  FindingKind kind = FindingKind::None;
  Severity severity = Severity::Error;
  std::string message;
  /// The number that broke the rule, and the rule's limit.
  std::optional<uint64_t> value;
  std::optional<uint64_t> limit;
  /// What CUDA answers because of it; empty when it says nothing.
  std::string cudaError;
  std::vector<Fix> fixes;
  std::optional<int> launch;
  std::string buffer;
  std::string file;
  std::optional<int> line;
  /// From the simulator: a race's other line, the first thread and element that it happened to, and how often.
  std::optional<int> otherLine;
  std::optional<Dim3> block;
  std::optional<Dim3> thread;
  /// A race's earlier party.
  std::optional<Dim3> otherBlock;
  std::optional<Dim3> otherThread;
  std::optional<int64_t> index;
  uint64_t count = 0;

  [[nodiscard]] bool isError() const { return severity == Severity::Error; }
};
using Findings = std::vector<Finding>;

inline const char* nameOf(Severity severity) {
  if (severity == Severity::Error) return "error";
  return severity == Severity::Warning ? "warning" : "advice";
}

inline bool hasError(const Findings& findings) {
  return std::any_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.isError(); });
}

inline bool hasKind(const Findings& findings, FindingKind kind) {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.kind == kind; });
}

}  // namespace launchlab::inline base
