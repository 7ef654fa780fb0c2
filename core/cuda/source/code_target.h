#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace launchlab::cuda {

/// What one copy of a program's device code was built for.
struct CodeTarget {
  /// The driver compiles PTX for the card that it meets.
  enum class Form : uint8_t { Binary, Ptx, PtxFile };
  /// Plain, sm_100f and sm_90a.
  enum class Features : uint8_t { Common, OfFamily, OfArchitecture };

  int architecture = 0;
  Features features = Features::Common;
  Form form = Form::Binary;

  [[nodiscard]] bool runsOn(int card) const;
  /// "90a"
  [[nodiscard]] std::string number() const;
  /// As its user wrote it: "sm_90a" or "compute_90a".
  [[nodiscard]] std::string name() const;

  bool operator==(const CodeTarget&) const = default;
};
using CodeTargets = std::vector<CodeTarget>;

/// Nothing for a word that names no one architecture, such as "native".
std::optional<CodeTarget> parseCodeTarget(std::string_view name);

/// What nvcc puts in a program, given the values of -arch, -code and each -gencode. Empty when they leave it open.
CodeTargets targetsOfOptions(std::string_view arch, std::string_view code, const std::vector<std::string>& gencodes);

/// The one that the driver takes for this card.
std::optional<CodeTarget> targetFor(const CodeTargets& targets, int card);

}  // namespace launchlab::cuda
