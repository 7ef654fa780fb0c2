#include "core/cuda/source/code_target.h"

#include <algorithm>
#include <tuple>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

/// Of a list such as `arch=compute_80,code=[sm_80,"compute_80"]`.
CodeTargets targetsListedIn(std::string_view list) {
  std::string words(list);
  std::ranges::replace_if(words, [](char letter) { return !isNameLetter(letter); }, ' ');
  CodeTargets targets;
  for (const std::string_view word : split(words, ' '))
    if (const auto target = parseCodeTarget(word)) targets.push_back(*target);
  return targets;
}

}  // namespace

bool CodeTarget::runsOn(int card) const {
  const int own = architecture == 101 ? 110 : architecture;  // CUDA 13 gave Thor a new number
  if (features == Features::OfArchitecture) return card == own;
  const bool crossesMajors = form != Form::Binary && features == Features::Common;
  return card >= own && (crossesMajors || card / 10 == own / 10);
}

std::string CodeTarget::number() const {
  const std::string digits = std::to_string(architecture);
  return features == Features::Common ? digits : digits + (features == Features::OfFamily ? 'f' : 'a');
}

std::string CodeTarget::name() const { return (form == Form::Ptx ? "compute_" : "sm_") + number(); }

std::optional<CodeTarget> parseCodeTarget(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  CodeTarget target{.form = name.starts_with("sm_") ? CodeTarget::Form::Binary : CodeTarget::Form::Ptx};
  if (name.ends_with('a')) target.features = CodeTarget::Features::OfArchitecture;
  if (name.ends_with('f')) target.features = CodeTarget::Features::OfFamily;
  if (target.features != CodeTarget::Features::Common) name.remove_suffix(1);
  target.architecture = parseNumber<uint16_t>(name.substr(name.find('_') + 1)).value_or(0);
  return target.architecture != 0 ? std::optional(target) : std::nullopt;
}

CodeTargets targetsOfOptions(std::string_view arch, std::string_view code, const std::vector<std::string>& gencodes) {
  const std::optional<CodeTarget> named = parseCodeTarget(arch);
  if (!arch.empty() && !named) return {};
  CodeTargets targets = targetsListedIn(code);
  if (named && targets.empty()) {
    targets.push_back(*named);
    // Beside the binary, -arch=sm_90a keeps PTX of both compute_90a and compute_90.
    if (named->form == CodeTarget::Form::Binary)
      targets.push_back({.architecture = named->architecture, .form = CodeTarget::Form::Ptx});
  }
  for (const std::string_view gencode : gencodes) {
    const size_t start = std::min(gencode.find("code="), gencode.size());
    const CodeTargets listed = targetsListedIn(gencode.substr(start, gencode.find("arch=", start) - start));
    if (listed.empty()) return {};
    for (const CodeTarget& target : listed)
      if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  return targets;
}

std::optional<CodeTarget> targetFor(const CodeTargets& targets, int card) {
  const auto rank = [](const CodeTarget& target) {
    return std::tuple(target.form == CodeTarget::Form::Binary, target.architecture, target.features);
  };
  std::optional<CodeTarget> best;
  for (const CodeTarget& target : targets)
    if (target.runsOn(card) && (!best || rank(target) > rank(*best))) best = target;
  return best;
}

}  // namespace launchlab::cuda
