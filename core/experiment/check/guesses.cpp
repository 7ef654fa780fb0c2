#include "core/experiment/check/guesses.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace launchlab::experiment {

std::string describeGuess(const Guess& guess, const Experiment& experiment) {
  const std::vector<std::string_view> path = split(guess.key, '.');
  if (path.size() == 2 && (path[0] == "params" || path[0] == "simulator")) {
    const Formula* value =
        findFormula(path[0] == "params" ? experiment.params : experiment.simulatorParams, std::string(path[1]));
    return std::string(path[1]) + (value != nullptr ? " = " + value->text() : "");
  }
  if (path.size() == 2 && path[0] == "symbols") return fmt::format("the contents of {}", path[1]);
  if (path.size() != 3) return guess.key;
  static const std::map<std::string_view, std::string_view> words{{"init", "contents"},
                                                                  {"shape", "size"},
                                                                  {"args", "arguments"},
                                                                  {"shared", "shared memory"},
                                                                  {"repeat", "repeats"}};
  const std::string_view part = words.contains(path[2]) ? words.at(path[2]) : path[2];
  const size_t launch = parseNumber<size_t>(path[1]).value_or(SIZE_MAX);
  if (path[0] != "launch" || launch >= experiment.launches.size()) return fmt::format("the {} of {}", part, path[1]);
  if (experiment.launches.size() == 1) return fmt::format("the {}", part);
  return fmt::format("the {} of launch {}", part, launch);
}

std::optional<Finding> guessWarning(const Experiment& experiment, bool kernelsRun) {
  constexpr size_t mostListed = 6;
  std::vector<std::string> parts;
  const Guess* first = nullptr;
  for (const Guess& guess : experiment.guesses) {
    if (isOfSimulatorSize(guess) || (isOfData(guess) && !kernelsRun)) continue;
    if (first == nullptr) first = &guess;
    parts.push_back(describeGuess(guess, experiment));
  }
  if (first == nullptr) return std::nullopt;
  const size_t count = parts.size();
  if (count > mostListed) {
    parts.resize(mostListed);
    parts.back() = fmt::format("{} more", count - mostListed + 1);
  }
  return Finding{.kind = FindingKind::Guessed,
                 .severity = Severity::Warning,
                 .message = fmt::format("This result does not clear your program, since launchlab guessed {}. {}{}",
                                        joined(parts, "; "), count > 1 ? "For " + parts[0] + ": " : "", first->reason),
                 .value = count};
}

}  // namespace launchlab::experiment
